"""Runs kustomize on staged files, and remembers the outcome by their content."""

import json
from collections.abc import Iterable
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import InputError, SourceFile, parse
from auditor.documents.dialects import KUBECTL
from auditor.documents.limits import RAISE_LIMITS
from auditor.documents.observations import observed
from auditor.documents.source import LimitError
from auditor.external.allowance import Allowance
from auditor.external.cache import Cache, digest
from auditor.external.errors import IncompleteError, MissingProgramError
from auditor.external.renderers import Renderer, identity_of
from auditor_plugins.sources.kustomize.plan import TOP, Entry, Plan

_SECTION = "kustomize-builds-2"
_SECONDS_FOR_1000_OBJECTS = 15  # twice what they take; it grows with the square of their number
_SAMPLE = {f"{TOP}/kustomization.yaml": b"configMapGenerator: [{name: sample}]\n"}
_REINSTALL = "repair or reinstall kustomize"


class Result(Struct, frozen=True):
    """The built objects, or kustomize's `error`, which may quote secrets."""

    objects: list[dict[str, Any]]
    error: str = ""


def run_kustomize(
    plan: Plan, cache: Cache, left_out: Iterable[Entry] = (), base: str = ""
) -> Result:
    """Raises `IncompleteError`."""
    renderer, command, identity = _program_of_audit(cache)
    files = plan.render(left_out, base)
    key = digest(identity, *(part for entry in files.items() for part in entry))
    with _lock:
        # Units that differ only in their variables wait for one build.
        running = _running.setdefault(key, Lock())
    with running:
        if (stored := cache.get(_SECTION, key)) is not None:
            return Result(*json.loads(stored))
        render = renderer.render(command, files, _allowance(plan))
        result = Result([], render.refusal) if render.refusal else Result(_objects(render.stdout))
        if not (result.objects or result.error):
            _confirm_that_it_prints(renderer, command)
        cache.put(_SECTION, key, json.dumps([result.objects, result.error], default=str).encode())
        return result


def _allowance(plan: Plan) -> Allowance:
    """It goes by what is written, or a runaway would raise its own."""
    size, objects = plan.written_size
    base = Allowance.for_rendering(size)
    extra = int(_SECONDS_FOR_1000_OBJECTS * (objects / 1000) ** 2)
    return replace(base, processor_seconds=base.processor_seconds + extra)


# Each audit has a `Cache` object of its own.
_programs: WeakKeyDictionary[Cache, tuple[Renderer, list[str], str] | IncompleteError]
_programs = WeakKeyDictionary()
_running: "WeakValueDictionary[str, Lock]" = WeakValueDictionary()
_lock = Lock()


def _program_of_audit(cache: Cache) -> tuple[Renderer, list[str], str]:
    """A failure is kept too, so that a stalled program is waited for only once."""
    with _lock:
        if cache not in _programs:
            try:
                renderer, command = _find_program()
                _programs[cache] = renderer, command, renderer.identity
            except IncompleteError as error:
                # A copy, since a traceback would keep the audit alive.
                _programs[cache] = IncompleteError(error.reason, error.remedy)
        program = _programs[cache]
    if isinstance(program, IncompleteError):
        raise IncompleteError(program.reason, program.remedy)
    return program


def _find_program() -> tuple[Renderer, list[str]]:
    try:
        command = ["build", TOP]
        return Renderer("kustomize", _kustomize_identity, (command, _SAMPLE)), command
    except MissingProgramError as missing:
        try:
            command = ["kustomize", TOP]
            return Renderer("kubectl", _kubectl_identity, (command, _SAMPLE)), command
        except MissingProgramError:
            raise missing from None


@observed
def _kustomize_identity() -> str:
    return identity_of("kustomize", "version")


@observed
def _kubectl_identity() -> str:
    return identity_of("kubectl", "version", "--client")


def _confirm_that_it_prints(renderer: Renderer, command: list[str]) -> None:
    """A sound build may be empty, but so is every build of a stub that exits with 0."""
    if not _objects(renderer.render(command, _SAMPLE, Allowance.for_rendering(0)).stdout):
        raise IncompleteError("`kustomize` does not work: it prints no objects", _REINSTALL)


def _objects(stdout: bytes) -> list[dict[str, Any]]:
    objects = []
    for item in parse(SourceFile("", stdout.decode(errors="replace")), KUBECTL):
        if isinstance(item, InputError):
            remedy = RAISE_LIMITS if isinstance(item, LimitError) else _REINSTALL
            raise IncompleteError(f"kustomize's output cannot be read: {item.message}", remedy)
        if isinstance(item.data, dict) and "kind" in item.data:
            objects.append(item.data)
    return objects
