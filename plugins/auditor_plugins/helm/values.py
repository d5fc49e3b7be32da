"""The layers of values of a release."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from auditor.api import Field, InputError, SourceFile, Workspace, parse
from auditor.records import record
from auditor_plugins.helm.charts import Layout
from auditor_plugins.helm.parameters import set_arguments
from auditor_plugins.helm.rendering import Job


@record(eq=False)
class Layer:
    """Editable values. `slot` is a file of the chart's copy, or an index into the job's values.

    A parameter has none, since it is an argument. `scope` holds the keys above the values, for the
    defaults of a subchart.
    """

    root: Field
    slot: str | int | None
    scope: tuple[str, ...] = ()

    def swapped(self, job: Job, data: Any) -> Job:
        """The job with `data` in place of this layer."""
        if self.slot is None:
            own = set(set_arguments(self.root.value))
            others = tuple(argument for argument in job.arguments if argument not in own)
            return replace(job, arguments=(*others, *set_arguments(data)))
        if isinstance(self.slot, str):
            return job.with_files({self.slot: serialise(data)})
        values = list(job.values)
        values[self.slot] = serialise(data)
        return replace(job, values=tuple(values))


def given_layers(values: tuple[str | Field, ...], workspace: Workspace) -> list[Layer]:
    """What a release passes with `-f`, weakest first. Raises `InputError`."""
    roots: list[Field] = []
    for item in values:
        if isinstance(item, str):
            roots += _mappings(workspace.read(item))
        elif item:
            roots.append(_checked(item))
    return [Layer(root, index) for index, root in enumerate(roots)]


def default_layers(layout: Layout) -> list[Layer]:
    """The `values.yaml` of each chart in the repository, weakest first. Raises `InputError`."""
    return [
        Layer(root, f"{mount.prefix}values.yaml", mount.scope)
        for mount in reversed(layout.mounts)
        if (file := mount.chart.files.get("values.yaml")) and file.editable
        for root in _mappings(file.source)
    ]


def serialise(data: Any) -> bytes:
    """Values as JSON, which Helm reads as YAML. What cannot be known becomes a placeholder."""
    text = json.dumps(data, ensure_ascii=False, default=lambda _: "__UNKNOWN__")
    # YAML refuses these characters or takes them for line ends, and has no surrogate escapes.
    return text.translate(_ESCAPES).encode(errors="replace")


_ESCAPES = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def _mappings(source: SourceFile) -> Iterator[Field]:
    for item in parse(source):
        if isinstance(item, InputError):
            raise item
        yield _checked(item.root)


def _checked(root: Field) -> Field:
    if not isinstance(root.value, dict):
        raise InputError("Helm values must be a mapping", root.locate())
    return root
