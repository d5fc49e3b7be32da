from tests.builders import advertisement, pool, resource, workload
from tests.rules.load_balancer.objects import balanced, cilium, release
from tests.tables import cases

GROUP = "gateway.networking.k8s.io/v1"
ENVOY = "gateway.envoyproxy.io/gatewayclass-controller"
CILIUM = (
    cilium("LoadBalancerIPPool", blocks=[{"cidr": "192.0.2.0/28"}]),
    cilium("L2AnnouncementPolicy", loadBalancerIPs=True),
)
METALLB = pool("lan", "192.0.2.0/28"), advertisement()
CONFLICT = "warning address-conflict"


def gateway(name, of_class, address="192.0.2.5", port=80, **spec):
    spec |= {"gatewayClassName": of_class, "addresses": [{"value": address}]}
    spec["listeners"] = [{"name": "http", "protocol": "HTTP", "port": port}]
    return resource(GROUP, "Gateway", name, spec=spec)


def pair(of_class, **second):
    return gateway("inner", of_class), gateway("outer", of_class, **second)


def gateway_class(controller, **spec):
    return resource(GROUP, "GatewayClass", "edge", None, spec={"controllerName": controller} | spec)


def envoy(**spec):
    group = "gateway.envoyproxy.io"
    reference = {"group": group, "kind": "EnvoyProxy", "name": "proxy", "namespace": "shop"}
    proxy = resource(f"{group}/v1alpha1", "EnvoyProxy", "proxy", spec=spec)
    return gateway_class(ENVOY, parametersRef=reference), proxy


INSIDE = {"kubernetes": {"envoyService": {"type": "ClusterIP"}}}
ON_HOSTS = release(
    "cilium",
    {"gatewayAPI": {"hostNetwork": {"enabled": True}}, "l2announcements": {"enabled": True}},
    "1.17.0",
)

EXTRA = {"gateway-api-hostnetwork-enabled": "true", "enable-l2-announcements": "true"}


@cases(
    cilium=([*CILIUM, *pair("cilium")], CONFLICT),
    cilium_set_up_by_extra_config=(
        [*CILIUM, release("cilium", {"extraConfig": EXTRA}, "1.17.0"), *pair("cilium")],
    ),
    cilium_apart=([*CILIUM, *pair("cilium", address="192.0.2.6")],),
    cilium_on_the_hosts=([*CILIUM, ON_HOSTS, *pair("cilium")],),
    istio=([*METALLB, *pair("istio")], CONFLICT),
    istio_and_a_service=(
        [*METALLB, gateway("inner", "istio"), workload(), balanced(loadBalancerIP="192.0.2.5")],
        CONFLICT,
    ),
    envoy=([gateway_class(ENVOY), *pair("edge")], CONFLICT),
    envoy_on_other_ports=([gateway_class(ENVOY), *pair("edge", port=8080)],),
    envoy_with_settings=([*envoy(), *pair("edge")], CONFLICT),
    envoy_merged=([*envoy(mergeGateways=True), *pair("edge")],),
    envoy_inside_the_cluster=([*envoy(provider=INSIDE), *pair("edge")],),
    envoy_with_unseen_settings=([envoy()[0], *pair("edge")],),
    other_controller=([*METALLB, gateway_class("example.com/proxy"), *pair("edge")],),
)
def test_gateways_that_ask_for_one_address(faults, given, expected):
    assert [found for found in faults(*given) if not found.startswith("note")] == expected


def asking(address):
    return {"type": "LoadBalancer", "loadBalancerIP": address}


@cases(
    in_a_list=({"services": [asking("192.0.2.5")]}, CONFLICT),
    beside_other_values=({"serviceType": "LoadBalancer", "loadBalancerIP": "192.0.2.5"}, CONFLICT),
    whole_object=({"extraObjects": [{"kind": "Service", "spec": asking("192.0.2.5")}]}, CONFLICT),
    another_address=({"services": [asking("192.0.2.6")]},),
    switched_off=({"services": [asking("192.0.2.5") | {"enabled": False}]},),
    not_balanced=({"serviceType": "ClusterIP", "loadBalancerIP": "192.0.2.5"},),
)
def test_a_request_anywhere_in_values(faults, given, expected):
    holder = workload(), balanced(loadBalancerIP="192.0.2.5")
    found = faults(*METALLB, *holder, release("wiki", given, namespace="shop"))
    assert [each for each in found if not each.startswith("note")] == expected
