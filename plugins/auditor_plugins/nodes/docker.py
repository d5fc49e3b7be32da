"""Docker's `daemon.json`."""

import posixpath
from collections.abc import Iterator
from functools import partial

from auditor.api import LoadContext, Strength, Tree, Unit, parse_one, settings
from auditor_plugins.nodes.paths import node_name

# Any one of these keeps Docker from touching the FORWARD policy.
_HANDS_OFF = {
    "iptables": False,
    "ip-forward": False,
    "ip-forward-no-drop": True,
    "firewall-backend": "nftables",
}


def discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        if posixpath.basename(path).lower() in ("daemon.json", "docker-daemon.json"):
            tree.take([path])
            yield Unit("Docker", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[object]:
    root = parse_one(context.workspace.read(path)).root
    off = [root[key] for key, value in _HANDS_OFF.items() if root[key].value == value]
    at = off[0] if off else root["iptables"]
    strength = Strength.EXPLICIT if at else Strength.DEFAULT
    yield settings.DOCKER_DROPS_FORWARD.claim(not off, at, "Docker", strength, node_name(path))
