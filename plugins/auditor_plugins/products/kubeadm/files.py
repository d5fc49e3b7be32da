"""Finds the configuration documents, as files and in ConfigMaps."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, InputError, Resource, Strength, parse_embedded
from auditor.model.gaps import Gap, Unreadable
from auditor.network.addressing.component_files import ConfigFile
from auditor.sources.manifests import unparsed

_GROUPS = {
    "ClusterConfiguration": "kubeadm.k8s.io",
    "InitConfiguration": "kubeadm.k8s.io",
    "JoinConfiguration": "kubeadm.k8s.io",
    "KubeletConfiguration": "kubelet.config.k8s.io",
    "KubeProxyConfiguration": "kubeproxy.config.k8s.io",
}
_EMBEDDED = rf"""(?m)^[ \t]*["']?kind["']?: *["']?({"|".join(_GROUPS)})\b"""


def config_files(cluster: Cluster) -> Iterator[ConfigFile | Gap | Unreadable]:
    for kind, group in _GROUPS.items():
        for resource in cluster.of_kind(kind, group):
            yield ConfigFile(resource.root, resource.source, Strength.EXPLICIT, stored=False)
    for config_map in cluster.of_kind("ConfigMap"):
        for _, entry in config_map.root["data"].items():
            if "Configuration" in entry.text and re.search(_EMBEDDED, entry.text):
                yield from _stored(config_map, entry)


def _stored(config_map: Resource, entry: Field) -> Iterator[ConfigFile | Gap | Unreadable]:
    try:
        root = parse_embedded(entry)
    except InputError as error:
        # Other ConfigMaps may hold a script that merely writes such a file.
        if config_map.name.startswith(("kubeadm-config", "kubelet-config", "kube-proxy")):
            yield unparsed(entry, error.message, error)
        return
    if root["apiVersion"].text.partition("/")[0] == _GROUPS.get(root["kind"].text):
        strength = Strength.OBSERVED if config_map.observed else Strength.EXPLICIT
        yield ConfigFile(root, config_map.source, strength, stored=True)
