"""A workload is configured with a Service name that does not resolve.

The name is in an argument, a variable, a mounted file or a chart's values. The client logs "no such
host" and often restarts. A short name finds only Services of the client's own namespace, and a full
one needs both the namespace and `svc`. `db-0.db` exists only for a StatefulSet `db` whose
`serviceName` is `db`.

The address of a login service, in ingress-nginx's `auth-url` or Traefik's `forwardAuth`, is read
too. nginx tries no search domains for `auth-url`, nor for a `proxy_pass` with a variable, so those
need the whole name.

Correct the name, or add the Service.

It is an error when a Service is named almost so. It is a warning when the name ends in `.svc`, or
when its workload or a look-alike is in the input. Any other short name is a note, since the client
may never use it. A name in a file or in values is at most a warning, and a note if nothing in the
input is named like it.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.model.lookup import Absent, Miss, NearMiss
from auditor.model.workloads import Workload
from auditor.network.dns.domain import wrong_domain
from auditor.network.dns.names import (
    Incomplete,
    Lookup,
    calls_to,
    distinct_lookups,
    known_domains,
    missing_pod,
)
from auditor.network.dns.spelling import VARIABLE
from auditor_rules.phrases import sign_of


@rule("hostname-unresolvable", level=Level.ERROR, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for lookup in distinct_lookups(cluster):
        mention = lookup.mention
        if wrong_domain(cluster, lookup):
            continue
        pod = missing_pod(cluster, lookup)
        if lookup.services and not pod:
            continue
        headline = f"{mention.caller} cannot resolve `{mention.host.replace(VARIABLE, '*')}`"
        at = Label(mention.address_at, "does not resolve")
        match lookup.verdict:
            case Unknown(gap) if lookup.name.qualified and isinstance(mention.client, Workload):
                subject, advisory = mention.by.id, replace(gap, advisory=True)
                yield NotChecked(
                    subject, f"the Service names in {mention.caller}", advisory, at.field
                )
            case Incomplete(lacks):
                domain = f".{known_domains(cluster)[-1]}" if mention.absolute else ""
                remedy = f"write `SERVICE.NAMESPACE.svc{domain}`"
                yield Finding(
                    f"{headline}: it lacks {lacks}",
                    at,
                    help=remedy,
                    unless=_in_use(lookup),
                    breaks=_meant(cluster, lookup),
                )
            case NearMiss() | Absent() as miss:
                yield _no_service(cluster, lookup, miss, headline, at)
        if pod:
            yield Finding(
                f"{headline}: {pod.workload} {pod.reason}",
                at,
                related=[Label(pod.at, "decides the pods' names")],
                help="a pod's name is `STATEFULSET-N.SERVICENAME`",
                unless=[Assumes("the program uses this address as it is written")],
                breaks=[calls_to(cluster, lookup, lookup.services[0].resource)],
            )


def _in_use(lookup: Lookup) -> list[Assumes]:
    return [Assumes("the program uses this address as it is written")] * lookup.mention.tentative


def _meant(cluster: Cluster, lookup: Lookup) -> list[Breaks]:
    """The client's calls to the Services that a name without `svc` or a namespace may mean."""
    services = cluster.named("Service", lookup.name.service)
    return [calls_to(cluster, lookup, service) for service in services]


def _no_service(cluster: Cluster, lookup: Lookup, miss: Miss, headline: str, at: Label) -> Finding:
    name, similar = lookup.name, miss.similar
    namespace = name.namespace or lookup.mention.client.namespace
    place = f"namespace {namespace}" if namespace else "its namespace"
    if namespace and VARIABLE in namespace:
        namespace, place = None, "the input"
    remedy = "correct the name, or add the Service"
    if similar:
        is_away = similar.namespace and similar.namespace != namespace
        remedy = f"did you mean `{similar.name}{f'.{similar.namespace}' if is_away else ''}`?"
    return Finding(
        f"{headline}: {place} has no Service `{name.service}`",
        at,
        related=[Label(similar.at, f"there is {similar}")] if similar else sign_of(miss),
        help=remedy,
        unless=[*miss.doubts, *_in_use(lookup)],
        breaks=[calls_to(cluster, lookup, similar)] if similar else [],
    )
