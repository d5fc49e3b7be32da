"""The inventory of a network as a Mermaid flowchart, folded until it fits a page."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from auditor.findings.report import Report
from auditor.findings.trace import BROKEN, OK, UNKNOWN, MapEntry, NetworkMap, Step
from auditor.findings.wording import some
from auditor.model.cluster import grouped
from auditor.report.maps import entrance
from auditor.report.mermaid import class_definitions, label
from auditor.report.terminal import counted

_MAX_ROWS = 24
_MAX_BROKEN = 10
_MAX_ENTRANCES = 8
_BROKEN_LINK = "stroke:#cf222e,stroke-width:2px"
# Ever coarser. Entries that one of these does not tell apart share a box.
_FOLDS: tuple[Callable[[MapEntry], Hashable], ...] = (
    lambda entry: (entry.owner, entry.address),
    lambda entry: entry.owner,
    lambda entry: entry.namespace,
    lambda entry: None,
)


def render(report: Report, color: bool) -> str:
    lines = [line for each in report.maps for line in _diagram(each)]
    if lines and (unread := len(report.omissions) + len(report.failures)):
        text = label(f"{unread:,} not checked, so more may be reachable; `map` lists why")
        lines.append(f'  unread["{text}"]:::{UNKNOWN}')
    return "".join(f"{line}\n" for line in lines)


def _step(entry: MapEntry) -> Step | None:
    """With a node taken away, what that does comes first, unless the path is broken anyway."""
    return entry.step if entry.state == BROKEN else entry.outage or entry.step


def _state(entry: MapEntry) -> str:
    return step.state if (step := _step(entry)) else OK


def _rows(entries: Sequence[MapEntry]) -> list[tuple[str, list[MapEntry]]]:
    """Each with its entrance. What is broken never shares a box with what is not."""
    sizes = Counter(entrance(entry) for entry in entries if entry.outside)
    named = {name for name, _ in sizes.most_common(_MAX_ENTRANCES)}

    def way_in(entry: MapEntry) -> str:
        return entrance(entry) if entrance(entry) in named or not entry.outside else "other ways"

    broken = _folded(grouped((e for e in entries if _state(e) == BROKEN), way_in), _MAX_BROKEN)
    rest = grouped((e for e in entries if _state(e) != BROKEN), way_in)
    return [*broken, *_folded(rest, _MAX_ROWS - len(broken))]


def _folded(ways: dict[str, list[MapEntry]], room: int) -> list[tuple[str, list[MapEntry]]]:
    """Folds what is inside first, and then whichever way in has most rows."""
    stages = {way: [list(grouped(own, f).values()) for f in _FOLDS] for way, own in ways.items()}
    while sum(len(own[0]) for own in stages.values()) > room:
        if not (foldable := [own for own in stages.values() if len(own[0]) > 1]):
            break
        max(foldable, key=lambda own: (not own[0][0][0].outside, len(own[0]))).pop(0)
    return [(way, row) for way, own in stages.items() for row in own[0]]


def _diagram(found: NetworkMap) -> Iterator[str]:
    yield '%%{init: {"flowchart": {"wrappingWidth": 520, "nodeSpacing": 14, "padding": 8}}}%%'
    yield "flowchart LR"
    links: list[tuple[str, str, bool]] = []
    ends: dict[object, str] = {}
    if any(entry.outside for entry in found.entries) or not found.entries:
        without = f"<br/>{label(f'without {found.without}')}" if found.without else ""
        yield f'  outside(["outside{without}"])'
    for number, (name, rows) in enumerate(grouped(_rows(found.entries), lambda r: r[0]).items()):
        way = f"w{number}"
        if rows[0][1][0].outside:
            yield f'  {way}["{label(name, 28)}"]'
            links.append(("outside", way, False))
        else:
            yield f'  {way}(["inside"])'
        for place, (_, row) in enumerate(rows):
            box, states = f"{way}r{place}", set(map(_state, row))
            state = next(each for each in (BROKEN, UNKNOWN, OK) if each in states)
            yield f'  {box}["{_text(row)}"]:::{state}'
            links.append((way, box, state == BROKEN))
            if end := _end(row):
                key = end if state == BROKEN else frozenset(pod for e in row for pod in e.pods)
                if key not in ends:
                    ends[key] = f"p{len(ends)}"
                    yield f'  {ends[key]}["{label(end)}"]' + f":::{BROKEN}" * (state == BROKEN)
                links.append((box, ends[key], state == BROKEN))
    yield from (f"  {a} {'-.-x' if is_broken else '-->'} {b}" for a, b, is_broken in links)
    if broken := [str(number) for number, link in enumerate(links) if link[2]]:
        yield f"  linkStyle {','.join(broken)} {_BROKEN_LINK}"
    yield from class_definitions()


def _text(row: Sequence[MapEntry]) -> str:
    addresses, first = list(dict.fromkeys(entry.address for entry in row)), row[0]
    if len({entry.owner for entry in row}) == 1:
        backends = {entry.backend or entry.owner for entry in row}
        below = backends.pop() if len(backends) == 1 else first.owner
        return f"<b>{label(some(addresses))}</b><br/>{label(below)}"
    namespaces = sorted({entry.namespace for entry in row} - {""})
    where = namespaces[0] if len(namespaces) == 1 else counted(len(namespaces), "namespace")
    title = counted(len(row), "route" if first.through else "port") + f" in {where}" * bool(
        namespaces
    )
    undecided = sum(_state(entry) == UNKNOWN for entry in row)
    title += f", {undecided:,} undecided" * bool(undecided)
    return f"<b>{label(title)}</b><br/>{label(addresses[0] + ', …' * bool(addresses[1:]))}"


def _end(row: Sequence[MapEntry]) -> str:
    """Why it is broken, else its pods."""
    if (step := _step(row[0])) and step.state == BROKEN:
        reasons = {each.summary for entry in row if (each := _step(entry))}
        return f"BROKEN: {step.summary}" + f"; and {len(reasons) - 1:,} more" * (len(reasons) > 1)
    pods = list(dict.fromkeys(name for entry in row for name in entry.pods))
    return counted(len(pods), "workload") if len(pods) > 2 else ", ".join(pods)
