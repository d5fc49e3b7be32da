"""The address that flannel or Calico chose on each node, as noted on the Node."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Resource
from auditor.model.cni import PluginConflict

_PLUGINS = (
    ("flannel", "flannel.alpha.coreos.com/public-ip", "`--iface`"),
    ("Calico", "projectcalico.org/IPv4Address", "`IP_AUTODETECTION_METHOD`"),
)


def shared_tunnel_ends(cluster: Cluster) -> Iterator[PluginConflict]:
    for plugin, annotation, option in _PLUGINS:
        owners: dict[tuple[str, str], dict[str, Field]] = {}
        for node in cluster.of_kind("Node"):
            written = node.annotation(annotation)
            address = written.text.partition("/")[0]
            # Nodes that share their own address are at fault whatever the plugin.
            if address and not written.unresolved and address not in _own_addresses(node):
                owners.setdefault((node.source, address), {})[node.name] = written
        for (_, address), nodes in owners.items():
            if len(nodes) > 1:
                (first, other), (second, at), *_ = nodes.items()
                cause = f"it takes {address} for the address of both {first} and {second}"
                remedy = f"name the interface that joins the nodes with {option}"
                yield PluginConflict(plugin, cause, remedy, at, other)


def _own_addresses(node: Resource) -> list[str]:
    entries = node.root["status"]["addresses"]
    return [entry["address"].text for entry in entries if entry["type"].text == "InternalIP"]
