"""The Service that a client calls by a name, or the one that it may have meant."""

from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.doubts import Unseen
from auditor.model.gaps import Found, Gap, Unknown
from auditor.model.lookup import Absent, Miss, Named, NearMiss, resolve
from auditor.model.lookup.gaps import empty_namespace, named_like, undecided
from auditor.model.relation import name_of
from auditor.model.resources import Resource
from auditor.model.services import Service
from auditor.model.workloads import Workload
from auditor.network.dns.mentions import Mention
from auditor.network.dns.spelling import VARIABLE
from auditor.network.service_index import services_by_resource

_STORES = ("mariadb", "memcached", "mongo", "mysql", "postgres", "rabbitmq", "redis", "valkey")

_NAMESPACE = attrgetter("namespace")


class ServiceName(Struct, frozen=True):
    """`[pod.]service[.namespace[.svc[.domain]]]`. One that is `qualified` can be nothing else."""

    service: str
    namespace: str | None = None
    pod: str = ""
    domain: str = ""
    qualified: bool = False


def service_called(
    cluster: Cluster, mention: Mention, name: ServiceName, namespace: str | None
) -> Found[list[Service]] | Miss | Unknown:
    if VARIABLE in name.service:
        return Unknown(undecided(mention.by.id, "a Service's name"))
    services, at = services_by_resource(cluster), mention.at.with_value(name.service)

    def resembles(item: Resource) -> bool:
        return item in services and _is_look_alike(name.service, services[item], mention)

    verdict = resolve(cluster, mention.by, Named("Service", at, namespace, resembles=resembles))
    if isinstance(verdict, Found):
        return Found([services[item] for item in verdict.value])
    if isinstance(verdict, Unknown) and verdict.gap.names:
        return verdict
    if isinstance(verdict, Absent) and verdict.is_renamed:
        return verdict
    # `shop.api` for `api.shop`
    for swapped in cluster.named("Service", name.namespace or ""):
        if swapped.namespace == name.service:
            return NearMiss(swapped, at)
    gaps = cluster.gaps_for("Service", namespace, at.text)

    def is_able(gap: Gap) -> bool:
        return gap.may_supply("Service", namespace, at.text)

    alike = filter(is_able, named_like(gaps.where(_is_named_chart), [name.service]))
    own = [(gap, gap.install) for gap in alike if gap.install]
    if isinstance(verdict, NearMiss):
        # Beside Service `radarr`, `lidarr` is no typo if a chart of that name is installed.
        meant = verdict.similar.name
        other = (Unknown(gap) for gap, chart in own if meant != at.text and not chart.fits(meant))
        return next(other, verdict)
    operated = _operated(cluster).having(_NAMESPACE, namespace)
    for made in () if own else operated.typos_for(name.service, name_of):
        return NearMiss(made, at)
    if isinstance(verdict, Absent) and name.qualified and namespace:
        # A chart's own Services say nothing of a namespace that it may never be installed in.
        is_elsewhere = verdict.similar and verdict.similar.name == name.service
        if not is_elsewhere and (empty := empty_namespace(cluster, namespace)):
            return Unknown(empty)
        # It can only be a Service, of a namespace that the input runs.
        # An address that may not even be in use needs some further sign.
        is_meant = bool(verdict.similar or verdict.sign) or not mention.tentative
        return replace(verdict, unseen=replace(verdict.unseen, expected=is_meant))
    others = gaps.having(_is_named_chart, False)
    if mention.port_at and not own and any(map(is_able, gaps)) and not any(map(is_able, others)):
        # No chart here goes by that name, and a Service with that port nearly has it.
        for item in _nearly_named(cluster, name, namespace):
            if item in services and any(p.number == mention.port for p in services[item].ports):
                return Absent(Unseen("creates the Service", expected=True), item, sign=item)
    return verdict


def _is_named_chart(gap: Gap) -> bool:
    return bool(gap.install and gap.install.named_after)


def _nearly_named(cluster: Cluster, name: ServiceName, namespace: str | None) -> Sequence[Resource]:
    """A short name may lack its namespace, and a full one the Service's prefix."""
    if not name.namespace:
        return cluster.named("Service", name.service)
    beside = (item for item in services_by_resource(cluster) if item.namespace == namespace)
    return [item for item in beside if item.name.endswith(name.service)]


@per_cluster
def _operated(cluster: Cluster) -> Candidates[Resource]:
    """The custom resources for which an operator makes a Service of their name."""
    named = {gap.subject: gap.names for gap in cluster.gaps if gap.labels and gap.names}
    resources = cluster.resources if named else ()
    return Candidates(item for item in resources if item.name in named.get(item.id, ()))


def _is_look_alike(host: str, service: Service, mention: Mention) -> bool:
    """By whole words, since the host may well be that of a machine outside the cluster."""
    has_affix = f"-{host}-" in f"-{service.name}-" or f"-{service.name}-" in f"-{host}-"
    is_alike = has_affix or _has_other_prefix(host, service.name, mention.by.name)
    client = mention.client
    return is_alike and not (isinstance(client, Workload) and _is_own(service, client))


def _has_other_prefix(host: str, service: str, client: str) -> bool:
    """Whether the host is the Service's name, but for the prefix that it shares with the client."""
    words = service.split("-")
    shared = len(
        list(takewhile(lambda p: p[0] == p[1], zip(words, client.split("-"), strict=False)))
    )
    role = "-".join(words[shared:])
    if not (shared and role and host.endswith(f"-{role}")):
        return False
    # Any other application may have a `server` or an `api` too.
    prefix = host.removesuffix(f"-{role}").split("-")
    return role.startswith(_STORES) or set(prefix) <= set(words[:shared])


def _is_own(service: Service, workload: Workload) -> bool:
    """An app named `shop` that calls `shop-db` does not mean itself, nor an exporter `db`."""
    return service.selected_labels.items() <= workload.labels.items()
