import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from auditor.engine.registry import Registry
from auditor.lsp.audits import FolderAuditor, Snapshot
from auditor.lsp.folders import Folder

pytestmark = pytest.mark.asyncio


@pytest.mark.parametrize(("urgent", "finished"), [(True, [b"3"]), (False, [b"1", b"3"])])
async def test_an_edit_ends_the_running_audit_and_a_change_on_disk_waits_for_it(
    tmp_path, monkeypatch, urgent, finished
):
    running, go_on, done = threading.Event(), threading.Event(), []

    def audit(self, buffers, checkpoint):
        running.set()
        go_on.wait()
        checkpoint()
        done.extend(buffers.values())
        return Snapshot(tmp_path)

    monkeypatch.setattr(FolderAuditor, "audit", audit)
    with ThreadPoolExecutor(1) as worker:
        folder = Folder(tmp_path, Registry(), worker, lambda: None)
        folder.refresh({tmp_path: b"1"}, None)
        await asyncio.to_thread(running.wait)
        for text in (b"2", b"3"):
            folder.refresh({tmp_path: text}, None, urgent=urgent)
        go_on.set()
        await folder.settled()
    assert done == finished


async def test_a_crash_is_told_and_the_next_audit_runs(tmp_path, monkeypatch):
    with ThreadPoolExecutor(1) as worker:
        folder = Folder(tmp_path, Registry(), worker, lambda: None)
        with monkeypatch.context() as patch:
            patch.setattr(FolderAuditor, "audit", lambda *_: 1 / 0)
            folder.refresh({}, None)
            await folder.settled()
        assert folder.trouble.startswith("internal error: ZeroDivisionError")
        folder.refresh({}, None)
        await folder.settled()
        assert folder.trouble == ""
