"""A node's resolv.conf, and the kubelet's choice of it."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from auditor.api import (
    Cluster,
    Field,
    InputError,
    LoadContext,
    Source,
    Tree,
    Unit,
    hookimpl,
    parse_embedded,
)
from auditor.model.dns import NODE_RESOLVERS, RESOLV_CONF


@hookimpl
def cluster_auditor_sources() -> Iterable[Source]:
    return [Source("resolv.conf", _discover)]


def _discover(tree: Tree) -> Iterator[Unit]:
    for path in [path for path in tree.files if posixpath.basename(path) == "resolv.conf"]:
        tree.take([path])
        yield Unit("node settings", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[object]:
    source = context.workspace.read(path)
    servers = tuple(
        Field.at(source.span(*match.span(1)), "nameserver", match[1])
        for match in re.finditer(r"^nameserver[ \t]+(\S+)", source.text, re.MULTILINE)
    )
    if servers:
        yield NODE_RESOLVERS.claim(servers, servers[0], "resolv.conf")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    files = [item.root for item in cluster.of_kind("KubeletConfiguration", "kubelet.config.k8s.io")]
    for config_map in cluster.of_kind("ConfigMap"):
        if config_map.name.startswith("kubelet-config"):
            with suppress(InputError):  # the kubeadm plugin reports it
                files.append(parse_embedded(config_map.root["data"]["kubelet"]))
    for file in files:
        if (path := file["resolvConf"]).text:
            yield RESOLV_CONF.claim(path.text, path, "resolvConf")
