"""OpenShift Routes."""

from collections.abc import Iterator

from auditor.api import Backend, Cluster, Route, hookimpl
from auditor.model.services import Match, PathType, PortNaming, RouteApi


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Route]:
    for route in cluster.of_kind("Route", "route.openshift.io"):
        spec = route.spec
        backends = tuple(
            Backend(
                entry["name"],
                spec["port"]["targetPort"],
                route.namespace,
                naming=PortNaming.BY_TARGET,
                idle=entry["weight"].value == 0,
            )
            for entry in (spec["to"], *spec["alternateBackends"])
            if entry["name"].text
        )
        host, path = spec["host"], spec["path"]
        # Without a host, the router makes one up.
        match = Match(path or host, backends, (host,), path.text or "/", PathType.SEGMENTS)
        yield Route(route, backends, RouteApi.PROXY, (match,) if host.text else ())
