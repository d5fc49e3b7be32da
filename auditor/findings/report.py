"""The outcome of an audit, as report formats receive it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct, field

from auditor.documents.editing import Replacement
from auditor.documents.source import Location
from auditor.findings.coverage import Coverage
from auditor.findings.finding import Level
from auditor.findings.rule import Rule
from auditor.findings.trace import NetworkChange, NetworkMap, Trace


class Place(Struct, frozen=True):
    """One that `feeds` the blamed line gives it its value.

    An `old` one lies on the old side of a comparison, so the file on disk may no longer match it.
    `needed` is the text there that a report may quote.
    """

    location: Location
    message: str = ""
    feeds: bool = False
    old: bool = False
    needed: tuple[str, ...] = ()


class Result(Struct, frozen=True):
    """A finding with its lines. `fingerprint` stays the same when lines move.

    `object` is the `Kind/namespace/name` that holds the blamed `field`, where there is one.
    `written_name` is its name in the file, before an overlay changes it. It is a note if it has a
    reason why nothing deploys it: `unused`.
    """

    rule: Rule
    level: Level
    message: str
    at: Place
    related: tuple[Place, ...]
    help: str
    assumption: str
    fingerprint: str
    clusters: tuple[str, ...]
    object: str = ""
    field: str = ""
    fix: Replacement | None = None
    written_name: str = ""
    unused: str = ""
    guesses_version: bool = False  # it assumes one that the input does not show
    flags: str = ""  # those of `check` that show it, where it was found by varying values
    cure: str = ""
    if_applied: Level | None = None  # the level that it would have, were it not `unused`
    is_unnamed: bool = False  # it is `unused` only in that nothing names it
    step: int = 0  # of the report's plan, from 1


class Omission(Struct, frozen=True):
    """Something that was not checked. An `accepted` one matches `accept-gaps`.

    `cause` is the `reason` in words that fit all of its kind. Unless it `is_gap` itself, it is a
    check that a gap leaves open.
    """

    subject: str
    what: str
    reason: str
    remedy: str
    location: Location | None
    accepted: bool
    advisory: bool
    clusters: tuple[str, ...]
    cause: str = ""
    is_gap: bool = False
    untouched: bool = False  # the change that is reviewed has nothing to do with it

    @property
    def fails_strict(self) -> bool:
        return not (self.accepted or self.advisory)

    @property
    def message(self) -> str:
        return f"{self.what}: {self.reason}"


class Failure(Struct, frozen=True):
    """Where the audit itself failed: a crash, a broken tool, a limit. The exit code becomes 2."""

    culprit: str
    message: str

    def __str__(self) -> str:
        return f"{self.culprit}: {self.message}"


class VersionUsed(Struct, frozen=True):
    product: str
    version: str
    basis: str
    assumed: bool

    def __str__(self) -> str:
        basis = f"assumed from {self.basis}" if self.assumed else f"from {self.basis}"
        return f"{self.product} {self.version} ({basis})"


class ChartUsed(Struct, frozen=True):
    """The version that a remote chart's range resolved to. An empty range takes the newest."""

    name: str
    range: str
    version: str

    def __str__(self) -> str:
        return f"{self.name} {self.version} (for {self.range or 'any version'})"


class UnitSummary(Struct, frozen=True):
    """A `deployed` unit was asked for by the object in `path` that `variant` names."""

    kind: str
    path: str
    variant: str
    deployed: bool
    objects: int


class ClusterSummary(Struct, frozen=True):
    """`basis` says why these units were taken for one cluster; `entries` lead to all of them."""

    name: str
    basis: str
    units: tuple[UnitSummary, ...]
    entries: tuple[str, ...]
    alone: bool
    objects: int
    nodes: int
    versions: tuple[VersionUsed, ...]
    charts: tuple[ChartUsed, ...] = ()
    unused: str = ""  # why nothing deploys these units


class Comparison(Struct, frozen=True):
    """`old` and `new` name the two sides. `remaining` counts the findings that both have."""

    old: str
    new: str
    gone: Sequence[Result]
    remaining: int
    network: Sequence[NetworkChange] | None = None

    @property
    def title(self) -> str:
        return f"Changes from {self.old} to {self.new}"


class Chore(Struct, frozen=True):
    text: str
    location: Location | None = None


class PlanStep(Struct, frozen=True):
    """One move of an upgrade. Its `chores` follow the findings that bear its number."""

    goal: str
    clusters: tuple[str, ...]
    chores: Sequence[Chore]


class BaselineUse(Struct, frozen=True):
    """How many findings a baseline held back, and how many of its entries are gone."""

    known: int
    stale: int


class Detail(Struct, frozen=True):
    """What a report for people is asked not to fold.

    That is the notes of some rules, all `gaps`, or under `strict` the gaps that fail.
    """

    notes_of: frozenset[str] = frozenset()
    gaps: bool = False
    strict: bool = False


class Report(Struct, frozen=True):
    """Paths in it are relative to `root`; `display_path` gives the form to print.

    With a `comparison`, `results` are only what is new, and all else describes the new side.
    `traces` answer `trace`; `broken_paths` illustrate findings, for a format that asks for them.
    """

    root: Path
    display_path: Callable[[str], str]
    rules: Sequence[Rule]
    clusters: Sequence[ClusterSummary]
    objects: int
    results: Sequence[Result]
    omissions: Sequence[Omission]
    failures: Sequence[Failure]
    suppressed: int
    comparison: Comparison | None = None
    baseline: BaselineUse | None = None
    traces: Sequence[Trace] = ()
    broken_paths: Sequence[Trace] = ()
    maps: Sequence[NetworkMap] = ()
    coverage: Coverage = field(default_factory=Coverage)
    varied: Mapping[str, int] = field(default_factory=dict)  # the renders spent on each package
    detail: Detail = Detail()
    plan: Sequence[PlanStep] = ()


class Format(Struct, frozen=True):
    """A way to print a report. `render` is also told whether its output may be coloured."""

    name: str
    render: Callable[[Report, bool], str]
    shows_paths: bool = False
