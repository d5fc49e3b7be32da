"""One address at which something answers, with the lines that decide it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, field

from auditor.documents.fields import Field
from auditor.findings.breaks import Journey
from auditor.model.candidates import Candidates
from auditor.model.resources import Resource
from auditor.model.services import Service
from auditor.model.workloads import Workload
from auditor.network.path.hops import Hop, Through

ROUTE = "route"
# The aspects that reports give a place of their own.
THROUGH, GUARDS, BACKEND, PODS = "through", "limited by", "backend", "pods"
ALLOWED = "allowed addresses"


class Entry(Struct, frozen=True, eq=False):
    """`at` is the line that makes it reachable, and `slot` tells it from its owner's others.

    Each of the `aspects` has words for a value, on the line that decides it. `legs` are its path.
    `fronts` are the addresses of a route's controller, which have entries of their own.
    """

    kind: str
    outside: bool
    address: str
    owner: Resource
    slot: str
    at: Field
    aspects: Mapping[str, Field]
    legs: Sequence[Hop | Through | Journey]
    pods: Candidates[Workload] = field(default_factory=Candidates)
    fronts: Sequence[str] = ()

    @property
    def journeys(self) -> list[Journey]:
        return [leg for leg in self.legs if isinstance(leg, Journey)]

    def aspect(self, name: str) -> str:
        return self.aspects[name].text if name in self.aspects else ""


def worded(at: Field, things: Iterable[object]) -> Field:
    """In an order that does not depend on the files'."""
    return at.with_value(things.once(_words) if isinstance(things, Candidates) else _words(things))


def _words(things: Iterable[object]) -> str:
    return ", ".join(sorted(set(map(str, things)) - {""}))


def inner_name(service: Service) -> str:
    return ".".join(filter(None, (service.name, service.namespace)))
