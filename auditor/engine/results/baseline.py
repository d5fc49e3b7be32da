"""The findings that a team has put off for now. docs/adoption.md describes the file."""

import json
import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError, convert
from msgspec.structs import asdict, fields, replace

from auditor.documents.disk import read_file, without_links
from auditor.documents.encodings import decode
from auditor.documents.paths import relative_path
from auditor.documents.workspace import is_within
from auditor.engine.project.request import Project
from auditor.engine.results import read_errors
from auditor.engine.results.field_names import may_stand_for
from auditor.external.files import write_atomically
from auditor.findings.coverage import Whereabouts
from auditor.findings.finding import Level
from auditor.findings.redaction import redacted_words
from auditor.findings.report import Report, Result
from auditor.model.cluster import pair_off
from auditor.sources.units import UsageError

FORMAT_VERSION = 1
_OPTIONAL = {"context": "", "flags": ""}
_LEVELS = {str(level): level for level in Level}


class Entry(Struct, frozen=True, order=True):
    """`path` starts at the baseline's folder, so that it is the same whatever is audited.

    Only input that cannot be read has a `context`, and not in a file that 1.0.0 wrote.
    """

    path: str
    rule: str
    object: str
    field: str
    level: str
    message: str
    clusters: tuple[str, ...]
    context: str = ""
    flags: str = ""  # those that show it, if it was found by varying values


_MayBe = Callable[[Entry, Entry], bool]


class Sorted(Struct, frozen=True):
    """`known` pairs each entry with its state today. `stale` ones were looked for, and are gone."""

    new: list[Result]
    unlisted: list[Entry]
    known: list[tuple[Entry, Entry]]
    stale: list[Entry]
    out_of_reach: list[Entry]


class Baseline:
    def __init__(self, path: Path, entries: Sequence[Entry]) -> None:
        self.path = path
        self._entries = entries
        self._folder = Path(without_links(str(path))).parent

    @staticmethod
    def read(path: Path) -> "Baseline":
        """Raises `UsageError`."""
        try:
            data = json.loads(decode(read_file(path)))
        except FileNotFoundError as error:
            raise UsageError(f"{path}: no such file; `--update-baseline` writes it") from error
        except OSError as error:
            raise UsageError(f"{path}: {str(error.strerror).lower()}") from error
        except json.JSONDecodeError as error:
            raise UsageError(f"{path}:{error.lineno}: invalid JSON: {error.msg}") from error
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path}: it is not a baseline") from error
        if not isinstance(data, dict) or not isinstance(data.get("baseline"), list):
            raise UsageError(f"{path}: it is not a baseline, which has a list under `baseline`")
        if data.get("version") != FORMAT_VERSION:
            raise UsageError(f"{path}: this release reads version {FORMAT_VERSION} only; upgrade")
        return Baseline(path, [_entry(path, *item) for item in enumerate(data["baseline"], 1)])

    def write(self, entries: Iterable[Entry]) -> None:
        """Raises `UsageError`."""
        document = {"version": FORMAT_VERSION, "baseline": list(map(_stored, sorted(entries)))}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, f"{json.dumps(document, indent=2)}\n".encode())
        except OSError as error:
            cause = str(error.strerror).lower()
            raise UsageError(f"{self.path}: it cannot be written ({cause})") from error

    def entry(self, result: Result, project: Project) -> Entry:
        path = relative_path(project.display_path(result.at.location.path), self._folder)
        level = str(result.level)
        what = result.rule.id, redacted_words(result.object), result.field
        message, clusters = redacted_words(result.message), tuple(sorted(result.clusters))
        return Entry(
            path, *what, level, message, clusters, read_errors.context_of(result), result.flags
        )

    def sort(self, report: Report, project: Project, *, some_clusters: bool) -> Sorted:
        """Each entry excuses one finding, unless that has become graver."""
        found = [self.entry(result, project) for result in report.results]
        pairs: dict[int, int] = {}
        written = dict(zip(found, (r.written_name for r in report.results), strict=True))

        def is_overlaid(old: Entry, new: Entry) -> bool:
            return _is_shared(old, new) or _is_renamed(old, new, written[new])

        def lost_value(may_be: _MayBe) -> _MayBe:
            """1.0.0 stored a list item's whole text in `field`."""
            return lambda old, new: may_stand_for(new.field, old.field) and may_be(old, new)

        for likeness, may_be in (
            (_same_words, self._may_be),
            (_same_field, self._may_be),
            (_moved, self._may_be),
            (_same_kind, is_overlaid),
            (_same_object_and_words, lost_value(self._may_be)),
            (_same_object, lost_value(self._may_be)),
            (_same_kind_in_file, lost_value(is_overlaid)),
        ):
            pair_off(self._entries, found, likeness, pairs, partial(_fits, may_be))
        waiting = dict(enumerate(self._entries))
        partners = {index: waiting.pop(partner) for index, partner in pairs.items()}
        ran = {rule.id for rule in report.rules}
        audited = {cluster.name for cluster in report.clusters}

        def was_looked_for(entry: Entry) -> bool:
            path = project.workspace.relative(self._folder / entry.path)
            in_cluster = not some_clusters or audited.issuperset(entry.clusters)
            is_read = report.coverage.looked_for(Whereabouts(path, entry.object, entry.clusters))
            is_tried = not entry.flags or any(is_within(path, chart) for chart in report.varied)
            return entry.rule in ran and in_cluster and is_read and is_tried

        def today(old: Entry, new: Entry) -> Entry:
            """An entry that also speaks for clusters outside this run keeps doing so."""
            if was_looked_for(old):
                return new
            message = old.message if old.field == new.field else new.message
            return replace(
                old, level=new.level, field=new.field, message=message, context=new.context
            )

        results = list(enumerate(report.results))
        return Sorted(
            new=[
                r for i, r in results if i not in partners or r.level > _LEVELS[partners[i].level]
            ],
            unlisted=[entry for index, entry in enumerate(found) if index not in partners],
            known=[(old, today(old, found[index])) for index, old in partners.items()],
            stale=[entry for entry in waiting.values() if was_looked_for(entry)],
            out_of_reach=[entry for entry in waiting.values() if not was_looked_for(entry)],
        )

    def _may_be(self, old: Entry, new: Entry) -> bool:
        """Its twin in another environment's file is not the same finding."""
        moved_within_cluster = new.object and not set(old.clusters).isdisjoint(new.clusters)
        is_gone = not os.path.lexists(self._folder / old.path)
        return old.path == new.path or bool(moved_within_cluster) or is_gone


def _fits(may_be: _MayBe, old: Entry, new: Entry) -> bool:
    return _same_error(old, new) and may_be(old, new)


def _is_shared(old: Entry, new: Entry) -> bool:
    """A line of a base is one finding, named after the first overlay that the run takes in."""
    return old.clusters != new.clusters and max(len(old.clusters), len(new.clusters)) > 1


def _is_renamed(old: Entry, new: Entry, written: str) -> bool:
    """An entry may have been made from a base alone, which is now seen through an overlay."""
    (_, old_namespace, old_name), (_, _, name) = (
        [*entry.object.split("/", 2), "", ""][:3] for entry in (old, new)
    )
    is_other_view = old.clusters != new.clusters or old_namespace == "-" or old_name != name
    return bool(written) and written in old_name and old_name in name and is_other_view


def _same_error(old: Entry, new: Entry) -> bool:
    """Every error that keeps a file from being read has the same field."""
    if old.rule != read_errors.RULE:
        return True
    same_cause = read_errors.cause(old.message) == read_errors.cause(new.message)
    if old.context:
        return same_cause and old.context == new.context
    # Any other field is the very entry that is refused, whatever the wording.
    is_syntax = old.field in ("syntax", "template") or re.search("invalid (YAML|JSON)", old.message)
    return (same_cause and old.path == new.path) or not is_syntax


def _same_kind(entry: Entry) -> Hashable:
    return _same_kind_in_file(entry), entry.field


def _same_kind_in_file(entry: Entry) -> Hashable:
    return entry.path, entry.rule, entry.object.partition("/")[0]


def _same_object(entry: Entry) -> Hashable:
    return entry.rule, entry.object


def _same_object_and_words(entry: Entry) -> Hashable:
    return _same_object(entry), entry.message


def _same_words(entry: Entry) -> Hashable:
    return _same_field(entry), entry.message


def _same_field(entry: Entry) -> Hashable:
    return entry.path, _moved(entry)


def _moved(entry: Entry) -> Hashable:
    return entry.rule, entry.object, entry.field


def _stored(entry: Entry) -> dict[str, Any]:
    return {key: value for key, value in asdict(entry).items() if value or key not in _OPTIONAL}


def _entry(path: Path, number: int, item: Any) -> Entry:
    given: dict[str, Any] = _OPTIONAL | item if isinstance(item, dict) else {}
    for field in fields(Entry):
        try:
            value = convert(given.get(field.name), field.type)
        except ValidationError:
            value = None
        if value is None or (field.name == "level" and value not in _LEVELS):
            raise UsageError(f"{path}: entry {number} has no valid `{field.name}`")
    return convert(given, Entry)
