"""Times the language server from an edit to its diagnostic, in CPU of its whole process tree.

python -m benchmarks.time_edits [--scale N] [--edits N]
python -m benchmarks.time_edits --file FILE --old TEXT --new TEXT --rule ID FOLDER

An edit misspells a name, and is timed until the finding stands on that very word. The floor is
one render of one unit. No two edits are the same, so the cache never has their render.
"""

import argparse
import asyncio
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from auditor.engine.project.request import NO_VARY_VARIABLE

# An edit may take this long, however quick the render is.
QUICK_ENOUGH = 0.5
APP = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: APP, namespace: TEAM}
spec:
  replicas: 2
  selector: {matchLabels: {app: APP}}
  template:
    metadata: {labels: {app: APP, tier: backend}}
    spec:
      containers:
        - name: main
          image: example.com/APP:1
          ports: [{name: web, containerPort: 8080}, {name: metrics, containerPort: 9090}]
          env: [{name: SELF, value: "http://APP.TEAM.svc/"}]
          readinessProbe: {httpGet: {path: /, port: web}}
          resources: {requests: {cpu: 50m, memory: 64Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: APP, namespace: TEAM}
spec:
  selector:
    app: APP
  ports: [{name: web, port: 80, targetPort: web}, {name: metrics, port: 9090}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: APP, namespace: TEAM}
data: {mode: live}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: APP, namespace: TEAM}
spec:
  rules:
    - host: APP.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: APP, port: {name: web}}}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: APP, namespace: TEAM}
spec:
  podSelector: {matchLabels: {app: APP}}
  ingress: [{ports: [{port: web}, {port: metrics}]}]
"""


class Edit(NamedTuple):
    """`new` replaces the first `old` of the `file`. `rule` must show where they differ."""

    file: str
    old: str = "targetPort: web"
    new: str = "targetPort: wbe"
    rule: str = "target-port-missing"


class Case(NamedTuple):
    name: str
    files: Mapping[str, str]
    edit: Edit
    render: Sequence[str]


def _app(number: int, team: str) -> str:
    return APP.replace("APP", f"app{number}").replace("TEAM", team)


def _manifests(apps: int) -> Case:
    files = {f"team{n % 20}/app{n}.yaml": _app(n, f"team{n % 20}") for n in range(apps)}
    name = f"Edit a manifest among {5 * apps:,} objects"
    # Plain files are not rendered, so the floor is to parse the one.
    parse = "import sys, yaml; list(yaml.load_all(open(sys.argv[1]), yaml.CSafeLoader))"
    return Case(
        name, files, Edit("team0/app0.yaml"), [sys.executable, "-c", parse, "team0/app0.yaml"]
    )


def _overlays(count: int) -> Case:
    files = {f"base/app{number}.yaml": _app(number, "shop") for number in range(20)}
    files["base/kustomization.yaml"] = f"resources: {[Path(name).name for name in files]}\n"
    for number in range(count):
        own = f"resources: [../../base]\nreplicas: [{{name: app0, count: {number + 1}}}]\n"
        files[f"overlays/site{number}/kustomization.yaml"] = own
    render = ["kustomize", "build", "overlays/site0"]
    return Case(f"Edit a base under {count} overlays", files, Edit("base/app0.yaml"), render)


def _charts(count: int) -> Iterator[Case]:
    files = {}
    for chart in range(count):
        folder, values = f"charts/chart{chart}", ""
        files[f"{folder}/Chart.yaml"] = f"apiVersion: v2\nname: chart{chart}\nversion: 1.0.0\n"
        for number in range(10 * chart, 10 * chart + 10):
            values += f"app{number}:\n  target: web\n"
            files[f"{folder}/templates/app{number}.yaml"] = (
                _app(number, "shop")
                .replace("    app: app", "    tier: backend\n    app: app")
                .replace("targetPort: web", f"targetPort: {{{{ .Values.app{number}.target }}}}")
            )
        files[f"{folder}/values.yaml"] = values
    render, among = ["helm", "template", "charts/chart0"], f"among {count} charts"
    template = "charts/chart0/templates/app0.yaml"
    edit = Edit(
        template, "tier: backend\n    app", "tier: backnd\n    app", "service-selects-no-pods"
    )
    yield Case(f"Edit a template {among}", files, edit, render)
    edit = Edit("charts/chart0/values.yaml", "target: web", "target: wbe")
    yield Case(f"Edit a values file {among}", files, edit, render)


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


async def measure(folder: Path, edit: Edit, edits: int) -> list[float]:
    """The CPU seconds of each edit. Exits unless the finding comes, stays, and goes again."""
    text = (folder / edit.file).read_text()
    faulty = text.replace(edit.old, edit.new, 1)
    before = text[: sum(takewhile(bool, map(str.__eq__, text, faulty)))].split("\n")
    at = types.Position(len(before) - 1, len(before[-1]))
    editor, times = Editor(folder / edit.file), []
    client, others = editor.client, set(psutil.Process().children())
    with tempfile.TemporaryDirectory() as cache:
        # Trying other values goes on after the answer, and would be charged to the next edit.
        environment = os.environ | {"XDG_CACHE_HOME": cache, NO_VARY_VARIABLE: "1"}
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


def _floor(command: Sequence[str], folder: Path) -> float:
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(times)


def rows(scale: float = 1, edits: int = 3) -> Iterator[tuple[str, float, float]]:
    """The name of each case, the median seconds of an edit, and those of its floor."""
    apps, overlays, charts = (max(2, round(size * scale)) for size in (400, 30, 30))
    for case in (_manifests(apps), _overlays(overlays), *_charts(charts)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            for name, text in case.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text)
            times = asyncio.run(measure(folder, case.edit, edits))
            yield case.name, statistics.median(times), _floor(case.render, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--scale", type=float, default=1, help="of the generated input")
    parser.add_argument("--edits", type=int, default=3)
    parser.add_argument("folder", type=Path, nargs="?", help="use this input; it is not changed")
    for name in Edit._fields:
        parser.add_argument(f"--{name}", default=Edit._field_defaults.get(name))
    options = parser.parse_args()
    if options.folder:
        if not options.file:
            parser.error("FOLDER needs --file")
        edit = Edit(*(getattr(options, name) for name in Edit._fields))
        times = asyncio.run(measure(options.folder.resolve(), edit, options.edits))
        print(f"median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
        return
    for name, seconds, floor in rows(options.scale, options.edits):
        print(f"{name}: {seconds:.2f} s; one render takes {floor:.2f} s", flush=True)


if __name__ == "__main__":
    main()
