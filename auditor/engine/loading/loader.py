"""Loads units, each once, and contains whatever goes wrong in one."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from auditor.documents.fields import Field
from auditor.documents.limits import FIXED_LIMIT
from auditor.documents.source import InputError, SourceFile
from auditor.documents.workspace import Workspace, join, parent
from auditor.engine.loading.sparing import Spared, Sparing
from auditor.engine.project.exclusions import LeftOut
from auditor.engine.registry import Registry
from auditor.external.cache import Cache
from auditor.external.errors import IncompleteError
from auditor.external.programs import WORKERS
from auditor.model.cluster import grouped
from auditor.model.gaps import Gap, Unreadable
from auditor.model.resources import Resource
from auditor.sources.manifests import unreadable
from auditor.sources.references import FolderReference, Reference, content_key
from auditor.sources.units import Includes, LateFailures, Options, Pause, Role, Unit
from auditor.sources.variations import Variable

_MAX_REFERENCE_DEPTH = 32
_DEFINING_KINDS = frozenset({"Deployment", "DaemonSet", "StatefulSet", "Service", "HelmRelease"})


@dataclass(eq=False)
class Loaded:
    """A unit and its facts. A `further` one was asked for by an object, not discovered.

    An outline has only the facts of the unit's `outline`, and `awaits` loading with these options.
    """

    unit: Unit
    facts: list[object]
    further: bool
    crashed: bool = False
    awaits: Options | None = None
    options_read: Collection[str] = ()

    @property
    def is_outline(self) -> bool:
        return self.awaits is not None

    @property
    def is_file(self) -> bool:
        """Whether it is one file that was found, and no larger whole."""
        return self.unit.role in (Role.PLAIN, Role.DEPLOYER) and not self.further

    @property
    def folder(self) -> str:
        """Its place in the repository's layout."""
        return self.unit.folder or (parent(self.unit.path) if self.is_file else self.unit.path)

    @property
    def paths(self) -> tuple[str, ...]:
        """The files and folders that it may have read."""
        return self.unit.path, *self.includes

    @cached_property
    def resources(self) -> list[Resource]:
        return [fact for fact in self.facts if type(fact) is Resource]

    @cached_property
    def defining(self) -> list[Resource]:
        """The objects by which two units are recognised as versions of one thing."""
        return [resource for resource in self.resources if resource.kind in _DEFINING_KINDS]

    @cached_property
    def spared(self) -> list[Spared]:
        return [fact for fact in self.facts if type(fact) is Spared]

    @cached_property
    def gaps(self) -> list[Gap]:
        return [fact for fact in self.facts if type(fact) is Gap]

    @property
    def failed(self) -> bool:
        """Whether the audit is at fault, and not the input. The next one may fare better."""
        return self.crashed or any(gap.failed for gap in (*self.gaps, *self.late_failures))

    @property
    def late_failures(self) -> list[Gap]:
        return [gap for late in self._late for gap in late.gaps]

    @cached_property
    def _late(self) -> list[LateFailures]:
        return [fact for fact in self.facts if type(fact) is LateFailures]

    @cached_property
    def variables(self) -> list[Variable]:
        return [
            fact for fact in self.facts if type(fact) is not Resource and isinstance(fact, Variable)
        ]

    @cached_property
    def refused(self) -> bool:
        """Whether its applier would refuse some of it."""
        return any(type(fact) is Unreadable for fact in self.facts)

    @cached_property
    def includes(self) -> frozenset[str]:
        return frozenset(
            path for fact in self.facts if type(fact) is Includes for path in fact.paths
        )


class Loader:
    def __init__(
        self,
        workspace: Workspace,
        registry: Registry,
        left_out: LeftOut | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self.workspace = workspace
        self.registry = registry
        self.left_out = left_out or LeftOut(workspace, (), ())
        self.cache = Cache()
        self.sparing: Sparing | None = None
        self.asked: dict[tuple[object, Options | None], dict[tuple[str, ...], Unit]] = {}
        self._has_facts: dict[str, bool] = {}
        self._progress = progress
        self._outlines: dict[Unit, Unit] = {}
        self._waiting: dict[tuple[Unit, Options], Loaded] = {}
        self._loaded: dict[tuple[object, Options | None], Loaded] = {}
        self._paused: dict[tuple[Unit, Options, bool], Iterator[Loaded | None]] = {}
        self._served: dict[object, list[Options]] = {}

    @property
    def blank(self) -> set[str]:
        """The files that hold nothing of Kubernetes, for any source or deployer."""
        return {path for path, has_facts in self._has_facts.items() if not has_facts}

    @property
    def units(self) -> list[Loaded]:
        return list(dict.fromkeys(self._loaded.values()))

    @property
    def spared(self) -> list[Loaded]:
        return [loaded for loaded in self.units if loaded.spared]

    def forget(self, units: Collection[Loaded]) -> None:
        self._loaded = {key: each for key, each in self._loaded.items() if each not in units}

    def context(self, options: Options, unit: Unit | None = None) -> "Context":
        return Context(self, _Watched(*astuple(options)), (), unit)

    def load(self, units: Sequence[Unit], options: Options, *, further: bool) -> list[Loaded]:
        """An install is always a further unit."""
        asked = [(unit, options, further or unit.role is Role.INSTALL) for unit in units]
        # Threads pay only where another program does the work.
        slow = [job for job in asked if further or job[0].role not in (Role.PLAIN, Role.DEPLOYER)]
        slow = [job for job in slow if self._recall(*job) is None]
        if len(slow) > 1:
            from concurrent.futures import ThreadPoolExecutor

            pool = ThreadPoolExecutor(WORKERS)
            try:
                jobs = [pool.submit(self._load, *job) for job in slow]
                for done, future in enumerate(jobs, 1):
                    future.result()
                    if self._progress:
                        self._progress(done, len(jobs))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        found: list[Loaded | None] = [None] * len(asked)
        while not all(found):  # Units that pause take turns.
            for index, job in enumerate(asked):
                found[index] = found[index] or self._recall(*job) or self._load(*job)
        loaded = list(filter(None, found))
        for each in loaded:
            if not (each.further or self._has_facts.get(each.unit.path)):
                self._has_facts[each.unit.path] = bool(each.facts)
        return loaded

    def outlined(self, units: Sequence[Unit], options: Options) -> list[Loaded]:
        """Discovered units and installs. One that has an outline is not loaded any further."""
        for unit in units:
            if unit.outline and unit not in self._outlines and not self._stand_in(unit):
                self._outlines[unit] = replace(
                    unit, kind=f"{unit.kind} outline", load=unit.outline, role=Role.PLAIN
                )
        loaded = self.load([self._outlines.get(u, u) for u in units], options, further=False)
        return [
            self._waiting.setdefault(
                (unit, options), Loaded(unit, each.facts, False, awaits=options)
            )
            if unit in self._outlines
            else each
            for unit, each in zip(units, loaded, strict=True)
        ]

    def completed(self, units: Sequence[Loaded]) -> list[Loaded]:
        """The same units, with each outline loaded in full."""
        whole: dict[Loaded, Loaded] = {}
        for options, own in grouped(units, lambda loaded: loaded.awaits).items():
            if options is not None:
                loaded = self.load([each.unit for each in own], options, further=False)
                whole |= zip(own, loaded, strict=True)
        return [whole.get(loaded, loaded) for loaded in units]

    def _recall(self, unit: Unit, options: Options, further: bool) -> Loaded | None:
        key = identity(unit) if further else unit
        loaded = self._loaded.get((key, None)) or self._loaded.get((key, options))
        # It also serves where only options differ that it never looked at.
        for other in () if loaded else self._served.get(key, ()):
            alike = self._loaded.get((key, other))
            if alike and all(getattr(other, n) == getattr(options, n) for n in alike.options_read):
                return self._loaded.setdefault((key, options), alike)
        return loaded

    def _keep(self, unit: Unit, options: Options, further: bool, loaded: Loaded) -> Loaded:
        """A unit that never looked at the options serves every cluster."""
        key = identity(unit) if further else unit
        self._loaded[key, options if loaded.options_read else None] = loaded
        if loaded.options_read:
            self._served.setdefault(key, []).append(options)
        return loaded

    def _load(self, unit: Unit, options: Options, further: bool) -> Loaded | None:
        """`None` if the unit pauses. The next call goes on from there."""
        job = unit, options, further
        steps = self._paused.pop(job, None) or self._steps(*job)
        if (loaded := next(steps)) is None:
            self._paused[job] = steps
        return loaded

    def _steps(self, unit: Unit, options: Options, further: bool) -> Iterator[Loaded | None]:
        context = self.context(options, unit)
        is_file = unit.role is Role.PLAIN and not further and self.workspace.is_file(unit.path)
        batch = f"{parent(unit.path)}/*" if is_file else unit.label
        facts: list[object] = []
        loaded = None
        with self.registry.failures.guard(f"{unit.kind} {unit.label}"):
            for fact in self._stand_in(unit) or _contained(unit, context):
                if type(fact) is Pause:
                    yield None
                elif further and self._is_uncommitted(fact):
                    continue
                elif type(fact) is Resource:
                    facts.append(fact.in_unit(unit.label, fact.batch or batch))
                else:
                    facts.append(fact)
            loaded = Loaded(unit, facts, further)
        loaded = loaded or Loaded(unit, [_unloaded(unit, "it crashed")], further, crashed=True)
        loaded.options_read = tuple(context.options.read)
        yield self._keep(unit, options, further, loaded)

    def _stand_in(self, unit: Unit) -> list[object] | None:
        """A unit with an outline is spared as a whole, and any other by its references."""
        return (
            self.sparing.stand_in(unit, unit.takes or [unit.path])
            if self.sparing and unit.outline
            else None
        )

    def _is_uncommitted(self, fact: object) -> bool:
        """Flux and Argo CD read from git, and so never see an ignored file."""
        if type(fact) is Unreadable:
            return self.left_out.is_ignored(fact.at.locate().path)
        return type(fact) is Resource and self.left_out.is_ignored(fact.source)


def identity(unit: Unit) -> tuple[str, ...]:
    return unit.kind, unit.path, unit.variant, unit.revision


def _contained(unit: Unit, context: "Context") -> Iterator[object]:
    try:
        yield from unit.load(context)
    except InputError as error:
        yield from unreadable(error)
    except IncompleteError as error:
        yield replace(_unloaded(unit, error.reason, error.remedy), failed=True)


def _unloaded(unit: Unit, reason: str, remedy: str = "") -> Gap:
    at = Field.at(SourceFile(unit.path, "").start(), "unit")
    subject = f"{unit.kind[:1].upper()}{unit.kind[1:]}/{unit.label}"
    return Gap(subject, reason, remedy, at, kinds=None)


class _Watched(Options, frozen=True):
    """Notes which of the options are `read`."""

    read: set[str] = field(default_factory=set)

    def __getattribute__(self, name: str) -> Any:
        if name in Options.__struct_fields__:
            self.read.add(name)
        return object.__getattribute__(self, name)


class Context(Struct, frozen=True):
    """The engine's `LoadContext`. `_open` are the references being loaded around this one."""

    _loader: Loader
    options: _Watched
    _open: tuple[str, ...]
    _unit: Unit | None

    @property
    def workspace(self) -> Workspace:
        return self._loader.workspace

    @property
    def cache(self) -> Cache:
        return self._loader.cache

    def load(self, reference: Reference) -> Sequence[object]:
        key = content_key(reference)
        if key in self._open:
            return ()
        if len(self._open) >= _MAX_REFERENCE_DEPTH:
            reason = f"its references nest more than {_MAX_REFERENCE_DEPTH} deep"
            raise IncompleteError(reason, FIXED_LIMIT)
        is_folder = isinstance(reference, FolderReference)
        path = getattr(reference, "path" if is_folder else "chart", None)
        if isinstance(path, str) and self._loader.left_out.exclusions.matches(join(path, "_")):
            namespace = getattr(reference, "namespace", None)
            return [Gap(f"Folder/{path}", "it is excluded", namespace=namespace, listed=False)]
        sparing = None if self._open else self._loader.sparing
        if sparing and self._unit and (facts := sparing.for_reference(self._unit, reference, key)):
            return facts
        inner = replace(self, _open=(*self._open, key))
        registry = self._loader.registry
        facts = registry.first("cluster_auditor_load", reference=reference, context=inner)
        if facts is None:
            raise LookupError(f"no plugin loads a {type(reference).__name__}")
        return facts
