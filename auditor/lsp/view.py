"""What is shown for one folder. While a file is half typed, new findings elsewhere wait."""

import re
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.documents.encodings import decode
from auditor.documents.fields import gives_value
from auditor.documents.source import Location
from auditor.engine.results.read_errors import RULE as UNREADABLE
from auditor.findings.coverage import Covered
from auditor.findings.report import Omission, Place, Result
from auditor.lsp.causes import Causes
from auditor.lsp.half_typed import is_half_typed
from auditor.lsp.snapshots import Snapshot, saved_text

# More new findings than this in other files wait until the edit is saved.
_MAX_NEW_ELSEWHERE = 10


class Stopped(Struct, frozen=True):
    """An edit `at` a line keeps a unit from rendering. `where` its renderer gives up."""

    unit: Covered
    at: Location
    where: Location | None


class FileView(Struct, frozen=True):
    """`held_back` counts the findings in other files that wait for this one.

    An edit here has `caused` findings whose own line is another, and `stopped` units rendering.
    """

    results: list[Result] = field(default_factory=list)
    caused: list[Result] = field(default_factory=list)
    stopped: list[Stopped] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    held_back: int = 0


View = dict[Path, FileView]


def next_view(shown: View, snapshot: Snapshot, causes: Causes, typing_in: Path | None) -> View:
    """It holds nothing that the snapshot does not."""
    view = _by_file(snapshot)
    _add_causes(view, snapshot, causes)
    if typing_in is None or typing_in not in snapshot.unsaved:
        return view
    own = view.get(typing_in, FileView())
    known = {result.fingerprint for file in shown.values() for result in file.results}
    others = (result for path, file in view.items() if path != typing_in for result in file.results)
    new = len({result.fingerprint for result in others} - known)
    if (
        new > _MAX_NEW_ELSEWHERE
        or any(result.rule.id == UNREADABLE for result in own.results)
        or is_half_typed(decode(snapshot.unsaved[typing_in]), saved_text(typing_in) or "")
    ):
        calm = {
            path: replace(file, results=[r for r in file.results if r.fingerprint in known])
            for path, file in view.items()
        }
        return calm | {typing_in: replace(own, held_back=new)}
    return view


def _by_file(snapshot: Snapshot) -> View:
    view: View = {}
    for result in snapshot.results:
        view.setdefault(snapshot.file_of(result.at.location), FileView()).results.append(result)
        for place in result.related:
            if place.feeds and gives_value(place.message) and not _spells_most(result):
                file = view.setdefault(snapshot.file_of(place.location), FileView())
                file.results.append(_shown_at(result, place.location, "the value is used here"))
    for omission in snapshot.omissions:
        if omission.location and not omission.accepted:
            file = view.setdefault(snapshot.file_of(omission.location), FileView())
            file.omissions.append(omission)
    return view


def _spells_most(result: Result) -> bool:
    """A variable that only completes a value, as in `shop.${DOMAIN}`, is seldom at fault."""
    text = result.at.location.text.strip("\"'")
    return "${" in text and not re.fullmatch(r"\$\{[^}]*\}", text)


def _add_causes(view: View, snapshot: Snapshot, causes: Causes) -> None:
    for result in (each for each in snapshot.results if each.fingerprint in causes.lines):
        path, at = causes.lines[result.fingerprint]
        file = view.setdefault(path, FileView())
        if not any(
            each.fingerprint == result.fingerprint and each.at.location.line == at.line
            for each in file.results
        ):
            file.caused.append(_shown_at(result, at, "it shows here"))
    for name, unit in causes.stopped(snapshot).items():
        if name in causes.lines:
            path, at = causes.lines[name]
            gaps = (each.location for each in snapshot.omissions if each.subject == unit.subject)
            file = view.setdefault(path, FileView())
            file.stopped.append(Stopped(unit, at, next(gaps, None)))
            file.omissions[:] = (each for each in file.omissions if each.subject != unit.subject)


def _shown_at(result: Result, at: Location, why: str) -> Result:
    """Its own line becomes the first of its evidence."""
    own = replace(result.at, message=result.at.message or why)
    others = [place for place in result.related if place.location.position != at.position]
    said = (p.message for p in result.related if p.location.position == at.position and not p.feeds)
    return replace(result, at=Place(at, next(said, "")), related=(own, *others))
