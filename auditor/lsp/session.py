"""One editor's folders and buffers, and the answers to its questions."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from auditor.documents.encodings import decode
from auditor.documents.source import Location, SourceFile
from auditor.engine.registry import Registry
from auditor.lsp.actions import Offers
from auditor.lsp.completion import blank_at
from auditor.lsp.folders import Folder
from auditor.lsp.hover import hover_text
from auditor.lsp.leads import Cursor, leads
from auditor.lsp.places import Places, file_of
from auditor.lsp.publishing import Publisher
from auditor.lsp.snapshots import Snapshot, saved_text
from auditor.lsp.view import FileView
from auditor.lsp.watching import Watchers

T = TypeVar("T")


class Session:
    def __init__(self, server: LanguageServer, registry: Registry) -> None:
        self.places = Places()
        self.publisher = Publisher(server, self.places)
        self.watchers = Watchers(server)
        self._registry = registry
        self._worker = ThreadPoolExecutor(1, "audit")
        self._folders: dict[Path, Folder] = {}
        self._buffers: dict[Path, bytes] = {}
        self._typing_in: Path | None = None

    def add_folder(self, uri: str) -> None:
        if path := file_of(uri):
            self.places.folders[path] = uri
            self._arrange_folders()

    def remove_folder(self, uri: str) -> None:
        if path := file_of(uri):
            self.places.folders.pop(path, None)
            self._arrange_folders()

    def set_buffer(self, uri: str, text: str, *, typed: bool) -> None:
        if path := file_of(uri):
            self.places.open_files[path] = uri
            self._buffers[path] = text.encode(errors="replace")
            # An editor also reports a change when it reads a file again, as after a checkout.
            is_edit = decode(self._buffers[path]) != saved_text(path)
            if is_edit or typed:
                self._typing_in = path if is_edit else None
            self.publisher.resend(uri)
            self._arrange_folders()
            self.note_changes([path])

    def close_buffer(self, uri: str) -> None:
        if (path := file_of(uri)) and self.places.open_files.pop(path, None):
            self._buffers.pop(path, None)
            self._arrange_folders()
            self.note_changes([path])

    def forget_deleted(self, paths: list[Path]) -> None:
        """The tab of a file that was deleted or renamed counts again once it is typed in."""
        gone = {path for path in paths if not os.path.lexists(path)}
        for file in list(self._buffers):
            if not gone.isdisjoint((file, *file.parents)):
                del self._buffers[file]

    def note_changes(self, paths: list[Path], *, urgent: bool = True) -> None:
        """An audit finds out for itself what has changed; this only starts one."""
        for folder in self._folders.values():
            if any(map(folder.holds, paths)):
                folder.refresh(dict(self._buffers), self._typing_in, urgent=urgent)

    def stop(self) -> None:
        while self._folders:
            self._folders.popitem()[1].stop()
        self._worker.shutdown(wait=False, cancel_futures=True)

    async def code_actions(self, uri: str, span: types.Range) -> list[types.CodeAction]:
        path = file_of(uri)
        if path is None or (folder := self._folder_of(path)) is None:
            return []
        await folder.settled()

        def is_current(location: Location) -> bool:
            return self._text_of(folder.last.file_of(location)) == location.source.text

        newline = "\r\n" if b"\r\n" in self._buffers.get(path, b"") else "\n"
        lines = range(span.start.line + 1, span.end.line + 2)
        shown = folder.view.get(path, FileView()).results
        results = [result for result in shown if result.at.location.line in lines]
        fixes = folder.last.safe_fixes if any(result.fix for result in results) else None
        safe = await folder.in_worker(lambda: fixes.confirmed) if fixes else ()
        offers = Offers(folder.last.root, self.places, is_current, newline, safe)
        actions: list[types.CodeAction] = []
        for result in results:
            offered = offers.for_result(result, path)
            actions += [new for new in offered if all(new.edit != a.edit for a in actions)]
        return actions

    async def hover(self, uri: str, position: types.Position, *, markdown: bool) -> str:
        def text(folder: Folder, cursor: Cursor) -> str:
            file = folder.view.get(folder.last.file_of(cursor.at), FileView())
            here = [r for r in (*file.results, *file.caused) if cursor.covers(r.at.location)]
            return hover_text(here, list(leads(folder.last, cursor)), markdown=markdown)

        return await self._ask(uri, position, text) or ""

    async def locations(
        self, uri: str, position: types.Position, find: Callable[[Snapshot, Cursor], list[Location]]
    ) -> list[types.Location] | None:
        def found(folder: Folder, cursor: Cursor) -> list[types.Location]:
            places = (
                self.places.location(folder.last.root, at) for at in find(folder.last, cursor)
            )
            return list(filter(None, places))

        return await self._ask(uri, position, found) or None

    async def completions(self, uri: str, position: types.Position) -> list[types.CompletionItem]:
        path = file_of(uri)
        if path is None or (folder := self._folder_of(path)) is None:
            return []
        if (blank := blank_at(self._cursor(folder, path, position).at)) is None:
            return []
        buffers, span = dict(self._buffers), self.places.range(blank.at)
        found = await folder.at_once(lambda last: blank.suggestions(last, buffers, path))
        return [
            types.CompletionItem(
                each.text,
                kind=types.CompletionItemKind.Reference,
                detail=each.detail,
                text_edit=types.TextEdit(span, each.text),
            )
            for each in found
        ]

    async def _ask(
        self, uri: str, position: types.Position, question: Callable[[Folder, Cursor], T]
    ) -> T | None:
        """It is answered once the audit knows of every edit."""
        path = file_of(uri)
        if path is None or (folder := self._folder_of(path)) is None:
            return None
        await folder.settled()
        return await folder.in_worker(
            partial(question, folder, self._cursor(folder, path, position))
        )

    def _cursor(self, folder: Folder, path: Path, position: types.Position) -> Cursor:
        source = SourceFile(folder.last.path_of(path), self._text_of(path) or "")
        return Cursor(self.places.cursor(source, position))

    def _text_of(self, path: Path) -> str | None:
        return decode(self._buffers[path]) if path in self._buffers else saved_text(path)

    def _folder_of(self, path: Path) -> Folder | None:
        """The innermost that has the file; else one whose repository has it."""
        return max(
            (folder for folder in self._folders.values() if folder.holds(path)),
            key=lambda folder: (path.is_relative_to(folder.path), len(folder.path.parts)),
            default=None,
        )

    def _arrange_folders(self) -> None:
        """An editor without a workspace gets the folder of each open file audited."""
        wanted = self.places.folders.keys() or {path.parent for path in self.places.open_files}
        if gone := self._folders.keys() - wanted:
            for path in gone:
                self._folders.pop(path).stop()
            self._publish()
        for path in sorted(wanted - self._folders.keys()):
            self._folders[path] = Folder(path, self._registry, self._worker, self._publish)
            self._folders[path].refresh(dict(self._buffers), None)

    def _publish(self) -> None:
        for folder in self._folders.values():
            # An editor watches its workspace folders, but not the repository around them.
            if (top := folder.top) != folder.path:
                self.watchers.watch(top)
        self.publisher.publish(self._folders.values())
