"""Connects the protocol's messages to a session."""

import gc
import logging
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from auditor import __version__
from auditor.engine.errors import Failures
from auditor.engine.registry import Registry
from auditor.external.signals import interrupted
from auditor.lsp.diagnostics import SOURCE
from auditor.lsp.leads import definitions, references
from auditor.lsp.lifecycle import InterruptibleServer, OrderlyProtocol
from auditor.lsp.places import file_of
from auditor.lsp.session import Session

# An audit makes many objects that live until the next one: collect seldom, but then thoroughly.
_GC_THRESHOLDS = (50_000, 2, 2)


def serve(registry: Registry) -> int:
    """On standard input and output, as all that this process does."""
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    gc.enable()
    channel = sys.stdout.buffer
    try:
        # A plugin that prints must not garble the protocol.
        with redirect_stdout(sys.stderr):
            return talk(registry, sys.stdin.buffer, channel)
    finally:
        interrupted.set()  # the process would wait for a render that nobody needs
        registry.failures = Failures()  # the editor has been told of them


def talk(registry: Registry, reading: BinaryIO, writing: BinaryIO) -> int:
    """Returns once the editor says `exit` or hangs up, or a signal comes."""
    # Whole texts, since pygls applies partial changes by lines that it also breaks at U+2028.
    server = InterruptibleServer(
        SOURCE,
        __version__,
        text_document_sync_kind=types.TextDocumentSyncKind.Full,
        protocol_cls=OrderlyProtocol,
    )
    session = Session(server, registry)
    _follow_workspace(server, session, registry)
    _follow_buffers(server, session)
    _answer_questions(server, session)
    orderly = False

    @server.feature(types.SHUTDOWN)
    def shutdown(_: None) -> None:
        nonlocal orderly
        orderly = True
        session.stop()

    # pygls warns of every cancelled request that was already answered.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    try:
        server.start_io(reading, writing)
    finally:
        session.stop()
    return 0 if orderly else 1


def _follow_workspace(server: LanguageServer, session: Session, registry: Registry) -> None:
    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        workspace = server.workspace
        session.places.codec = workspace.position_codec
        if registry.rules and registry.sources:
            for failure in registry.failures.sorted():
                session.publisher.complain(str(failure))
        session.watchers.watch()
        for uri in [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri]:
            if uri:
                session.add_folder(uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.added:
            session.add_folder(folder.uri)
        for folder in params.event.removed:
            session.remove_folder(folder.uri)

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        deleted = [each for each in params.changes if each.type == types.FileChangeType.Deleted]
        session.forget_deleted(_files(deleted))
        session.note_changes(_files(params.changes), urgent=False)


def _files(events: Iterable[types.FileEvent]) -> list[Path]:
    paths = (file_of(event.uri) for event in events)
    return [path for path in paths if path and ".git" not in path.parts]


def _follow_buffers(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        session.set_buffer(params.text_document.uri, params.text_document.text, typed=False)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        session.set_buffer(uri, server.workspace.get_text_document(uri).source, typed=True)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if path := file_of(params.text_document.uri):
            session.note_changes([path])

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        session.close_buffer(params.text_document.uri)


def _answer_questions(server: LanguageServer, session: Session) -> None:
    quick_fixes = types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix])

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, quick_fixes)
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await session.code_actions(params.text_document.uri, params.range)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        documents = server.client_capabilities.text_document
        formats = documents.hover.content_format if documents and documents.hover else None
        markdown = types.MarkupKind.Markdown in (formats or ())
        text = await session.hover(params.text_document.uri, params.position, markdown=markdown)
        kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
        return types.Hover(types.MarkupContent(kind, text)) if text else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        return await session.locations(params.text_document.uri, params.position, definitions)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def find_references(params: types.ReferenceParams) -> list[types.Location] | None:
        find = partial(references, with_definition=params.context.include_declaration)
        return await session.locations(params.text_document.uri, params.position, find)

    @server.feature(types.TEXT_DOCUMENT_COMPLETION)
    async def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
        return await session.completions(params.text_document.uri, params.position)
