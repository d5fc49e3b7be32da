"""Parameters, a certificate authority or another object of the Gateway API's does not exist.

A Gateway without its parameters is not accepted. A listener or BackendTLSPolicy without its
certificate authority refuses every connection. A route answers 500 for a filter or a backend of a
custom kind that is missing. A BackendTLSPolicy for a missing Service protects nothing.

Correct the name, or create the object. Most of these references cannot leave their own namespace.

It is an error when an object is named almost so, and a warning when it is in another namespace.
Otherwise it is a note. It is listed as not checked where a remote chart may bring the object, or
the input has neither a GatewayClass nor any object of that kind. So is a certificate authority that
is merely absent, since most are kept out of the repository.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import Breaks, Cluster, Finding, Level, NotChecked, Unknown, Unseen, rule
from auditor.model.conventions import COPYING
from auditor.model.lookup import Absent, Miss, Named, resolve
from auditor.model.lookup.gaps import none_of_kind, presumed, unseen_installation
from auditor.model.near_miss import is_look_alike
from auditor.model.routing import Purpose, Reference, TypedReference
from auditor.network.routing.controllers import gateway_classes
from auditor_rules.gateway.typed_references import has_wrong_group, has_wrong_kind, is_undecided
from auditor_rules.route_phrases import missing_object

# Nobody writes these out, or their absence says nothing.
_UNWRITTEN_KINDS = ("Secret", "ServiceImport", "Hostname", "ClusterTrustBundle")
_PUBLISHED = ("kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert")
_PUBLISHERS = ("Bundle", "ClusterBundle")


@rule("gateway-reference-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for typed in cluster.facts(TypedReference):
        owner, reference = typed.owner, typed.reference
        is_wrong = is_undecided(typed) or has_wrong_kind(typed) or has_wrong_group(typed)
        if is_wrong or _is_made_at_run_time(cluster, reference):
            continue
        verdict, breaks = _look_up(cluster, typed), [Breaks(each) for each in typed.stops]
        if isinstance(verdict, Unknown):
            what = f"{reference.kind} `{reference.name.text}` of {owner}"
            yield NotChecked(owner.id, what, verdict.gap, reference.name, breaks)
        elif verdict:
            claim = f"{owner} has as its {typed.purpose.value}"
            yield replace(missing_object(claim, reference, verdict, breaks[0]), breaks=breaks)


def _look_up(cluster: Cluster, typed: TypedReference) -> Miss | Unknown | None:
    reference = typed.reference
    kind, is_service = reference.kind, typed.purpose is Purpose.TARGET and not reference.group
    # A class has no namespace to pass on, whatever an overlay gives it.
    is_anywhere = typed.owner.kind == "GatewayClass" and not reference.namespace_at
    namespace = None if is_anywhere else reference.namespace
    wanted = Named(kind, reference.name, namespace, (reference.group,), written_out=not is_service)
    if is_service:
        # Another Service beside a policy is no sign that its own was meant to be there.
        wanted = replace(
            wanted, resembles=lambda item: is_look_alike(reference.name.text, item.name)
        )
    verdict = resolve(cluster, typed.owner, wanted)
    if (typed.purpose, kind) == (Purpose.AUTHORITY, "ConfigMap"):
        is_plain = isinstance(verdict, Absent) and not verdict.unseen.expected
        if is_plain and (gap := presumed(cluster, none_of_kind(kind, f"{kind} of that name"))):
            return Unknown(gap)
    elif (
        isinstance(verdict, Unknown) and verdict.gap.advisory and _holds_the_platform(cluster, kind)
    ):
        return Absent(Unseen(f"creates the {kind}", absent_kind=kind))
    return verdict if isinstance(verdict, Miss | Unknown) else None


def _holds_the_platform(cluster: Cluster, kind: str) -> bool:
    """An input with a Gateway and its class does not leave their extensions to others."""
    verdicts = gateway_classes(cluster).values()
    has_class = any(not isinstance(each, Miss | Unknown) for each in verdicts)
    return has_class and not unseen_installation(cluster, kind)


def _is_made_at_run_time(cluster: Cluster, reference: Reference) -> bool:
    kind, name = reference.kind, reference.name.text
    # A name with `@` is of a controller's own making.
    if kind in _UNWRITTEN_KINDS or "@" in name:
        return True
    copied = (item.metadata["annotations"].items() for item in cluster.named(kind, name))
    return kind == "ConfigMap" and (
        name in _PUBLISHED
        or any(cluster.named(publisher, name) for publisher in _PUBLISHERS)
        or any(word in str(key) for pairs in copied for key, _ in pairs for word in COPYING)
    )
