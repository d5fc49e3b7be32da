"""Leaves out the templates that fail for want of a dependency."""

import json
import re
from collections.abc import Iterable

from msgspec import Struct

from auditor_plugins.sources.helm.charts import Layout
from auditor_plugins.sources.helm.rendering import TEMPLATE_POSITION, UNDEFINED, Job, Output
from auditor_plugins.sources.helm.syntax import CALL, DEFINITION, only_definitions

MAX_FAILED_RENDERS = 50

_NAME = re.compile(r'"(\w[\w-]*\.[\w.-]+)"')  # as one that a helper is given to call
_STUBS = "templates/_cluster-auditor-stubs.tpl"
_TRACE = "x0stub0x"
_COPY = ".cluster-auditor-copy"
_CHARTS_OWN_AFFAIR = ("Error: parse error", "Error: execution error")  # as from `required`


class Rest(Struct, frozen=True):
    """The `job` for all but the `skipped` templates, and its `output`."""

    job: Job
    output: Output
    skipped: tuple[str, ...] = ()
    has_callers: bool = False  # of missing names, among the skipped


def without_failing(layout: Layout, job: Job, first: Rest) -> Rest:
    """`first` is a render of the `job`, perhaps less its callers. Raises `IncompleteError`."""
    found = _in_turn(layout, first, may_stub=not first.has_callers)
    if found.output.error and found.has_callers:
        # The error to report is the one that Helm would meet first.
        return _in_turn(layout, Rest(job, job.run()) if first.has_callers else first)
    return found


def _in_turn(layout: Layout, rest: Rest, *, may_stub: bool = False) -> Rest:
    for _ in range(MAX_FAILED_RENDERS):
        name, error = _failing(layout, rest.output), rest.output.error
        if not name or name in rest.skipped or error.startswith(_CHARTS_OWN_AFFAIR):
            break
        callers: tuple[str, ...] = ()
        if may_stub and UNDEFINED.search(error):
            may_stub, callers = False, callers_of_missing(layout, rest.job)
        skipped = (*rest.skipped, *(callers or [name]))
        job = without(layout, rest.job, skipped)
        rest = Rest(job, job.run(), skipped, rest.has_callers or bool(callers))
    return rest


def callers_of_missing(layout: Layout, job: Job) -> tuple[str, ...]:
    """Helm stops at the first of them. With a stub for each missing name, it shows them all."""
    texts = {name: file.source.text for name, file in layout.templates.items()}
    defined = {name for text in texts.values() for name in DEFINITION.findall(text)}
    called = {name for text in texts.values() for name in CALL.findall(text) + _NAME.findall(text)}
    missing = called - defined
    stub = "{{ define %s }}" + _TRACE + ": a{{ end }}"
    # Definitions are slow to render. Why a template fails even so, only a true render tells.
    left_out = set(layout.definitions)
    for _ in range(MAX_FAILED_RENDERS):
        files = without(layout, job, left_out).files
        stubs = {_STUBS: "".join(stub % json.dumps(name) for name in sorted(missing)).encode()}
        # Helm runs the notes too, but does not print them.
        notes = {name + _COPY: files[name] for name in texts if name.endswith("NOTES.txt")}
        output = job.with_files({**files, **stubs, **notes}).raw().run()
        if (undefined := UNDEFINED.search(output.error)) and undefined[1] not in missing:
            missing.add(undefined[1])  # It is computed, or of a subchart that is switched off.
        elif (name := _failing(layout, output)) and name not in left_out:
            left_out.add(name)
        else:
            break
    callers = texts.keys() & {_name(layout, at) for at, text in output.parts if _TRACE in text}
    # Another template may fail through one that it includes by its path, as for a checksum.
    others = "".join(text for name, text in texts.items() if name not in callers)
    return tuple(name for name in sorted(callers) if f'{name.rpartition("/")[2]}"' not in others)


def without(layout: Layout, job: Job, names: Iterable[str]) -> Job:
    texts = {name: only_definitions(layout.templates[name].source.text) for name in names}
    return job.with_files({name: text.encode() for name, text in texts.items()})


def _failing(layout: Layout, output: Output) -> str:
    position = TEMPLATE_POSITION.search(output.error)
    name = _name(layout, position[1]) if position else ""
    return name if name in layout.templates else ""


def _name(layout: Layout, label: str) -> str:
    return layout.find(label.removesuffix(_COPY))[1]
