"""Times the language server from an edit to its diagnostic, in CPU of its whole process tree.

python -m benchmarks.time_edits --file FILE --old TEXT --new TEXT --rule ID FOLDER

An edit misspells a name, and is timed until the finding stands on that very word. No two edits are
the same, so the cache never has their render. speed/edits.py does this on generated input.
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from auditor.engine.project.request import NO_VARY_VARIABLE


class Edit(NamedTuple):
    """`new` replaces the first `old` of the `file`. `rule` must show where they differ."""

    file: str
    old: str = "targetPort: web"
    new: str = "targetPort: wbe"
    rule: str = "target-port-missing"


def _cpu(server: psutil.Process) -> float:
    """With the children that have ended, and those that still run."""
    seconds = 0.0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


class Editor:
    def __init__(self, file: Path) -> None:
        self.client = LanguageClient("benchmark", "1")
        self._uri, self._version = file.as_uri(), 0
        self._shown: Sequence[types.Diagnostic] = ()
        self._news = asyncio.Event()

        self.client.feature(types.WINDOW_LOG_MESSAGE)(lambda _: None)

        @self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def published(params: types.PublishDiagnosticsParams) -> None:
            if params.uri == self._uri:
                self._shown = params.diagnostics
                self._news.set()

    def open(self, text: str) -> None:
        item = types.TextDocumentItem(self._uri, "yaml", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text: str) -> None:
        self._version += 1
        document = types.VersionedTextDocumentIdentifier(self._version, self._uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def shows(self, rule: str, at: types.Position) -> bool:
        return any(d.code == rule and d.range.start <= at < d.range.end for d in self._shown)

    async def settle(self) -> None:
        """A hover is answered only once the audit is done."""
        where = types.HoverParams(types.TextDocumentIdentifier(self._uri), types.Position(0, 0))
        await self.client.text_document_hover_async(where)

    async def wait_for(self, rule: str, at: types.Position) -> None:
        settled = asyncio.create_task(self.settle())
        while not (self.shows(rule, at) or settled.done()):
            self._news.clear()
            news = asyncio.create_task(self._news.wait())
            await asyncio.wait((news, settled), return_when=asyncio.FIRST_COMPLETED)
            news.cancel()


async def measure(folder: Path, edit: Edit, edits: int, cache: Path | None = None) -> list[float]:
    """The CPU seconds of each edit. Exits unless the finding comes, stays, and goes again."""
    text = (folder / edit.file).read_text()
    faulty = text.replace(edit.old, edit.new, 1)
    before = text[: sum(takewhile(bool, map(str.__eq__, text, faulty)))].split("\n")
    at = types.Position(len(before) - 1, len(before[-1]))
    editor, times = Editor(folder / edit.file), []
    client, others = editor.client, set(psutil.Process().children())
    with tempfile.TemporaryDirectory() as empty:
        # Trying other values goes on after the answer, and would be charged to the next edit.
        environment = os.environ | {"XDG_CACHE_HOME": str(cache or empty), NO_VARY_VARIABLE: "1"}
        await client.start_io(sys.executable, "-m", "auditor", "lsp", env=environment)
        (server,) = set(psutil.Process().children()) - others
        capabilities = types.ClientCapabilities()
        await client.initialize_async(
            types.InitializeParams(capabilities, root_uri=folder.as_uri())
        )
        client.initialized(types.InitializedParams())
        editor.open(text)
        await editor.settle()
        states = []
        for number in range(edits):
            states.append(not editor.shows(edit.rule, at))
            start = _cpu(server)
            editor.type(_made_unique(faulty, number))
            await editor.wait_for(edit.rule, at)
            times.append(_cpu(server) - start)
            await editor.settle()
            states.append(editor.shows(edit.rule, at))
            editor.type(text)
            await editor.settle()
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
    if not all(states):
        sys.exit(f"{edit.file}: {edit.rule} does not follow the edit on line {at.line + 1}")
    return times


def _made_unique(text: str, number: int) -> str:
    """A renderer may be spared the comment, so a value changes too."""
    return f"{text.replace('cpu: 50m', f'cpu: {51 + number}m', 1)}\n# {number}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="it is not changed")
    for name in Edit._fields:
        default = Edit._field_defaults.get(name)
        parser.add_argument(f"--{name}", default=default, required=default is None)
    parser.add_argument("--edits", type=int, default=3)
    options = parser.parse_args()
    edit = Edit(*(getattr(options, name) for name in Edit._fields))
    times = asyncio.run(measure(options.folder.resolve(), edit, options.edits))
    print(f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
