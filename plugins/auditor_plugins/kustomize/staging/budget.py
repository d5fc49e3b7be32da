"""Bounds on one build. A base is staged once for each use, so a few small files can multiply."""

from collections import Counter

from auditor.records import record

MAX_DEPTH = 50
SPLIT_IT = "split it into smaller kustomizations, or exclude it"


@record
class Limit:
    most: int
    wording: str


KUSTOMIZATIONS = Limit(5_000, "uses of a kustomization")
VALUES = Limit(200_000, "values in its kustomizations")
OBJECTS = Limit(3_000, "objects")  # kustomize needs about a minute for these
BYTES = Limit(64_000_000, "bytes of files")
TRANSFORMATIONS = Limit(2_000_000, "runs of a transformer on an object")
MISSING_INPUTS = Limit(1_000, "inputs that are missing")


class TooLargeError(Exception):
    """Staging stops. The message is that of the finding."""


class Budget:
    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()

    def spend(self, limit: Limit, amount: int = 1) -> None:
        self._spent[limit.wording] += amount
        if self._spent[limit.wording] > limit.most:
            raise TooLargeError(f"the build has more than {limit.most:,} {limit.wording}")

    def spend_on_kustomization(self, data: object, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise TooLargeError(f"the build has more than {MAX_DEPTH} levels of kustomizations")
        self.spend(KUSTOMIZATIONS)
        pending = [data]
        while pending:
            self.spend(VALUES)
            value = pending.pop()
            if isinstance(value, str):
                self.spend(BYTES, len(value))
            elif isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value
