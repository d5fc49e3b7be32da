"""A route or Gateway refers to another namespace without permission.

Requests for such a backend get 500, and a listener with such a certificate is not served. The
status has `ResolvedRefs: False` with the reason `RefNotPermitted`. Traefik drops an IngressRoute's
router, and logs that the reference is not allowed.

Add a ReferenceGrant in the namespace of the Service or Secret, with the group, kind and namespace
of the referring object under `from`. For Traefik's own kinds, set
`--providers.kubernetescrd.allowCrossNamespace=true`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.network.routing.permissions import Confined, NoGrant, refused_crossings


@rule("reference-not-permitted", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for crossing in refused_crossings(cluster):
        owner, reference, verdict = crossing.owner, crossing.reference, crossing.verdict
        target = f"{reference.kind} {reference.namespace}/{reference.name.text}"
        at = Label(crossing.at, "another namespace")
        match verdict:
            case Unknown(gap):
                yield NotChecked(owner.id, f"whether {owner} may use {target}", gap, crossing.at)
            case Confined(controller):
                yield Finding(
                    f"{owner} may not use {target}: {controller} keeps routes to their namespace",
                    at=at,
                    related=[Label(controller.at, "`allowCrossNamespace` is not on")],
                    help="allow references across namespaces, or move the route",
                    level=Level.ERROR,
                )
            case NoGrant(similar):
                proven = cluster.complete or similar is not None
                yield Finding(
                    f"{owner} may not use {target}: no ReferenceGrant there allows it",
                    at=at,
                    related=[Label(similar.resource.spec, "does not cover it")] if similar else [],
                    help=f"in namespace {reference.namespace}, grant kind {owner.kind} of "
                    f"namespace {owner.namespace} the use of kind {reference.kind}",
                    level=Level.ERROR if proven else Level.WARNING,
                    assumption="" if proven else "nothing outside these files creates the grant",
                )
