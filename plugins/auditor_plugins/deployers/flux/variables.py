"""`postBuild` substitution. A variable that cannot be known is left as it is written."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct

from auditor.api import Cluster, Field, InputError, Resource, SourceFile, resources_in
from auditor.documents.derived import rewrite
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import parent

_REFERENCE = re.compile(r"(?<!\$)\$\{([A-Za-z_]\w*)(?:(:-|:?=)([^${}]*))?\}")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


class UnsetVariable(Struct, frozen=True, eq=False):
    """A fact: the text `at` in `user` has a variable that `owner` lacks. It sets the `others`."""

    name: str
    at: Field
    user: Resource
    owner: Resource
    others: Sequence[str]


class Variables(Struct, frozen=True):
    """A Secret's variables are `None`: they are never filled in, so that none can be printed.

    Only with every source `known` does a variable that none of them sets take its default.
    One that is left in the Kustomization's own patches may have been such a one of its parent.
    """

    values: dict[str, Field | None]
    known: bool

    def applied_to(self, resource: Resource, owner: Resource) -> list[object]:
        if is_left_alone(resource) or "${" not in repr(resource.root.value):
            return [resource]
        made = self._substituted(resource)
        # What a variable's value brings in is not looked at again, so this reads the original.
        unset = {name for name, _ in self.unset(resource.root)} if self.known else ()
        uses = [
            UnsetVariable(name, at, item, owner, list(self.values))
            for item in (made if unset else ())
            for name, at in self.unset(item.root)
            if name in unset
        ]
        return [*made, *uses]

    def unset(self, field: Field) -> Iterator[tuple[str, Field]]:
        if not isinstance(field.value, str):
            for child in field.children():
                yield from self.unset(child)
        elif "${" in field.value:
            for name, operator, _ in _REFERENCE.findall(_COMMENT.sub("", field.value)):
                if not operator and name not in self.values:
                    yield name, field

    def _substituted(self, resource: Resource) -> list[Resource]:
        root = rewrite(resource.root, self._substitute)
        if root is resource.root:
            return [resource]
        return [
            # kustomize may have given it a namespace that its text does not show.
            fresh if fresh.metadata["namespace"].text else fresh.in_namespace(resource.namespace)
            for fresh in resources_in(root.document, resource.source)
        ]

    def _substitute(self, text: str) -> tuple[Any, Sequence[Field]]:
        if "${" not in text:
            return text, ()
        used = []

        def value_of(match: re.Match[str]) -> str:
            name, operator, default = match.groups()
            field = self.values.get(name)
            value = "" if field is None else field.text.replace("\n", "")
            if field is not None and (value or not operator):
                used.append(field)
                return value
            is_unset = field is not None or (self.known and name not in self.values)
            return default if operator and is_unset else match[0]

        replaced = _REFERENCE.sub(value_of, text)
        return _reread(replaced) if replaced != text else text, used


def is_left_alone(resource: Resource) -> bool:
    switches = (resource.metadata[where][_SWITCH].text for where in ("annotations", "labels"))
    return "disabled" in switches or resource.kind in ("Secret", "CustomResourceDefinition")


@lru_cache(maxsize=2**12)
def _reread(text: str) -> Any:
    """Flux substitutes in YAML text that has lost its quotes, so `${PORT}` becomes a number."""
    if "\n" in text or "${" in text or ": " in text or "#" in text:
        return text
    try:
        value = parse_one(SourceFile("", text)).data
    except InputError:
        return text
    return text if isinstance(value, list) and not text.startswith("[") else value


def read_variables(kustomization: Resource, cluster: Cluster) -> Variables | None:
    post_build = kustomization.spec["postBuild"]
    if not post_build:
        return None
    values: dict[str, Field | None] = {}
    known = True
    for reference in post_build["substituteFrom"]:
        holder = cluster.referenced(kustomization, reference["kind"].text, reference["name"].text)
        if holder is None:
            known = False
            continue
        # A Secret in plain text, kept elsewhere, is a sample of the one that is made by hand.
        is_plain = holder.kind == "Secret" and not holder.root["sops"]
        known = known and not (is_plain and parent(holder.source) != parent(kustomization.source))
        entries = [*holder.root["data"].items(), *holder.root["stringData"].items()]
        # A controller fills one that is empty.
        known = known and bool(entries) and not any(field.key.unresolved for _, field in entries)
        # Of several definitions, any may be the one that is applied.
        for twin in cluster.named_in(holder.kind, holder.name, holder.namespace):
            names = (name for key in ("data", "stringData") for name, _ in twin.root[key].items())
            values |= {name: None for name in names if name not in values}
        for name, field in entries:
            values[name] = None if holder.kind == "Secret" or field.unresolved else field
    values.update(post_build["substitute"].items())
    left = _REFERENCE.findall(repr(kustomization.spec["patches"].value)) if values else ()
    others = cluster.of_kind(kustomization.kind, kustomization.group) if left else ()
    if any(
        each.spec["postBuild"]["substituteFrom"].value
        for each in others
        if each is not kustomization
    ):
        values = dict.fromkeys(name for name, _, _ in left) | values
    # Without any variable, Flux leaves even the defaults as they are written.
    is_idle = known and not values and post_build["substituteStrategy"].text != "Always"
    return None if is_idle else Variables(values, known)
