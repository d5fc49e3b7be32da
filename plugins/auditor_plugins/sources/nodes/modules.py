"""The kernel modules that a node loads at boot."""

import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Field, Includes, LoadContext, Tree, Unit, settings
from auditor.documents.sealed import unsealed
from auditor.model.cluster import grouped
from auditor.sources.sysctls import LOADS_BRIDGE_MODULE
from auditor_plugins.sources.nodes.paths import node_name

_PATH = re.compile(r"(?:^|/)(?:modules-load\.d/[^/]+\.conf|etc/modules)$")


def discover(tree: Tree) -> Iterator[Unit]:
    found = [path for path in tree.files if "modules" in path and _PATH.search(path)]
    tree.take(found)
    for paths in grouped(found, node_name).values():
        yield Unit("kernel modules", paths[0], partial(_load, paths))


def _load(paths: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(paths))
    sources = [unsealed(context.workspace.read(path)) for path in paths]
    lines = [
        s.span(*found.span(1)) for s in sources if (found := re.search(LOADS_BRIDGE_MODULE, s.text))
    ]
    at = Field.at(lines[0] if lines else sources[0].start(), "br_netfilter")
    yield settings.BRIDGE_MODULE.claim(bool(lines), at, "modules-load.d", node=node_name(paths[0]))
