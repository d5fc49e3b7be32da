"""A workspace that notes what each unit looks at, so that the unit can be used again."""

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet

from auditor.documents.source import SourceFile
from auditor.documents.workspace import Workspace, is_within, parent


@dataclass(slots=True)
class Footprint:
    """The stamp of each path that was looked at, missing ones too, and which were read whole."""

    stamps: dict[str, object] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Texts:
    """Decoded files with their stamps, and the texts that newer ones have replaced."""

    current: dict[str, tuple[object, SourceFile]] = field(default_factory=dict)
    replaced: WeakSet[SourceFile] = field(default_factory=WeakSet)


class RecordingWorkspace(Workspace):
    """Serves one audit. A buffer may lie in a folder that does not exist yet."""

    def __init__(self, root: Path, buffers: Mapping[str, bytes], texts: Texts) -> None:
        super().__init__(root, buffers)
        self._texts = texts
        self._stamps: dict[str, object] = {}
        self._thread = threading.local()
        self._unsaved_names: dict[str, set[str]] = {}
        for path in buffers:
            while is_within(path, ".") and path != "." and not stamp_on_disk(self.root / path):
                self._unsaved_names.setdefault(parent(path), set()).add(path.rpartition("/")[2])
                path = parent(path)

    def stamp(self, path: str) -> object:
        """Differs between two audits if the file's content or the folder's names do."""
        if path not in self._stamps:
            buffer = self._buffers.get(self.real_path(path)) if self._buffers else None
            on_disk = stamp_on_disk(self._root_prefix + path) if buffer is None else None
            self._stamps[path] = buffer, on_disk, self._unsaved_names.get(path)
        return self._stamps[path]

    @contextmanager
    def recording(self, footprint: Footprint) -> Iterator[None]:
        """Adds what this thread looks at meanwhile."""
        self._thread.footprint = footprint
        try:
            yield
        finally:
            self._thread.footprint = None

    def retrace(self, footprint: Footprint) -> bool:
        """Whether all is as it was. If so, its files count as read in this audit too."""
        same = all(self.stamp(path) == stamp for path, stamp in footprint.stamps.items())
        if same:
            self._opened |= footprint.opened
        return same

    def retire(self) -> None:
        """Units that are used again keep their workspace alive, so it lets go of its tables."""
        self._sources, self._real, self._stamps, self._opened = {}, {}, {}, set()
        self._types, self._target_types, self._names, self._texts = {}, {}, {}, Texts()

    def forget_other_texts(self) -> None:
        for path in self._texts.current.keys() - self._opened:
            del self._texts.current[path]

    def note(self, path: str, *, opened: bool = False) -> None:
        if footprint := getattr(self._thread, "footprint", None):
            footprint.stamps[path] = self.stamp(path)
            if opened:
                footprint.opened.add(path)

    def is_file(self, path: str) -> bool:
        self.note(path)
        return super().is_file(path)

    def is_folder(self, path: str) -> bool:
        self.note(path)
        return path in self._unsaved_names or super().is_folder(path)

    def list_folder(self, folder: str) -> list[str]:
        self.note(folder)
        unsaved = self._unsaved_names.get(folder)
        if unsaved is None:
            return super().list_folder(folder)
        saved = super().list_folder(folder) if super().is_folder(folder) else ()
        return sorted({*saved, *unsaved})

    def read_bytes(self, path: str, *, first: int | None = None) -> bytes:
        self.note(path, opened=first is None)
        return super().read_bytes(path, first=first)

    def read(self, path: str) -> SourceFile:
        self.note(path, opened=True)
        stamp, known = self.stamp(path), self._texts.current.get(path)
        if known and known[0] == stamp:
            self._opened.add(path)
            return self._sources.setdefault(path, known[1])
        source = super().read(path)
        if known and known[1].text == source.text:
            source = self._sources[path] = known[1]
        elif known:
            self._texts.replaced.add(known[1])
        self._texts.current[path] = stamp, source
        return source

    def mentioning(self, mark: str) -> Iterator[SourceFile]:
        for path in self._opened & self._texts.current.keys():
            stamp, source = self._texts.current[path]
            if stamp == self.stamp(path):
                self._sources.setdefault(path, source)
        return super().mentioning(mark)


def stamp_on_disk(path: str | Path) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every file on every edit
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
