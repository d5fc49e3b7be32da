"""Leaves out the templates that fail for want of a dependency."""

import json
from collections.abc import Iterable

from msgspec import Struct

from auditor_plugins.sources.helm.charts import Layout
from auditor_plugins.sources.helm.rendering import TEMPLATE_POSITION, UNDEFINED, Job, Output
from auditor_plugins.sources.helm.syntax import CALL, DEFINITION, only_definitions

MAX_FAILED_RENDERS = 50

_STUBS = "templates/_cluster-auditor-stubs.tpl"
_TRACE = "x0stub0x"
_COPY = ".cluster-auditor-copy"
_CHARTS_OWN_AFFAIR = ("Error: parse error", "Error: execution error")  # as from `required`


class Rest(Struct, frozen=True):
    """The `job` for all but the `skipped` templates, and its `output`."""

    job: Job
    output: Output
    skipped: tuple[str, ...] = ()


def without_failing(layout: Layout, job: Job, output: Output) -> Rest:
    """Raises `IncompleteError`."""
    if UNDEFINED.search(output.error) and (callers := _callers_of_missing(layout, job)):
        rest = _one_by_one(layout, _skipping(layout, job, callers))
        if not rest.output.error:
            return rest
    return _one_by_one(layout, Rest(job, output))


def _one_by_one(layout: Layout, rest: Rest) -> Rest:
    for _ in range(MAX_FAILED_RENDERS):
        name = _failing(layout, rest.output)
        if not name or name in rest.skipped or rest.output.error.startswith(_CHARTS_OWN_AFFAIR):
            break
        rest = _skipping(layout, rest.job, (*rest.skipped, name))
    return rest


def _callers_of_missing(layout: Layout, job: Job) -> tuple[str, ...]:
    """Helm stops at the first of them. With a stub for each missing name, it shows them all."""
    texts = {name: file.source.text for name, file in layout.templates.items()}
    defined = {name for text in texts.values() for name in DEFINITION.findall(text)}
    missing = {name for text in texts.values() for name in CALL.findall(text)} - defined
    stub = "{{ define %s }}" + _TRACE + ": a{{ end }}"
    stubs = {_STUBS: "".join(stub % json.dumps(name) for name in sorted(missing)).encode()}
    # Definitions are slow to render. Why a template fails even so, only a true render tells.
    left_out = set(layout.definitions)
    for _ in range(MAX_FAILED_RENDERS):
        files = job.with_files(_blanks(layout, left_out)).files
        # Helm runs the notes too, but does not print them.
        notes = {name + _COPY: files[name] for name in texts if name.endswith("NOTES.txt")}
        output = job.with_files({**files, **stubs, **notes}).raw().run()
        if not (name := _failing(layout, output)) or name in left_out:
            break
        left_out.add(name)
    callers = texts.keys() & {_name(layout, at) for at, text in output.parts if _TRACE in text}
    # Another template may fail through one that it includes by its path, as for a checksum.
    others = "".join(text for name, text in texts.items() if name not in callers)
    return tuple(name for name in sorted(callers) if f'{name.rpartition("/")[2]}"' not in others)


def _skipping(layout: Layout, job: Job, names: tuple[str, ...]) -> Rest:
    job = job.with_files(_blanks(layout, names))
    return Rest(job, job.run(), names)


def _blanks(layout: Layout, names: Iterable[str]) -> dict[str, bytes]:
    return {name: only_definitions(layout.templates[name].source.text).encode() for name in names}


def _failing(layout: Layout, output: Output) -> str:
    position = TEMPLATE_POSITION.search(output.error)
    name = _name(layout, position[1]) if position else ""
    return name if name in layout.templates else ""


def _name(layout: Layout, label: str) -> str:
    return layout.find(label.removesuffix(_COPY))[1]
