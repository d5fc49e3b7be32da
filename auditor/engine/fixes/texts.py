"""The text of the files that fixes would change."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from auditor.documents.editing import Replacement, edited
from auditor.documents.encodings import decode
from auditor.documents.source import InputError, Location
from auditor.engine.project.request import Project
from auditor.model.cluster import grouped

_YAML = (".yaml", ".yml", ".tpl", ".j2")


class TextEdit(NamedTuple):
    """Equal for all findings that want this change, through whichever link to the file."""

    path: str
    line: int
    column: int
    old: str
    new: str


class EditedFile(Struct, frozen=True):
    """`names` are its hard links in the repository."""

    names: tuple[Path, ...]
    before: bytes
    after: bytes


class Texts:
    def __init__(self, project: Project) -> None:
        self._workspace, self._left_out = project.workspace, project.left_out
        self._files = list(project.workspace.walk(".", self._is_outside_repository))
        self._hard_links: dict[str, list[str]] = {}
        self._by_inode: dict[object, list[str]] = {}
        self._replacements: dict[TextEdit, Replacement] = {}
        self._last: dict[str, tuple[set[TextEdit], EditedFile | None]] = {}
        links = filter(self._workspace.is_link, self._files)
        self._symbolic_links = grouped(links, self._workspace.real_path)

    def edit_of(self, fix: Replacement) -> TextEdit:
        at = fix.location
        edit = TextEdit(self.path_of(at), at.line, at.column, at.text, fix.text)
        self._replacements.setdefault(edit, fix)
        return edit

    def path_of(self, location: Location) -> str:
        """The same for every name of a file."""
        return self._hard_links_of(self._workspace.real_path(location.path))[0]

    def names_of(self, path: str) -> list[str]:
        """Every path by which a unit may read the file."""
        own = self._hard_links_of(path)
        return [*own, *(link for name in own for link in self._symbolic_links.get(name, ()))]

    def with_edits(self, edits: Iterable[TextEdit]) -> dict[str, EditedFile | None]:
        """`None` for a file that no longer has what its edits expect."""
        by_path = grouped(edits, lambda edit: edit.path)
        for path, own in by_path.items():
            if self._last.get(path, (None,))[0] != set(own):
                self._last[path] = set(own), self._edited(path, own)
        return {path: self._last[path][1] for path in by_path}

    def excluded_users(self, edits: Iterable[TextEdit]) -> dict[TextEdit, str]:
        """For each edit, a file that `exclude` hides and that has its old text, if one does."""
        by_text = grouped(edits, lambda edit: edit.old)
        users: dict[TextEdit, str] = {}
        for path in filter(self._left_out.exclusions.matches, self._files):
            with suppress(InputError):
                text = decode(self._workspace.read_bytes(path)) if path.endswith(_YAML) else ""
                for old in [old for old in by_text if old in text and has_word(text, old)]:
                    users |= dict.fromkeys(by_text.pop(old), path)
        return users

    def _is_outside_repository(self, folder: str) -> bool:
        is_ignored = folder != "." and self._left_out.is_ignored(folder, folder=True)
        return is_ignored or Path(folder).name == ".git"

    def _edited(self, path: str, edits: Iterable[TextEdit]) -> EditedFile | None:
        try:
            before = self._workspace.read_bytes(path)
        except InputError:
            return None
        after = edited(before, (self._replacements[edit] for edit in edits))
        names = tuple(self._workspace.root / name for name in self._hard_links_of(path))
        return None if after is None else EditedFile(names, before, after)

    def _hard_links_of(self, path: str) -> list[str]:
        if path not in self._hard_links:
            names = {path}
            if inode := self._shared_inode(path):
                real = map(self._workspace.real_path, self._files)
                self._by_inode = self._by_inode or grouped(real, self._shared_inode)
                names.update(self._by_inode.get(inode, ()))
            self._hard_links[path] = sorted(names)
        return self._hard_links[path]

    def _shared_inode(self, path: str) -> object:
        with suppress(OSError, ValueError):
            status = (self._workspace.root / path).stat()
            return (status.st_dev, status.st_ino) if status.st_nlink > 1 else None
        return None


def has_word(text: str, word: str) -> bool:
    """A certificate has nearly any short text in it by chance."""
    return re.search(rf"(?<![a-zA-Z0-9]){re.escape(word)}(?![a-zA-Z0-9])", text) is not None
