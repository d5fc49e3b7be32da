"""Which variables the playbooks, templates and variable files of a repository use."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice

from auditor.api import InputError, Workspace
from auditor.documents.encodings import decode
from auditor.documents.limits import scaled
from auditor.documents.workspace import join

Foreign = Callable[[str], Collection[str]]  # the names in a folder that are not the user's

MAX_ENTRIES = 50_000

_EXTENSIONS = (".yml", ".yaml", ".j2", ".jinja2", ".ini")
_FOREIGN_FOLDERS = ("node_modules", "site-packages", "venv")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
# A file with neither a template nor a keyword that takes an expression evaluates no variable.
_EVALUATES = re.compile(r"\{[{%]|(?:when|\bthat|\buntil|\bvar):")


def used_names(workspace: Workspace, names: Collection[str], foreign: Foreign) -> set[str]:
    """Those of `names` that some Ansible file of the repository refers to."""
    unused = set(names)
    for path in islice(_entries(workspace, foreign), scaled(MAX_ENTRIES)):
        if not unused:
            break
        if path.endswith(_EXTENSIONS):
            with suppress(InputError):
                text = decode(workspace.read_bytes(path))
                named = {name for name in unused if name in text}
                if named and _EVALUATES.search(text):
                    unused -= {name for name in named if _refers_to(text, name)}
    return set(names) - unused


def _refers_to(text: str, name: str) -> bool:
    use = re.compile(rf"""(?<![\w-]){re.escape(name)}(?![\w-]|["']?[ \t]*(?::|=(?!=)))""")
    return use.search(_COMMENT.sub("", text)) is not None


def _entries(workspace: Workspace, foreign: Foreign) -> Iterator[str]:
    folders = [workspace.from_boundary(".")]
    for folder in folders:
        skipped = {*_FOREIGN_FOLDERS, *foreign(folder)}
        for name in workspace.names(folder):
            if name.startswith(".") or name in skipped:
                continue
            yield (path := join(folder, name))
            if workspace.is_folder(path) and not workspace.is_link(path):
                folders.append(path)
