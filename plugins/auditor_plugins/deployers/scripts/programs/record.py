"""What the commands of one file install and write."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from auditor.api import (
    ChartReference,
    Field,
    FilesReference,
    FolderReference,
    Gap,
    Includes,
    InputError,
    LoadContext,
    MayDeploy,
    RemoteChart,
    Resource,
    Unit,
    Workspace,
    install,
    resources_in,
)
from auditor.documents.fields import is_unresolved
from auditor.documents.workspace import join, parent
from auditor.model.gaps import PODS_AND_SERVICES
from auditor.sources.charts import in_repositories
from auditor.sources.environments import environment_in
from auditor.sources.remote import kinds_in_missing, remote_gap, telling_words
from auditor_plugins.deployers.scripts.programs.streams import (
    Edit,
    File,
    Part,
    Remote,
    Some,
    Stream,
    Text,
    Unavailable,
    documents,
    edited_object,
    placed,
)
from auditor_plugins.deployers.scripts.shell.paths import as_glob
from auditor_plugins.deployers.scripts.shell.state import State
from auditor_plugins.deployers.scripts.shell.words import Word

_TRIAL = re.compile(
    r"(?i)(?<![a-z])(e2e|smoke|lint|kind|minikube|k3d|(?<!deploy.)(?<!to.)tests?)(?![a-z])"
)
_NO_KINDS = frozenset[str]()


@dataclass(frozen=True)
class Target:
    """The command that applies something, and where to."""

    kind: str
    at: Field
    namespace_at: Field | None
    environment: str
    is_trial: bool
    condition: str  # it is run only if somebody chooses to

    @staticmethod
    def of(kind: str, at: Field, given: list[Word], state: State, hints: Iterable[str]) -> "Target":
        """`given` are its namespace options. `hints` may name an environment."""
        names = filter(None, map(environment_in, (*hints, *reversed(state.labels))))
        environment = "" if is_trial(state) else state.environment or next(names, "")
        word = given[-1] if given else state.namespace
        namespace = word.field("namespace") if word and word.text and word.is_known else None
        condition = "/".join(state.labels) if state.takes_any_chart else ""
        return Target(kind, at, namespace, environment, is_trial(state), condition)

    @property
    def namespace(self) -> str | None:
        return self.namespace_at.text if self.namespace_at else None


def is_trial(state: State) -> bool:
    return state.trial or any(map(_TRIAL.search, state.labels))


@dataclass
class Record:
    """`files` are those written so far. Prose shows what people may run, and installs nothing."""

    path: str
    workspace: Workspace
    is_prose: bool = False
    repositories: dict[str, str] = field(default_factory=dict)
    files: dict[str, Stream] = field(default_factory=dict)
    others: list[object] = field(default_factory=list)
    _applied: list[tuple[Part, Target]] = field(default_factory=list)

    def apply(self, stream: Stream, target: Target) -> None:
        plain = [p.source.path for p in stream.parts if isinstance(p.source, File) and not p.edits]
        if plain:
            self._applied.append((Part(FilesReference(tuple(dict.fromkeys(plain)))), target))
        self._applied += [
            (p, target) for p in stream.parts if p.edits or not isinstance(p.source, File)
        ]

    @property
    def _is_charts_readme(self) -> bool:
        """Any chart's own README shows how to install it."""
        return self.is_prose and self.workspace.is_file(join(parent(self.path), "Chart.yaml"))

    def may_deploy(self, *patterns: str) -> None:
        idle = (".", parent(self.path)) if self._is_charts_readme else (".",)
        self.others += [MayDeploy(as_glob(pattern)) for pattern in patterns if pattern not in idle]

    def note(self, fact: object) -> None:
        self.others += [] if self.is_prose else [fact]

    def not_followed(self, at: Word, reason: str) -> None:
        remedy = "list what it deploys in the config file"
        self.note(Gap(f"File/{self.path}", reason, remedy, at.field("commands"), _NO_KINDS))

    def facts(self) -> list[object]:
        units: dict[tuple[str, str], Unit] = {}
        seen = set[object]()
        for part, target in self._applied:
            if isinstance(part.source, Some):
                self.may_deploy(part.source.pattern)
                continue
            paths = _paths(part.source)
            if self.is_prose or (target.is_trial and (paths or isinstance(part.source, Text))):
                self.may_deploy(*paths)
                if self.is_prose and not self._is_charts_readme:
                    self.others += _suggested(part.source, target)
                elif isinstance(part.source, Text) and not self.is_prose:
                    self.others.append(_settings_of_trial(part.source, target))
                continue
            unit = self._unit(part, target)
            key = target.namespace, target.environment, _content(part), unit.variant
            if key not in seen:
                seen.add(key)
                units[unit.variant, unit.revision] = unit
        return [*units.values(), *dict.fromkeys(self.others)]

    def _unit(self, part: Part, target: Target) -> Unit:
        source, at, namespace = part.source, target.at, target.namespace
        what: ChartReference | FilesReference | FolderReference | Gap
        if isinstance(source, ChartReference):
            name, what = source.release, replace(source, chart=self._located(source.chart))
        elif isinstance(source, FolderReference):
            name, what = source.path, source
        elif isinstance(source, FilesReference):
            name = source.paths[0] if len(source.paths) == 1 else parent(source.paths[0])
            what = FilesReference(source.paths, namespace, at)
        elif isinstance(source, File):
            name, what = source.path, FilesReference((source.path,), namespace, at)
        elif isinstance(source, Text):
            name, what = "here-document", FilesReference((), namespace, at)
        else:
            assert not isinstance(source, Some)
            what = source if isinstance(source, Gap) else _gap(source, at, namespace)
            name = what.subject.partition("/")[2]
        return install(
            target.kind,
            self.path,
            name,
            what,
            environment=target.environment,
            changes=None if isinstance(what, Gap) else partial(_changed, part, target, self.path),
            inputs=[namespace, _content(part)],
        )

    def _located(self, chart: str | RemoteChart) -> str | RemoteChart:
        """`helm repo add` may stand anywhere in the file."""
        return chart if isinstance(chart, str) else in_repositories(chart, self.repositories)


def _paths(source: object) -> list[str]:
    if isinstance(source, ChartReference) and isinstance(source.chart, str):
        return [source.chart, *(item for item in source.values if isinstance(item, str))]
    if isinstance(source, FilesReference):
        return list(source.paths)
    return [source.path] if isinstance(source, File | FolderReference) else []


def _content(part: Part) -> str:
    source = part.source
    if isinstance(source, ChartReference):
        values = [
            v if isinstance(v, str) else v.value for v in (*source.values, *source.parameters)
        ]
        own = repr((source.chart, values, source.hides_values))
    else:
        own = source.word.text if isinstance(source, Text) else repr(_paths(source))
    return repr((own, [(edit.program, edit.key) for edit in part.edits]))


def _suggested(source: object, target: Target) -> list[Gap]:
    """A remote chart that a README has its reader install supplies what is named after it."""
    if not isinstance(source, ChartReference) or isinstance(source.chart, str):
        return []
    if not source.release or is_unresolved(source.release):
        return []
    reason, names = "a README has it installed by hand", (f"{source.release}*",)
    subject, namespace = f"Release/{source.release}", target.namespace
    return [Gap(subject, reason, "", target.at, namespace=namespace, names=names, listed=False)]


def _settings_of_trial(source: Text, target: Target) -> Gap:
    """What a trial installs from afar counts, so what it configures that with must too."""
    kinds = kinds_in_missing(source.word.text.replace("/", " ")) - PODS_AND_SERVICES
    return Gap("File/here-document", "a trial applies it", "", target.at, kinds, listed=False)


def _gap(source: Remote | Unavailable, at: Field, namespace: str | None) -> Gap:
    if isinstance(source, Remote):
        address = re.sub(r"^\w+://([^/@]*@)?|[?#].*", "", source.address)
        return remote_gap(f"Remote/{address}", source.address, at, namespace)
    # It is taken to supply only what is named like it, so that it does not blind the cluster.
    last_steps = "/".join(as_glob(source.name).lower().split("/")[-2:])
    names = tuple(f"*{word}*" for word in telling_words(last_steps))
    gap = Gap(
        f"File/{source.name}", source.reason, "audit what it applies", at, namespace=namespace
    )
    return replace(gap, names=names, kinds=kinds_in_missing(last_steps) if names else _NO_KINDS)


def _changed(
    part: Part, target: Target, path: str, facts: Sequence[object], context: LoadContext
) -> Iterator[object]:
    source, edits = part.source, part.edits
    if isinstance(source, File | Text):
        facts = list(_objects(source, edits, target, path, context.workspace))
    elif edits:
        facts = [
            new
            for f in facts
            for new in (edited_object(f, edits) if isinstance(f, Resource) else [f])
        ]
    programs = [edit.program for edit in edits if edit.apply is None]
    change = target.at if programs else None
    namespace = None if isinstance(source, ChartReference) else target.namespace_at
    for fact in facts:
        if isinstance(fact, Resource):
            own = placed(fact, namespace, change)
            yield dataclasses.replace(own, condition=target.condition) if target.condition else own
        else:
            yield fact
    if programs:
        reason = f"`{programs[0]}` changes it on the way to the cluster"
        subject = f"File/{next(iter(_paths(source)), path)}"
        yield Gap(subject, reason, "audit the output", target.at, _NO_KINDS, hides_values=True)


def _objects(
    source: File | Text, edits: Sequence[Edit], target: Target, script: str, workspace: Workspace
) -> Iterator[object]:
    path = source.path if isinstance(source, File) else script
    yield Includes(frozenset([path] if isinstance(source, File) else []))
    try:
        for document in documents(source, edits, workspace):
            yield from (r.in_unit("", f"{parent(path)}/*") for r in resources_in(document, path))
    except InputError:
        reason = "its text is not YAML until it is filled in at deploy time"
        yield _gap(Unavailable(path, reason), target.at, target.namespace)
