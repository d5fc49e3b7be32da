"""Notes what a run learns from the machine, so that a later run can tell that it still holds."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from importlib import import_module
from typing import TypeVar, TypeVarTuple

from msgspec import Struct, field

Arguments = TypeVarTuple("Arguments")
Answer = TypeVar("Answer")
Question = tuple[str, str, tuple[str | int | bool | None, ...]]  # module, function and arguments


class Observations(Struct):
    """It is not `repeatable` once a pipe was read, or a question got a second answer."""

    answers: dict[Question, bytes] = field(default_factory=dict)
    repeatable: bool = True

    def digests(self) -> list[tuple[Question, bytes]]:
        return [(question, _digest(answer)) for question, answer in self.answers.items()]


_watching: list[Observations] = []
_functions: dict[tuple[str, str], Callable[..., object]] = {}


def observed(function: Callable[[*Arguments], Answer]) -> Callable[[*Arguments], Answer]:
    """For a function that looks at the machine, changes nothing, and takes only scalars."""
    name = function.__module__, function.__name__
    _functions[name] = function

    @wraps(function)
    def look(*arguments: *Arguments) -> Answer:
        if not _watching:
            return function(*arguments)
        try:
            answer = function(*arguments)
        except Exception as error:
            _note((*name, arguments), error)  # type: ignore[arg-type]
            raise
        _note((*name, arguments), answer)  # type: ignore[arg-type]
        return answer

    return look


@contextmanager
def watching() -> Iterator[Observations]:
    """What all threads observe meanwhile."""
    _watching.append(Observations())
    try:
        yield _watching[-1]
    finally:
        _watching.pop()


def note_unrepeatable() -> None:
    for seen in _watching:
        seen.repeatable = False


def still_hold(digests: Iterable[tuple[Question, bytes]]) -> bool:
    return all(_digest_now(question) == digest for question, digest in digests)


def _note(question: Question, answer: object) -> None:
    given = _as_bytes(answer)
    if _watching and _watching[-1].answers.setdefault(question, given) != given:
        note_unrepeatable()


def _digest_now(question: Question) -> bytes | None:
    module, name, arguments = question
    if (module, name) not in _functions and module.startswith(("auditor.", "auditor_plugins.")):
        with suppress(ImportError):
            import_module(module)
    if (module, name) not in _functions:
        return None
    try:
        answer = _functions[module, name](*arguments)
    except Exception as error:
        answer = error
    return _digest(_as_bytes(answer))


def _as_bytes(answer: object) -> bytes:
    return answer if isinstance(answer, bytes) else ascii(answer).encode()


def _digest(answer: bytes) -> bytes:
    import hashlib  # it loads OpenSSL, which a quick audit can do without

    return hashlib.sha256(answer).digest()
