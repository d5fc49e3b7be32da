"""The files of a node's `net.d` folder. The runtime loads only the first by name."""

import posixpath
from collections.abc import Iterator
from functools import partial

from auditor.api import (
    Includes,
    LoadContext,
    Strength,
    Tree,
    Unit,
    grouped,
    parent,
    parse_one,
    settings,
)

_PLUGIN_NAMES = {"calico": "calico", "flannel": "flannel", "cilium-cni": "cilium"}


def discover(tree: Tree) -> Iterator[Unit]:
    for paths in grouped(filter(_is_cni_file, tree.files), parent).values():
        tree.take(paths)
        yield Unit("CNI configuration", paths[0], partial(_load, paths))


def _is_cni_file(path: str) -> bool:
    in_net_d = posixpath.basename(parent(path)) == "net.d"
    return path.lower().endswith((".conflist", ".conf", ".json") if in_net_d else ".conflist")


def _load(paths: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(paths))
    root = parse_one(context.workspace.read(paths[0])).root
    types = [plugin["type"] for plugin in list(root["plugins"]) or [root]]
    main = types[0]
    if not main.text:
        return
    name = _PLUGIN_NAMES.get(main.text, main.text)
    yield settings.NETWORK_PLUGIN.claim(name, main, posixpath.basename(paths[0]))
    if main.text in ("bridge", "ptp"):
        chained = any(plugin.text == "firewall" for plugin in types)
        accepts = settings.Accepts.POD_RANGE if chained else settings.Accepts.NOTHING
        by = f"the {main.text} plugin and no `firewall` plugin after it"
        yield settings.FORWARD_ACCEPTS.claim(accepts, main, by, Strength.DEFAULT)
