"""Network plugins: CNI files, and the manifests and values of flannel, Calico and Cilium."""

from collections.abc import Iterator

from auditor.api import Balancer, Cluster, InputError, Source, Strength, hookimpl, parse_embedded
from auditor.model.cni import ADDRESS_DETECTION, POD_MTU
from auditor.model.nodes import Link
from auditor.model.releases import Release
from auditor.network.addressing.reading import number_in
from auditor.network.node_agents import node_agents
from auditor_plugins.products.cni import (
    calico,
    cilium,
    cilium_balancer,
    files,
    flannel,
    policy_engines,
)
from auditor_plugins.products.cni.bgp import announcements
from auditor_plugins.products.cni.chains import chain_claims, shared_subnets
from auditor_plugins.products.cni.datapaths import DATAPATHS
from auditor_plugins.products.cni.tunnel_ends import shared_tunnel_ends

_CHAIN_KEYS = ("cni-conf.json", "cni_network_config")


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("CNI configuration", files.discover, order=60)


@hookimpl
def cluster_auditor_balancers() -> list[Balancer]:
    return [cilium_balancer.BALANCER]


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    yield from DATAPATHS
    yield from flannel.claims(cluster)
    yield from calico.claims(cluster)
    yield from cilium.claims(cluster)
    yield from policy_engines.facts(cluster)
    if cluster.claims(ADDRESS_DETECTION):
        from auditor_plugins.products.cni.calico_nodes import of_installers

        yield from of_installers(cluster)
    if node_agents(cluster) or cluster.facts(Release):
        from auditor_plugins.products.cni.folders import folder_facts

        yield from folder_facts(cluster)
    if cluster.facts(Link):
        from auditor_plugins.products.cni.bridges import stale_bridges

        yield from stale_bridges(cluster)
    yield from shared_subnets(cluster)
    yield from _stored_chains(cluster)
    yield from announcements(cluster)
    yield from shared_tunnel_ends(cluster)
    yield from cilium_balancer.facts(cluster)


def _stored_chains(cluster: Cluster) -> Iterator[object]:
    """Those that a plugin's installer copies to each node from a ConfigMap."""
    for key in _CHAIN_KEYS:
        for config_map in cluster.config_maps_with(key):
            entry, mtu = (config_map.root["data"][name] for name in (key, "veth_mtu"))
            if "__CNI_MTU__" in entry.text and (size := number_in(mtu)):
                yield POD_MTU.claim(size, mtu, "Calico")
            try:
                if entry.text:
                    yield from chain_claims(
                        parse_embedded(entry), str(config_map), Strength.EXPLICIT
                    )
            except InputError:
                continue  # The installer fills in its variables first.
