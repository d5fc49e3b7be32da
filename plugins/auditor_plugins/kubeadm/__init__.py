"""kubeadm, kubelet and kube-proxy configuration: files, ConfigMaps and static pods."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, InputError, Strength, hookimpl, parse_embedded
from auditor.model.gaps import Unreadable
from auditor_plugins.kubeadm.claims import claims
from auditor_plugins.kubeadm.components import running_components
from auditor_plugins.kubeadm.files import ConfigFile

_GROUPS = {
    "ClusterConfiguration": "kubeadm.k8s.io",
    "InitConfiguration": "kubeadm.k8s.io",
    "JoinConfiguration": "kubeadm.k8s.io",
    "KubeletConfiguration": "kubelet.config.k8s.io",
    "KubeProxyConfiguration": "kubeproxy.config.k8s.io",
}
_EMBEDDED = re.compile(rf"""^[ \t]*["']?kind["']?: *["']?({"|".join(_GROUPS)})\b""", re.MULTILINE)


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    files = [
        ConfigFile(resource.root, resource.source, Strength.EXPLICIT, stored=False)
        for kind, group in _GROUPS.items()
        for resource in cluster.of_kind(kind, group)
    ]
    for config_map in cluster.of_kind("ConfigMap"):
        strength = Strength.OBSERVED if config_map.observed else Strength.EXPLICIT
        for name, entry in config_map.root["data"].items():
            if "Configuration" not in entry.text or not _EMBEDDED.search(entry.text):
                continue
            try:
                root = parse_embedded(entry)
            except InputError as error:
                # Other ConfigMaps may hold a script that merely writes such a file.
                if config_map.name.startswith(("kubeadm-config", "kubelet-config", "kube-proxy")):
                    yield Unreadable(error.message, Field.at(error.location, name))
                continue
            if root["apiVersion"].text.partition("/")[0] == _GROUPS.get(root["kind"].text):
                files.append(ConfigFile(root, config_map.source, strength, stored=True))
    yield from claims(files, cluster)
    yield from running_components(cluster)
