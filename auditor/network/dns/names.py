"""Which Service a host name means, and which of its ports and pods."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.findings.breaks import Breaks, Clients, Journey, Stage
from auditor.model import settings
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.lookup import Absent, Miss, NearMiss
from auditor.model.resources import Resource
from auditor.model.services import Service, ServicePort
from auditor.model.workloads import Workload
from auditor.network.dns.called import ServiceName, service_called
from auditor.network.dns.mentions import (
    Client,
    Mention,
    host_mentions,
    proxy_mentions,
    value_mentions,
)
from auditor.network.dns.spelling import VARIABLE, Form
from auditor.network.selectors import selected_workloads
from auditor.network.service_index import services_by_name, services_by_resource

DEFAULT_DOMAIN = "cluster.local"


class Incomplete(Struct, frozen=True):
    """The name leaves out a part that no search domain supplies."""

    lacks: str


class Lookup(Struct, frozen=True):
    """A name that is meant for a Service. `Found` holds its equally near definitions."""

    mention: Mention
    name: ServiceName
    verdict: Found[list[Service]] | Miss | Incomplete | Unknown

    @property
    def services(self) -> Sequence[Service]:
        return self.verdict.value if isinstance(self.verdict, Found) else ()


class NoSuchPod(Struct, frozen=True):
    """`reason` is a clause about `workload`, and `at` the line that shows it."""

    workload: Workload
    reason: str
    at: Field


@per_cluster
def lookups(cluster: Cluster) -> dict[Workload, list[Lookup]]:
    return {
        workload: [found for mention in mentions if (found := _look_up(cluster, mention))]
        for workload, mentions in host_mentions(cluster).items()
    }


@per_cluster
def distinct_lookups(cluster: Cluster) -> list[Lookup]:
    """Each written name once, however many containers read it."""
    found: dict[tuple[object, ...], Lookup] = {}
    others = (*proxy_mentions(cluster), *value_mentions(cluster))
    for some in (*lookups(cluster).values(), filter(None, (_look_up(cluster, m) for m in others))):
        for lookup in some:
            mention = lookup.mention
            place = id(mention.at.document), mention.at.path
            found.setdefault((place, mention.host, mention.port), lookup)
    return list(found.values())


@per_cluster
def _namespaces(cluster: Cluster) -> set[str | None]:
    return {"default", *(service.namespace for service in cluster.services)}


@per_cluster
def known_domains(cluster: Cluster) -> list[str]:
    claims = cluster.claims(settings.CLUSTER_DOMAIN)
    return [DEFAULT_DOMAIN, *(claim.value.strip(".").lower() for claim in claims)]


def _look_up(cluster: Cluster, mention: Mention) -> Lookup | None:
    found = _by_search_path(cluster, mention)
    if not found or not mention.absolute or isinstance(found.verdict, Incomplete):
        return found
    name, lacks = found.name, Incomplete("the cluster domain, which its resolver does not add")
    if name.domain or VARIABLE in mention.host:
        return found
    is_service = name.qualified or name.service in services_by_name(cluster)
    return Lookup(mention, name, lacks) if is_service else None


def _by_search_path(cluster: Cluster, mention: Mention) -> Lookup | None:
    labels = mention.host.split(".")
    if "svc" in labels[2:4]:
        end = labels.index("svc", 2)
        *pod, service, namespace = labels[:end]
        domain = ".".join(labels[end + 1 :])
        name = ServiceName(service, namespace, "".join(pod), domain, qualified=True)
        lookup = _resolved(cluster, mention, name)
        # Under another domain it may be a Service of another cluster.
        is_ours = not domain or any(_starts(known, domain) for known in known_domains(cluster))
        return lookup if is_ours or lookup.services else None
    for domain in known_domains(cluster):
        head, _, rest = mention.host.partition(".")
        second, _, ending = rest.partition(".")
        is_known = head in services_by_name(cluster)
        if VARIABLE in mention.host:
            break
        if second == "svc" and (not ending or _starts(domain, ending)):
            # Without a port, it may be a namespace's suffix. A site may have its own zone `svc`.
            is_called = mention.port is not None and bool(ending) and domain == DEFAULT_DOMAIN
            lacks = "the namespace" if is_known or is_called else ""
        elif ending == domain:
            # The domain may also be the site's own, with hosts that are no Services.
            lacks = "`svc`" if is_known and domain == DEFAULT_DOMAIN else ""
        else:
            continue
        name = ServiceName(head, qualified=True)
        return Lookup(mention, name, Incomplete(lacks)) if lacks else None
    return _look_up_short(cluster, mention, labels)


def _starts(domain: str, written: str) -> bool:
    """Whether `written` is the domain, or its first labels."""
    return f"{domain}.".startswith(f"{written}.")


def _look_up_short(cluster: Cluster, mention: Mention, labels: list[str]) -> Lookup | None:
    """The readings that the search path gives."""
    is_pod = labels[0].rpartition("-")[2].isdecimal()
    match labels:
        case [service]:
            readings = [ServiceName(service)]
        case [first, second]:
            readings = [ServiceName(second, pod=first)] if is_pod else []
            if second in _namespaces(cluster):
                readings.append(ServiceName(first, second))
        case [pod, service, namespace] if is_pod and namespace in _namespaces(cluster):
            readings = [ServiceName(service, namespace, pod)]
        case _:
            return None
    # The search goes on past a pod's name that has no record, and only a StatefulSet gives one.
    is_member = is_pod and cluster.named("StatefulSet", labels[0].rpartition("-")[0])
    for name in readings if is_member else reversed(readings):
        if name.service in services_by_name(cluster):
            lookup = _resolved(cluster, mention, name)
            if lookup.services:
                return lookup
    if not readings or VARIABLE in mention.host or _has_own_search_path(mention.client):
        return None
    if mention.tentative and not (mention.form is Form.URL and mention.port_at):
        return None
    lookup = _resolved(cluster, mention, readings[-1])
    miss = lookup.verdict
    if isinstance(miss, NearMiss) or (isinstance(miss, Absent) and miss.similar and miss.sign):
        is_sure = not mention.tentative or _serves(cluster, miss.similar, mention.port)
        return lookup if is_sure and mention.form is not Form.SHAPE else None
    # Alone, a word may be anything, and two labels may be a public name.
    is_plain = len(labels) == 1 and (mention.form is Form.URL or mention.form is Form.SETTING)
    return lookup if is_plain and mention.port and not mention.tentative else None


def _has_own_search_path(client: Client) -> bool:
    if isinstance(client, Workload):
        return bool(client.pod_spec["dnsConfig"]["searches"].value)
    texts = () if isinstance(client, Resource) else client.texts_in_use()
    return any(name == "searches" for name, _, _ in texts)


def _serves(cluster: Cluster, resource: Resource | None, port: int | None) -> bool:
    service = services_by_resource(cluster).get(resource) if resource else None
    return service is not None and any(each.number == port for each in service.ports)


def _resolved(cluster: Cluster, mention: Mention, name: ServiceName) -> Lookup:
    namespace = name.namespace or mention.client.namespace
    known = None if VARIABLE in (namespace or "") else namespace
    return Lookup(mention, name, service_called(cluster, mention, name, known))


def pod_numbers(cluster: Cluster, service: Service, port: ServicePort) -> set[int]:
    """The numbers on the pods to which a Service port leads."""
    if port.target.integer is not None:
        return {port.target.integer}
    declared = (p for workload in selected_workloads(cluster, service) for p in workload.ports)
    return {p.number for p in declared if p.number and p.name == port.target.text}


def dialled_ports(cluster: Cluster, lookup: Lookup, service: Service) -> list[ServicePort]:
    """The ports of the Service that the client may mean; all, if it gives none."""
    number = lookup.mention.port
    if number is None:
        return service.ports
    if service.headless or lookup.name.pod:
        return [port for port in service.ports if number in pod_numbers(cluster, service, port)]
    return [port for port in service.ports if port.number == number]


def missing_pod(cluster: Cluster, lookup: Lookup) -> NoSuchPod | None:
    """Only for names like `db-0.db`: any endpoint may have a name of another shape."""
    pod = lookup.name.pod
    match = re.fullmatch(r"([a-z][a-z0-9-]*)-([0-9]{1,4})", pod) if pod else None
    if not match or len(lookup.services) != 1 or lookup.mention.tentative:
        return None
    pods = selected_workloads(cluster, lookup.services[0])
    named = [workload for workload in pods if workload.resource.name == match[1]]
    if not named and cluster.gap_for("Pod", lookup.services[0].namespace, match[1]):
        return None
    reasons = [next(_reasons(cluster, lookup, w, int(match[2])), None) for w in named or pods]
    return reasons[0] if reasons and all(reasons) else None


def _reasons(
    cluster: Cluster, lookup: Lookup, workload: Workload, ordinal: int
) -> Iterator[NoSuchPod]:
    resource, spec = workload.resource, workload.resource.spec
    if workload.pod_spec["subdomain"] or resource.at.unresolved:
        return
    if resource.kind in ("Deployment", "DaemonSet"):
        yield NoSuchPod(workload, "gives its pods no names in DNS", resource.root["kind"])
    if resource.kind != "StatefulSet":
        return
    if lookup.name.pod != f"{resource.name}-{ordinal}":
        yield NoSuchPod(workload, f"names its pods `{resource.name}-N`", resource.at)
    governing = spec["serviceName"]
    # A `serviceName` that names no Service is a fault of its own.
    if governing.text != lookup.name.service and cluster.named("Service", governing.text):
        yield NoSuchPod(workload, f"puts its pods under `{governing.text}`", governing)
    replicas, first = spec["replicas"].integer, spec["ordinals"]["start"].integer or 0
    # Lists of seeds often name more pods than there are.
    is_alone = lookup.mention.at.text.count(f"{resource.name}-") == 1
    if replicas and is_alone and not first <= ordinal < first + replicas:
        last = first + replicas - 1
        yield NoSuchPod(workload, f"numbers its pods {first} to {last}", spec["replicas"])


def calls_to(cluster: Cluster, lookup: Lookup, service: Resource) -> Breaks:
    """What a wrong name breaks: the calls of every workload that reads it from the same line."""

    def reads_it(journey: Journey) -> bool:
        own = (
            lookups(cluster).get(journey.origin, ()) if isinstance(journey.origin, Workload) else ()
        )
        return any(each.mention.at.identity == lookup.mention.at.identity for each in own)

    return Breaks(service, Stage.NAME_LOOKUP, Clients.PODS, when=reads_it)
