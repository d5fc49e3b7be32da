"""Runs kustomize on staged files, and remembers the outcome by their content."""

import json
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.api import InputError, SourceFile, parse
from auditor.documents.dialects import KUBECTL
from auditor.documents.source import LimitError
from auditor.external.allowance import Allowance
from auditor.external.cache import Cache, digest
from auditor.external.errors import MissingProgramError
from auditor.external.programs import Program
from auditor.records import record
from auditor_plugins.kustomize.staging.plan import TOP, Entry, Plan

_SECTION = "kustomize-builds"
_SECONDS_FOR_1000_OBJECTS = 15  # twice what they take; it grows with the square of their number


@record
class Result:
    """The built objects, or kustomize's `error`, which may quote secrets.

    `stopped` says why there is neither, such as a timeout. If it is `past_limit`, the input is
    the cause, and not a busy machine.
    """

    objects: list[dict[str, Any]]
    error: str = ""
    stopped: str = ""
    past_limit: bool = False


def run_kustomize(plan: Plan, cache: Cache, left_out: Iterable[Entry] = ()) -> Result:
    """Raises `MissingProgramError`."""
    program, verb = _find_program()
    files = plan.render(left_out)
    key = digest(program.identity, *(part for entry in files.items() for part in entry))
    if (stored := cache.get(_SECTION, key)) is not None:
        return Result(*json.loads(stored))
    result = _run(program, verb, files, _allowance(plan))
    if not result.stopped:
        cache.put(_SECTION, key, json.dumps([result.objects, result.error], default=str).encode())
    return result


def _allowance(plan: Plan) -> Allowance:
    """It goes by what is written, or a runaway would raise its own."""
    size, objects = plan.written_size
    base = Allowance.for_rendering(size)
    extra = int(_SECONDS_FOR_1000_OBJECTS * (objects / 1000) ** 2)
    return replace(base, processor_seconds=base.processor_seconds + extra)


def _find_program() -> tuple[Program, str]:
    try:
        return Program.find("kustomize"), "build"
    except MissingProgramError as missing:
        try:
            return Program.find("kubectl"), "kustomize"
        except MissingProgramError:
            raise missing from None


def _run(program: Program, verb: str, files: Mapping[str, bytes], allowance: Allowance) -> Result:
    with tempfile.TemporaryDirectory(prefix="cluster-auditor-") as scratch:
        stage = Path(scratch).resolve()
        for name, content in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_bytes(content)
        outcome = program.run(
            [verb, TOP], stage, seconds=allowance.clock_seconds, allowance=allowance
        )
    if outcome.stopped:
        return Result([], stopped=f"kustomize gave {outcome.stderr}", past_limit=outcome.past_limit)
    if outcome.succeeded:
        return _read_output(outcome.stdout)
    lines = outcome.stderr.replace(str(stage), "").splitlines()
    for index, line in enumerate(lines):
        if line.startswith(("Error: ", "error: ", "panic: ")):
            return Result([], "\n".join(lines[index:]))
    # Killed, or a version manager's shim with nothing behind it: no fault of the input.
    return Result([], stopped=f"`{Path(program.path).name}` stopped without a result")


def _read_output(stdout: bytes) -> Result:
    objects = []
    for item in parse(SourceFile("", stdout.decode(errors="replace")), KUBECTL):
        if isinstance(item, InputError):
            reason = f"kustomize's output cannot be read: {item.message}"
            return Result([], stopped=reason, past_limit=isinstance(item, LimitError))
        if isinstance(item.data, dict):
            objects.append(item.data)
    return Result(objects)
