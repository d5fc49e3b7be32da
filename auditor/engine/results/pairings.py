"""Tells a fault from our own pairing of a file with one of several scripts that people run."""

from collections.abc import Iterable
from posixpath import commonpath

from auditor.documents.fields import Field
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.results.examination import Raised
from auditor.findings.finding import Finding
from auditor.findings.rule import Rule
from auditor.model.resources import Resource, may_share_namespace
from auditor.sources.units import Role

# A fault, its object with the path of its unit, and the evidence with the script that applies it.
Pairing = tuple[object, Resource, str, Resource, str]


class Scripts:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._units: dict[str, Iterable[Loaded]] = {}
        self._faults: set[tuple[str, object]] = set()

    def note_cluster(self, assembled: Assembled, findings: Iterable[Raised]) -> None:
        """With all its findings, for one that PATH does not ask for is no sign of health."""
        if assembled.group.config is None and any(map(_is_by_hand, assembled.units)):
            self._units[assembled.cluster.name] = assembled.units
            self._faults.update((assembled.cluster.name, _fault(*each)) for each in findings)

    def pairing(self, assembled: Assembled, rule: Rule, found: Finding) -> Pairing | None:
        """If the finding rests on an object that some other file's script applies."""
        if assembled.cluster.name not in self._units:
            return None
        own, subject = self._held(assembled, found.at.field)
        for label in found.related:
            script, evidence = self._held(assembled, label.field)
            if own and subject and script and evidence and _is_by_hand(script):
                paths = own.unit.path, script.unit.path
                pairing = _fault(rule, found), subject, paths[0], evidence, paths[1]
                return pairing if len(set(paths)) == 2 else None
        return None

    def fitting(self, pairing: Pairing) -> bool:
        """Whether the object is fine with the version of another script that is no farther."""
        fault, subject, path, evidence, script = pairing
        return any(
            _is_by_hand(unit)
            and unit.unit.path != script
            and _shared(path, unit.unit.path) >= _shared(path, script)
            and any(_is_version_of(evidence, item) for item in unit.resources)
            and any(other.unit.path == path and _holds(other, subject) for other in units)
            for name, units in self._units.items()
            if (name, fault) not in self._faults
            for unit in units
        )

    def _held(self, assembled: Assembled, field: Field) -> tuple[Loaded | None, Resource | None]:
        unit = self._scope.owner(assembled, field)
        items = unit.resources if unit else ()
        return unit, next((item for item in items if item.root.value is field.document.data), None)


def _fault(rule: Rule, found: Finding) -> object:
    field = found.at.field
    return rule.id, field.document.root["metadata"]["name"].text, field.path


def _is_by_hand(loaded: Loaded) -> bool:
    return loaded.unit.role is Role.INSTALL and not loaded.unit.accounts_for


def _is_version_of(one: Resource, other: Resource) -> bool:
    is_named_alike = (one.kind, one.name) == (other.kind, other.name)
    return (
        is_named_alike
        and may_share_namespace(one.namespace, other.namespace)
        and one.root.value != other.root.value
    )


def _holds(loaded: Loaded, subject: Resource) -> bool:
    return any(item.root.value == subject.root.value for item in loaded.resources)


def _shared(one: str, other: str) -> int:
    """How long the path of the deepest folder is that holds both."""
    return len(commonpath([one, other]))
