"""Network plugins: flannel, Calico, Canal and Cilium manifests, and CNI configuration files."""

from collections.abc import Iterator

from auditor.api import Cluster, Source, Strength, hookimpl
from auditor_plugins.cni import calico, chains, cilium, conflists, flannel, host_local


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("CNI configuration", conflists.discover, order=60)


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    yield from flannel.claims(cluster)
    yield from calico.claims(cluster)
    yield from cilium.claims(cluster)
    yield from host_local.claims(cluster)
    for name, config in chains.stored_chains(cluster):
        yield from chains.chain_claims(config, name, Strength.EXPLICIT)
