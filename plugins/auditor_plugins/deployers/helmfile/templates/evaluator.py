"""Has Helm evaluate templates, many in one run.

A template that is not evaluated yet raises `PendingError`. `Evaluator.complete` gathers those of
a whole task, runs Helm, and starts the task again.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import cache, reduce
from itertools import product
from operator import getitem
from typing import Any, TypeVar

from msgspec import Struct, field

from auditor.api import InputError, LoadContext
from auditor.documents.go_templates import ACTION
from auditor.documents.limits import RAISE_LIMITS, scaled
from auditor.documents.workspace import join
from auditor.external.errors import IncompleteError
from auditor.sources.references import Template
from auditor.sources.units import Pause
from auditor_plugins.deployers.helmfile.templates.batching import evaluated
from auditor_plugins.deployers.helmfile.templates.translation import ABOUT_FILES, UNKNOWN, translate

T = TypeVar("T")
R = TypeVar("R")

_MAX_RUNS = 400
_MAX_QUESTIONS = 60
_END = "\ue003"
_QUESTION = re.compile(r"helmfile-asks:([\w+/=]*):")
_PLAIN_QUESTION = re.compile(rf'\b({"|".join(ABOUT_FILES)})\s+"([^"\\]*)"')
_COMPUTED_QUESTION = re.compile(rf"\b({'|'.join(ABOUT_FILES)})\s+[($]")
_PATH = re.compile(r'"((?:[\w./-]|%s)*[./](?:[\w./-]|%s)*)"((?:\s+\$?\.[\w.]+)*)')
_OF_RELEASE = re.compile(r"\bRelease\b(?:\.(\w+))?")
# By name, or with all of `.Environment`, `.` or `$`.
_REACHES_VALUES = re.compile(r"Values|Environment(?!\.\w)|\.(?!\w)|\$(?!\.?\w)")
_ERROR_LINE = re.compile(r"gotpl:(\d+)")


class PendingError(Exception):
    pass


class Output(Struct, frozen=True):
    """`failed_line` counts from 1, and is 0 on success."""

    text: str = ""
    failed_line: int = 0


class _Job(Struct, frozen=True):
    """Paths in the text start at `folder`. `data` stands for the data."""

    text: str
    folder: str
    marked: bool
    data: tuple[str, ...]


class _Known(Struct):
    """Of one text: its answers, all `code` that it may run, and how often it has `asked`."""

    code: dict[str, set[str]] = field(default_factory=dict)  # with the fields of `.Release` in it
    answers: dict[str, object] = field(default_factory=dict)
    asked: int = 0
    reaches_values: bool = False

    def add(self, code: str) -> None:
        self.code[code] = set(_OF_RELEASE.findall(code))
        self.reaches_values |= any(_REACHES_VALUES.search(it[0]) for it in ACTION.finditer(code))


def each(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like `map`, but goes on past an item that is pending, so that one run serves them all."""
    results, is_pending = [], False
    for item in items:
        try:
            results.append(function(item))
        except PendingError:
            is_pending = True
    if is_pending:
        raise PendingError
    return results


class Evaluator:
    """`read` holds the files that templates have read."""

    def __init__(self, context: LoadContext) -> None:
        self.read: set[str] = set()
        self._context, self._workspace = context, context.workspace
        self._outputs: dict[_Job, Output] = {}
        self._pending: dict[_Job, dict[str, Any]] = {}
        self._texts: dict[tuple[str, str], _Known] = {}
        self._spelt: dict[int, tuple[object, str]] = {}
        self._translate = cache(translate)
        self._runs = 0

    def complete(self, task: Callable[[], T]) -> Generator[Pause, None, T]:
        """Raises `IncompleteError`."""
        while True:
            with suppress(PendingError):
                return task()
            self._spelt.clear()
            while self._pending:
                yield from self._run()

    def evaluate(
        self, text: str, folder: str, data: dict[str, Any], *, marked: bool = False
    ) -> Output:
        known = self._known(text, folder)
        if not known.reaches_values:  # They are large, and Helm copies them for each template.
            data = _without_values(data)
        # A release's chart is filled in late, and few templates need evaluating again for that.
        used = {"Name", "Namespace"}.union(*known.code.values())
        release = {k: v for k, v in data.get("Release", {}).items() if used & {k, ""}}
        spelt = (self._spell(value) for key, value in data.items() if key != "Release")
        job = _Job(text, folder, marked, (*spelt, repr(release)))
        if job not in self._outputs:
            self._pending[job] = data
            self._foresee(job, data)
            raise PendingError
        return self._outputs[job]

    def _spell(self, data: object) -> str:
        if id(data) not in self._spelt:
            self._spelt[id(data)] = data, repr(data)
        return self._spelt[id(data)][1]

    def _run(self) -> Iterator[Pause]:
        self._runs += 1
        if self._runs > (limit := scaled(_MAX_RUNS)):
            raise IncompleteError(
                f"its templates need more than {limit} runs of Helm", RAISE_LIMITS
            )
        jobs = list(self._pending)
        templates = [Template(self._text(job), self._pending[job]) for job in jobs]
        for result in (yield from evaluated(templates, self._context)):
            job = jobs[result.index]
            if result.error:
                # Those before it are sound, so they wait until no other can stop the run.
                for sound in jobs[: result.index]:
                    self._pending[sound] = self._pending.pop(sound)
                if self._learn(job, result.error):
                    return
            line = _ERROR_LINE.search(result.error)
            failed_line = int(line[1]) if line else int(bool(result.error))
            self._outputs[job] = Output(result.text.partition(_END)[0], failed_line)
            del self._pending[job]

    def _text(self, job: _Job) -> str:
        """The template, then what it may include: Helmfile's `_*.tpl` files, and the answers."""
        answers = _encoded(json.dumps(self._known(job.text, job.folder).answers, sort_keys=True))
        return (
            f"{self._translate(job.text, marked=job.marked)}{_END}"
            f"{''.join(map(self._translate, self._helpers(job.folder)))}"
            f'{{{{ define "helmfile.answers" }}}}{answers}{{{{ end }}}}'
        )

    def _helpers(self, folder: str) -> list[str]:
        names = self._workspace.names(folder)
        return [self._file(join(folder, name)) for name in names if re.fullmatch(r"_.*\.tpl", name)]

    def _known(self, text: str, folder: str) -> _Known:
        if (text, folder) not in self._texts:
            known = self._texts[text, folder] = _Known()
            for code in (text, *self._helpers(folder)):
                known.add(code)
            for function, path in _PLAIN_QUESTION.findall(text):
                self._answer(text, folder, function, path)
        return self._texts[text, folder]

    def _foresee(self, job: _Job, data: dict[str, Any]) -> None:
        """A path that is made of a release's fields would cost one run for each release."""
        for code in list(self._known(job.text, job.folder).code):
            functions = sorted(set(_COMPUTED_QUESTION.findall(code)))
            for function, (form, names) in product(functions, _PATH.findall(code)):
                with suppress(LookupError, TypeError):
                    parts = [reduce(getitem, name.split(".")[1:], data) for name in names.split()]
                    if all(isinstance(part, str) for part in parts) and (parts or "/" in form):
                        self._answer(job.text, job.folder, function, form % tuple(parts))

    def _learn(self, job: _Job, error: str) -> bool:
        """Whether the error was a question, which now has its answer."""
        question, known = _QUESTION.search(error), self._known(job.text, job.folder)
        if not question or question[1] in known.answers or known.asked > _MAX_QUESTIONS:
            return False
        known.asked += 1
        with suppress(ValueError):
            function, _, argument = b64decode(question[1]).decode().partition(":")
            self._answer(job.text, job.folder, function, argument)
        return question[1] in known.answers

    def _answer(self, text: str, folder: str, function: str, argument: str) -> None:
        workspace, path, known = self._workspace, join(folder, argument), self._known(text, folder)
        answer: object
        if function == "tpl":
            answer = self._translate(argument)
            known.add(argument)
        elif argument.startswith("/"):
            answer = UNKNOWN
        elif function == "readFile":
            answer = content = self._file(path)
            if "{{" in content and "tpl" in text:
                self._answer(text, folder, "tpl", content)
        elif function in ("isFile", "isDir"):
            answer = workspace.is_file(path) if function == "isFile" else workspace.is_folder(path)
        else:
            is_folder = {n: workspace.is_folder(join(path, n)) for n in workspace.names(path)}
            entries = [{"Name": name, "IsDir": is_dir} for name, is_dir in is_folder.items()]
            files = [join(argument, name) for name in is_folder if not is_folder[name]]
            answer = files if function == "readDir" else entries
        known.answers[_encoded(f"{function}:{argument}")] = answer

    def _file(self, path: str) -> str:
        try:
            text = self._workspace.read(path).text
        except InputError:
            return UNKNOWN
        self.read.add(path)
        return text


def _without_values(data: dict[str, Any]) -> dict[str, Any]:
    about = data["Environment"] | {"Values": None}
    return data | {"Values": None, "StateValues": None, "Environment": about}


def _encoded(text: str) -> str:
    return b64encode(text.encode(errors="replace")).decode()
