"""Pods that call a load balancer's address go past it, and arrive without the PROXY header.

kube-proxy sends what is addressed to a Service's external address straight to its pods. A
controller that needs the header then logs "broken header" and closes the connection. cert-manager
fetches each HTTP-01 challenge itself before it asks for a certificate, so none is issued.

Set the cloud's hostname annotation, so that the Service shows a name and no address. From
Kubernetes 1.30, Hetzner's controller has kube-proxy leave the address alone. It is reported for
DigitalOcean and Hetzner, where an issuer has an HTTP-01 solver.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Field, Finding, Label, Level, rule
from auditor.model.versions.kubernetes import LOAD_BALANCER_IP_MODE
from auditor.network.routing.controllers import entrances
from auditor_plugins.products.clouds.prefixes import DIGITALOCEAN, HETZNER

# The annotation that sends the header, the one that hides the address, and if `ipMode` is set.
_CLOUDS = (
    (f"{DIGITALOCEAN}enable-proxy-protocol", f"{DIGITALOCEAN}hostname", False),
    (f"{HETZNER}uses-proxyprotocol", f"{HETZNER}hostname", True),
)


@rule("proxy-protocol-bypassed", level=Level.WARNING, family="load-balancer")
def check(cluster: Cluster) -> Iterator[Finding]:
    solver = next(_http_solvers(cluster), None)
    for entrance in entrances(cluster) if solver else ():
        service, target = entrance.service, entrance.target
        needs_header = target.proxy_protocol.value and target.needs_header
        if not (solver and needs_header and entrance.port.root["port"].value == 80):
            continue
        annotations = service.outline.annotations
        for switch, hostname, sets_mode in _CLOUDS:
            is_kept_out = annotations[hostname] or (
                sets_mode and cluster.has(LOAD_BALANCER_IP_MODE)
            )
            if annotations[switch].text.lower() == "true" and not is_kept_out:
                yield Finding(
                    f"pods that call the address of {service} go past its load balancer, and"
                    f" {entrance.controller} refuses them for lack of the PROXY header",
                    at=Label(annotations[switch], "only the balancer adds the header"),
                    related=[
                        Label(target.proxy_protocol, "refuses connections without it"),
                        Label(solver, "cert-manager calls that address from a pod"),
                    ],
                    help=f"set `{hostname}` to a name of the balancer",
                    unless=[Assumes("the certificates' names resolve to that address")],
                )


def _http_solvers(cluster: Cluster) -> Iterator[Field]:
    for kind in ("ClusterIssuer", "Issuer"):
        for issuer in cluster.of_kind(kind, "cert-manager.io"):
            solvers = issuer.spec["acme"]["solvers"]
            yield from (solver["http01"].key for solver in solvers if solver["http01"])
