"""Ignores by comment, by annotation and in the config file, and which of them were of no use."""

import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

from auditor.documents.fields import Field
from auditor.documents.source import Location, SourceFile
from auditor.documents.workspace import is_within
from auditor.engine.errors import suggestion
from auditor.engine.project.config import IgnoreConfig
from auditor.engine.project.request import Project
from auditor.engine.results.field_names import HIDDEN
from auditor.findings.finding import UnusedIgnore
from auditor.findings.rule import Rule
from auditor.model.cluster import Cluster
from auditor.model.resources import Resource, object_id

ANNOTATION = "cluster-auditor/ignore"
_MARK = "cluster-auditor:"
_COMMENT = r"(?:#|;|/\*)\s*cluster-auditor:\s*ignore\[([^\]\n]*)\]"
_COMMENT_LINE = r"\s*(#|;|\{\{-?\s*/\*)"
_BLOCK_WORD = r"\{\{-?\s*(if|with|range|define|block|end)\b"
_NAME = re.compile(r"[\w/*-]+")
# Words after the list give the reason, and name no rule.
_LEADING_LIST = r"[\s\[]*((?:[\w/*-]+\s*,\s*)*[\w/*-]+)"
_RULE_ID = r"[a-z]+(?:[-_][a-z]+)*"
_EVERY_RULE = frozenset({"*", "all", "true"})

_Ignore = tuple[Location, str]  # where it stands, and one rule or family that it names


class Suppressions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._used: set[tuple[str, int, str]] = set()
        self._comments: dict[tuple[SourceFile, int], list[_Ignore]] = {}
        self._annotations: list[Field] = []
        self._resources: list[Resource] = []
        self._has_unread_units = False

    def note_cluster(self, cluster: Cluster) -> None:
        annotations = (resource.annotation(ANNOTATION) for resource in cluster.resources)
        self._annotations += filter(None, annotations)
        self._resources += cluster.resources
        self._has_unread_units |= any(
            gap.listed and not gap.advisory and gap.may_supply("Service") for gap in cluster.gaps
        )

    def hide(self, rule: Rule, field: Field, locations: Sequence[Location]) -> bool:
        """`locations` are the blamed line and those that feed it, such as a chart's values."""
        root = field.document.root
        ignores = list(_in_annotation(root["metadata"]["annotations"][ANNOTATION]))
        for at in locations:
            if (at.source, at.line) not in self._comments:  # Minified JSON is one long line.
                self._comments[at.source, at.line] = list(_comments_at(at))
            ignores += self._comments[at.source, at.line]
        for entry in self._project.config.ignores:
            if _covers(entry, object_id(root), [at.path for at in locations]):
                ignores += ((entry.at, name) for name in entry.rules)
        names = {rule.id, rule.family, *rule.covers, *_EVERY_RULE}
        hits = {(at.path, at.line, name) for at, name in ignores if name in names}
        self._used |= hits
        return bool(hits)

    def has_unused(self) -> bool:
        return any((at.path, at.line, name) not in self._used for at, name in self._all())

    def unused(
        self, known: Collection[Rule], ran: Collection[Rule], unsure: Collection[str]
    ) -> Iterator[UnusedIgnore]:
        """One is judged only if all the rules it names ran, and its file is not `unsure`."""
        names = {name for rule in known for name in (rule.id, rule.family)}
        skipped = [rule for rule in known if rule not in ran]
        excused = {name for rule in skipped for name in (rule.id, rule.family)}
        excused |= _EVERY_RULE if any(not rule.compares for rule in skipped) else set()
        judged = set(self._used)
        for at, name in self._all():
            if (key := (at.path, at.line, name)) in judged or name in excused:
                continue
            # A base above the root also serves units that this audit does not see.
            if not is_within(at.path, "."):
                continue
            judged.add(key)
            # A plugin that is not installed here may own a name with a slash.
            if name not in names and name not in _EVERY_RULE and "/" not in name:
                meant = suggestion(name, names)
                shown = name if meant or _looks_like_rule(name, at) else HIDDEN
                if shown == name or (at.path, at.line, shown) not in judged:
                    judged.add((at.path, at.line, shown))
                    cause = f"there is no such rule or family{meant}"
                    field = Field.at(at, f"ignore[{shown}]", name if shown == name else None)
                    yield UnusedIgnore(shown, field, cause)
            elif (name in names or name in _EVERY_RULE) and self._was_audited(at, unsure):
                yield UnusedIgnore(name, Field.at(at, f"ignore[{name}]", name))

    def _was_audited(self, at: Location, unsure: Collection[str]) -> bool:
        """Whether what an ignore is about was in sight, so that its finding would have shown."""
        if at.path in unsure or _is_conditional(at):
            return False
        if not self._has_unread_units:
            return True
        entry = next((entry for entry in self._project.config.ignores if entry.at == at), None)
        if entry is None:
            return any(is_within(at.path, resource.source) for resource in self._resources)
        return any(_covers(entry, object_id(r.root), [r.source]) for r in self._resources)

    def _all(self) -> Iterator[_Ignore]:
        project = self._project
        for annotation in self._annotations:
            yield from _in_annotation(annotation)
        for source in project.workspace.mentioning(_MARK):
            for index in range(len(source.lines)):
                yield from _comments_on(source, index)
        if "." in project.asked:
            yield from ((e.at, name) for e in project.config.ignores for name in e.rules)


def _looks_like_rule(name: str, at: Location) -> bool:
    """Unlike a part of something that was pasted there by mistake."""
    alone = rf"""(?<![^\s,\["']){re.escape(name)}(?![^\s,\]"'])"""
    return bool(re.fullmatch(_RULE_ID, name) and re.search(alone, at.line_text))


def _is_conditional(at: Location) -> bool:
    """Whether it stands in a block of a template, which other values may switch on."""
    words = re.findall(_BLOCK_WORD, "\n".join(at.source.lines[: at.line]))
    return len(words) > 2 * words.count("end")


def _covers(entry: IgnoreConfig, subject: str, paths: Sequence[str]) -> bool:
    in_file = (fnmatchcase(path, pattern) for path in paths for pattern in entry.paths)
    of_object = (fnmatchcase(subject, pattern) for pattern in entry.objects)
    return (not entry.paths or any(in_file)) and (not entry.objects or any(of_object))


def _in_annotation(annotation: Field) -> Iterator[_Ignore]:
    if annotation and (listed := re.match(_LEADING_LIST, annotation.text)):
        yield from ((annotation.locate(), name) for name in _NAME.findall(listed[1]))


def _comments_at(location: Location) -> Iterator[_Ignore]:
    """Those on the line, and in the run of comment lines right above it."""
    source, index = location.source, location.line - 1
    yield from _comments_on(source, index)
    while index > 0 and re.match(_COMMENT_LINE, source.lines[index - 1]):
        index -= 1
        yield from _comments_on(source, index)


def _comments_on(source: SourceFile, index: int) -> Iterator[_Ignore]:
    line = source.lines[index]
    if _MARK not in line:
        return
    for comment in re.finditer(_COMMENT, line):
        for name in _NAME.finditer(line, *comment.span(1)):
            yield Location(source, index + 1, name.start() + 1, name.end() + 1), name[0]
