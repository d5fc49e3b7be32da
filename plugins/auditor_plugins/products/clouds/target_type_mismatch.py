"""The AWS load balancer controller cannot register a Service's targets.

By default it registers nodes, which needs a node port. For an Ingress whose backend is a ClusterIP
Service, it logs "TargetGroup port is empty" and sets up nothing for the Ingress. The same holds for
a Service with `allocateLoadBalancerNodePorts: false`. With the type `ip` it registers pods, and
finds none behind the placeholder endpoint of Cilium's Ingress.

Set `alb.ingress.kubernetes.io/target-type: ip`, or give the Service node ports. The class's
IngressClassParams win over the Service's annotation, which wins over the Ingress's, and then comes
the controller's `--default-target-type`. It is a note where the input does not show that default.
"""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import (
    Assumes,
    AtVersion,
    Breaks,
    Clients,
    Cluster,
    Doubt,
    Field,
    Finding,
    Found,
    Label,
    Level,
    Route,
    Service,
    ServicePort,
    Stage,
    per_cluster,
    rule,
)
from auditor.model.cluster import grouped
from auditor.model.endpoints import placeholder_of
from auditor.model.services import RouteApi
from auditor.network.backends import backend_paths
from auditor.network.load_balancer.reading import has_all_values
from auditor.network.routing.classes import Served, route_classes
from auditor_plugins.products.clouds.prefixes import AWS

_PRODUCT = "aws-load-balancer-controller"
_FOR_INGRESS = "alb.ingress.kubernetes.io/target-type"
_FOR_SERVICE = f"{AWS}nlb-target-type"
_UNSEEN_DEFAULT = AtVersion("the controller's default target type is `instance`")


class _Choice(Struct, frozen=True):
    at: Field
    doubts: tuple[Doubt, ...] = ()


@rule("target-type-mismatch", level=Level.ERROR, family="load-balancer")
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services_of_type("LoadBalancer"):
        chosen = service.resource.annotation(_FOR_SERVICE)
        is_known = chosen.text in ("instance", "ip")
        if is_known and (cause := _obstacle(cluster, chosen, service, service.ports)):
            doubts = (Assumes("the AWS load balancer controller runs the balancer"),)
            breaks = [Breaks(service, Stage.NODE, Clients.OUTSIDE)]
            yield _finding(service, chosen, _Choice(chosen, doubts), cause, _FOR_SERVICE, breaks)
    yield from _of_ingresses(cluster)


def _of_ingresses(cluster: Cluster) -> Iterator[Finding]:
    paths = (path for path in backend_paths(cluster) if _is_for_it(cluster, path.route))
    for route, own in grouped(paths, lambda path: path.route).items():
        for path in own:
            service = path.verdict.value if isinstance(path.verdict, Found) else None
            choice = _choice(cluster, route, service) if service else None
            if service and choice and (cause := _obstacle(cluster, choice.at, service, path.ports)):
                at = path.backend.name if choice.at.text in ("instance", "ip") else choice.at
                yield _finding(route, at, choice, cause, _FOR_INGRESS, [Breaks(route)])
                break


def _is_for_it(cluster: Cluster, route: Route) -> bool:
    if route.api is not RouteApi.INGRESS:
        return False
    verdict = route_classes(cluster).get(route)
    if isinstance(verdict, Served) and verdict.route_class:
        return verdict.route_class.controller.text == "ingress.k8s.aws/alb"
    # Other clouds have a class of this name too.
    keys = (str(key) for key, _ in route.resource.metadata["annotations"].items())
    is_meant = _defaults(cluster) or any(
        key.endswith(("io/scheme", "/target-type")) for key in keys
    )
    return bool(route.class_name and route.class_name.text == "alb" and is_meant)


def _choice(cluster: Cluster, route: Route, service: Service) -> _Choice | None:
    """`None` where the input leaves it open."""
    if forced := _of_class(cluster, route):
        return _Choice(forced)
    doubts = (Assumes("no IngressClassParams outside these files set the type"),)
    defaults = _defaults(cluster)
    if given := service.resource.annotation(_FOR_INGRESS) or route.resource.annotation(
        _FOR_INGRESS
    ):
        return _Choice(given, doubts) if all(defaults) else None
    if not defaults:
        return _Choice(route.resource.at.with_value("instance"), (_UNSEEN_DEFAULT,))
    return _Choice(defaults[0], doubts) if len({each.text for each in defaults}) == 1 else None


def _of_class(cluster: Cluster, route: Route) -> Field | None:
    verdict = route_classes(cluster).get(route)
    if isinstance(verdict, Served) and verdict.route_class:
        name = verdict.route_class.resource.spec["parameters"]["name"].text
        given = [found.spec["targetType"] for found in cluster.named("IngressClassParams", name)]
    else:
        given = [
            r.value("ingressClassParams", "spec", "targetType")
            for r in cluster.unrendered(_PRODUCT)
        ]
    return next(filter(None, given), None)


@per_cluster
def _defaults(cluster: Cluster) -> list[Field]:
    """That of each controller in the input; empty where not all of its settings are shown."""
    found = []
    for workload, container in cluster.running(_PRODUCT):
        started = cluster.invocation(workload, container)
        usual = container.image.with_value(None if started.open else "instance")
        found.append(started.flag("default-target-type") or usual)
    for release in cluster.unrendered(_PRODUCT):
        is_whole = has_all_values(cluster, release) and release.decides("Deployment")
        usual = release.chart.with_value("instance" if is_whole else None)
        found.append(release.value("defaultTargetType") or usual)
    return found


def _obstacle(
    cluster: Cluster, chosen: Field, service: Service, ports: list[ServicePort]
) -> tuple[str, Field] | None:
    if not chosen or chosen.unresolved:
        return None
    if chosen.text == "ip":
        placeholder = placeholder_of(cluster, service)
        return (
            (f"{service} has no pods to register", placeholder.resource.at) if placeholder else None
        )
    if chosen.text != "instance":
        return f"`{chosen.text}` is no target type", chosen
    allocates = service.spec["allocateLoadBalancerNodePorts"]
    if allocates.value is False and not all(port.root["nodePort"].value for port in ports):
        return f"{service} has no node port to register", allocates
    if service.type in ("ClusterIP", "ExternalName"):
        at = service.spec["type"] or service.resource.at
        return f"{service} is of type {service.type}, and has no node port to register", at
    return None


def _finding(
    owner: object,
    at: Field,
    choice: _Choice,
    cause: tuple[str, Field],
    key: str,
    breaks: list[Breaks],
) -> Finding:
    evidence = [Label(cause[1], "it cannot be registered")]
    if _UNSEEN_DEFAULT not in choice.doubts:
        evidence.append(Label(choice.at, f"the target type is `{choice.at.text}`"))
    return Finding(
        f"the load balancer of {owner} gets no targets: {cause[0]}",
        at=Label(at, "no targets"),
        related=[label for label in evidence if label.field.identity != at.identity],
        help=f"set `{key}: {'instance' if choice.at.text == 'ip' else 'ip'}`",
        unless=choice.doubts,
        breaks=breaks,
    )
