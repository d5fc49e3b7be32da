import asyncio
import socket
import threading
from contextlib import asynccontextmanager
from copy import deepcopy
from functools import cache, partial

import pytest
from lsprotocol import types
from pygls.io_ import run_async
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient, client_capabilities
from pytest_lsp.client import register_lsp_features

from auditor.engine.loading.loader import Loader
from auditor.lsp import server
from tests.lsp.editor import Editor
from tests.remembering import fresh_registry

# Each new converter compiles its own functions for the protocol's types.
_converter, _capabilities = cache(default_converter), cache(client_capabilities)


class Client(LanguageClient):
    """Its server is a thread, since a process takes a second to start."""

    async def start(self):
        register_lsp_features(self)
        near, far = socket.socketpair()
        self._served = asyncio.create_task(asyncio.to_thread(_serve, far))
        reader, writer = await asyncio.open_connection(sock=near)
        self.protocol.set_writer(writer)
        self._async_tasks.append(asyncio.create_task(self._listen(reader)))

    async def _listen(self, reader):
        await run_async(
            self._stop_event, reader, self.protocol, error_handler=self.report_server_error
        )
        for unanswered in self.protocol._request_futures.values():
            unanswered.set_exception(ConnectionError("the server has ended"))

    async def stop(self):
        self.protocol.writer.write_eof()
        await self._served
        await super().stop()
        self.protocol.writer.close()


def _serve(connection):
    with connection, connection.makefile("rb") as reading, connection.makefile("wb") as writing:
        assert server.talk(fresh_registry(), reading, writing) == 0
    for thread in threading.enumerate():
        if thread.name.startswith("audit"):
            thread.join()


@pytest.fixture
def start(write, tmp_path, monkeypatch):
    """Write files, and start the server in the given folders."""
    made = partial(server.InterruptibleServer, converter_factory=_converter)
    monkeypatch.setattr(server, "InterruptibleServer", made)

    @asynccontextmanager
    async def session(files, folders=(".",), encoding="utf-16"):
        write(files)
        client = Client(converter_factory=_converter)
        await client.start()
        editor = Editor(client, tmp_path)
        capabilities = deepcopy(_capabilities("neovim@v0.11.0"))
        capabilities.general.position_encodings = [encoding]
        capabilities.workspace.did_change_watched_files.dynamic_registration = True
        client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda p: editor.registered.append(p))
        opened = [types.WorkspaceFolder(editor.uri(name), name) for name in folders]
        await client.initialize_session(
            types.InitializeParams(capabilities, workspace_folders=opened)
        )
        try:
            yield editor
        finally:
            await client.shutdown_session()
            await client.stop()

    return session


@pytest.fixture
def loads(monkeypatch):
    paths, load = [], Loader._load

    def counting(self, unit, *arguments):
        paths.extend([] if unit.kind.endswith(" outline") else [unit.path])
        return load(self, unit, *arguments)

    monkeypatch.setattr(Loader, "_load", counting)
    return paths
