import sys
from contextlib import asynccontextmanager

import pytest
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from auditor.engine.loading.loader import Loader
from tests.lsp.editor import Editor


@pytest.fixture
def start(write, tmp_path):
    """Write files, and start the server in the given folders."""

    @asynccontextmanager
    async def session(files, folders=(".",), encoding="utf-16"):
        write(files)
        command = [sys.executable, "-m", "auditor", "lsp", "--stdio"]
        client = await ClientServerConfig(server_command=command).start()
        editor = Editor(client, tmp_path)
        capabilities = client_capabilities("neovim@v0.11.0")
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
