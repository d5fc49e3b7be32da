"""The one way to the audited files."""

import os
import posixpath
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from auditor.documents.disk import TooLargeError, file_type, names_in, read_file, without_links
from auditor.documents.encodings import decode
from auditor.documents.key_stores import KEY_STORE, is_key_store
from auditor.documents.paths import nearest_with, relative_path
from auditor.documents.sealed import SealedError
from auditor.documents.source import InputError, LimitError, SourceFile

STDIN = "<stdin>"
_GIT = ".git"
_MANY_PATHS = 500
# kubespray writes no such file, so one in its key store is shown, to be listed as not checked.
_LIKE_MANIFEST = (".yaml", ".yml", ".json")
_IN_KEY_STORE = "it lies in kubespray's key store, which is never opened"


@lru_cache(maxsize=2**14)
def join(folder: str, *parts: str) -> str:
    """A normalised workspace path. The root itself is `.`."""
    return posixpath.normpath(posixpath.join(folder, *parts))


@lru_cache(maxsize=2**14)
def parent(path: str) -> str:
    return posixpath.dirname(path) or "."


def with_parents(path: str) -> Iterator[str]:
    yield path
    while path not in (".", "/"):
        yield (path := parent(path))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    if folder == ".":
        return path != ".." and not path.startswith("../")
    return path == folder or path.startswith(f"{folder}/")


def work_tree_of(folder: Path) -> Path | None:
    """The top of the git repository that holds a folder, whose links are resolved."""
    return nearest_with(_GIT, folder, os.path.exists)


class Workspace:
    """Files on disk, overlaid by buffers such as standard input or an editor's unsaved text.

    Paths use `/` and are relative to `root`. They may lead out of it with `..`, but nothing
    outside `boundary` (the git repository, else the root) is read, not even through a link.
    """

    def __init__(self, root: Path, buffers: Mapping[str, bytes] | None = None) -> None:
        self.root = root.resolve()
        self.boundary = work_tree_of(self.root) or self.root
        self._buffers = dict(buffers or {})
        self._opened: set[str] = set()
        self._sources: dict[str, SourceFile] = {}
        self._verbatim: set[str] = set()
        self._real: dict[str, str] = {}
        self._types: dict[str, int] = {}
        self._target_types: dict[str, int] = {}
        self._names: dict[str, list[str]] = {}
        self._withheld: tuple[str, ...] = ()
        self._key_stores: dict[str, bool] = {}
        self._root_prefix = os.path.join(self.root, "")
        self._boundary_prefix = os.path.join(self.boundary, "")

    def with_buffers(self, buffers: Mapping[Path, bytes]) -> "Workspace":
        """The same files, read afresh. What is withheld stays so."""
        edited = Workspace(self.root, {self.relative(path): buffers[path] for path in buffers})
        edited._withheld = self._withheld
        return edited

    def from_boundary(self, path: str) -> str:
        """The workspace path of a path that is given from the top of the repository."""
        return self.relative(self.boundary / path.lstrip("/"))

    def in_repository(self, path: str) -> str:
        """How a message names a path. One above the root starts at the top of the repository."""
        return path if is_within(path, ".") else relative_path(self.root / path, self.boundary)

    def relative(self, path: Path | str) -> str:
        """The workspace path of an absolute path."""
        text = os.path.normpath(path)
        inside = f"{text}{os.sep}".startswith(self._root_prefix)
        relative = text[len(self._root_prefix) :] if inside else relative_path(text, self.root)
        return relative.replace(os.sep, "/") or "."

    def is_file(self, path: str) -> bool:
        return path in self._buffers or self._has_type(path, stat.S_IFREG)

    def is_folder(self, path: str) -> bool:
        return self._has_type(path, stat.S_IFDIR)

    def exists(self, path: str) -> bool:
        return self.is_file(path) or self.is_folder(path)

    def is_link(self, path: str) -> bool:
        return self._type_of(self._root_prefix + path) == stat.S_IFLNK

    def real_path(self, path: str) -> str:
        """The path with links resolved."""
        return path if path in self._buffers else self.relative(self._resolve(path))

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if it is missing or may not be read."""
        try:
            return self.list_folder(folder)
        except (OSError, ValueError):
            return []

    def list_folder(self, folder: str) -> list[str]:
        """Like `names`, but raises `OSError`."""
        if folder not in self._names:
            real = self._permitted(folder)
            names = set(names_in(real))
            names.update(posixpath.basename(p) for p in self._buffers if parent(p) == folder)
            if self._is_among_keys(os.path.join(real, "")):
                names = {name for name in names if name.lower().endswith(_LIKE_MANIFEST)}
            self._names[folder] = sorted(names - {_GIT, STDIN})
        return list(self._names[folder])

    def withhold(self, folder: str) -> None:
        """Treat a folder as a key store from now on, whatever it is called."""
        self._withheld += (os.path.join(self._resolve(folder), ""),)
        self._target_types, self._names = {}, {}

    def is_in_key_store(self, path: str) -> bool:
        return self._is_among_keys(self._resolve(path))

    def walk(self, folder: str, skip: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
        """Every file below a folder, ignored ones too. Links are followed, to each folder once."""
        pending, seen = [folder], set[str]()
        while pending:
            current = pending.pop()
            if skip(current) or (real := self.real_path(current)) in seen:
                continue
            seen.add(real)
            paths = [join(current, name) for name in self.names(current)]
            yield from filter(self.is_file, paths)
            pending += filter(self.is_folder, reversed(paths))

    def glob(self, pattern: str, *, hidden: bool = True) -> list[str]:
        """The paths that fit. Without `hidden`, a wildcard skips names that start with a dot."""
        paths = ["."]
        for step in pattern.split("/"):
            if set(step).isdisjoint("*?["):
                paths = [join(path, step) for path in paths]
                continue
            if len(paths) > _MANY_PATHS:  # Links in a circle multiply them at each step.
                paths = list({self.real_path(path): path for path in paths}.values())
            paths = [
                join(path, name)
                for path in paths
                for name in self.names(path)
                if fnmatchcase(name, step) and (hidden or step[0] == "." or name[0] != ".")
            ]
        return list(filter(self.exists, paths))

    def read_bytes(self, path: str, *, first: int | None = None) -> bytes:
        """A file's content, or only its `first` bytes. Raises `InputError`."""
        if self.is_in_key_store(path):
            raise SealedError(_IN_KEY_STORE, "move it elsewhere, or exclude it", path)
        if path in self._verbatim:
            return self._sources[path].text[:first].encode()
        if first is None:
            self._opened.add(path)
        if self._buffers and (real_path := self.real_path(path)) in self._buffers:
            return self._buffers[real_path][:first]
        nowhere = SourceFile(path, "")
        try:
            return read_file(self._permitted(path), first=first)
        except TooLargeError as error:
            raise LimitError(str(error.strerror), nowhere.start()) from error
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise InputError(f"it cannot be read ({cause.lower()})", nowhere.start()) from error

    def read(self, path: str) -> SourceFile:
        """A file's text. Raises `InputError`."""
        if path not in self._sources:
            text = decode(data := self.read_bytes(path))
            self._sources[path] = SourceFile(path, text)
            if len(text) == len(data) and data.isascii() and b"\r" not in data:
                self._verbatim.add(path)
        return self._sources[path]

    def is_verbatim(self, path: str) -> bool:
        """Whether `read` has found plain ASCII with LF line ends, which every program can read."""
        return path in self._verbatim

    def glance(self, path: str, *, first: int | None = None) -> str:
        """A file's text, or that of its `first` bytes. Empty if it cannot be read.

        It is for telling what a file is. Whatever audits the file reports why it cannot be read.
        """
        try:
            return decode(self.read_bytes(path, first=first)) if first else self.read(path).text
        except InputError:
            return ""

    def mentioning(self, mark: str) -> Iterator[SourceFile]:
        """Those of the files read so far that hold a text."""
        for path in sorted(self._opened):
            with suppress(InputError):
                source = self._sources.get(path) or SourceFile(path, decode(self.read_bytes(path)))
                if mark in source.text:
                    yield source

    def _resolve(self, path: str) -> str:
        """Like `realpath`, but each folder is looked at only once."""
        if path not in self._real:
            folder, name = posixpath.split(path)
            if name in ("", ".", "..") or self.is_link(path):
                real = without_links(str(self.root / path.replace("\0", "?")))
            else:
                real = os.path.join(self._resolve(folder or "."), name)
            self._real[path] = real
        return self._real[path]

    def _permitted(self, path: str) -> str:
        real = self._resolve(path)
        if not f"{real}{os.sep}".startswith(self._boundary_prefix):
            raise PermissionError(0, "it lies outside the repository")
        if _GIT in real and _GIT in self.relative(real).split("/"):
            raise PermissionError(0, ".git folders are never opened")
        if self._is_among_keys(real) and not real.lower().endswith(_LIKE_MANIFEST):
            raise PermissionError(0, _IN_KEY_STORE)
        return real

    def _is_among_keys(self, real: str) -> bool:
        if real.startswith(self._withheld):
            return True
        if KEY_STORE not in real or not real.startswith(self._boundary_prefix):
            return False
        step, start = f"{os.sep}{KEY_STORE}{os.sep}", len(self._boundary_prefix) - 1
        while (start := real.find(step, start)) >= 0:
            start += len(step) - 1
            if (folder := real[:start]) not in self._key_stores:
                self._key_stores[folder] = is_key_store(Path(folder))
            if self._key_stores[folder]:
                return True
        return False

    def _has_type(self, path: str, wanted: int) -> bool:
        if not self._target_types.get(path):
            try:
                self._target_types[path] = self._type_of(self._permitted(path))
            except (OSError, ValueError):
                return False
        return self._target_types[path] == wanted

    def _type_of(self, absolute: str) -> int:
        if not self._types.get(absolute):
            self._types[absolute] = file_type(absolute)
        return self._types[absolute]
