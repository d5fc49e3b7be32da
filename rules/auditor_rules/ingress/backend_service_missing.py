"""An Ingress backend names a Service that does not exist.

The Ingress is accepted, and requests for that path get 503 or 404. A backend can only name a
Service in the Ingress's own namespace.

Correct the name, or create the Service. It is an error when a Service is named almost so. Where a
remote chart or an operator may make the Service, the backend is listed as not checked.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.network import BackendPath, NoService, backend_paths


@rule("backend-service-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for path in backend_paths(cluster):
        name = path.backend.name
        if isinstance(path.verdict, Unknown):
            what = f"backend `{name.text}` of {path.route}"
            yield NotChecked(path.route.resource.id, what, path.verdict.gap, name)
        elif isinstance(path.verdict, NoService):
            yield _finding(path, path.verdict, path.verdict.near_miss or cluster.complete)


def _finding(path: BackendPath, verdict: NoService, proven: bool) -> Finding:
    name, similar = path.backend.name, verdict.similar
    if similar is None:
        remedy = "create the Service, or list it under `provided`"
    elif similar.name == name.text:
        remedy = f"move the {path.route.resource.kind} to namespace {similar.namespace}"
    else:
        remedy = f"did you mean `{similar.name}`?"
    return Finding(
        f"{path.route} sends requests to Service `{name.text}`, which does not exist",
        at=Label(name, "no such Service in this namespace"),
        related=[Label(similar.resource.at, f"there is {similar}")] if similar else [],
        help=remedy,
        level=Level.ERROR if proven else Level.WARNING,
        assumption="" if proven else "nothing outside these files creates the Service",
    )
