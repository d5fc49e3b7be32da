"""The Middlewares that routes name. Any Ingress may name one, with or without a Traefik."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Resource
from auditor.model.routing import Consulted, Dependency, Reference
from auditor_plugins.products.traefik.controller import GROUPS

_KINDS = {"IngressRoute": "Middleware", "IngressRouteTCP": "MiddlewareTCP"}
_ANNOTATION = "traefik.ingress.kubernetes.io/router.middlewares"
_OWN_PROVIDER = "@kubernetescrd"


def middlewares(cluster: Cluster) -> Iterator[Dependency]:
    for ingress in cluster.of_kind("Ingress", "networking.k8s.io", "extensions"):
        if written := ingress.annotation(_ANNOTATION):
            for name in written.text.split(","):
                yield from _qualified(ingress, "Middleware", written.with_value(name.strip()))
    for route_kind, kind in _KINDS.items():
        for route in cluster.of_kind(route_kind, *GROUPS):
            for entry in (entry for rule in route.spec["routes"] for entry in rule["middlewares"]):
                if "@" in entry["name"].text:
                    yield from _qualified(route, kind, entry["name"])
                elif entry["name"].text:
                    yield Dependency(route, Reference.written(kind, entry, route), GROUPS)


def _qualified(route: Resource, kind: str, written: Field) -> Iterator[Dependency]:
    """`namespace-name@kubernetescrd`. What other providers define is not in the input."""
    if written.text.endswith(_OWN_PROVIDER):
        name = written.with_value(written.text.removesuffix(_OWN_PROVIDER))
        reference = Reference(kind, name, None, joined=True, suffix=_OWN_PROVIDER)
        yield Dependency(route, reference, GROUPS)


def login_services(cluster: Cluster) -> Iterator[Consulted]:
    for middleware in cluster.of_kind("Middleware", *GROUPS):
        if address := middleware.spec["forwardAuth"]["address"]:
            yield Consulted(middleware, address)
