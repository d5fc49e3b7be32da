"""Works out what a cluster must hold for a rule or plugin to have anything to say.

The function is run on an empty cluster that notes each question. If a real cluster would answer
all of those with nothing too, the function would take the same path on it. So nobody declares
needs by hand, and none can be forgotten.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from auditor.model.cluster import Cluster, per_cluster
from auditor.model.resources import Resource
from auditor.model.settings import Claim, Setting

T = TypeVar("T")

_ASKED_AGAIN = ("config_maps_with", "running", "services_of_type")


def needs_of(function: Callable[[Cluster], Iterable[object] | None]) -> list[str] | None:
    """It is silent on a cluster that meets none of these. `None` if it may never be."""
    probes = _Probe(complete=False), _Probe(complete=True)
    if any(list(function(probe) or ()) for probe in probes):
        return None
    return sorted({question for probe in probes for question in probe.asked})


def is_met(needs: Iterable[str], cluster: Cluster) -> bool:
    """Whether a cluster answers one of these questions with something."""
    answers = _answers(cluster)
    for need in needs:
        if need not in answers:
            query, _, argument = need.partition(" ")
            answers[need] = query in _ASKED_AGAIN and bool(getattr(cluster, query)(argument))
        if answers[need]:
            return True
    return False


@per_cluster
def _answers(cluster: Cluster) -> dict[str, bool]:
    """To begin with, those that can be listed without knowing the question."""
    held = (
        *(f"facts {kind.__name__}" for kind in cluster.fact_types),
        *(f"of_kind {kind}" for kind in {resource.kind for resource in cluster.resources}),
        *(f"claims {claim.setting.name}" for claim in cluster.facts(Claim)),
    )
    return dict.fromkeys(held, True)


class _Probe(Cluster):
    """Every other query of a cluster goes through `facts`."""

    def __init__(self, *, complete: bool) -> None:
        super().__init__("", (), complete=complete)
        self.asked: set[str] = set()

    @property
    def fact_types(self) -> Iterable[type]:
        raise TypeError("a built-in rule or plugin must name the facts that it reads")

    def facts(self, kind: type[T]) -> Sequence[T]:
        self.asked.add(f"facts {kind.__name__}")
        return ()

    def of_kind(self, kind: str, *groups: str) -> list[Resource]:
        self.asked.add(f"of_kind {kind}")
        return []

    def services_of_type(self, service_type: str) -> Sequence[Any]:
        self.asked.add(f"services_of_type {service_type}")
        return ()

    def config_maps_with(self, key: str) -> Sequence[Any]:
        self.asked.add(f"config_maps_with {key}")
        return ()

    def running(self, word: str) -> Sequence[Any]:
        self.asked.add(f"running {word}")
        return ()

    def named(self, kind: str, name: str) -> Sequence[Resource]:
        return self.of_kind(kind)

    def claims(self, setting: Setting[Any]) -> list[Claim[Any]]:
        self.asked.add(f"claims {setting.name}")
        return []
