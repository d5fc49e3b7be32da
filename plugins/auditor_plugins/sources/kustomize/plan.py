"""What kustomize is given."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msgspec import Struct

from auditor.api import Field, Gap, Resource, SourceFile
from auditor.documents.limits import RAISE_LIMITS, scaled
from auditor.external.errors import IncompleteError
from auditor_plugins.sources.kustomize.blame.locator import Origin
from auditor_plugins.sources.kustomize.blame.steps import Step
from auditor_plugins.sources.kustomize.definitions import SCHEMA_KEY
from auditor_plugins.sources.kustomize.files import Files

# Bounds on one build. A base is staged once for each use, so a few small files can multiply.

MAX_DEPTH = 50
_STACK_DEPTH = 200  # staging recurses, so no scale raises the depth past this


class Limit(Struct, frozen=True):
    most: int
    wording: str


KUSTOMIZATIONS = Limit(5_000, "uses of a kustomization")
VALUES = Limit(200_000, "values in its kustomizations")
OBJECTS = Limit(3_000, "objects")  # kustomize needs about a minute for these
BYTES = Limit(64_000_000, "bytes of files")
TRANSFORMATIONS = Limit(2_000_000, "runs of a transformer on an object")
MISSING_INPUTS = Limit(1_000, "inputs that are missing")


class Budget:
    """Raises `IncompleteError` past a limit, which stops the staging."""

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()
        self._most = cache(scaled)

    def spend(self, limit: Limit, amount: int = 1) -> None:
        self._spent[limit.wording] += amount
        if self._spent[limit.wording] > (most := self._most(limit.most)):
            raise IncompleteError(f"the build has more than {most:,} {limit.wording}", RAISE_LIMITS)

    def spend_on_kustomization(self, data: object, depth: int) -> None:
        if depth > (most := min(scaled(MAX_DEPTH), _STACK_DEPTH)):
            remedy = RAISE_LIMITS if most < _STACK_DEPTH else "flatten it, or exclude it"
            reason = f"the build has more than {most} levels of kustomizations"
            raise IncompleteError(reason, remedy)
        self.spend(KUSTOMIZATIONS)
        pending = [data]
        while pending:
            self.spend(VALUES)
            value = pending.pop()
            if isinstance(value, str):
                self.spend(BYTES, len(value))
            elif isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value


# Writes data as flow-style YAML. JSON would not do: a patched value inherits the quotes of the one
# it replaces, so that `targetPort: "http"` patched with `8080` becomes a string.

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*")
_RESERVED = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def emit(data: object) -> bytes:
    return f"{_flow(data)}\n".encode(errors="replace")


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if value is None or isinstance(value, int | float):
        return json.dumps(value)
    # What is neither data nor text is encrypted, and must still read as unresolved afterwards.
    text = value if isinstance(value, str) else "ENC[]"
    if _PLAIN.fullmatch(text) and text.lower() not in _RESERVED:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


# What kustomize is given. Each kustomization becomes a folder `layer-N`, and each file it names a
# copy `input-N` inside. Every path that kustomize sees is one of these, so it can reach no other
# file and no URL.

TOP = "top"
ANY_KIND = "*"
# A key at the top of an object, which names its staged file and comes through the build.
MARK = "clusterAuditorInput"
_KIND = re.compile(rb"^kind:\s", re.MULTILINE)
_FLOW_MAPPING = re.compile(rb"\s*\{(?=\s*[\"\w])")
_FLOW_DOCUMENT = re.compile(rb"^(?:--- +)?[{\[]", re.MULTILINE)
# kustomize marks a chart's objects so, and from 5.8 leaves their namespace to Helm.
HELM_GENERATED = "internal.config.kubernetes.io/helm-generated"
# For a merge patch, kustomize reads its schema of the built-in kinds, which takes five times as
# long as a small build. This is the part of that schema that says how lists merge, as
# scripts/derive_merge_schema.py writes it.
MERGE_SCHEMA = Path(__file__).with_name("merge_schema.json")


@dataclass(eq=False, slots=True)
class Entry:
    """One item of a section, or its whole value.

    `clues` map words of an error to their line; `source` is the local YAML file that it names.
    """

    section: str
    value: object
    at: Field
    is_item: bool = True
    clues: dict[str, Field] = field(default_factory=dict)
    source: SourceFile | None = None
    fallback: object = None
    is_used: bool = True

    @property
    def adds_objects(self) -> bool:
        return self.section in ("resources", "components")

    def give_way(self) -> None:
        """It needs an object that is out of sight: use its fallback, else leave it out."""
        self.is_used = self.fallback is not None
        self.value, self.fallback = self.fallback, None


@dataclass(eq=False, slots=True)
class Layer:
    """One kustomization. `unseen` is that of its pile, once all of it is staged."""

    name: str
    at: Field
    header: dict[str, object]
    entries: list[Entry] = field(default_factory=list)
    unseen: frozenset[str] = frozenset()


class Plan:
    def __init__(self, subject: str, at: Field, budget: Budget) -> None:
        self.budget = budget
        self.subject = subject
        self.at = at
        self.namespace: str | None = None
        self.layers: dict[str, Layer] = {}
        self.entries: list[Entry] = []  # of all layers, in the order that kustomize reaches them
        self.origins: list[Origin] = []
        self.origins_by_file: dict[str, list[Origin]] = {}
        self.lean: dict[str, bytes] = {}  # files without their schemas, which are built instead
        self.schemas: list[object] = []  # those that were taken out
        self.merges = False  # it has a strategic merge patch
        self.facts: list[object] = []
        self.read: set[str] = set()
        self.listed: set[str] = set()  # of those, the files under `resources`
        self.accounted: set[str] = set()  # the kustomizations whose files are in `read`
        self.refused = False
        self.failed = False
        self._files: dict[str, bytes] = {}

    @property
    def has_work(self) -> bool:
        return bool(self.entries)

    @property
    def written_size(self) -> tuple[int, int]:
        """Bytes and objects, counting each file once however often it is used."""
        origins = {
            content: len(self.origins_by_file.get(_name(path), ()))
            for path, content in self._files.items()
        }
        return sum(map(len, origins)), sum(origins.values())

    def open(self, files: Files, relaxed: bool) -> "Scope":
        """The scope of the outermost layer. Call it once."""
        return Scope(self, self.add_layer(self.at, {}), Pile(), files, ".", "", relaxed)

    def refuse(self, *facts: object) -> None:
        self.facts += facts
        self.refused = True

    def fail(self, error: IncompleteError) -> None:
        """The audit cannot build it, through no fault of the input."""
        gap = Gap(
            self.subject, error.reason, error.remedy, self.at, None, self.namespace, failed=True
        )
        self.facts.append(gap)
        self.failed = True

    def add_layer(self, at: Field, header: dict[str, object]) -> Layer:
        layer = Layer(f"layer-{len(self.layers):05}", at, header)
        self.layers[layer.name] = layer
        return layer

    def add_file(self, layer: Layer, content: bytes) -> str:
        self.budget.spend(BYTES, len(content))
        name = f"input-{len(self._files):06}"
        self._files[f"{layer.name}/{name}"] = content
        return name

    def render(self, left_out: Iterable[Entry] = (), base: str = "") -> dict[str, bytes]:
        """The files to build, by path. If layer `base` builds on its own, only its files."""
        skipped, files = set(left_out), {}
        has_schema = any(entry.section == "openapi" for entry in self.entries)
        is_base = any((e.section, e.value) == ("resources", f"../{base}") for e in self.entries)
        layers = self._from(base) if is_base and not has_schema else self.layers
        top: dict[str, object] = {"resources": [f"../{next(iter(layers))}"]}
        if self.merges and not has_schema:
            top["openapi"] = {"path": MERGE_SCHEMA.name}
            files[f"{TOP}/{MERGE_SCHEMA.name}"] = MERGE_SCHEMA.read_bytes()
        files[f"{TOP}/kustomization.yaml"] = emit(top)
        for layer in layers.values():
            files[f"{layer.name}/kustomization.yaml"] = emit(_kustomization(layer, skipped))
        own = {path: text for path, text in self._files.items() if path.split("/")[0] in layers}
        steps = (text for path, text in own.items() if _name(path) not in self.origins_by_file)
        reaches_schemas = any(SCHEMA_KEY in text for text in (*files.values(), *steps))
        for path, content in own.items():
            name = _name(path)
            given = content if reaches_schemas else self.lean.get(name, content)
            files[path] = _marked(given, name, len(self.origins_by_file.get(name, ())))
        return files

    def _from(self, name: str) -> dict[str, Layer]:
        """That layer, and those that it lists."""
        layers = {name: self.layers[name]}
        for entry in layers[name].entries:
            inner = entry.value.removeprefix("../") if isinstance(entry.value, str) else ""
            if inner > name and inner in self.layers:
                layers |= self._from(inner)
        return layers


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _marked(content: bytes, name: str, objects: int) -> bytes:
    """The file with a `MARK` in each object, if it is plain where that goes.

    kustomize's own `originAnnotations` would triple the time of a build with many patches.
    """
    entry = f"{MARK}: {name}".encode()
    if objects == 1 and (brace := _FLOW_MAPPING.match(content)):
        return brace[0] + entry + b", " + content[brace.end() :]
    if not objects or _FLOW_DOCUMENT.search(content):
        return content
    marked, count = _KIND.subn(entry + rb"\n\g<0>", content)
    return marked if count == objects else content


def _kustomization(layer: Layer, skipped: set[Entry]) -> dict[str, object]:
    sections: dict[str, list[object]] = {"resources": []}
    wholes = {}
    for entry in layer.entries:
        if entry.is_used and entry not in skipped:
            if entry.is_item:
                sections.setdefault(entry.section, []).append(entry.value)
            else:
                wholes[entry.section] = entry.value
    return layer.header | sections | wholes


@dataclass(eq=False, slots=True)
class Pile:
    """The objects that a kustomization has gathered so far. Its components share it.

    `unseen` are the kinds of which it may have more, in inputs that were left out.
    """

    origins: list[Origin] = field(default_factory=list)
    unseen: frozenset[str] = frozenset()

    def may_hide(self, kind: str) -> bool:
        return not self.unseen.isdisjoint((ANY_KIND, kind))


class Scope(Struct, frozen=True):
    """The kustomization being staged, and what it inherits from those that include it."""

    plan: Plan
    layer: Layer
    pile: Pile
    files: Files
    folder: str
    source: str  # the file that generated objects are said to come from
    relaxed: bool
    final_namespace: str | None = None  # the outermost `namespace`, which objects end up in
    nearest_namespace: str | None = None  # the innermost, which charts are rendered for
    above: tuple[str, ...] = ()

    def add(self, entry: Entry) -> None:
        self.layer.entries.append(entry)
        self.plan.entries.append(entry)

    def add_file(self, content: bytes) -> str:
        return self.plan.add_file(self.layer, content)

    def add_origin(self, resource: Resource) -> Origin:
        self.plan.budget.spend(OBJECTS)
        origin = Origin(resource, [])
        self.pile.origins.append(origin)
        self.plan.origins.append(origin)
        return origin

    def note_unseen(self, kinds: frozenset[str] | None = None) -> None:
        """`kinds` are those of a gap. Where there may be pods, there may be anything."""
        self.pile.unseen |= {ANY_KIND} if kinds is None or "Pod" in kinds else kinds

    def add_objects(
        self,
        content: bytes,
        resources: Iterable[Resource],
        at: Field,
        source: SourceFile | None = None,
        lean: bytes = b"",
    ) -> None:
        name = self.add_file(content)
        if lean:
            self.plan.lean[name] = lean
        self.plan.origins_by_file[name] = [self.add_origin(resource) for resource in resources]
        self.add(Entry("resources", name, at, clues={name: at}, source=source))

    def record(self, steps: list[Step]) -> None:
        """Note that these steps run on every object gathered so far."""
        if steps:
            self.plan.budget.spend(TRANSFORMATIONS, len(self.pile.origins))
            for origin in self.pile.origins:
                origin.history.append(steps)
