"""kubeadm, kubelet and kube-proxy configuration: files, ConfigMaps and static pods."""

from collections.abc import Iterator

from auditor.api import Cluster, hookimpl
from auditor.network.node_agents import node_agents
from auditor_plugins.kubeadm.files import ConfigFile, config_files


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    found = list(config_files(cluster))
    yield from (each for each in found if not isinstance(each, ConfigFile))
    # Any ConfigMap may hold such a file, so the index cannot spare these imports.
    if files := [each for each in found if isinstance(each, ConfigFile)]:
        from auditor_plugins.kubeadm.claims import claims

        yield from claims(files, cluster)
    if agents := node_agents(cluster):
        from auditor_plugins.kubeadm.components import running_components

        yield from running_components(agents)
