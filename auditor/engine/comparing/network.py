"""Adds to a comparison what the change does to the network, and which gaps it touches."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.documents.fields import Field, line_in_file
from auditor.documents.source import Location
from auditor.engine.audit import Audit
from auditor.engine.comparing.comparison import Side, old_location
from auditor.engine.comparing.pairing import predecessors
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.mapping.connections import connection_differences
from auditor.engine.mapping.differences import Difference, entry_differences, paired
from auditor.engine.mapping.survey import Survey
from auditor.engine.project.request import Request
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.findings.report import Omission, Report
from auditor.findings.trace import EFFECTS, NetworkChange
from auditor.findings.wording import listing
from auditor.model.cluster import Cluster, grouped
from auditor.model.releases import Release


def with_network(
    report: Report, old: Side, new: Side, request: Request, registry: Registry
) -> Report:
    before, after = (Audit(s.project, Selection(registry), request, registry) for s in (old, new))
    merged: dict[object, NetworkChange] = {}
    edited: set[str] = set()
    for name, then, now in _states(old, new):
        with registry.failures.guard(f"comparing the network of {name}"):
            was, is_ = (
                Survey(a.cluster if a else Cluster(name, ()), registry) for a in (then, now)
            )
            if then:
                before.take_in(then, [], was.questions)
            edited |= _edited(was.cluster, is_.cluster)
            pairs = paired(was.entries, is_.entries)
            found = (
                *entry_differences(was, is_, pairs),
                *connection_differences(was.cluster, is_.cluster, pairs),
            )
            asked = (d for d in found if _is_asked(d, *((before, then) if d.old else (after, now))))
            for alike in grouped(asked, lambda d: (d.effect, d.summary, d.old)).values():
                _add(merged, alike, name)
    changes = sorted(merged.values(), key=lambda c: (EFFECTS.index(c.effect), c.summary))
    earlier = set(map(_gist, before.report().omissions))
    omissions = [
        replace(o, untouched=o.subject not in edited and _gist(o) in earlier)
        for o in report.omissions
    ]
    comparison = report.comparison and replace(report.comparison, network=changes)
    return replace(report, comparison=comparison, omissions=omissions)


def _states(old: Side, new: Side) -> Iterator[tuple[str, Assembled | None, Assembled | None]]:
    earlier = predecessors(old.clusters, new.clusters)
    yield from ((now.cluster.name, earlier.get(now.cluster.name), now) for now in new.clusters)
    continued = set(map(id, earlier.values()))
    yield from ((a.cluster.name, a, None) for a in old.clusters if id(a) not in continued)


def _is_asked(found: Difference, audit: Audit, holder: Assembled | None) -> bool:
    """What nothing deploys changes no network."""
    if holder is None or holder.group.unused:
        return False
    lines = (found.at,) if found.old or found.about is None else (found.at, found.about)
    return any(audit.asks_for(holder, at) for at in lines)


def _add(merged: dict[object, NetworkChange], alike: list[Difference], cluster: str) -> None:
    """Clusters that change alike share one line."""
    first = alike[0]
    addresses = list(dict.fromkeys(each.address for each in alike if each.address))
    summary = f"{listing(f'`{each}`' for each in addresses)} {first.summary}".strip()
    location = _cause(first.at)
    key = first.effect, summary, *addresses, location and (location.path, location.line)
    location = old_location(location) if location and first.old else location
    known = merged.get(key) or NetworkChange(
        first.effect, summary, location, first.old, addresses, ()
    )
    merged[key] = replace(known, clusters=(*known.clusters, cluster))


def _cause(at: Field) -> Location | None:
    """In a chart, the value that feeds the template's line."""
    fed = (line for line, _ in at.trail() if line.path and at.text and at.text in line.text)
    return next(fed, None) or line_in_file(at)


def _edited(old: Cluster, new: Cluster) -> set[str]:
    """The objects that differ, and the releases whose chart or values do, wherever written."""

    def contents(cluster: Cluster) -> dict[str, list[object]]:
        found: dict[str, list[object]] = {}
        for resource in cluster.resources:
            found.setdefault(resource.id, []).append(resource.root.value)
        for release in cluster.facts(Release):
            fields = release.chart, release.version, *release.values
            found.setdefault(release.owner.id, []).extend(field.value for field in fields)
        return found

    earlier = contents(old)
    return {name for name, content in contents(new).items() if earlier.get(name) != content}


def _gist(omission: Omission) -> tuple[str, ...]:
    """A gap is touched with any line of its file; a check that it leaves open, with its object."""
    text = omission.location.source.text if omission.location and omission.is_gap else ""
    # One without a line is about the whole input, and words what that holds.
    return omission.subject, omission.what if omission.location else "", omission.cause, text
