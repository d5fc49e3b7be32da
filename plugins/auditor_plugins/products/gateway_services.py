"""What a Gateway asks of a balancer, through the Service that its controller makes for it."""

from collections.abc import Callable, Iterator

from auditor.api import Cluster, Field, Resource, hookimpl
from auditor.documents.derived import combine
from auditor.model.resources import may_share_namespace
from auditor.model.routing import GatewayFrontend
from auditor.model.services import ServiceOutline
from auditor.network.load_balancer.reading import names_a_balancer

_GROUP = "gateway.networking.k8s.io"
Parts = dict[str, Field]
# The `spec` and the annotations of a Gateway's own Service; `None` unless it is known to have one.
Made = tuple[Parts, Parts] | None


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[ServiceOutline | GatewayFrontend]:
    for gateway in cluster.of_kind("Gateway", _GROUP):
        name, given = gateway.spec["gatewayClassName"], gateway.spec["infrastructure"]
        found = cluster.referenced(gateway, "GatewayClass", name.text)
        controller = found.spec["controllerName"].text if found else _STOCK_CLASSES.get(name.text)
        make = _CONTROLLERS.get(controller or "")
        # Any other controller may put several Gateways behind one Service.
        made = make(cluster, gateway, found) if make else None
        spec, added = made or ({}, {})
        annotations = combine(added | dict(given["annotations"].items()), given["annotations"])
        if made and make is _envoy and spec["type"].text in ("", "LoadBalancer"):
            yield _envoy_frontend(cluster, gateway, annotations)
        if names_a_balancer(cluster, annotations) or any(map(spec.get, _REQUESTS)):
            if made:
                spec["type"] = spec.get("type") or name.with_value("LoadBalancer")
                spec["ports"] = _ports(gateway)
            yield ServiceOutline(gateway, combine(spec, gateway.spec), annotations)


def _ports(gateway: Resource) -> Field:
    listeners = gateway.spec["listeners"]
    protocols = ("UDP" if each["protocol"].text == "UDP" else "TCP" for each in listeners)
    pairs = zip(listeners, protocols, strict=True)
    return listeners.with_value([{"port": at["port"].value, "protocol": p} for at, p in pairs])


def _addresses(gateway: Resource) -> list[Field]:
    entries = gateway.spec["addresses"]
    return [e["value"] for e in entries if e["type"].text in ("", "IPAddress") and e["value"].text]


def _parameters(gateway: Resource, of_class: Resource | None) -> list[Field]:
    """The references to further settings, weakest first."""
    shared = [of_class.spec["parametersRef"]] if of_class else []
    return list(filter(None, (*shared, gateway.spec["infrastructure"]["parametersRef"])))


def _cilium(cluster: Cluster, gateway: Resource, of_class: Resource | None) -> Made:
    key = "gateway-api-hostnetwork-enabled"
    switches = [found.root["data"][key] for found in cluster.named("ConfigMap", "cilium-config")]
    switches += (
        found.value("extraConfig", key) or found.value("gatewayAPI", "hostNetwork", "enabled")
        for found in cluster.releases("cilium")
    )
    if _parameters(gateway, of_class) or any(at.text not in ("", "false") for at in switches):
        return None
    addresses = _addresses(gateway)
    asked = ",".join(each.text for each in addresses)
    annotations = {"io.cilium/lb-ipam-ips": addresses[0].with_value(asked)} if asked else {}
    return {}, annotations


def _istio(cluster: Cluster, gateway: Resource, of_class: Resource | None) -> Made:
    addresses = _addresses(gateway)
    # Other addresses name a Service that is deployed by hand.
    if _parameters(gateway, of_class) or len(list(gateway.spec["addresses"])) > len(addresses[:1]):
        return None
    key = "networking.istio.io/service-type"
    kind = gateway.spec["infrastructure"]["annotations"][key] or gateway.annotation(key)
    return {"type": kind, "loadBalancerIP": gateway.spec["addresses"][0]["value"]}, {}


def _envoy(cluster: Cluster, gateway: Resource, of_class: Resource | None) -> Made:
    service = gateway.spec["envoyService"]
    for reference in _parameters(gateway, of_class):
        name, namespace = reference["name"].text, reference["namespace"].text
        proxy = cluster.referenced(gateway, "EnvoyProxy", name, namespace)
        if proxy is None or proxy.spec["mergeGateways"].value:
            return None
        service = proxy.spec["provider"]["kubernetes"]["envoyService"]
    if service["patch"] or service["name"]:
        return None
    spec = {key: service[key] for key in ("type", "loadBalancerClass", "loadBalancerIP")}
    if _addresses(gateway) and service["type"].text != "ClusterIP":
        listed = gateway.spec["addresses"]
        spec["externalIPs"] = listed.with_value([entry["value"].value for entry in listed])
    return spec, dict(service["annotations"].items())


def _envoy_frontend(cluster: Cluster, gateway: Resource, annotations: Field) -> GatewayFrontend:
    """A policy for one listener replaces that of the Gateway, so only a lone one is judged."""
    kind, header, needed = "ClientTrafficPolicy", gateway.at.with_value(False), False
    policies = [
        (policy, target)
        for policy in cluster.of_kind(kind, "gateway.envoyproxy.io")
        if may_share_namespace(policy.namespace, gateway.namespace)
        for target in (
            policy.spec["targetRef"],
            *policy.spec["targetRefs"],
            *policy.spec["targetSelectors"],
        )
        if target and (target["name"].text in ("", gateway.name) or target["name"].unresolved)
    ]
    for policy, target in policies:
        switch = policy.spec["proxyProtocol"] or policy.spec["enableProxyProtocol"]
        if switch.value not in (None, False):
            is_whole = target["name"].text == gateway.name and not target["sectionName"]
            is_sure = is_whole and len(policies) == 1 and not switch.unresolved
            header, needed = switch.key.with_value(is_sure or None), not switch["optional"].value
    return GatewayFrontend(gateway, annotations, header, needed, kind)


_REQUESTS = ("loadBalancerIP", "externalIPs")
_CONTROLLERS: dict[str, Callable[[Cluster, Resource, Resource | None], Made]] = {
    "io.cilium/gateway-controller": _cilium,
    "istio.io/gateway-controller": _istio,
    "gateway.envoyproxy.io/gatewayclass-controller": _envoy,
}
# The classes that these products install themselves.
_STOCK_CLASSES = {"cilium": "io.cilium/gateway-controller", "istio": "istio.io/gateway-controller"}
