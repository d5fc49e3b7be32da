"""The gaps that no source states, since they follow from what the input lacks."""

from collections.abc import Iterable, Iterator

from auditor.documents.fields import Field
from auditor.documents.workspace import parent
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.gaps import Gap
from auditor.model.label_index import pod_index
from auditor.model.relation import applied_with
from auditor.model.releases import Release
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.snapshots import Census
from auditor.model.workloads import Workload

_REMEDY = "audit it together with the rest of its cluster, or list it under `provided`"


def presumed(cluster: Cluster, gap: Gap) -> Gap | None:
    """A gap that is only a guess at what else may run. `complete` says that nothing does."""
    return None if cluster.complete else gap


def undecided(subject: str, what: str) -> Gap:
    return Gap(subject, f"{what} is encrypted or holds a variable", "audit the rendered output")


def unshown(resource: Resource) -> Gap:
    """The gap of an object that is only glimpsed."""
    where = f" -n {resource.namespace}" if resource.namespace else ""
    remedy = f"add `kubectl get {resource.kind.lower()} {resource.name}{where} -o yaml`"
    cause = "the paste shows only part of an object"
    return Gap(resource.id, f"the paste shows only part of {resource}", remedy, cause=cause)


def sharpened(cluster: Cluster, gap: Gap) -> Gap:
    """Whatever a glimpsed object leaves open, the rest of that object settles it."""
    glimpsed = _glimpsed(cluster).get(gap.subject)
    return unshown(glimpsed) if glimpsed else gap


@per_cluster
def _glimpsed(cluster: Cluster) -> dict[str, Resource]:
    return {resource.id: resource for resource in cluster.resources if resource.glimpsed}


def misspelt_field(subject: str) -> Gap:
    return Gap(subject, "a field that decides it is misspelt", "correct the field")


def nothing_of_kind(kind: str, noun: str, remedy: str) -> Gap:
    return Gap(f"Missing/{kind}", f"the input has no {noun}", remedy)


def none_of_kind(kind: str, noun: str = "") -> Gap:
    """Nearly every application leaves its class or gateway to others, so this is advisory."""
    return Gap(f"Missing/{kind}", f"the input has no {noun or kind}", _REMEDY, advisory=True)


def named_like(gaps: Candidates[Gap], names: Iterable[str]) -> Candidates[Gap]:
    """Less the installs that fit none of the names."""
    return gaps.mentioned([name.lower().replace("-", "") for name in names], _install_words)


def _install_words(gap: Gap) -> list[str]:
    return gap.install.words if gap.install else [""]


def workloads_in(cluster: Cluster, namespace: str | None) -> Candidates[Workload]:
    return pod_index(cluster).matching({}, namespace)


def runs_workloads(cluster: Cluster, namespace: str | None) -> bool:
    namespaces = pod_index(cluster).namespaces
    return namespace in namespaces or (namespace is None and bool(namespaces))


def empty_namespace(cluster: Cluster, namespace: str | None) -> Gap | None:
    """A namespace with no workload in the input is run from somewhere else."""
    is_counted = namespace and any("Pod" in census.kinds for census in cluster.facts(Census))
    if is_counted or runs_workloads(cluster, namespace):
        return None
    reason = "the input has no workload" + (f" in namespace {namespace}" if namespace else "")
    return presumed(cluster, Gap(f"Namespace/{namespace or '-'}", reason, _REMEDY))


def without_company(cluster: Cluster, resource: Resource) -> Gap | None:
    """What names no namespace, and is applied with no workload, may be a snippet for any."""
    if resource.namespace is not None:
        return None
    if applied_with(resource, workloads_in(cluster, None)):
        return None
    reason = "it names no namespace, and no workload is applied with it"
    return presumed(cluster, Gap(resource.id, reason, _REMEDY))


def snippet(cluster: Cluster, route: Resource) -> Gap | None:
    """For a route with no namespace that is kept away from every application, as examples are."""
    is_among_snippets = route.unit == route.source and parent(route.source) in _snippets(cluster)
    if not (is_among_snippets or stands_alone(cluster, route)):
        return None
    reason = "it has no namespace, and no Service or workload is kept near it"
    return presumed(cluster, Gap("Namespace/-", reason, "audit it together with its application"))


def stands_alone(cluster: Cluster, resource: Resource) -> bool:
    """Nothing suggests that it is applied into the namespace of any application in the input."""
    folder = _top_folder(resource)
    return bool(folder) and _application_folders(cluster).isdisjoint(("", folder))


def unseen_installation(cluster: Cluster, kind: str, namespace: str | None = None) -> Gap | None:
    """A remote chart, base or the like, which may install a controller that comes with `kind`."""
    for gap in _installations(cluster):
        may_bring = gap.install is None or gap.install.may_bring(kind)
        if may_bring and kind not in gap.shown and may_share_namespace(gap.namespace, namespace):
            return gap
    return None


def mentioning(cluster: Cluster, word: str, namespace: str | None) -> Gap | None:
    """A chart that was not rendered, and whose values have `word` as a key or a `name`."""
    for release in _releases_by_word(cluster).get(word.lower(), ()):
        if may_share_namespace(release.namespace, namespace):
            reason = f"a chart that was not rendered has `{word}` in its values"
            return Gap(release.owner.id, reason, "run with --fetch", release.chart)
    return None


@per_cluster
def _snippets(cluster: Cluster) -> set[str]:
    """The folders with several routes and nothing else, of which none names a known Service."""
    applications = {parent(item.source) for item in _application_objects(cluster)}
    return {
        folder
        for folder, routes in grouped(cluster.routes, lambda r: parent(r.resource.source)).items()
        if len(routes) > 1 and folder not in applications
        if not any(cluster.named("Service", b.name.text) for r in routes for b in r.backends)
    }


@per_cluster
def _application_folders(cluster: Cluster) -> set[str]:
    """The top folders that hold a Service or a workload; the root for one without a namespace."""
    return {_top_folder(item) if item.namespace else "" for item in _application_objects(cluster)}


def _application_objects(cluster: Cluster) -> list[Resource]:
    return [item.resource for some in (cluster.services, cluster.workloads) for item in some]


def _top_folder(resource: Resource) -> str:
    return parent(resource.source).partition("/")[0]


@per_cluster
def _installations(cluster: Cluster) -> list[Gap]:
    wide = (gap for gap in cluster.gaps_in(None) if gap.is_open or gap.product)
    installing = (gap for gap in wide if gap.kinds is None or "Service" in gap.kinds)
    return sorted(installing, key=lambda gap: gap.is_open)


@per_cluster
def _releases_by_word(cluster: Cluster) -> dict[str, list[Release]]:
    index: dict[str, list[Release]] = {}
    for release in cluster.facts(Release):
        if not release.rendered:
            for word in {word.lower() for layer in release.values for word in _words(layer)}:
                index.setdefault(word, []).append(release)
    return index


def _words(values: Field) -> Iterator[str]:
    for item in values:
        yield from _words(item)
    for key, value in values.items():
        # These refer to objects, and make none.
        if key not in ("parentRefs", "backendRefs"):
            yield value.text if key in ("name", "kind") else str(key)
            yield from _words(value)
