"""The API server's floating address, where kube-vip holds it."""

from collections.abc import Iterator

from auditor.api import Cluster, hookimpl
from auditor.documents.fields import is_true
from auditor.model.addressing import HostAddress
from auditor.network.addressing.reading import host_address


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[HostAddress]:
    for workload, container in cluster.running("kube-vip"):
        invocation = cluster.invocation(workload, container)
        address = invocation.env("address") or invocation.env("vip_address")
        if address and is_true(invocation.env("cp_enable")):
            yield from host_address(address, "kube-vip", workload.resource.source, floating=True)
