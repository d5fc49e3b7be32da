"""Kubernetes objects of any kind."""

from binascii import a2b_base64
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from auditor.documents.fields import Document, Field, is_unresolved

T = TypeVar("T")

# Stands in text for the namespace that a release is installed into, where nothing names it.
UNKNOWN_NAMESPACE = "__NAMESPACE__"
# Stands for a value that a running object has, and that a table of kubectl's leaves out.
UNSHOWN = "<not shown>"


@dataclass(eq=False, slots=True)
class Resource:
    """One object. A `namespace` of `None` is unknown: it is chosen when the object is applied.

    `source` is the file, chart or kustomization that gave it. Where several objects would do,
    the one from the nearest source is meant. The engine fills in `unit`, and the `batch` that it is
    applied in: that unit, or the folder of a plain file.
    """

    root: Field
    api_version: str
    kind: str
    name: str
    namespace: str | None
    source: str
    unit: str = ""
    batch: str = ""
    picks_api_version: bool = False  # a template chooses it by what the cluster serves
    condition: str = ""  # it is applied only if this holds, which the input does not decide
    group: str = field(init=False, repr=False)
    metadata: Field = field(init=False, repr=False)
    spec: Field = field(init=False, repr=False)
    _known: dict[Hashable, Any] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self._known = {}
        self.group = self.api_version.rpartition("/")[0]
        self.metadata, self.spec = self.root["metadata"], self.root["spec"]

    @property
    def is_custom(self) -> bool:
        return is_custom_group(self.group)

    @property
    def at(self) -> Field:
        """The line that stands for the object as a whole."""
        return self.metadata["name"] or self.root["kind"]

    @property
    def id(self) -> str:
        """`Kind/namespace/name`, as `provided` and `accept-gaps` spell it."""
        return f"{self.kind}/{self.namespace or '-'}/{self.name}"

    @property
    def observed(self) -> bool:
        """Whether it was read back from a cluster, with what the API server filled in."""
        return bool(self.metadata["uid"] or self.metadata["resourceVersion"].text)

    @property
    def is_owned(self) -> bool:
        """Whether a controller has made it for another object."""
        return bool(self.metadata["ownerReferences"].value)

    @property
    def glimpsed(self) -> bool:
        """Whether the input shows only a few of its fields, as a table of kubectl's does."""
        return self.metadata["resourceVersion"].text == UNSHOWN

    def once(self, work: Callable[..., T], *given: Hashable) -> T:
        """`work(self, *given)`, kept for every cluster that has the object. Pass it no cluster."""
        if (key := (work, *given)) not in self._known:
            self._known[key] = work(self, *given)
        answer: T = self._known[key]
        return answer

    def annotation(self, name: str) -> Field:
        return self.metadata["annotations"][name]

    def plain_text(self, own: Field) -> str:
        """That of one of its fields, without the base64 of a Secret's data."""
        if self.kind == "Secret" and own.path[0] == "data":
            with suppress(ValueError):
                return a2b_base64(own.text).decode()
        return own.text

    def in_namespace(self, namespace: str | None) -> "Resource":
        return self._copy(namespace, self.unit, self.batch)

    def known_as(self, name: str) -> "Resource":
        """The object under a name that references use in place of its own."""
        return replace(self, name=name)

    def in_unit(self, unit: str, batch: str) -> "Resource":
        return self._copy(self.namespace, unit, batch)

    def _copy(self, namespace: str | None, unit: str, batch: str) -> "Resource":
        """Every object is copied at least once, and `dataclasses.replace` is slow."""
        identity = self.api_version, self.kind, self.name, namespace
        doubts = self.picks_api_version, self.condition
        return Resource(self.root, *identity, self.source, unit, batch, *doubts)

    def __str__(self) -> str:
        prefix = f"{self.namespace}/" if self.namespace else ""
        return f"{self.kind} {prefix}{self.name}".rstrip()


def resources_in(document: Document, source: str) -> Iterator[Resource]:
    """The object in a document, or those in a `List`. Anything else gives none."""
    data = document.data
    if not isinstance(data, dict):
        return
    api_version, kind = data.get("apiVersion"), data.get("kind")
    if not (isinstance(api_version, str) and isinstance(kind, str) and api_version and kind):
        return
    root = document.root
    if kind.endswith("List") and "items" in data:
        for item in root["items"]:
            nested = item.as_document()
            if kind != "List" and isinstance(nested.data, dict):
                # The API leaves these out of the items of a typed list.
                nested.data = {"apiVersion": api_version, "kind": kind[:-4]} | nested.data
            yield from resources_in(nested, source)
        return
    metadata = root["metadata"]
    namespace = metadata["namespace"].text
    name = metadata["name"].text or metadata["generateName"].text
    known = bool(namespace) and not is_unresolved(namespace)
    yield Resource(root, api_version, kind, name, namespace if known else None, source)


def is_custom_group(group: str) -> bool:
    return "." in group and (not group.endswith(".k8s.io") or group.startswith("gateway."))


def object_id(root: Field) -> str:
    """`Kind/namespace/name` as a document states them; empty if it is no object."""
    metadata = root["metadata"]
    parts = root["kind"].text, metadata["namespace"].text or "-", metadata["name"].text
    return "/".join(parts) if parts[0] else ""


def may_share_namespace(one: str | None, other: str | None) -> bool:
    return one is None or other is None or one == other


def nearness(subject: Resource, other: Resource) -> tuple[bool, int, int]:
    """Higher for an object of the same unit, then for one in a nearer folder."""
    own, theirs = (resource.source.split("/")[:-1] for resource in (subject, other))
    shared = 0
    while shared < min(len(own), len(theirs)) and own[shared] == theirs[shared]:
        shared += 1
    return subject.unit == other.unit, shared, shared - len(theirs)
