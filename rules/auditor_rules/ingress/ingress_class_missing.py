"""An Ingress names a class that does not exist, or names none while there is no default.

The Ingress is accepted, and no controller takes it: its `ADDRESS` stays empty, and its hosts get
the controller's 404 page.

Set `spec.ingressClassName` to the name of an IngressClass, or annotate one class with
`ingressclass.kubernetes.io/is-default-class: "true"`. A default applies only to Ingresses that are
created after it.

It is an error when a class is named almost so. Where the input has no IngressClass, or a remote
chart may bring one, the class is listed as not checked.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Route, Unknown, rule
from auditor.model.routing import Reference
from auditor.network.routing.classes import NoClass, route_classes
from auditor.network.routing.lookup import NotFound
from auditor_rules.phrases import listing
from auditor_rules.route_phrases import missing_object


@rule("ingress-class-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for route, verdict in route_classes(cluster).items():
        if isinstance(verdict, Unknown):
            at = route.class_name or route.resource.at
            yield NotChecked(route.resource.id, f"the controller of {route}", verdict.gap, at)
        elif isinstance(verdict, NotFound) and route.class_name is not None:
            reference = Reference("IngressClass", route.class_name, None)
            yield missing_object(f"no controller takes {route}: it names", reference, verdict)
        elif isinstance(verdict, NoClass):
            yield _unclassed(route, verdict, cluster.complete)


def _unclassed(route: Route, verdict: NoClass, complete: bool) -> Finding:
    names = listing(f"`{each.resource.name}`" for each in verdict.classes)
    return Finding(
        f"no controller takes {route}: it names no class, and no IngressClass is the default",
        at=Label(route.resource.at, "has no `ingressClassName`"),
        related=[Label(each.resource.at, "not the default") for each in verdict.classes[:3]],
        help=f"set `spec.ingressClassName` (the input has {names}), or make one class the default",
        level=Level.ERROR if complete else Level.WARNING,
        assumption="" if complete else "no other controller or default class is installed",
    )
