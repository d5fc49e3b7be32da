"""How the engine reports what is not a finding."""

import os
import sys
from collections.abc import Iterable

from msgspec import Struct

from auditor.findings.report import Failure
from auditor.sources.units import UsageError


def suggestion(word: str, known: Iterable[str]) -> str:
    import difflib

    close = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


class Failures:
    """Collects crashes of rules and plugins, so that the others still run."""

    def __init__(self) -> None:
        self._seen: set[Failure] = set()

    def add(self, culprit: str, message: str) -> None:
        self._seen.add(Failure(culprit, message))

    def guard(self, culprit: str) -> "_Guard":
        return _Guard(self, culprit)

    def sorted(self) -> list[Failure]:
        return sorted(self._seen, key=str)


class _Guard(Struct):
    """Every rule runs in one on every cluster, and `contextmanager` costs more than most rules."""

    failures: Failures
    culprit: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if error is None or isinstance(error, UsageError):
            return False
        if not isinstance(error, Exception | SystemExit):
            return False
        if os.environ.get("CLUSTER_AUDITOR_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        self.failures.add(self.culprit, f"crashed with {type(error).__name__}: {error}")
        return True
