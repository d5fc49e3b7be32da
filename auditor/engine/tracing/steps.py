"""Follows an itinerary, and joins its hops with the findings about the objects on the way."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from auditor.documents.fields import Field, line_in_file
from auditor.engine.results.examination import Raised
from auditor.engine.tracing.questions import Itinerary
from auditor.findings.breaks import Breaks, Journey, Stage
from auditor.findings.finding import Finding, Level, NotChecked
from auditor.findings.trace import NodeRow, Step, Trace
from auditor.model.candidates import Candidates
from auditor.model.cluster import Cluster, grouped
from auditor.model.resources import Resource
from auditor.network.path.hops import Hop, NodeState, State, Through, why_unknown
from auditor.network.path.whole import path_of

_WORST_FIRST = (State.BROKEN, State.UNKNOWN, State.OK)


class Tracer:
    def __init__(
        self, cluster: Cluster, findings: Sequence[Raised], questions: Sequence[NotChecked] = ()
    ) -> None:
        self._cluster = cluster
        self._breaking: dict[object, list[tuple[Breaks, Hop]]] = {}
        for rule, found in findings:
            self._note(found.breaks, _state(found), found.message, found.at.field, rule.id)
        for open_one in questions:
            summary = f"{open_one.what} is not known: {why_unknown(cluster, open_one.gap)}"
            self._note(open_one.may_break, State.UNKNOWN, summary, open_one.at)
        self._by_blame = {
            (rule.id, found.at.field.identity): (rule, found) for rule, found in findings
        }

    def _note(
        self, breaks: Sequence[Breaks], state: State, summary: str, at: Field | None, rule: str = ""
    ) -> None:
        for each in breaks:
            nodes = {name: NodeState(state, fate) for name, fate in each.nodes.items()}
            hop = Hop(each.stage or Stage.ROUTE, state, summary, at, rule, nodes)
            self._breaking.setdefault(_key(each.subject), []).append((each, hop))

    def follow(self, itinerary: Itinerary) -> tuple[Trace, list[Raised]]:
        """The trace, and the findings that its steps name."""
        hops = self.hops(itinerary)
        steps = list(dict.fromkeys(map(step_of, hops)))
        keys = dict.fromkeys((hop.rule, hop.at.identity) for hop in hops if hop.at is not None)
        trace = Trace(itinerary.origin, itinerary.destination, steps, (self._cluster.name,))
        return trace, [self._by_blame[key] for key in keys if key in self._by_blame]

    def hops(self, itinerary: Itinerary) -> list[Hop]:
        """Their lines are not looked for yet, which in a chart takes further renders."""
        legs = [(leg, list(self._hops_of(leg))) for leg in itinerary.legs]
        faults = [hop for _, some in legs for hop in some if hop.rule]
        shown = {_gist(hop) for _, some in legs for hop in some}
        hops: list[Hop] = []
        for leg, some in legs:
            if isinstance(leg, Hop):
                some = _unspoken(some, faults)
            journey = leg if isinstance(leg, Journey) else None
            hops += self._with_objects_passed(some, journey, shown)
        return hops

    def _hops_of(self, leg: Hop | Through | Journey) -> Iterable[Hop]:
        if isinstance(leg, Journey):
            return self._hops(leg)
        return [leg] if isinstance(leg, Hop) else self._met(leg, None)

    def _met(self, through: Through, journey: Journey | None) -> Iterator[Hop]:
        """What rules say of the things that a path passes."""
        things = through.things
        if isinstance(things, Candidates):
            things = things.where(self._said_of)
        for thing in things:
            for breaks, hop in self._said_of(thing):
                if journey is None or breaks.covers(journey):
                    yield replace(hop, stage=breaks.stage or through.stage)

    def _said_of(self, thing: object) -> Sequence[tuple[Breaks, Hop]]:
        return self._breaking.get(_key(thing), ())

    def _with_objects_passed(
        self, hops: Sequence[Hop], journey: Journey | None, shown: set[object]
    ) -> list[Hop]:
        """A hop passes the object that holds its line, such as a route, a policy or a pool."""
        joined = []
        for hop in hops:
            holders = [] if hop.at is None else [id(hop.at.document.data)]  # as `_key` has it
            for fault in self._met(Through(hop.stage, holders), journey):
                if _gist(fault) not in shown:
                    shown.add(_gist(fault))
                    joined.append(fault)
            joined.append(hop)
        return sorted(joined, key=lambda hop: hop.stage) if journey else joined

    def _hops(self, journey: Journey) -> list[Hop]:
        path = path_of(self._cluster, journey)
        hops = [hop for hop in path if isinstance(hop, Hop)]
        passed = (each for each in path if isinstance(each, Through))
        faults = [_with_nodes(hop, hops) for each in passed for hop in self._met(each, journey)]
        hops = _unspoken(hops, faults)
        in_question = {hop.stage for hop in faults if hop.state is not State.OK}
        hops = [hop for hop in hops if not (hop.fallback and hop.stage in in_question)]
        broken = {hop.stage for hop in (*faults, *hops) if hop.state is State.BROKEN}
        # Beside a break, what else works at that stage only distracts.
        kept = [hop for hop in hops if hop.state is not State.OK or hop.stage not in broken]
        return sorted([*faults, *kept], key=lambda hop: hop.stage)


def _unspoken(hops: Sequence[Hop], faults: Sequence[Hop]) -> list[Hop]:
    """A rule's word on a line takes the place of the path's own."""
    spoken_of = {(hop.stage, hop.at.identity) for hop in faults if hop.at is not None}
    return [hop for hop in hops if hop.at is None or (hop.stage, hop.at.identity) not in spoken_of]


def _state(finding: Finding) -> State:
    """A note with doubts may or may not break it; one without is about what works."""
    if finding.level is not Level.NOTE:
        return State.BROKEN
    return State.UNKNOWN if finding.unless else State.OK


def _with_nodes(fault: Hop, path: Sequence[Hop]) -> Hop:
    """The path knows how each node fares, but for those that the finding names."""
    tables = (hop.nodes for hop in path if hop.stage is fault.stage and hop.nodes)
    if fault.nodes:
        return replace(fault, nodes={**next(tables, {}), **fault.nodes})
    uneven = (t for t in tables if any(node.state is not State.OK for node in t.values()))
    return replace(fault, nodes=next(uneven, {}))


def _key(thing: object) -> object:
    """An object and its copies in other namespaces are one."""
    return id(thing.root.value) if isinstance(thing, Resource) else thing


def _gist(hop: Hop) -> object:
    return hop.rule, hop.summary, hop.at is not None and hop.at.identity


def step_of(hop: Hop) -> Step:
    alike = grouped(sorted(hop.nodes), lambda name: hop.nodes[name])
    rows = tuple(
        NodeRow(tuple(alike[fate]), fate.state.value, fate.summary)
        for fate in sorted(alike, key=lambda fate: _WORST_FIRST.index(fate.state))
    )
    if len(rows) == 1 and hop.state is State.OK:
        rows = ()  # the summary says it for all
    return Step(str(hop.stage), hop.state.value, hop.summary, line_in_file(hop.at), hop.rule, rows)
