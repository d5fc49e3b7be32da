"""Repositories in which everything is faulty, or everything selects everything."""

import json
import random
import string
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.speed.inputs.common import Files
from benchmarks.speed.inputs.plain import Shape

Object = dict[str, Any]
SHAPES: dict[str, Shape] = {}

_SHARED = {"tier": "backend"}
_NETWORKING, _GATEWAYS = "networking.k8s.io/v1", "gateway.networking.k8s.io/v1"


def names(count: int) -> list[str]:
    """None is a typo for another."""
    draw = random.Random(0)
    return ["".join(draw.choices(string.ascii_lowercase, k=12)) for _ in range(count)]


def misspelt(name: str) -> str:
    return f"{name[:5]}-{name[5:]}"


def _object(api: str, kind: str, name: str, spec: Object, **metadata: Any) -> Object:
    metadata = {"name": name, "namespace": "shop", **metadata}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, "spec": spec}


def deployment(name: str, **more: Any) -> Object:
    labels, ports = {"app": name, **_SHARED}, [{"name": "http", "containerPort": 8080}]
    container = {"name": "main", "image": f"example.org/{name}:1", "ports": ports, **more}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return _object("apps/v1", "Deployment", name, spec)


def service(
    name: str, selector: Object | None = None, target: object = "http", **more: Any
) -> Object:
    ports = [{"name": "http", "port": 80, "targetPort": target, **more.pop("port", {})}]
    spec = {"selector": selector or {"app": name}, "ports": ports, **more}
    return _object("v1", "Service", name, spec)


def ingress(name: str, backend: str, host: str = "") -> Object:
    to = {"service": {"name": backend, "port": {"number": 80}}}
    paths = [{"path": "/", "pathType": "Prefix", "backend": to}]
    rules = [{"host": host or f"{name}.example.org", "http": {"paths": paths}}]
    return _object(_NETWORKING, "Ingress", name, {"rules": rules})


def policy(name: str, pods: Object, peer: Object, port: object = 8080) -> Object:
    rule = {"from": [{"podSelector": {"matchLabels": peer}}], "ports": [{"port": port}]}
    spec = {"podSelector": {"matchLabels": pods} if pods else {}, "ingress": [rule]}
    return _object(_NETWORKING, "NetworkPolicy", name, spec)


def _caller(name: str, host: str) -> Object:
    return deployment(name, env=[{"name": "API_URL", "value": f"http://{host}.shop.svc"}])


def _for_each_app(app: Callable[[str], list[Object]]) -> Shape:
    """All in one namespace and one file."""

    def shape(apps: int) -> Files:
        import yaml

        objects = (each for name in names(apps) for each in app(name))
        yield "all.yaml", yaml.dump_all(objects, Dumper=yaml.CSafeDumper)

    shape.__name__ = app.__name__
    SHAPES[app.__name__] = shape
    return shape


@_for_each_app
def healthy(name: str) -> list[Object]:
    return [deployment(name), service(name), ingress(name, name)]


@_for_each_app
def selector_typos(name: str) -> list[Object]:
    return [deployment(name), service(name, {"app": misspelt(name)})]


@_for_each_app
def selector_typos_beside_shared_label(name: str) -> list[Object]:
    return [deployment(name), service(name, {"app": misspelt(name), **_SHARED})]


@_for_each_app
def selector_key_typos(name: str) -> list[Object]:
    return [deployment(name), service(name, {"ap": name})]


@_for_each_app
def selectors_of_nothing(name: str) -> list[Object]:
    return [deployment(name), service(name[::-1], {"app": name[::-1]})]


@_for_each_app
def selectors_of_nothing_beside_shared_label(name: str) -> list[Object]:
    return [deployment(name), service(name), service(name[::-1], {"app": name[::-1], **_SHARED})]


@_for_each_app
def port_typos(name: str) -> list[Object]:
    return [deployment(name), service(name, target="htpt")]


@_for_each_app
def services_for_all_pods(name: str) -> list[Object]:
    return [deployment(name), service(name, _SHARED)]


@_for_each_app
def port_typos_for_all_pods(name: str) -> list[Object]:
    return [deployment(name), service(name, _SHARED, "htpt")]


@_for_each_app
def wrong_numbers_for_all_pods(name: str) -> list[Object]:
    return [_caller(name, name), service(name, _SHARED, 80, type="NodePort"), ingress(name, name)]


@_for_each_app
def services_and_policies_for_all_pods(name: str) -> list[Object]:
    return [
        deployment(name),
        service(name, _SHARED),
        ingress(name, name),
        policy(name, {}, _SHARED),
    ]


@_for_each_app
def policies_for_all_pods(name: str) -> list[Object]:
    return [deployment(name), service(name), policy(name, {}, {"app": name})]


@_for_each_app
def policies_for_all_pods_that_block(name: str) -> list[Object]:
    return [_caller(name, name), service(name), policy(name, _SHARED, {"app": name}, 80)]


@_for_each_app
def callers_that_policies_for_all_pods_deny(name: str) -> list[Object]:
    server = name[::-1]
    policies = policy(server, {}, {"app": server}), policy(name, {"app": name}, {"app": name})
    return [_caller(name, server), deployment(server), service(server), *policies]


@_for_each_app
def egress_policies_for_all_pods(name: str) -> list[Object]:
    rule = {"to": [{"podSelector": {"matchLabels": {"app": name}}}], "ports": [{"port": 8080}]}
    own = _object(_NETWORKING, "NetworkPolicy", name, {"podSelector": {}, "egress": [rule]})
    return [_caller(name, names(1)[0]), service(name), own]


@_for_each_app
def port_typos_in_policies_for_all_pods(name: str) -> list[Object]:
    return [deployment(name), service(name), policy(name, _SHARED, {"app": name}, "htpt")]


@_for_each_app
def policies_that_admit_all_pods(name: str) -> list[Object]:
    return [deployment(name), service(name), policy(name, {"app": name}, _SHARED)]


@_for_each_app
def policy_typos(name: str) -> list[Object]:
    typo = {"app": misspelt(name)}
    return [deployment(name), service(name), policy(name, typo, typo)]


@_for_each_app
def missing_backends(name: str) -> list[Object]:
    return [deployment(name), service(name), ingress(name, name[::-1])]


@_for_each_app
def backend_typos(name: str) -> list[Object]:
    return [deployment(name), service(name), ingress(name, misspelt(name))]


@_for_each_app
def route_typos(name: str) -> list[Object]:
    listeners = [{"name": "web", "port": 80, "protocol": "HTTP"}]
    gateway = _object(_GATEWAYS, "Gateway", name, {"gatewayClassName": "a", "listeners": listeners})
    rules = [{"backendRefs": [{"name": name, "port": 80}]}]
    spec = {"parentRefs": [{"name": misspelt(name)}], "rules": rules}
    return [deployment(name), service(name), gateway, _object(_GATEWAYS, "HTTPRoute", name, spec)]


@_for_each_app
def monitors_for_all_services(name: str) -> list[Object]:
    own = service(name)
    own["metadata"]["labels"] = _SHARED
    spec = {"selector": {"matchLabels": _SHARED}, "endpoints": [{"port": "http"}]}
    monitor = _object("monitoring.coreos.com/v1", "ServiceMonitor", name, spec)
    return [deployment(name), own, monitor, policy(name, {"app": name}, _SHARED)]


@_for_each_app
def misses_among_remote_charts(name: str) -> list[Object]:
    chart = {"spec": {"chart": name, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}}
    release = _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, {"chart": chart})
    return [release, _caller(name, name[::-1]), service(name[1:], {"app": name[::-1]})]


@_for_each_app
def misses_among_operators(name: str) -> list[Object]:
    database, other = _object("postgresql.cnpg.io/v1", "Cluster", name, {}), name[::-1]
    selector = {"cnpg.io/cluster": other}
    return [database, _caller(name, other), service(name[1:], selector), ingress(name, other)]


@_for_each_app
def policies_for_pods_of_operators(name: str) -> list[Object]:
    database = _object("postgresql.cnpg.io/v1", "Cluster", name, {})
    return [database, deployment(name), policy(name, {"app": name}, {"cnpg.io/cluster": name})]


@_for_each_app
def one_host(name: str) -> list[Object]:
    return [deployment(name), service(name), ingress(name, name, "shop.example.org")]


@_for_each_app
def host_typos(name: str) -> list[Object]:
    return [_caller(name, misspelt(name)), service(name)]


@_for_each_app
def one_node_port(name: str) -> list[Object]:
    return [deployment(name), service(name, type="NodePort", port={"nodePort": 30080})]


@_for_each_app
def one_address(name: str) -> list[Object]:
    own = service(name, type="LoadBalancer", loadBalancerIP="192.0.2.1")
    addresses = {"addresses": ["192.0.2.0/24"]}
    pool = _object(
        "metallb.io/v1beta1", "IPAddressPool", "a", addresses, namespace="metallb-system"
    )
    return [deployment(name), own, *[pool] * (name == names(1)[0])]


@_for_each_app
def one_name(name: str) -> list[Object]:
    return [deployment("web", args=[name]), service("web")]


def _shape(shape: Shape) -> Shape:
    SHAPES[shape.__name__] = shape
    return shape


def _listed(apps: int) -> Object:
    pairs = ((deployment(n), service(n, {"app": misspelt(n)})) for n in names(apps))
    return {"apiVersion": "v1", "kind": "List", "items": [each for two in pairs for each in two]}


@_shape
def selector_typos_in_list(apps: int) -> Files:
    yield "all.json", json.dumps(_listed(apps), indent=4)


@_shape
def selector_typos_on_one_line(apps: int) -> Files:
    yield "all.json", json.dumps(_listed(apps))


@_shape
def numbered_typos_in_files(apps: int) -> Files:
    """Siblings, with no namespace, each in a folder of its own."""
    for name in (f"shop-app-{number}" for number in range(apps)):
        for each in (
            deployment(name),
            service(name, {"app": f"s{name}"}),
            ingress(name, f"x{name}"),
        ):
            del each["metadata"]["namespace"]
            yield f"{name}/{each['kind']}.json", json.dumps(each)


@_shape
def typos_in_each_namespace(apps: int) -> Files:
    objects = deployment("web"), service("web", {"app": "wbe"}), ingress("web", "api")
    for name in names(apps):
        yield (
            f"{name}.json",
            json.dumps(objects).replace("shop", name).replace("web.ex", f"{name}.ex"),
        )


@_shape
def examples_on_their_own(apps: int) -> Files:
    """Each is a cluster, beside which any other may be installed."""
    for name in names(apps):
        objects = deployment(name), service(name), ingress(name, name[::-1])
        yield f"examples/{name}/all.json", json.dumps(objects)


@_shape
def clusters_that_share_apps(apps: int) -> Iterator[tuple[str, str]]:
    yield from ((f"shared/{name}", text) for name, text in healthy(apps))
    yield from ((f"{name}/own.json", json.dumps(deployment("own"))) for name in names(apps))
    tables = (f'[clusters.{name}]\npaths = ["shared", "{name}"]\n' for name in names(apps))
    yield "cluster-auditor.toml", "\n".join(tables)
