"""Hands the lines of `command` and `shell` tasks to the reader of scripts."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from itertools import count
from posixpath import basename, dirname, normpath

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import (
    ChartReference,
    Field,
    FilesReference,
    Includes,
    LoadContext,
    Options,
    Unit,
    Workspace,
)
from auditor.documents.dialects import KUBECTL
from auditor.documents.workspace import join, parent
from auditor.external.cache import Cache
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.output import render
from auditor.sources.ansible.tasks import Task
from auditor.sources.references import (
    KUSTOMIZATION_FILES,
    CommandsReference,
    Reference,
    content_key,
)
from auditor_plugins.deployers.ansible import charts, objects
from auditor_plugins.deployers.ansible.calls import KIND, Call
from auditor_plugins.deployers.ansible.copies import Copies, Copy
from auditor_plugins.deployers.ansible.inventories import LOCALHOST
from auditor_plugins.deployers.ansible.project import CHECKOUT

MODULES = ("command", "shell", "raw")

_DEPLOYS = re.compile(
    r"(?s)(kubectl|\boc\b|helm|\}\}).*\b(apply|create|replace|install|upgrade|add)\b"
)
_PROGRAM = re.compile(r"kubectl|\boc\b|helm")
_REPOSITORY = re.compile(
    r"helm\s+repo\s+add\s+(?:--\S+\s+)*[\"']?([\w.-]+)[\"']?\s+[\"']?(https?://[^\s\"';]+)"
)
_FROM_STDIN = re.compile(r"\b(?:apply|create|replace)\b.*(?:-f|--filename)[ =]*-(?!\S)")
_NAMESPACE = re.compile(r"(?<!\S)(?:-n|--namespace)[ =]+([a-z0-9-]+)(?!\S)")
_OWN_OPTIONS = re.compile(r"(?<!\S)(?:chdir|creates|removes|executable|warn)=\S+")
_HOME = re.compile(rf"(?<![^\s\"'=])(?:~|\$HOME|\$\{{HOME\}}|{UNKNOWN})(?=/)")
_FILE_FLAG = re.compile(r"(?<!\S)(?:-f|--filename)[ =]+([\"']?)(?P<path>[^\s\"';|&]+)\1")
_BEFORE_FILE = r"(?<!\S)(?:-f|--filename|--values|cat|<)[ =]+[\"']?"
_RECURSIVE = re.compile(r"(?<!\S)(-R|--recursive)\b")
_SOME_FOLDER = "/some-folder"


def may_deploy(task: Task, key: str) -> bool:
    given = f"{task.written[key].value} {task.written['args'].value}"
    is_command = key.rpartition(".")[2] in MODULES
    return is_command and bool(_DEPLOYS.search(given) or (task.loops and "{{ item" in given))


def installs(call: Call, copies: Copies) -> Iterator[object]:
    written = _line(call)
    text = _OWN_OPTIONS.sub("", written.text)
    if not _PROGRAM.search(text):
        return
    repositories = call.playthrough.repositories
    repositories.update(pair for pair in _REPOSITORY.findall(text) if UNKNOWN not in pair[1])
    if (stdin := call.written("stdin")).text and _FROM_STDIN.search(text):
        if "--dry-run" not in text:
            call.files.used.clear()
            output, namespace = render(stdin, call.turn.scope), _NAMESPACE.search(text)
            yield call.install(objects.facts_of(call, output, namespace and namespace[1], KUBECTL))
        return
    start = call.text("chdir").text
    text = f"cd {shlex.quote(start)} && {text}" if start else text
    text, used = _with_copies(text, copies, start)
    text = _FILE_FLAG.sub(partial(_each_file, used, _HOME.sub(_SOME_FOLDER, start), text), text)
    added = (
        f"\nhelm repo add {name} {url}" for name, url in repositories.items() if f"{name}/" in text
    )
    project, run = call.files.project, call.playthrough
    reference = CommandsReference(
        written.with_value(_as_variables(text) + "".join(added)),
        run.path,
        project.playbook_dir if _is_local(call) else None,
        run.environment,
        copies=(
            (CHECKOUT, project.workspace.from_boundary(".")),
            *dict(pair for at, copy in used.items() for pair in _folders(at, copy)).items(),
            *((at, _path(c)) for at, c in used.items()),
        ),
    )
    rendered = {_path(copy): copy for copy in used.values() if not copy.is_verbatim}
    facts = {path: objects.facts_of_copy(copy, None) for path, copy in rendered.items()}
    values = {path: charts.values_of(copy) for path, copy in rendered.items()}
    for fact in run.context.load(reference):
        if isinstance(fact, Unit):
            load = partial(_load, call, fact, facts, values)
            fact = replace(
                fact, kind=KIND, load=load, revision=content_key([fact.revision, values, facts])
            )
        yield fact


def _as_variables(text: str) -> str:
    """Each has its own name, or what a file's name shows of one would be taken for all."""
    numbers = count()
    return re.sub(UNKNOWN, lambda _: f"${{UNKNOWN{next(numbers) or ''}}}", text)


def _line(call: Call) -> Field:
    if arguments := list(call.written("argv")):
        words = (call.spelt(argument) or "" for argument in arguments)
        return call.written("argv").with_value(shlex.join(words))
    written = call.task.written[call.key]
    written = written if written.text else call.written("cmd")
    return written.with_value(call.spelt(written))


def _is_local(call: Call) -> bool:
    run = call.turn.scope.run
    names = (call.task.written["delegate_to"].text, run.host and run.host.name, *run.groups)
    return (
        any(name in LOCALHOST for name in names)
        or run.variables["ansible_connection"].value == "local"
    )


def _with_copies(text: str, copies: Copies, start: str) -> tuple[str, dict[str, Copy]]:
    """The command with absolute paths and URLs for the files that it may name, and those files."""
    text, used = _HOME.sub(_SOME_FOLDER, text), {}
    words = set(re.findall(r"[^\s\"'=;,]+", text))
    here = _HOME.sub(_SOME_FOLDER, start)
    folders = tuple(_folder(join(here, word)) for word in words if here or "/" in word)
    for copy in copies:
        place = _HOME.sub(_SOME_FOLDER, copy.destination)
        is_named = place in words or (start and basename(place) in map(basename, words))
        if not (is_named or place.startswith(folders)):
            continue
        whole = join(_SOME_FOLDER, place.replace(UNKNOWN, "unknown"))
        # A word of which nothing is known is that file only where a file is expected.
        before = _BEFORE_FILE if place == UNKNOWN else r"(?<![^\s\"'=])"
        text = re.sub(
            rf"({before}){re.escape(place)}(?![^\s\"';])",
            r"\g<1>" + (copy.url or whole).replace("\\", ""),
            text,
        )
        if not copy.url:
            used[whole] = copy
    return text, used


def _folder(word: str) -> str:
    return f"{normpath(dirname(word) if '*' in word else word)}/"


def _each_file(used: Mapping[str, Copy], start: str, command: str, flag: re.Match[str]) -> str:
    """A folder or glob on the host holds only what was copied there, under its new names."""
    given = join(_SOME_FOLDER, join(start, flag["path"]).replace(UNKNOWN, "unknown"))
    below = (f"{given}/",) if _RECURSIVE.search(command) else ()
    inside = [
        place
        for place in used
        if place.endswith((".yaml", ".yml", ".json")) and place != given
        if fnmatchcase(place, given) or dirname(place) == given or place.startswith(below)
    ]
    return " ".join(f"-f {shlex.quote(place)}" for place in sorted(inside)) or flag[0]


def _folders(place: str, copy: Copy) -> Iterator[tuple[str, str]]:
    """A chart or kustomization is copied with its folder."""
    if copy.is_verbatim and basename(place) in ("Chart.yaml", *KUSTOMIZATION_FILES):
        yield dirname(place), parent(copy.path)


def _path(copy: Copy) -> str:
    """A text that a task spells out goes by the name of the task's file."""
    return copy.path or copy.call.at.locate().path


def _load(
    call: Call,
    unit: Unit,
    facts: Mapping[str, list[object]],
    values: Mapping[str, charts.Values],
    context: LoadContext,
) -> Iterator[object]:
    return map(call.marked, unit.load(_OnHost(context, facts, values)))


class _OnHost(Struct, frozen=True):
    """A context in which templates read as they were rendered."""

    inner: LoadContext
    facts: Mapping[str, list[object]]
    values: Mapping[str, charts.Values]

    @property
    def workspace(self) -> Workspace:
        return self.inner.workspace

    @property
    def options(self) -> Options:
        return self.inner.options

    @property
    def cache(self) -> Cache:
        return self.inner.cache

    def load(self, reference: Reference) -> Sequence[object]:
        if isinstance(reference, FilesReference):
            plain = tuple(path for path in reference.paths if path not in self.facts)
            own = (fact for path in reference.paths for fact in self.facts.get(path, ()))
            placed = [objects.placed(fact, reference.namespace) for fact in own]
            return [*placed, *self.inner.load(replace(reference, paths=plain))]
        if isinstance(reference, ChartReference):
            return self._chart(reference)
        return self.inner.load(reference)

    def _chart(self, chart: ChartReference) -> Sequence[object]:
        used = [item for item in chart.values if isinstance(item, str) and item in self.values]
        layers = [self.values[item] if item in used else [item] for item in chart.values]
        given = tuple(each for layer in layers for each in layer or ())
        chart = replace(chart, values=given, hides_values=chart.hides_values or None in layers)
        return [*self.inner.load(chart), Includes(frozenset(used))]
