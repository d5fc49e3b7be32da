"""Has Helm evaluate templates, many in one run.

A template that is not evaluated yet raises `PendingError`. `Evaluator.complete` gathers those of
a whole task, runs Helm, and starts the task again.
"""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from auditor.api import InputError, LoadContext
from auditor.documents.limits import RAISE_LIMITS, scaled
from auditor.documents.workspace import join
from auditor.external.errors import IncompleteError
from auditor.sources.references import Evaluated, Template, TemplatesReference
from auditor_plugins.deployers.helmfile.templates.translation import (
    ABOUT_FILES,
    UNKNOWN,
    UNKNOWN_PREFIX,
    translate,
)

T = TypeVar("T")
R = TypeVar("R")

_MAX_RUNS = 400
_MAX_QUESTIONS = 60
_END = "\ue003"
_QUESTION = re.compile(r"helmfile-asks:([\w+/=]*):")
_PLAIN_QUESTION = re.compile(rf'\b({"|".join(ABOUT_FILES)})\s+"([^"\\]*)"')
_FORMATTED_QUESTION = re.compile(
    rf'\b({"|".join(ABOUT_FILES)})\s+\(\s*printf\s+"((?:[^"\\%]|%s)*)"((?:\s+\.[\w.]+)+)\s*\)'
)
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
        self._answers: dict[tuple[str, str], dict[str, object]] = {}
        self._spelt: dict[int, tuple[object, str]] = {}
        self._translate = cache(translate)
        self._runs = 0

    def complete(self, task: Callable[[], T]) -> T:
        """Raises `IncompleteError`."""
        while True:
            with suppress(PendingError):
                return task()
            self._spelt.clear()
            while self._pending:
                self._run()

    def evaluate(
        self, text: str, folder: str, data: dict[str, Any], *, marked: bool = False
    ) -> Output:
        job = _Job(text, folder, marked, tuple(map(self._spell, data.values())))
        if job not in self._outputs:
            self._pending[job] = data
            self._foresee(job, data)
            raise PendingError
        return self._outputs[job]

    def _spell(self, data: object) -> str:
        if id(data) not in self._spelt:
            self._spelt[id(data)] = data, repr(data)
        return self._spelt[id(data)][1]

    def _run(self) -> None:
        self._runs += 1
        if self._runs > (limit := scaled(_MAX_RUNS)):
            raise IncompleteError(
                f"its templates need more than {limit} runs of Helm", RAISE_LIMITS
            )
        jobs = list(self._pending)
        templates = tuple(Template(self._text(job), self._pending[job]) for job in jobs)
        facts = self._context.load(TemplatesReference(templates, _functions()))
        for result in (fact for fact in facts if isinstance(fact, Evaluated)):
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
        names = self._workspace.names(job.folder)
        helpers = [self._file(join(job.folder, n)) for n in names if re.fullmatch(r"_.*\.tpl", n)]
        answers = _encoded(json.dumps(self._answers_for(job), sort_keys=True))
        return (
            f"{self._translate(job.text, marked=job.marked)}{_END}"
            f"{''.join(map(self._translate, helpers))}"
            f'{{{{ define "helmfile.answers" }}}}{answers}{{{{ end }}}}'
        )

    def _answers_for(self, job: _Job) -> dict[str, object]:
        if (job.text, job.folder) not in self._answers:
            self._answers[job.text, job.folder] = {}
            for function, path in _PLAIN_QUESTION.findall(job.text):
                self._answer(job, function, path)
        return self._answers[job.text, job.folder]

    def _foresee(self, job: _Job, data: dict[str, Any]) -> None:
        """A path that is made of a release's fields would cost one run for each release."""
        texts = [job.text, *self._answers_for(job).values()]
        formatting = " ".join(text for text in texts if isinstance(text, str) and "printf" in text)
        for function, form, names in dict.fromkeys(_FORMATTED_QUESTION.findall(formatting)):
            with suppress(LookupError, TypeError):
                parts = tuple(reduce(getitem, name.split(".")[1:], data) for name in names.split())
                if all(isinstance(part, str) for part in parts):
                    self._answer(job, function, form % parts)

    def _learn(self, job: _Job, error: str) -> bool:
        """Whether the error was a question, which now has its answer."""
        question, answers = _QUESTION.search(error), self._answers_for(job)
        if not question or question[1] in answers or len(answers) > _MAX_QUESTIONS:
            return False
        with suppress(ValueError):
            function, _, argument = b64decode(question[1]).decode().partition(":")
            self._answer(job, function, argument)
        return question[1] in answers

    def _answer(self, job: _Job, function: str, argument: str) -> None:
        workspace, path = self._workspace, join(job.folder, argument)
        answer: object
        if function == "tpl":
            answer = self._translate(argument)
        elif UNKNOWN_PREFIX in argument or argument.startswith("/"):
            answer = UNKNOWN
        elif function == "readFile":
            answer = text = self._file(path)
            if "{{" in text and "tpl" in job.text:
                self._answer(job, "tpl", text)
        elif function in ("isFile", "isDir"):
            answer = workspace.is_file(path) if function == "isFile" else workspace.is_folder(path)
        else:
            is_folder = {n: workspace.is_folder(join(path, n)) for n in workspace.names(path)}
            entries = [{"Name": name, "IsDir": folder} for name, folder in is_folder.items()]
            files = [join(argument, name) for name, folder in is_folder.items() if not folder]
            answer = files if function == "readDir" else entries
        self._answers_for(job)[_encoded(f"{function}:{argument}")] = answer

    def _file(self, path: str) -> str:
        try:
            text = self._workspace.read(path).text
        except InputError:
            return UNKNOWN
        self.read.add(path)
        return text


def _encoded(text: str) -> str:
    return b64encode(text.encode(errors="replace")).decode()


@cache
def _functions() -> str:
    return Path(__file__).with_name("functions.tpl").read_text(encoding="utf-8")
