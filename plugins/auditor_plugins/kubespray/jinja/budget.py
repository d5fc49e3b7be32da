"""Bounds on the work that an inventory's templates may cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from auditor.documents.fields import Opaque
from auditor.records import record

MAX_SIZE = 1_000_000  # characters and items in one value
STEPS_PER_VARIABLE = 100_000
STEPS_PER_INVENTORY = 1_000_000
STEPS_PER_HOST = 300
SIZE_PER_STEP = 200  # copying is cheap beside interpreting


@record
class Undefined(Opaque):
    """What Ansible would call undefined, so that `default` and `is defined` can tell."""


class Unknowable(Exception):
    """Ends an evaluation whose result the files do not decide. The reason never quotes a value."""

    def __init__(self, reason: str | Opaque) -> None:
        super().__init__()
        self.value = Opaque(reason) if isinstance(reason, str) else reason


class Budget:
    """Counts steps, not seconds, so that a result does not depend on the machine."""

    def __init__(self, hosts: int = 0) -> None:
        self.depth = 0
        self._total = STEPS_PER_INVENTORY + STEPS_PER_HOST * hosts
        self._left = 0

    @contextmanager
    def evaluation(self) -> Iterator[None]:
        """The variables that one variable needs share its allowance."""
        if not self.depth:
            # Plain values stay readable after templates have used up the total.
            self._left = max(min(STEPS_PER_VARIABLE, self._total), STEPS_PER_HOST)
        self.depth += 1
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)
            self.depth -= 1

    def spend(self, steps: int) -> None:
        self._total -= min(steps, max(self._left, 0))
        self._left -= steps
        if self._left < 0:
            raise Unknowable("it takes too much work to evaluate")


_CURRENT: ContextVar[Budget] = ContextVar("budget")


def spend(steps: int) -> None:
    _CURRENT.get().spend(steps)


def allocate(size: int) -> None:
    """Pay for a value of this size, before making it."""
    if size > MAX_SIZE:
        raise Unknowable(f"it builds a value of over {MAX_SIZE:,} characters or items")
    spend(1 + max(size, 0) // SIZE_PER_STEP)
