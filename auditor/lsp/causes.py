"""Which typed line brought a fault about, where the fault itself shows in another place."""

import re
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct, field

from auditor.documents.encodings import decode
from auditor.documents.source import Location, SourceFile
from auditor.engine.results.read_errors import RULE as UNREADABLE
from auditor.findings.coverage import Covered, Ending, asks_for_fetch
from auditor.findings.report import Result
from auditor.lsp.edits import changed_lines, moved
from auditor.lsp.snapshots import Buffers, Snapshot, saved_text

_MANIFEST_OR_TEMPLATE = re.compile(r'(?m)^(apiVersion:|\{\{)|"apiVersion"')
_SETS_SOMETHING = re.compile(r"\s*[^#\s]")


class Causes(Struct, frozen=True):
    """What the audits so far have shown. A line is kept until its file is closed.

    A fault is a finding's fingerprint, or the name of a unit that has stopped rendering.
    """

    buffers: Buffers = field(default_factory=dict)
    known: frozenset[Hashable] = frozenset()
    rendered: frozenset[Hashable] = frozenset()
    lines: Mapping[Hashable, tuple[Path, Location]] = field(default_factory=dict)

    def after(self, snapshot: Snapshot, buffers: Buffers, typing_in: Path | None) -> "Causes":
        lines = {
            fault: (file, moved(at, source) or source.whole_line(at.line))
            for fault, (file, at) in self.lines.items()
            if file in buffers and (source := SourceFile(at.path, decode(buffers[file])))
        }
        if typing_in and self.is_edited(typing_in, buffers) and not snapshot.failures:
            blamed = self._blamed(snapshot, typing_in, decode(buffers[typing_in]))
            lines |= {fault: (typing_in, at) for fault, at in blamed if fault not in self.known}
        stopped = self.stopped(snapshot)
        known = frozenset((*(result.fingerprint for result in snapshot.results), *stopped))
        # What a broken file hides for a moment is not new when it comes back.
        if stopped or any(
            result.fingerprint in lines or snapshot.file_of(result.at.location) in buffers
            for result in snapshot.results
            if result.rule.id == UNREADABLE
        ):
            known |= self.known
        rendered = self.rendered | {_name(unit) for unit in snapshot.units if unit.objects}
        return Causes(buffers, known, rendered, {f: lines[f] for f in lines if f in known})

    def is_edited(self, file: Path, buffers: Buffers) -> bool:
        return file in buffers and decode(buffers[file]) != self._text_of(file)

    def _text_of(self, file: Path) -> str:
        return decode(self.buffers[file]) if file in self.buffers else saved_text(file) or ""

    def stopped(self, snapshot: Snapshot) -> dict[Hashable, Covered]:
        """The units that had objects, and now give none. A chart to be fetched is not at fault."""
        return {
            _name(unit): unit
            for unit in snapshot.units
            if unit.ending is Ending.NOT_CHECKED and _name(unit) in self.rendered
            if not (unit.accepted or asks_for_fetch(unit.remedy))
        }

    def _blamed(
        self, snapshot: Snapshot, file: Path, text: str
    ) -> Iterator[tuple[Hashable, Location]]:
        source = SourceFile(snapshot.path_of(file), text)
        changed = changed_lines(self._text_of(file).split("\n"), source.lines)
        setting = (line for line in changed if _SETS_SOMETHING.match(source.lines[line - 1]))
        typed = source.whole_line(next(setting, changed.start))
        yield from ((name, typed) for name in self.stopped(snapshot))
        holds_values = not _MANIFEST_OR_TEMPLATE.search(f"{saved_text(file)}\n{text}")
        for result in (each for each in snapshot.results if each.fingerprint not in self.known):
            places = (place.location for place in (result.at, *result.related))
            own = [at for at in places if at.path == source.path and at.line in changed]
            if _follows_from_values(result, source.path, holds_values):
                yield result.fingerprint, own[0] if own else typed


def _follows_from_values(result: Result, path: str, holds_values: bool) -> bool:
    if result.rule.id != UNREADABLE:
        return holds_values
    # A release is refused at the object that asks for it, and its values may be in any manifest.
    return bool(result.object) or (holds_values and result.at.location.path != path)


def _name(unit: Covered) -> Hashable:
    return unit.kind, unit.path, unit.variant
