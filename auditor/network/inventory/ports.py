"""The entries that are a port: of a Service, of a node, or of a gateway."""

from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.findings.breaks import Journey, Stage
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource
from auditor.model.routing import Gateway
from auditor.model.services import Service, ServiceOutline, ServicePort
from auditor.network.inventory.entries import BACKEND, GUARDS, PODS, Entry, inner_name, worded
from auditor.network.load_balancer.requests import AddressRequest, address_requests, possible_pools
from auditor.network.path.hops import Hop, State, Through
from auditor.network.path.whole import AnyPod
from auditor.network.placement import host_ports
from auditor.network.routing.attachment import root_of
from auditor.network.selectors import owners, selected_workloads

_ANY_NODE = "<node>"


def port_entries(cluster: Cluster) -> Iterator[Entry]:
    for service in cluster.services:
        none = ServicePort(service.spec["ports"][0], "", None, "TCP")
        yield from (_of_service(cluster, service, port) for port in service.ports or [none])
    gateways = {gateway.resource for gateway in cluster.facts(Gateway)}
    for outline in cluster.facts(ServiceOutline):
        if outline.owner not in gateways:
            yield from _of_outline(cluster, outline)
    yield from _of_gateways(cluster)
    yield from _of_nodes(cluster)


@per_cluster
def _requests(cluster: Cluster) -> dict[tuple[int, object], AddressRequest]:
    return {each.service.spec.identity: each for each in address_requests(cluster)}


def outer_address(cluster: Cluster, outline: ServiceOutline) -> Field:
    """What a client outside dials. Angle brackets stand for an address that is not pinned."""
    spec = outline.spec
    own = spec["externalIPs"].texts
    if spec["type"].text != "LoadBalancer":
        return worded(spec["externalIPs"], own) if own else spec["type"].with_value(_ANY_NODE)
    request = _requests(cluster).get(spec.identity)
    held = [(each["ip"] or each["hostname"]).text for each in outline.ingress]
    asked = request.address_texts if request else [spec["loadBalancerIP"].text]
    at = request.at if request else spec["loadBalancerIP"] or spec["type"]
    pools = (
        " or ".join(sorted({p.name for p in possible_pools(cluster, request)})) if request else ""
    )
    given = [text.strip() for text in asked if text] or held
    return worded(at, [*(given or [f"<pool {pools}>" if pools else "<load balancer>"]), *own])


def gateway_address(cluster: Cluster, gateway: Resource) -> Field:
    written = gateway.spec["addresses"] or gateway.root["status"]["addresses"]
    if written.value:
        return worded(written, (each["value"].text for each in written))
    own = (each for each in cluster.facts(ServiceOutline) if each.owner is gateway)
    outline = next((each for each in own if each.spec["type"].text == "LoadBalancer"), None)
    return outer_address(cluster, outline) if outline else gateway.at.with_value("<gateway>")


def _exposure(cluster: Cluster, outline: ServiceOutline) -> dict[str, Field]:
    spec, (ranges, listed) = outline.spec, outline.source_ranges
    is_balanced, policy = spec["type"].text == "LoadBalancer", spec["externalTrafficPolicy"]
    return {
        "address": outer_address(cluster, outline),
        GUARDS: worded(ranges, listed if is_balanced else ()),
        "balancer class": spec["loadBalancerClass"],
        "traffic policy": policy.with_value("Local" if policy.text == "Local" else ""),
    }


def _of_service(cluster: Cluster, service: Service, port: ServicePort) -> Entry:
    spec, outside = service.spec, service.is_exposed
    pods = owners(selected_workloads(cluster, service))
    kind, at = service.type, spec["type"] or service.resource.at
    number = str(port) if port.root else ""
    aspects = {"port": port.root["port"].with_value(number), "target port": port.target}
    if outside:
        aspects |= _exposure(cluster, service.outline) | {"node port": port.root["nodePort"]}
        host = aspects["address"].text
        if kind == "NodePort" and host == _ANY_NODE:
            number = f"{port.root['nodePort'].text or '<node port>'}/{port.protocol}"
        elif kind not in ("NodePort", "LoadBalancer"):
            kind, at = "externalIPs", spec["externalIPs"]
    else:
        host = inner_name(service)
        kind = "headless" if service.headless else kind
    aspects["cluster IP"] = worded(spec["clusterIP"], (ip.text for ip in service.cluster_ips))
    aspects |= {BACKEND: spec["externalName"], PODS: worded(spec["selector"], pods)}
    aspects = {"type": at.with_value(kind)} | aspects
    journey = Journey(service, port, None if outside else AnyPod(service.namespace))
    address, slot = f"{host}:{number}".rstrip(":"), port.name or port.protocol
    return Entry(kind, outside, address, service.resource, slot, at, aspects, [journey], pods)


def _of_outline(cluster: Cluster, outline: ServiceOutline) -> Iterator[Entry]:
    kind = outline.spec["type"]
    if kind.text in ("LoadBalancer", "NodePort"):
        aspects = {"type": kind} | _exposure(cluster, outline)
        summary = "its chart is not rendered, so its ports and pods are not known"
        legs = [Hop(Stage.SERVICE_PORT, State.UNKNOWN, summary, kind)]
        address = aspects["address"].text
        yield Entry(kind.text, True, address, outline.owner, "", kind, aspects, legs)


def _of_gateways(cluster: Cluster) -> Iterator[Entry]:
    for gateway in cluster.facts(Gateway):
        root = root_of(cluster, gateway)
        host = gateway_address(cluster, root.resource)
        for each in gateway.listeners:
            port = each.port.with_value(f"{each.port.text}/{each.protocol}")
            aspects = {"address": host, "port": port, "host": each.hostname}
            legs = [Through(Stage.ROUTE, [root, gateway, each, *root.certificates_for([each])])]
            address = f"{host.text}:{port.text}"
            yield Entry("listener", True, address, gateway.resource, each.name, port, aspects, legs)


def _of_nodes(cluster: Cluster) -> Iterator[Entry]:
    for workload in cluster.workloads:
        if workload.resource.is_owned:
            continue
        on_host = workload.pod_spec["hostNetwork"]
        kind = "hostNetwork" if workload.on_host_network else "hostPort"
        for port, number in host_ports(workload):
            host, text = port.root["hostIP"].text or _ANY_NODE, f"{number.text}/{port.protocol}"
            at = on_host if workload.on_host_network else number
            aspects = {
                "type": at.with_value(kind),
                "address": port.root["hostIP"].with_value(host),
                "port": number.with_value(text),
            }
            yield Entry(
                kind,
                outside=not host.startswith(("127.", "::1")),
                address=f"{host}:{text}",
                owner=workload.resource,
                slot=port.name or port.protocol,
                at=at,
                aspects=aspects,
                legs=[Through(Stage.POD_PORT, [workload, workload.resource])],
                pods=Candidates([workload]),
            )
