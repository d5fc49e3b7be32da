"""What the map says of each kind of entry."""

from tests.builders import node, resource, service, workload
from tests.map.test_command import NODES, entries, mapped, only_on
from tests.route_builders import APP, gateway, ingress_route, listener, path, route, site
from tests.rules.network_policy.objects import admit, client, plugin, pods, policy
from tests.tables import cases, changed

__all__ = ["mapped"]

SECURE = listener("https", 443, "HTTPS", hostname="b.example")


def balanced(*held, **spec):
    status = {"loadBalancer": {"ingress": list(held)}}
    return service(type="LoadBalancer", **spec) | {"status": status}


def at(*addresses, side="spec"):
    return changed(gateway(), f"{side}.addresses", [{"value": each} for each in addresses])


def points(*names):
    return changed(ingress_route(), "spec.entryPoints", list(names))


@cases(
    held_address=([balanced({"ip": "192.0.2.7"})], "192.0.2.7:80/TCP", {}),
    held_name=([balanced({"hostname": "lb.example"})], "lb.example:80/TCP", {}),
    asked_before_held=(
        [balanced({"ip": "192.0.2.7"}, loadBalancerIP="192.0.2.8")],
        "192.0.2.8:80/TCP",
        {},
    ),
    gateways_own_address=([at("192.0.2.9")], "192.0.2.9:80/HTTP", {}),
    gateways_given_address=([at("192.0.2.9", side="status")], "192.0.2.9:80/HTTP", {}),
    host_of_the_listener=([gateway(SECURE), route(), *APP], "b.example/", {}),
    any_host=([gateway(), route(), *APP], "*/", {"through": "Gateway shop/public"}),
    stream=(
        [gateway(listener("db", 5432, "TCP")), route(kind="TCPRoute"), *APP],
        "*",
        {"backend": "Service shop/web:80"},
    ),
    exact=([site(path("/a", kind="Exact")), *APP], "shop.example.com/a (exact)", {}),
    no_class=([site(), *APP], "shop.example.com/", {"through": "no class"}),
    entry_points=([points("a", "b"), *APP], "shop.example.com/", {"through": "Traefik (a, b)"}),
    every_entry_point=([points(), *APP], "shop.example.com/", {"through": "Traefik"}),
)
def test_entry(mapped, given, expected):
    address, aspects = expected
    entry = entries(mapped(given))[address]
    assert {key: entry[key] for key in aspects} == aspects


def running(name, on):
    template = workload()["spec"]["template"]
    pod = resource("v1", "Pod", name, spec=template["spec"] | {"nodeName": on})
    pod["metadata"] |= template["metadata"] | {"uid": name, "resourceVersion": "1"}
    return pod | {"status": {"phase": "Running"}}


def on_port(**pod):
    return workload(ports=[{"containerPort": 8080, "hostPort": 81}], **pod)


ALL_THERE = "broken: all pods of Service shop/web are on a"


@cases(
    unseen_pods=([service()], "unknown: the pods of Service shop/web are not in the input"),
    running_there=([service(), running("x", "a")], ALL_THERE),
    running_elsewhere=([service(), running("x", "b")],),
    running_on_both=([service(), running("x", "a"), running("y", "b")],),
    made_again=(
        [service(), running("x", "a"), workload()],
        f"{ALL_THERE}, until they are made again elsewhere",
    ),
    made_again_only_there=(
        [service(), running("x", "a"), workload(nodeSelector=only_on("a"))],
        ALL_THERE,
    ),
    two_replicas=([service(), workload(replicas=2)],),
    host_port_there=(
        [on_port(nodeSelector=only_on("a"))],
        "broken: the pods of Deployment shop/web can run only on a",
    ),
    host_port_elsewhere=([on_port(nodeSelector=only_on("b"))],),
)
def test_where_the_pods_are(mapped, given, expected):
    (entry,) = entries(mapped([*given, *NODES], "--without-node", "a")).values()
    loss = entry["outage"]
    assert ([f"{loss['state']}: {loss['summary']}"] if loss else []) == expected


SERVER = workload("api")


@cases(
    no_policy=([SERVER], "ok: no policy restricts it"),
    admitted=([SERVER, admit(pods("web"))], "ok: NetworkPolicy shop/rules admits it"),
    denied=([SERVER, policy()], "broken: NetworkPolicy shop/rules does not admit this ingress"),
    unenforced=([SERVER, policy(), plugin("flannel")], "ok: flannel enforces no policy"),
)
def test_why_a_client_may_call(mapped, given, expected):
    run = mapped([*given, service("api"), client(), node("a")], "--to", "shop/api")
    (group,) = (each for each in run.report["maps"][0]["clients"] if each["callers"])
    assert [f"{group['state']}: {group['summary']}"] == expected
