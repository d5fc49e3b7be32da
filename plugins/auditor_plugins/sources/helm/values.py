"""The layers of values of a release."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial, reduce
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import ChartReference, Field, InputError, SourceFile, Workspace, parse
from auditor.documents.encodings import is_wide
from auditor.documents.fields import descend, is_unresolved
from auditor_plugins.sources.helm.charts import Layout
from auditor_plugins.sources.helm.files import ChartFile, unreadable_bytes
from auditor_plugins.sources.helm.parameters import read_parameters, set_arguments
from auditor_plugins.sources.helm.rendering import Job

DEFAULTS = "values.yaml"


class Layer(Struct, frozen=True, eq=False):
    """Editable values. `slot` is a file of the chart's copy, or an index into the job's values.

    A parameter has none, since it is an argument. `scope` holds the keys above the values, for the
    defaults of a subchart. `peers` are all the mappings that are merged into the slot.
    """

    root: Field
    slot: str | int | None
    scope: tuple[str, ...] = ()
    peers: Sequence[Field] = ()

    def at(self, scope: tuple[str, ...]) -> Field | None:
        """What it gives the chart with this scope; `None` if it is another chart's."""
        depth = len(self.scope)
        return descend(self.root, scope[depth:]) if scope[:depth] == self.scope else None

    def swapped(self, job: Job, data: Any) -> Job:
        """The job with `data` in place of this layer."""
        if self.slot is None:
            others = job.without_arguments(*set_arguments(self.root.value))
            return others.with_arguments(*set_arguments(data))
        content = _merged([data if peer is self.root else peer.value for peer in self.peers])
        if isinstance(self.slot, str):
            return job.with_files({self.slot: content})
        values = list(job.values)
        values[self.slot] = content
        return replace(job, values=tuple(values))


class Values:
    """`layers` go from weakest to strongest. Raises `InputError`.

    `given` are the files for `-f`, and `defaults` what replaces the chart's `values.yaml`.
    """

    def __init__(self, reference: ChartReference, layout: Layout, workspace: Workspace) -> None:
        self.layers: list[Layer] = []
        self.given: list[ChartFile] = []
        self.defaults: bytes | None = None
        for mount in reversed(layout.mounts):
            file = mount.chart.files.get(DEFAULTS)
            if not mount.prefix and reference.default_files is not None:
                self._replace_defaults(list(_default_files(reference, layout, workspace)))
            elif file and file.editable:
                self._add(own_mappings(file), mount.prefix + DEFAULTS, mount.scope)
        for item in filter(None, reference.values):
            roots = given_mappings(item, workspace)
            self._add(roots, len(self.given))
            if isinstance(item, str):
                self.given.append(_own_file(item, workspace))
            else:
                self.given.append(ChartFile.holding("", serialise(item.value)))
        self.parameters = read_parameters(reference.parameters)
        self.layers += (Layer(parameter.root, None) for parameter in self.parameters)

    @property
    def have_variables(self) -> bool:
        """The chart's own defaults do not count: nothing fills them in on the way to Helm."""
        return any(
            holds_variable(layer.root.value)
            for layer in self.layers
            if not isinstance(layer.slot, str)
        )

    def _add(self, roots: list[Field], slot: str | int, scope: tuple[str, ...] = ()) -> None:
        self.layers += (Layer(root, slot, scope, roots) for root in roots)

    def _replace_defaults(self, files: list[ChartFile]) -> None:
        """Flux merges them itself, and reads only the first document of each."""
        for file in files:
            if not is_wide(file.data) and (fault := unreadable_bytes(file)):
                raise fault
        roots = [(file, root) for file in files for root in _mappings(file.source)[:1]]
        self._add([root for file, root in roots if file.editable], DEFAULTS)
        self.defaults = _merged([root.value for _, root in roots])


@lru_cache(maxsize=32)
def own_mappings(file: ChartFile) -> list[Field]:
    """The renders of one chart share them. Raises `InputError`."""
    return _mappings(file.source)


def given_mappings(item: str | Field, workspace: Workspace) -> list[Field]:
    """Raises `InputError`."""
    if isinstance(item, str):
        return _mappings(workspace.read(item))
    return [_checked(item)] if item else []


def holds_variable(data: Any) -> bool:
    if is_unresolved(data):
        return True
    children = [*data, *data.values()] if isinstance(data, dict) else data
    return isinstance(children, list) and any(map(holds_variable, children))


def _own_file(path: str, workspace: Workspace) -> ChartFile:
    return ChartFile(path, partial(workspace.read_bytes, path), editable=True)


def _default_files(
    reference: ChartReference, layout: Layout, workspace: Workspace
) -> Iterator[ChartFile]:
    for path in reference.default_files or ():
        if isinstance(reference.chart, str):
            yield _own_file(path, workspace)
        elif path in layout.chart.files:
            yield layout.chart.files[path]
        elif not (reference.optional_default_files or path == DEFAULTS):
            asker = layout.chart.metadata if reference.origin is None else reference.origin
            raise InputError(f"the chart has no values file {path}", asker.locate())


def _merged(mappings: Sequence[Any]) -> bytes:
    def over(weak: Any, strong: Any) -> Any:
        if not (isinstance(weak, dict) and isinstance(strong, dict)):
            return strong
        return weak | {key: over(weak.get(key), child) for key, child in strong.items()}

    return serialise(reduce(over, mappings, {}))


def serialise(data: Any) -> bytes:
    """Values as JSON, which Helm reads as YAML. What cannot be known becomes a placeholder."""
    text = json.dumps(data, ensure_ascii=False, default=lambda _: "__UNKNOWN__")
    # YAML refuses these characters or takes them for line ends, and has no surrogate escapes.
    return text.translate(_ESCAPES).encode(errors="replace")


_ESCAPES = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF, 0xFFFE, 0xFFFF)
}


def _mappings(source: SourceFile) -> list[Field]:
    roots = []
    for item in parse(source):
        if isinstance(item, InputError):
            raise item
        roots.append(_checked(item.root))
    return roots


def _checked(root: Field) -> Field:
    if not isinstance(root.value, dict):
        raise InputError("Helm values must be a mapping", root.locate())
    return root
