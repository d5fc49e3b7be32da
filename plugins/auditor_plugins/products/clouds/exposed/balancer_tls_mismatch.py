"""A cloud's load balancer ends TLS, and sends on what the port behind it does not speak.

With a certificate, the balancer decrypts a connection and passes it on as plain text. At the HTTPS
port of ingress-nginx, every request then gets 400, "The plain HTTP request was sent to HTTPS port".
Traefik answers 404. The other way round, AWS can be told to encrypt again for a port that serves
plain HTTP. For other programs, what a port serves is read from the `scheme` of its probes.

Have the Service's port target the plain port, or let TLS pass through the balancer. The annotations
of AWS, DigitalOcean and Hetzner are read.
"""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    Service,
    ServicePort,
    Stage,
    rule,
)
from auditor.network.injection import may_get_proxy
from auditor.network.listening import probe_if_all
from auditor.network.routing.controllers import entrances
from auditor.network.selectors import selected_workloads
from auditor_plugins.products.clouds.prefixes import AWS, DIGITALOCEAN, HETZNER


class _Ending(Struct, frozen=True):
    """The line that makes a balancer end TLS on a port, and whether it `encrypts` again."""

    at: Field
    encrypts: bool = False


@rule("balancer-tls-mismatch", level=Level.ERROR, family="load-balancer")
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services_of_type("LoadBalancer"):
        for port in (each for each in service.ports if each.protocol == "TCP"):
            endings = (read(service, port) for read in (_on_aws, _on_digitalocean, _on_hetzner))
            ending = next(filter(None, endings), None)
            if ending and (sign := _contrary(cluster, service, port, ending)):
                yield _finding(service, port, ending, sign)


def _lists(ports: Field, port: ServicePort) -> bool:
    listed = {each.strip() for each in ports.text.split(",")} - {""}
    return not listed.isdisjoint((port.name, str(port.number)))


def _on_aws(service: Service, port: ServicePort) -> _Ending | None:
    certificate, ports, protocol, kind = (
        service.resource.annotation(AWS + key)
        for key in ("ssl-cert", "ssl-ports", "backend-protocol", "type")
    )
    if not certificate.text or not (ports.text in ("", "*") or _lists(ports, port)):
        return None
    # Only a classic balancer knows `https`, and without a type either kind may be made.
    is_network = kind.text in ("nlb", "nlb-ip", "external")
    if protocol.unresolved or (protocol.text == "https" and not is_network):
        return None
    return _Ending(protocol, encrypts=True) if protocol.text == "ssl" else _Ending(certificate.key)


def _on_digitalocean(service: Service, port: ServicePort) -> _Ending | None:
    def own(key: str) -> Field:
        return service.resource.annotation(DIGITALOCEAN + key)

    certificate = own("certificate-id") or own("certificate-name")
    if not certificate.text or own("tls-passthrough").text not in ("", "false"):
        return None
    is_usual = port.number == 443 and not own("tls-ports").text
    is_ended = is_usual or _lists(own("tls-ports"), port) or _lists(own("http2-ports"), port)
    passes_packets = own("type").text == "REGIONAL_NETWORK"
    return _Ending(certificate.key) if is_ended and not passes_packets else None


def _on_hetzner(service: Service, _port: ServicePort) -> _Ending | None:
    protocol = service.resource.annotation(f"{HETZNER}protocol")
    return _Ending(protocol) if protocol.text == "https" else None


def _contrary(
    cluster: Cluster, service: Service, port: ServicePort, ending: _Ending
) -> Field | None:
    """What shows that the pods speak the other of the two."""
    known = [each.target.tls for each in entrances(cluster) if each.port is port]
    if known and not ending.encrypts:
        return known[0] if all(known) else None
    # A sidecar may end the TLS.
    if any(may_get_proxy(cluster, each) for each in selected_workloads(cluster, service)):
        return None
    probe = probe_if_all(cluster, port, "HTTP" if ending.encrypts else "HTTPS")
    return probe and (probe["scheme"] or probe["port"])


def _finding(service: Service, port: ServicePort, ending: _Ending, sign: Field) -> Finding:
    sent, served = ("TLS", "plain HTTP") if ending.encrypts else ("plain text", "TLS")
    return Finding(
        f"the load balancer of {service} ends TLS on {port} and sends {sent} to "
        f"`{port.target.text}`, where the pods serve {served}",
        at=Label(port.target, f"serves {served}"),
        related=[Label(ending.at, f"the balancer sends {sent}"), Label(sign, f"serves {served}")],
        help="remove `backend-protocol`, or target a port that serves TLS"
        if ending.encrypts
        else "target the port for plain HTTP, or take the certificate off the balancer",
        unless=[Assumes("that cloud runs the balancer")],
        breaks=[Breaks(port, Stage.POD_PORT, Clients.OUTSIDE)],
    )
