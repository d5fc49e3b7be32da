"""The editor's rows: from a keystroke to the diagnostic on that very word."""

import asyncio
import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import time_edits
from benchmarks.speed.inputs import charts, overlays, plain
from benchmarks.speed.inputs.common import Edit, Files
from benchmarks.speed.measuring import Bench, Command, Result, Row, Run, WrongResultError

_PARSE = "import sys, yaml; list(yaml.load_all(open(sys.argv[1]), yaml.CSafeLoader))"


def _manifests() -> Files:
    return plain.files(400)


def _edit(files: Callable[[], Files], edit: Edit, render: Command, bench: Bench) -> Result:
    folder = bench.repository(files)
    # The cache only shortens the server's start, which is not timed. It has no render of the edit.
    timing = time_edits.measure(folder, time_edits.Edit(*edit), 1, bench.cache_of(folder))
    try:
        (seconds,) = asyncio.run(timing)
    except SystemExit as error:
        raise WrongResultError(error) from None
    return Result(Run(seconds), bench.seconds(folder, [render]))


def rows() -> Iterator[Row]:
    chart = charts.TARGET.unit
    render = ["helm", "template", chart]
    cases: dict[str, tuple[Callable[[], Files], Edit, Command]] = {
        "manifest": (
            _manifests,
            Edit("app-1.yaml", "targetPort: web", "targetPort: wbe"),
            [sys.executable, "-c", _PARSE, "app-1.yaml"],
        ),
        "base": (
            overlays.repository,
            overlays.BASE_SLIP,
            ["kustomize", "build", overlays.TARGET.unit],
        ),
        "template": (
            charts.collection,
            Edit(f"{chart}/templates/service.yaml", "{{ .Values.service.targetPort }}", "scrape"),
            render,
        ),
        "values": (charts.collection, charts.TARGET.breaking, render),
    }
    for name, case in cases.items():
        yield Row(f"editor/{name}", "a render of its unit", partial(_edit, *case), 3, 0.5)
