"""A route names a Middleware, TraefikService or included HTTPProxy that does not exist.

Traefik drops the whole router, so its host and path answer 404; the dashboard and the log show the
cause. Contour answers 502 under the include's prefix, with `IncludeNotFound` in the status.

Correct the name, or add `namespace` if the object is in another one. In an Ingress annotation a
Middleware is written `namespace-name@kubernetescrd`, with a hyphen for each dot. Names of other
providers, such as `auth@file`, are not checked.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Level, NotChecked, Unknown, rule
from auditor.network.routing.dependencies import unmet_dependencies
from auditor_rules.route_phrases import missing_object


@rule("route-reference-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for dependency, verdict in unmet_dependencies(cluster).items():
        owner, reference = dependency.owner, dependency.reference
        if isinstance(verdict, Unknown):
            what = f"{reference.kind} `{reference.name.text}` of {owner}"
            yield NotChecked(owner.id, what, verdict.gap, reference.name)
        else:
            yield missing_object(f"{owner} is not served: it needs", reference, verdict)
