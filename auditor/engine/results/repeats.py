"""Reports once what one edit cures."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from auditor.documents.source import Precision
from auditor.findings.finding import Level
from auditor.findings.report import Place, Report, Result
from auditor.model.cluster import grouped

_MAX_RELATED = 20
_HEAP = 4


def without_repeats(results: Iterable[Result]) -> Iterator[Result]:
    """What stays keeps its fingerprint, and takes in the places of what goes."""
    for alike in grouped(_once_for_aliases(results), _version_question).values():
        yield _joined(alike[0], alike[1:], "likewise")


def folded(report: Report) -> Report:
    """Many faults with one cure. This comes last, lest one that is known hide one that is new."""
    alike = grouped(_once_for_cures(_once_for_heaps(report.results)), _question).values()
    results = (_joined(some[0], some[1:], "likewise") for some in alike)
    return replace(report, results=sorted(results, key=reading_order))


def reading_order(result: Result) -> tuple[object, ...]:
    return *result.at.location.position, result.rule.id, result.message


def distinct(places: Iterable[Place], primary: Place) -> tuple[Place, ...]:
    """Without repeats, and without claims made by a flag, which have no file."""
    first: dict[Hashable, Place] = {}
    for place in places:
        first.setdefault((place.location.position, place.old), place)
    first.pop((primary.location.position, primary.old), None)
    return tuple(place for place in first.values() if place.location.path)[:_MAX_RELATED]


def _once_for_aliases(results: Iterable[Result]) -> Iterator[Result]:
    """An alias or merge key makes one written value several fields, each with the same faults."""
    for alike in grouped(results, _written_fault).values():
        if not any(map(_is_aliased, alike)):
            yield from alike
            continue
        uses = grouped(alike, lambda result: (result.object, result.field)).values()
        first, *others = kept = max(uses, key=_weight)
        repeats = [result for use in uses if use is not kept for result in use]
        yield _joined(first, repeats, "repeats it")
        yield from others


def _once_for_heaps(results: Iterable[Result]) -> Iterator[Result]:
    """A shared patch or template can give one fault to dozens of objects."""

    def fault(r: Result) -> Hashable:
        is_exact = r.at.location.precision is Precision.EXACT
        written = (r.rule.id, r.at.old, r.at.location.position) if is_exact else _written_fault(r)
        return written, r.at.message, r.help, r.level, r.unused, r.flags

    for alike in grouped(results, fault).values():
        yield from alike if len({r.object for r in alike}) < _HEAP else [_heap(alike)]


def _once_for_cures(results: Iterable[Result]) -> Iterator[Result]:
    for alike in grouped(results, lambda r: (r.rule.id, r.cure, r.level, r.unused)).values():
        yield from alike if len(alike) < _HEAP or not alike[0].cure else [_heap(alike)]


def _heap(alike: Sequence[Result]) -> Result:
    joined = _joined(alike[0], alike[1:], "likewise")
    return replace(joined, message=f"{joined.message} (and {len(alike) - 1} more like it)")


def _deciding(result: Result) -> list[Place]:
    return [result.at, *(place for place in result.related if place.feeds)]


def _is_aliased(result: Result) -> bool:
    return any(place.location.anchor for place in _deciding(result))


def _written_fault(result: Result) -> Hashable:
    lines = (place.location.anchor or place.location.position for place in _deciding(result))
    # Fields that are missing are all blamed on their parent's line.
    return result.rule.id, _key(result), result.at.old, *lines


def _key(result: Result) -> str:
    return result.field.rpartition(".")[2]


def _weight(use: Sequence[Result]) -> tuple[Level, bool, int, bool]:
    level = max(result.level for result in use)
    return level, not use[0].unused, len(use), not _is_aliased(use[0])


def _version_question(result: Result) -> Hashable:
    """Notes on one text in one file that hang on the same guess at a version are one question."""
    at = result.at.location
    if result.level is Level.NOTE and result.guesses_version:
        words = result.at.message, result.help, result.assumption, result.unused
        return result.rule.id, at.path, _key(result), at.text, *words
    return id(result)


def _question(result: Result) -> Hashable:
    """Findings that hang on the same values of a chart, or that read the same."""
    at = result.at.location
    if result.flags:
        chart = at.path.partition("templates/")[0]
        return result.rule.id, chart, result.flags, result.level, result.clusters
    return result.rule.id, *at.position, result.message, result.level, result.clusters


def _joined(kept: Result, repeats: Sequence[Result], label: str) -> Result:
    if not repeats:
        return kept
    places = [*kept.related, *(replace(each.at, message=label) for each in repeats)]
    clusters = (name for result in (kept, *repeats) for name in result.clusters)
    return replace(kept, related=distinct(places, kept.at), clusters=tuple(dict.fromkeys(clusters)))
