"""A pod connects to its own Service, and its bridge has hairpin mode off.

A bridge does not send a packet back through the port that it came from. Whenever kube-proxy picks
the calling pod itself, the connection times out: always with one replica, else now and then.

Set `"hairpinMode": true` for the bridge plugin, or in flannel's `delegate`, and recreate the pods.
"""

import re
from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Finding,
    Label,
    Level,
    Service,
    Stage,
    Workload,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.cni import HAIRPIN
from auditor.network.listening import configured_texts
from auditor.network.selectors import selecting_services


@rule("hairpin-off", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    claims = cluster.strongest(HAIRPIN)
    if not claims or any(claim.value for claim in claims):
        return
    calls = [
        (workload, service)
        for workload in cluster.workloads
        if not workload.on_host_network
        for service in selecting_services(cluster, workload)
        if not service.headless and _is_named(cluster, workload, service)
    ]
    if calls:
        workloads, services = zip(*calls, strict=True)
        yield Finding(
            f"pods of {listing(workloads)} cannot reach themselves through {listing(services)}:"
            f" {claims[0].by} has hairpinMode off",
            at=Label(claims[0].at, "no `hairpinMode: true`"),
            related=[
                Label(workload.resource.at, f"is set to call {service}")
                for workload, service in calls[:4]
            ],
            help='set `"hairpinMode": true`',
            unless=[Assumes("the pod connects to the address that it is given")],
            breaks=[
                Breaks(service, Stage.FORWARDING, Clients.PODS, workload)
                for workload, service in calls
            ],
        )


def _is_named(cluster: Cluster, workload: Workload, service: Service) -> bool:
    """As a host: a bare name may be anything else that shares it."""
    name, namespace = re.escape(service.name), re.escape(service.namespace or "")
    ports = "|".join(str(port.number) for port in service.ports)
    qualified = rf"{name}\.{namespace}(?![\w-])" if namespace else rf"{name}\.[\w-]+\.svc\b"
    pattern = re.compile(rf"://{name}(?![\w.-])|(?<![\w.-])({qualified}|{name}:({ports})\b)")
    return any(map(pattern.search, configured_texts(cluster, workload, probes=False)))
