"""A Service has a value that fits the schema but that the API server refuses.

Names such as `LoadBalancer`, `Local` and `TCP` are case-sensitive, a port lies between 1 and 65535,
and each of several Service ports needs a name. Some fields belong to one type of Service:
`nodePort` and `externalTrafficPolicy` are refused on a ClusterIP Service. An endpoint written by
hand needs an address that nodes can route to. `kubectl apply` or the Helm release fails.

Write the value as the finding shows it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Level, Resource, Service, rule, settings
from auditor.model.addresses import parse_address
from auditor.model.cluster import grouped
from auditor.model.near_miss import has_typo_of
from auditor.model.versions.kubernetes import MIXED_PROTOCOL_LOAD_BALANCERS
from auditor_rules.schema import values
from auditor_rules.schema.values import PROTOCOLS, is_sole_definition, refusal, refused, written

_TYPES = ("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
_POLICIES = ("Cluster", "Local")
_CHOICES = {
    "type": _TYPES,
    "externalTrafficPolicy": _POLICIES,
    "internalTrafficPolicy": _POLICIES,
    "sessionAffinity": ("None", "ClientIP"),
    "trafficDistribution": ("PreferClose", "PreferSameZone", "PreferSameNode"),
    "ipFamilyPolicy": ("SingleStack", "PreferDualStack", "RequireDualStack"),
}
_ONLY_FOR_BALANCERS = (
    "loadBalancerClass",
    "loadBalancerSourceRanges",
    "allocateLoadBalancerNodePorts",
)
_MAX_AFFINITY_SECONDS = 86400
_ADDRESS_LISTS = ("addresses", "notReadyAddresses")
_FAMILIES = ("IPv4", "IPv6")


@rule(
    "service-value-invalid",
    level=Level.ERROR,
    covers=("target-port-undeclared", "target-port-missing", "external-name-unresolvable"),
    admission=True,
)
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services:
        yield from refused(cluster, service, _service_refusals)
    slices = cluster.of_kind("EndpointSlice", "discovery.k8s.io")
    for resource in (*cluster.of_kind("Endpoints"), *slices):
        if not resource.observed:
            yield from refused(cluster, resource, _endpoint_refusals)


def _service_refusals(cluster: Cluster, service: Service) -> Iterator[Finding]:
    spec = service.spec
    for key, value in spec.items():
        if key in _CHOICES:
            yield from values.choice(value, _CHOICES[key])
    yield from _ports(service)
    yield from values.port_number(spec["healthCheckNodePort"], zero_omits=True)
    yield from values.labels(spec["selector"])
    yield from _addresses(service)
    seconds = spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"]
    is_used = spec["sessionAffinity"].value == "ClientIP" and seconds.integer is not None
    if is_used and not 0 < seconds.value <= _MAX_AFFINITY_SECONDS:
        remedy = f"use 1 to {_MAX_AFFINITY_SECONDS}"
        yield refusal(seconds, f"affinity cannot last {seconds.text} seconds", remedy)
    if service.type in _TYPES and not has_typo_of(spec, "type"):
        yield from _fields_of_other_types(service)
        yield from _needs_of_type(cluster, service)


def _ports(service: Service) -> Iterator[Finding]:
    for port in service.ports:
        yield from values.choice(port.root["protocol"], PROTOCOLS)
        yield from values.port_number(port.root["port"])
        yield from values.port_number(port.root["targetPort"], zero_omits=True)
        yield from values.port_number(port.root["nodePort"], zero_omits=True)
        yield from values.port_name(port.root["targetPort"])
        yield from values.dns_label(port.root["name"], "a port's name")
        yield from values.label_key(port.root["appProtocol"], "`appProtocol`")
    unnamed = [port for port in service.ports if not port.name and port.number]
    if unnamed and len(service.ports) > 1:
        at = unnamed[0].root["port"]
        yield refusal(at, f"{unnamed[0]} has no name", "name each of several ports")


def _addresses(service: Service) -> Iterator[Finding]:
    spec = service.spec
    for field in service.cluster_ips:
        if field.text.lower() == "none":
            yield from values.choice(field, ("None",), "clusterIP")
        else:
            yield from values.address(field)
    for field in spec["externalIPs"]:
        yield from values.reachable_address(field)
    if service.type == "LoadBalancer":
        for field in spec["loadBalancerSourceRanges"]:
            yield from values.network(field)
        yield from values.label_key(spec["loadBalancerClass"], "`loadBalancerClass`")
    families = list(spec["ipFamilies"])
    for family in families:
        yield from values.choice(family, ("IPv4", "IPv6"), "ipFamilies")
    policy = spec["ipFamilyPolicy"]
    if len(families) > 1 and written(families[0]) and families[0].text == families[1].text:
        yield refusal(families[1], f"`ipFamilies` has {families[1].text} twice", "remove one")
    elif len(families) > 1 and policy.text in ("", "SingleStack") and service.selector:
        remedy = "set `ipFamilyPolicy` to PreferDualStack or RequireDualStack"
        yield refusal(
            policy or spec["ipFamilies"].key, "it is single-stack with two families", remedy
        )


def _fields_of_other_types(service: Service) -> Iterator[Finding]:
    spec, kind = service.spec, service.type

    def misplaced(field: Field, needs: str) -> Finding:
        cause = f"`{field.key.text}` is not allowed on a {kind} Service"
        return refusal(field, cause, f"remove it, or use {needs}", other=spec["type"] or None)

    if kind == "ClusterIP":
        pinned = [port.root["nodePort"] for port in service.ports if port.root["nodePort"].integer]
        yield from (misplaced(field, "`type: NodePort`") for field in pinned[:1])
    is_external = kind in ("NodePort", "LoadBalancer")
    has_external_ips = kind == "ClusterIP" and spec["externalIPs"].value
    if spec["externalTrafficPolicy"].value in _POLICIES and not (is_external or has_external_ips):
        yield misplaced(spec["externalTrafficPolicy"], "`type: NodePort` or `LoadBalancer`")
    if (is_external and service.headless) or (
        kind == "ExternalName" and written(spec["clusterIP"])
    ):
        cause = f"a {kind} Service cannot have `clusterIP: {spec['clusterIP'].text}`"
        yield refusal(spec["clusterIP"], cause, "remove one of the two", other=spec["type"])
    if kind != "LoadBalancer":
        given = (spec[key] for key in _ONLY_FOR_BALANCERS if spec[key].value not in (None, []))
        yield from (misplaced(field, "`type: LoadBalancer`") for field in given)
    if kind == "ExternalName":
        given = (spec[key] for key in ("ipFamilies", "ipFamilyPolicy") if spec[key].value)
        yield from (misplaced(field, "another type") for field in given)
    probe, policy = spec["healthCheckNodePort"], spec["externalTrafficPolicy"]
    if probe.integer and not policy.unresolved and (kind, policy.text) != ("LoadBalancer", "Local"):
        cause = "`healthCheckNodePort` needs a LoadBalancer with `externalTrafficPolicy: Local`"
        yield refusal(probe, cause, "remove it, or set both", other=policy or None)


def _needs_of_type(cluster: Cluster, service: Service) -> Iterator[Finding]:
    spec = service.spec
    if service.type == "ExternalName":
        target = spec["externalName"]
        if target.value in (None, "") and not has_typo_of(spec, "externalName"):
            yield refusal(spec["type"], "it has no `externalName`", "name the host it stands for")
        elif (host := values.final(target)) and not values.is_subdomain(host.removesuffix(".")):
            remedy = "write a host name in lower case, with no scheme, port or path"
            yield refusal(target, "its `externalName` is no host name", remedy)
    elif spec["ports"].value in (None, []) and not service.headless:
        is_whole = spec["selector"] and is_sole_definition(cluster, service.resource)
        if is_whole and not has_typo_of(spec, "ports"):
            at = spec["ports"].key if spec["ports"] else service.resource.at
            yield refusal(at, "it has no ports", "add one, or set `clusterIP: None`")
    elif service.type == "LoadBalancer" and len({port.protocol for port in service.ports}) > 1:
        version = cluster.setting(settings.KUBERNETES_VERSION)
        if version and not cluster.has(MIXED_PROTOCOL_LOAD_BALANCERS):
            cause = f"a LoadBalancer cannot mix protocols on Kubernetes {version.value}"
            yield refusal(spec["type"], cause, "use one Service for each", other=version.at)


def _endpoint_refusals(_: Cluster, resource: Resource) -> Iterator[Finding]:
    root = resource.root
    for subset in root["subsets"]:
        yield from _subset(subset)
    if resource.kind == "EndpointSlice":
        yield from _slice(root)
    for holder in (root, *root["subsets"]):
        for port in holder["ports"]:
            yield from values.choice(port["protocol"], PROTOCOLS)
            yield from values.dns_label(port["name"], "a port's name")
            yield from values.label_key(port["appProtocol"], "`appProtocol`")


def _subset(subset: Field) -> Iterator[Finding]:
    if not any(subset[key].value or has_typo_of(subset, key) for key in _ADDRESS_LISTS):
        at = subset["addresses"].key if subset["addresses"] else subset
        yield refusal(at, "a subset has no addresses", "list one, or remove the subset")
    for entry in (entry for key in _ADDRESS_LISTS for entry in subset[key]):
        yield from values.reachable_address(entry["ip"])
        yield from values.dns_label(entry["hostname"], "a hostname")
    numbers = [port["port"] for port in subset["ports"]]
    for number in numbers:
        yield from values.port_number(number)
    unnamed = [port["port"] for port in subset["ports"] if port["name"].value in (None, "")]
    if unnamed and len(numbers) > 1:
        yield refusal(unnamed[0], f"port {unnamed[0].text} has no name", "name each of several")


def _slice(root: Field) -> Iterator[Finding]:
    family = root["addressType"]
    yield from values.choice(family, (*_FAMILIES, "FQDN"))
    for endpoint in root["endpoints"]:
        yield from values.dns_label(endpoint["hostname"], "a hostname")
        if endpoint["addresses"].value == []:
            at = endpoint["addresses"].key
            yield refusal(at, "an endpoint has no address", "list one, or remove the endpoint")
        for field in endpoint["addresses"] if family.text in _FAMILIES else ():
            yield from values.reachable_address(field)
            address = parse_address(field.text)
            if address and family.text != f"IPv{address.version}":
                cause = f"{address} is no {family.text} address"
                yield refusal(field, cause, "use one slice for each family", other=family)
    for name, (first, *others) in grouped(root["ports"], lambda port: port["name"].text).items():
        for again in others[:1]:
            cause = f"two ports are named `{name}`" if name else "two ports have no name"
            yield refusal(again["name"] or again, cause, "give each its own name", other=first)
