"""Plain YAML and JSON files, `kubectl get` output, and rendered streams."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from auditor.api import (
    InputError,
    LoadContext,
    Resource,
    Source,
    Tree,
    Unit,
    hookimpl,
    read_manifests,
)
from auditor.sources.manifests import unreadable, ytt_gap
from auditor_plugins.manifests.patches import is_patch_file, patch_gap
from auditor_plugins.manifests.rendered import name_templates

_SUFFIXES = (".yaml", ".yml", ".json")


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("manifests", _discover, order=100)


def _discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        if path.lower().endswith(_SUFFIXES) or path in tree.named:
            yield Unit("manifests", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[object]:
    try:
        # A linked file joins the cluster of the link, and is blamed where it really is.
        source = context.workspace.read(context.workspace.real_path(path))
    except InputError as error:
        yield from unreadable(error, required=False)
        return
    # Most other YAML and JSON is passed over without being parsed.
    if "apiVersion" not in source.text and "kind" not in source.text:
        return
    if gap := patch_gap(source) if is_patch_file(path) else ytt_gap(source):
        yield gap
        return
    facts = read_manifests(source)
    for fact in name_templates(facts) if "# Source: " in source.text else facts:
        linked = source.path != path
        yield replace(fact, source=path) if linked and isinstance(fact, Resource) else fact
