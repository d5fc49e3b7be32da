"""Values files without a chart: the trace of a release that is installed by hand."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from auditor.api import Field, Gap, InputError, LoadContext, Resource, Unit, read_manifests
from auditor.documents.workspace import join, parent


def values_units(paths: Sequence[str]) -> list[Unit]:
    """One for each folder."""
    firsts = {parent(path): path for path in reversed(paths)}
    return [Unit("values", path, partial(_load, path)) for path in firsts.values()]


def _load(path: str, context: LoadContext) -> Iterator[Gap]:
    """The release is taken to run in the namespace of most objects that are kept beside it."""
    workspace, folder = context.workspace, parent(path)
    objects: list[Resource] = []
    for name in workspace.names(folder):
        if name.lower().endswith((".yaml", ".yml")):
            with suppress(InputError):  # Its own unit reports that.
                facts = read_manifests(workspace.read(join(folder, name)))
                objects += (fact for fact in facts if isinstance(fact, Resource))
    named = (item.name if item.kind == "Namespace" else item.namespace for item in objects)
    namespaces = Counter(filter(None, named))
    if namespaces and all(item.source != path for item in objects):
        yield Gap(
            f"Values/{path}",
            f"`{posixpath.basename(path)}` is for a chart that the input lacks",
            "add the chart to the input, or list its Services under `provided`",
            Field.at(workspace.read(path).start(), "file"),
            namespace=max(sorted(namespaces), key=namespaces.__getitem__),
            listed=False,
        )
