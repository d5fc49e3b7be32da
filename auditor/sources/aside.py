"""The names of folders that hold samples, fixtures and backups."""

import re

# What these hold is kept beside a cluster's files, and not applied with them.
ASIDE_FOLDERS = frozenset(
    {
        *("examples", "samples", "demos", "tutorials", "exercises", "labs", "lessons", "docs"),
        *("cka", "ckad", "cks"),  # practice for the certificates
        *("tests", "unittests", "testdata", "fixtures", "e2e"),
        *("archive", "archived", "deprecated", "attic", "old", "obsolete", "unused", "disabled"),
        *("scratch", "drafts", "wip", "trash", "temp", "vendor"),
        *("skeleton", "scaffold", "scaffolding", "boilerplate"),
    }
)
# These also end a longer name, as in `end-to-end-tests` or `helm-examples`.
_LAST_WORDS = frozenset({"examples", "samples", "tests", "testdata", "fixtures", "e2e", "archive"})
# These stand at either end of one, as in `archived_projects`.
_RETIRED = frozenset({"archived", "deprecated", "obsolete"})
# What lies there may well be named after its folder, and is still no application.
ONLY_FOR_TESTS = frozenset({"tests", "unittests", "testdata", "fixtures", "e2e"})
# Further down, these are as often an application or an environment.
ASIDE_AT_TOP = frozenset({"demo", "example", "sample"})


def is_in_base(path: str) -> bool:
    """By convention, overlays build on what lies there."""
    return not {"base", "bases"}.isdisjoint(path.split("/"))


def aside_word(folder: str) -> str:
    """The word by which a folder's name sets it aside, if any."""
    name = folder.lower().strip("._")
    if name in ASIDE_FOLDERS:
        return name
    words = re.split("[-_.]", name)
    if words[-1] in _LAST_WORDS | _RETIRED:
        return words[-1]
    return words[0] if words[0] in _RETIRED else ""
