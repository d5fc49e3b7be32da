"""A route, webhook or APIService names a Service that does not exist.

The object is accepted. Requests through a route then get 503, 500 or 404; a webhook fails or skips
every request that it should judge; an aggregated API is unavailable. ingress-nginx exits at start
if `--publish-service` or `--default-backend-service` names no Service.

Correct the name, or create the Service. An Ingress can only name one in its own namespace. Istio
takes a short name or `name.namespace.svc.cluster.local`, and nothing in between.

It is an error when a Service is named almost so. Where a remote chart or an operator may make the
Service, the backend is listed as not checked.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Level, NotChecked, Unknown, rule
from auditor.network import NoService, backend_paths
from auditor.network.backends import unmet_prerequisites
from auditor_rules.route_phrases import missing_service


@rule("backend-service-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    references = [
        (f"{path.route} sends requests to", path.route.resource, path.backend, path.verdict)
        for path in backend_paths(cluster)
        if isinstance(path.verdict, (NoService, Unknown))
    ]
    references += [
        (f"{need.owner} does not start: `{need.flag}` names", need.owner, need.backend, verdict)
        for need, verdict in unmet_prerequisites(cluster).items()
    ]
    for claim, owner, backend, verdict in references:
        if isinstance(verdict, Unknown):
            what = f"backend `{backend.name.text}` of {owner}"
            yield NotChecked(owner.id, what, verdict.gap, backend.name)
        elif isinstance(verdict, NoService):
            yield missing_service(claim, owner, backend, verdict, complete=cluster.complete)
