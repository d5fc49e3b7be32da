"""Runs helm or kustomize, and tells a program that refuses its input from one that is broken."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import Lock

from msgspec import Struct

from auditor.documents.limits import RAISE_LIMITS
from auditor.documents.observations import note_unrepeatable
from auditor.documents.workspace import parent
from auditor.external.allowance import Allowance
from auditor.external.errors import IncompleteError
from auditor.external.programs import Outcome, Program
from auditor.external.scratch import scratch_folder

_REFUSAL = re.compile(r"^(?:Error|error|panic): ", re.MULTILINE)


class Render(Struct, frozen=True):
    """`refusal` is what the program says of input that it refuses. It may quote secrets."""

    stdout: bytes
    refusal: str = ""


class Renderer:
    """A `Render` follows from the input and the `identity`, so it may be cached.

    Every other outcome raises `IncompleteError`. `identify` is an observed call of `identity_of`.
    `sample` is a command with its files, which any working copy of the program renders. Keep a
    renderer for no longer than one audit.
    """

    def __init__(
        self,
        name: str,
        identify: Callable[[], str],
        sample: tuple[Sequence[str], Mapping[str, bytes]],
    ) -> None:
        """Raises `MissingProgramError`."""
        self._name, self._program = name, Program.find(name)
        self._identify = identify
        self._try_sample = partial(_sound_output, name, self._program, *sample)
        self._checks: dict[Callable[[], str], str | IncompleteError] = {}
        self._checking = Lock()
        self._has_rendered = False

    @property
    def identity(self) -> str:
        return self._check(self._identify)

    def render(
        self, arguments: Sequence[str], files: Mapping[str, bytes], allowance: Allowance
    ) -> Render:
        """Run in a private folder that holds only these files."""
        try:
            return self._render(arguments, files, allowance)
        except IncompleteError:
            note_unrepeatable()  # also if the report is complete without this unit
            raise

    def _render(
        self, arguments: Sequence[str], files: Mapping[str, bytes], allowance: Allowance
    ) -> Render:
        outcome = _run(self._name, self._program, arguments, files, allowance)
        if outcome.succeeded and outcome.stdout:
            self._has_rendered = True
        elif not self._has_rendered:
            # Any other outcome says something of the input only if the program renders sound input.
            self._check(self._try_sample)
        if outcome.succeeded:
            return Render(outcome.stdout)
        # Warnings and debug lines come before the error.
        refusal = _REFUSAL.search(outcome.stderr)
        if refusal is None:
            reason = f"`{self._name}` ended without a result, as if it was killed"
            raise IncompleteError(reason, "check the machine's memory, and run again")
        return Render(outcome.stdout, outcome.stderr[refusal.start() :].strip())

    def _check(self, check: Callable[[], str]) -> str:
        """Each is made once, so that a stall is waited for once."""
        with self._checking:
            if check not in self._checks:
                try:
                    self._checks[check] = check()
                except IncompleteError as error:
                    self._checks[check] = error
        if isinstance(checked := self._checks[check], IncompleteError):
            raise IncompleteError(checked.reason, checked.remedy)
        return checked


def identity_of(name: str, *version_arguments: str) -> str:
    """With the version, since a version manager's shim stays while what it runs changes."""
    program = Program.find(name)
    return f"{program.identity}:{_sound_output(name, program, version_arguments, {})}"


def _sound_output(
    name: str, program: Program, arguments: Sequence[str], files: Mapping[str, bytes]
) -> str:
    """Of a run that must print something. It has none of the user's files, so it may be quoted."""
    outcome = _run(name, program, arguments, files, Allowance.for_rendering(0))
    printed = outcome.stdout.decode(errors="replace")
    if outcome.succeeded and printed:
        return printed
    said = outcome.stderr.strip() or printed.strip()
    cause = said.partition("\n")[0][:200] or "it ends without a word"
    raise IncompleteError(f"`{name}` does not work: {cause}", f"repair or reinstall {program.path}")


def _run(
    name: str,
    program: Program,
    arguments: Sequence[str],
    files: Mapping[str, bytes],
    allowance: Allowance,
) -> Outcome:
    try:
        with scratch_folder() as folder:
            for inner in set(map(parent, files)):
                (folder / inner).mkdir(parents=True, exist_ok=True)
            for path, content in files.items():
                (folder / path).write_bytes(content)
            outcome = program.run(
                arguments, folder, seconds=allowance.clock_seconds, allowance=allowance
            )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "a name holds a character it may not"
        reason = f"`{name}` could not be run on a copy of it: {cause.lower()}"
        raise IncompleteError(reason, "check the program and the temporary folder") from error
    if outcome.stopped:
        raise IncompleteError(f"`{name}` gave {outcome.stderr}", RAISE_LIMITS)
    return Outcome(outcome.succeeded, outcome.stdout, outcome.stderr.replace(str(folder), ""))
