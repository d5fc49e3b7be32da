"""Decides when a folder is audited, and keeps that work off the event loop."""

import asyncio
import gc
import os
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from auditor.documents.workspace import work_tree_of
from auditor.engine.registry import Registry
from auditor.lsp.audits import FolderAuditor, Superseded
from auditor.lsp.causes import Causes
from auditor.lsp.snapshots import Buffers, Snapshot, only_unsaved
from auditor.lsp.view import View, next_view
from auditor.sources.units import UsageError

T = TypeVar("T")

_DEBOUNCE_SECONDS = 0.02
# Changes on disk come in bursts, as in a checkout.
_PAUSE_SECONDS = 0.25


class Folder:
    """`trouble` says why there is no audit, such as a bad config file. The `view` then stays.

    All folders share one `worker` thread, since the model fills its indexes without locks.
    """

    def __init__(
        self, path: Path, registry: Registry, worker: Executor, on_update: Callable[[], None]
    ) -> None:
        self.path = path
        self.view: View = {}
        self.last = Snapshot(path)
        self.trouble = ""
        self._auditor = FolderAuditor(path, registry)
        self._causes: Causes | None = None
        self._worker, self._on_update = worker, on_update
        self._task: asyncio.Task[None] | None = None
        self._wanted: tuple[Buffers, Path | None] = {}, None
        self._turn = self._asked = self._answered = 0
        self._progress = asyncio.Event()

    @property
    def top(self) -> Path:
        """Whatever the audit reads lies below it: the repository, else the root."""
        return work_tree_of(self.last.root) or self.last.root

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self.top) or path.is_relative_to(self.path)

    def refresh(self, buffers: Buffers, typing_in: Path | None, *, urgent: bool = True) -> None:
        """Only an `urgent` change ends the running audit, or a busy disk would let none finish."""
        self._asked += 1
        self._wanted = buffers, typing_in
        if urgent:
            self.stop()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._catch_up(urgent))

    def stop(self) -> None:
        self._turn += 1
        if self._task:
            self._task.cancel()
        self._task = None
        self._progress.set()

    async def settled(self) -> None:
        """Waits for an audit that knows of every change so far."""
        asked = self._asked
        while self._task and self._answered < asked:
            self._progress.clear()
            await self._progress.wait()

    async def at_once(self, job: Callable[[Snapshot], T]) -> T:
        """Goes before the running audit, which starts again and keeps what it has loaded."""
        if self.last.state is None:
            await self.settled()
        last = self.last
        if self._answered < self._asked or self._auditor.unvaried:
            self.refresh(*self._wanted)
        return await self.in_worker(lambda: job(last))

    async def in_worker(self, job: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, job)

    async def _catch_up(self, urgent: bool) -> None:
        while self._answered < self._asked:
            await asyncio.sleep(_DEBOUNCE_SECONDS if urgent else _PAUSE_SECONDS)
            asked, urgent = self._asked, False
            wanted = self._wanted
            gc.disable()  # a collection can take as long as the answer, so it comes after it
            try:
                await self._preview(self._turn, *wanted)
                await self._update(self._turn, *wanted)
                self._answered = asked
                self._progress.set()
                self._on_update()
            finally:
                gc.enable()
            await self._vary()

    async def _vary(self) -> None:
        """A change ends it between two renders. A question waits for one chart at most."""
        turn, has_news = self._turn, False

        def is_current() -> bool:
            return turn == self._turn and self._answered == self._asked

        def checkpoint() -> None:
            if not is_current():
                raise Superseded

        with suppress(Superseded):
            while is_current() and self._auditor.unvaried and not self.trouble:
                has_news |= await self.in_worker(lambda: self._auditor.vary_one(checkpoint))
        if has_news and is_current():
            await self._update(self._turn, *self._wanted)
            self._on_update()

    def _checkpoint(self, turn: int) -> None:
        if turn != self._turn:
            raise Superseded

    async def _preview(self, turn: int, buffers: Buffers, typing_in: Path | None) -> None:
        last, causes, checkpoint = self.last, self._causes, partial(self._checkpoint, turn)
        if self.trouble or not (causes and typing_in and causes.is_edited(typing_in, buffers)):
            return

        def look() -> View:
            first = self._auditor.preview(last, buffers, typing_in, checkpoint)
            if first is None:
                return self.view
            return next_view(self.view, first, causes.after(first, buffers, typing_in), typing_in)

        with suppress(Exception):  # the audit that follows meets it too, and reports it
            if (view := await self.in_worker(look)) is not self.view:
                self.view = view
                self._on_update()

    async def _update(self, turn: int, buffers: Buffers, typing_in: Path | None) -> None:
        checkpoint = partial(self._checkpoint, turn)

        def audit() -> tuple[Snapshot, Causes, View]:
            if self._causes is None and typing_in in only_unsaved(buffers):
                # Only what the saved files give can tell what the first edit has done.
                self._causes = Causes().after(self._auditor.audit({}, checkpoint), {}, None)
            snapshot = self._auditor.audit(buffers, checkpoint)
            causes = (self._causes or Causes(buffers)).after(snapshot, buffers, typing_in)
            return snapshot, causes, next_view(self.view, snapshot, causes, typing_in)

        try:
            self.last, self._causes, self.view = await self.in_worker(audit)
            self.trouble = ""
        except UsageError as error:
            self.trouble = str(error)
            if not os.path.lexists(self.path):
                self.last, self.view = Snapshot(self.path), {}
        except Exception as error:
            self.trouble = f"internal error: {type(error).__name__}: {error}"
