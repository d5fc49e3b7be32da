"""Whether what a route or controller needs, besides its backends, exists."""

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Found, Unknown
from auditor.model.resources import Resource
from auditor.model.routing import Dependency
from auditor.model.services import Prerequisite
from auditor.network.absence import undecided
from auditor.network.backends import NoService, find_service
from auditor.network.routing.lookup import NotFound, look_up, none_of_kind, unseen_installation
from auditor.network.spelling import is_typo


@per_cluster
def unmet_dependencies(cluster: Cluster) -> dict[Dependency, NotFound | Unknown]:
    verdicts = {
        each: _joined(cluster, each)
        if each.reference.joined
        else look_up(cluster, each.owner, each.reference, *each.groups)
        for each in cluster.facts(Dependency)
    }
    return {each: verdict for each, verdict in verdicts.items() if not isinstance(verdict, Found)}


def joined_name(resource: Resource) -> str:
    return f"{resource.namespace or 'NAMESPACE'}-{resource.name}"


def _joined(cluster: Cluster, dependency: Dependency) -> Found[list[Resource]] | NotFound | Unknown:
    kind, name = dependency.reference.kind, dependency.reference.name
    if name.unresolved:
        return Unknown(undecided(dependency.owner.id, f"the name of a {kind}"))
    # Any hyphen may be the one that ends the namespace.
    for index in (index for index, letter in enumerate(name.text) if letter == "-"):
        namesakes = cluster.named(kind, name.text[index + 1 :])
        if found := [each for each in namesakes if each.namespace in (None, name.text[:index])]:
            return Found(found)
    others = cluster.of_kind(kind, *dependency.groups)
    for other in others:
        if other.name == name.text or is_typo(name.text, joined_name(other)):
            return NotFound(other, proven=True)
    if gap := cluster.gap_for(kind) or unseen_installation(cluster):
        return Unknown(gap)
    similar = next((other for other in others if name.text.endswith(f"-{other.name}")), None)
    if similar or cluster.complete:
        return NotFound(similar, cluster.complete)
    return Unknown(none_of_kind(kind, f"{kind} of that name"))


@per_cluster
def unmet_prerequisites(cluster: Cluster) -> dict[Prerequisite, NoService | Unknown]:
    verdicts = {
        each: find_service(cluster, each.owner, each.backend)
        for each in cluster.facts(Prerequisite)
    }
    return {each: verdict for each, verdict in verdicts.items() if not isinstance(verdict, Found)}
