"""The network settings of k3s, RKE2 and Talos.

Flags and patches outside the input may add to these files, so their defaults are seldom assumed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from auditor.api import Field, Gap, LoadContext, Source, Tree, Unit, hookimpl
from auditor.documents.workspace import parent
from auditor.findings.rule import InfrastructureRules
from auditor.model.addressing import NODE_PORT_RANGE
from auditor.model.cluster import grouped
from auditor.network.addressing.reading import NODE_PORT_FLAG, wider_node_ports

_PATH_WORDS = ("config", "k3s", "rke2", "talos", "controlplane")
_K3S_PATH = r"(config(\.ya?ml\.d/[^/]+)?|(k3s|rke2)[^/]*(/[^/]+)?)\.ya?ml$"
_K3S_SIGN = (
    r"(?m)^(cluster-(cidr|dns|domain|init)|service-(cidr|node-port-range)|disable-kube-proxy"
    r"|kube(let|-[a-z-]+)-arg|flannel-backend|tls-san|write-kubeconfig-mode|enable-servicelb)\+?:"
    r"|^disable\+?:[-\s\[\"'a-z,]*\b(servicelb|traefik|rke2-)"
)
_DROP_IN = r"(?<=\.yaml)\.d/[^/]+$|(?<=\.yml)\.d/[^/]+$"
_TALHELPER_PATH = r"talconfig[^/]*\.ya?ml$"
_TALHELPER_SIGN = r"(?m)^clusterName:"
_TALOS_PATH = r"(talos.*|controlplane)\.ya?ml$"
_TALOS_SIGN = r"(?m)^(cluster:|machine:|kind: (Kube[A-Za-z]+|Layer2VIP)Config) *$"
_COMMAND_SIGN = r"get\.k3s\.io|INSTALL_K3S_EXEC|\b(k3s|rke2) +(\\\s+)?server\b"
_OF_OTHER_SOURCES = r"(?m)^(sops|metadata):"


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("distributions", _discover, order=90)


@hookimpl
def cluster_auditor_rules() -> list[InfrastructureRules]:
    return [InfrastructureRules(f"{__name__}.rules")]


def _discover(tree: Tree) -> Iterator[Unit]:
    likely = [path for path in tree.files if any(word in path for word in _PATH_WORDS)]
    of_talhelper = set()
    for path in likely:
        if re.search(_TALHELPER_PATH, path) and _shows(tree, path, _TALHELPER_SIGN):
            from auditor_plugins.sources.distributions import talhelper

            tree.take([path, *talhelper.patch_files(path, tree.workspace)])
            yield Unit("talhelper configuration", path, partial(talhelper.load, path))
            of_talhelper.add(parent(path))
    left = set(tree.files) if likely else set()
    servers = (path for path in likely if path in left and re.search(_K3S_PATH, path))
    for paths in grouped(servers, lambda path: re.sub(_DROP_IN, "", path)).values():
        if any(_shows(tree, path, _K3S_SIGN) for path in paths):
            tree.take(paths)
            left.difference_update(paths)
            yield Unit("k3s or RKE2 configuration", paths[0], partial(_load_k3s, paths))
    for path in likely:
        if path in left and re.search(_TALOS_PATH, path) and _shows(tree, path, _TALOS_SIGN):
            from auditor_plugins.sources.distributions import talos

            tree.take([path])
            load = _left_over if parent(path) in of_talhelper else talos.load
            yield Unit("Talos configuration", path, partial(load, path))
    yield from _command_lines(tree)


def _left_over(path: str, context: LoadContext) -> Iterator[object]:
    """talhelper makes the nodes' configuration, so this may be one from before it did."""
    reason, remedy = "talhelper's configuration beside it does not name it", "name it, or delete it"
    at = Field.at(context.workspace.read(path).start(), "file")
    yield Gap(f"File/{path}", reason, remedy, at, frozenset(), advisory=True)


def _command_lines(tree: Tree) -> Iterator[Unit]:
    for path in [path for path in tree.files if path.endswith((".service", ".sh"))]:
        if _shows(tree, path, _COMMAND_SIGN):
            from auditor_plugins.sources.distributions import commands

            if commands.server_in(tree.workspace.read(path)):
                yield Unit("k3s or RKE2 command", path, partial(commands.load, path))
                continue
        if path.endswith(".service") and _shows(tree, path, NODE_PORT_FLAG):
            tree.take([path])
            yield Unit("systemd unit", path, partial(_load_unit, path))


def _load_unit(path: str, context: LoadContext) -> Iterator[object]:
    source = context.workspace.read(path)
    for found, ports in wider_node_ports(source.text):
        at = Field.at(source.span(*found.span(1)), NODE_PORT_FLAG, found[1])
        yield NODE_PORT_RANGE.claim(ports, at, f"--{NODE_PORT_FLAG}")


def _shows(tree: Tree, path: str, sign: str) -> bool:
    text = tree.workspace.glance(path)
    is_yaml = path.endswith((".yaml", ".yml"))
    return bool(re.search(sign, text)) and not (is_yaml and re.search(_OF_OTHER_SOURCES, text))


def _load_k3s(paths: list[str], context: LoadContext) -> Iterable[object]:
    from auditor_plugins.sources.distributions import k3s

    return k3s.load(paths, context)
