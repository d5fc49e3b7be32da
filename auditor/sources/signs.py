"""What the names in a path say of its purpose.

A name is only a sign. Whoever asks weighs it against what deployers and the objects themselves say.
"""

import re
from enum import Enum


def _word(choices: str) -> str:
    return rf"(?i)(^|[-_./\d])({choices})([-_./\d]|$)"


class Sign(Enum):
    # Overlays build on it.
    BASE = r"(^|/)bases?(/|$)"
    PATCH = r"(?i)(^|/)patch(es)?/|[-_./]patch\.[a-z]+$|(^|/)patch[-_.][^/]*$"
    # It deploys the rest.
    ROOT = _word("root|app-of-apps")
    # It is applied before a GitOps tool runs, and so never by it.
    BY_HAND = _word(r"bootstrap\w*|init|setup|install|manual")
    # It is somebody else's, and may well be applied.
    VENDORED = r"(^|/)(vendor(s|ed)?|third[-_]party|external|upstream)/"
    BACKUP = r"(?i)(backup|export|dump)[^/]*$"
    SPARE_FILE = r"(?i)[-_. ](example|sample|bak|old|orig|copy)\.(ya?ml|json)$"
    LESSON = r"(?i)^(ch|chapter|lesson|exercise|example|demo|lab|day|module|section)[-_ ]?\d"
    # Its faults are there to be found.
    PUZZLE = _word("troubleshoot(ing)?|break-?fix|fix-?me")

    def marks(self, path: str) -> bool:
        return re.search(self.value, path) is not None


# What lies there may well be named after its folder, and is still no application.
ONLY_FOR_TESTS = frozenset({"tests", "unittests", "testdata", "fixtures", "e2e"})
# These also stand at either end of a longer name, as in `archived_projects`.
_RETIRED = frozenset({"archived", "deprecated", "obsolete"})
# These also end one, as in `end-to-end-tests` or `helm-examples`.
_LAST_WORDS = ONLY_FOR_TESTS | _RETIRED | {"examples", "samples", "archive"}
# What these hold is kept beside a cluster's files, and not applied with them.
ASIDE_FOLDERS = _LAST_WORDS | {
    *("demos", "tutorials", "exercises", "labs", "lessons", "docs"),
    *("cka", "ckad", "cks"),  # practice for the certificates
    *("attic", "old", "unused", "disabled", "scratch", "drafts", "wip", "trash", "temp", "vendor"),
    *("skeleton", "scaffold", "scaffolding", "boilerplate"),
}
# Further down, these are as often an application or an environment.
ASIDE_AT_TOP = frozenset({"demo", "example", "sample"})


def aside_word(folder: str) -> str:
    """The word by which a folder's name sets it aside, if any."""
    words = re.split("[-_.]", folder.lower().strip("._"))
    if words[-1] in (_LAST_WORDS if words[1:] else ASIDE_FOLDERS):
        return words[-1]
    return words[0] if words[0] in _RETIRED else ""
