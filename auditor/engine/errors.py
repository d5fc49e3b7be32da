"""How the engine reports what is not a finding."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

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

    @contextmanager
    def guard(self, culprit: str) -> Iterator[None]:
        try:
            yield
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            if os.environ.get("CLUSTER_AUDITOR_TRACEBACK"):
                sys.excepthook(type(error), error, error.__traceback__)
            self.add(culprit, f"crashed with {type(error).__name__}: {error}")

    def sorted(self) -> list[Failure]:
        return sorted(self._seen, key=str)
