"""The things that kustomize does to an object, as far as they explain its fields."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field
from auditor.documents.dialects import go_matches
from auditor.documents.fields import FieldPath
from auditor_plugins.sources.kustomize.kustomization import get


class Identity(Struct, frozen=True):
    """What selects an object at one point of the build. It answers to its earlier names too."""

    api_version: str
    kind: str
    names: tuple[str, ...]
    namespaces: tuple[str, ...]
    labels: dict[str, str]
    annotations: dict[str, str]

    def renamed(self, name: str) -> "Identity":
        return replace(self, names=(*self.names, name))

    def moved(self, namespace: str) -> "Identity":
        return replace(self, namespaces=(*self.namespaces, namespace))


class Write(Struct, frozen=True):
    """A step's claim to have set a field to `value`, by the text at `field`.

    A `tentative` claim counts only if no other explains the built value. One that `restates` a
    merge key picks an item without changing it. One that is not `literal` cannot be edited as
    if it were the field; `key` then stands for the field's key.
    """

    field: Field
    value: object
    tentative: bool = False
    restates: bool = False
    literal: bool = True
    key: Field | None = None
    related: tuple[tuple[Field, str], ...] = ()


class Step:
    def selects(self, identity: Identity) -> bool:
        return True

    def advance(self, identity: Identity) -> Identity:
        """The identity of a selected object afterwards."""
        return identity

    def write(self, built: Field, path: FieldPath) -> Write | None:
        """Its claim on a path that the object `built` has."""
        return None

    def removal(self, built: Field, path: FieldPath) -> Field | None:
        """The text by which it removes a path that `built` lacks."""
        return None


# Whether the `target` of a patch, or the `select` of a replacement, picks an object.

_TERM = re.compile(r"(?:[^,(]|\([^)]*\))+")
_REQUIREMENT = re.compile(r"\s*(!?)\s*([^\s!=(]+)\s*(?:(==?|!=|in\b|notin\b)\s*\(?([^)]*)\)?)?\s*")


def is_targeted(target: Field, identity: Identity) -> bool:
    group, _, version = identity.api_version.rpartition("/")
    facets = {
        "group": [group],
        "version": [version],
        "kind": [identity.kind],
        "name": [identity.names[0], identity.names[-1]],
        "namespace": [identity.namespaces[0] or "default", identity.namespaces[-1] or "default"],
    }
    return (
        all(_matches(get(target, key).text, values) for key, values in facets.items())
        and _satisfies(identity.labels, get(target, "labelSelector").text)
        and _satisfies(identity.annotations, get(target, "annotationSelector").text)
    )


def _matches(pattern: str, values: Iterable[str]) -> bool:
    return not pattern or any(go_matches(pattern, value) for value in values)


def _satisfies(labels: dict[str, str], selector: str) -> bool:
    for term in _TERM.findall(selector):
        if match := _REQUIREMENT.fullmatch(term):
            negated, key, operator, listed = match.groups()
            if operator:
                holds = labels.get(key) in [value.strip() for value in listed.split(",")]
            else:
                holds = key in labels
            if holds == bool(negated or operator in ("!=", "notin")):
                return False
    return True
