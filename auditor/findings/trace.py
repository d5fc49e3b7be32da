"""A traced path, as report formats receive it."""

from collections.abc import Sequence

from auditor.documents.source import Location
from auditor.records import record

OK, UNKNOWN, BROKEN = "ok", "unknown", "broken"


@record
class NodeRow:
    """Nodes that fare alike."""

    names: tuple[str, ...]
    state: str
    summary: str


@record
class Step:
    """`state` is `ok`, `unknown` or `broken`. `rule` is the one that has more to say, if any."""

    stage: str
    state: str
    summary: str
    location: Location | None
    rule: str = ""
    nodes: tuple[NodeRow, ...] = ()


@record
class Trace:
    origin: str
    destination: str
    steps: Sequence[Step]
    clusters: tuple[str, ...]

    @property
    def first_broken(self) -> Step | None:
        return next((step for step in self.steps if step.state == BROKEN), None)

    @property
    def state(self) -> str:
        states = {step.state for step in self.steps}
        return next((state for state in (BROKEN, UNKNOWN) if state in states), OK)
