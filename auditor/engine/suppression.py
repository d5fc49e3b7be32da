"""Ignore comments and the ignore annotation."""

import re
from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.documents.source import Location
from auditor.findings.rule import Rule

ANNOTATION = "cluster-auditor/ignore"
_COMMENT = re.compile(r"(?:#|;|/\*)\s*cluster-auditor:\s*ignore\[([^\]]*)\]")
_COMMENT_LINE = re.compile(r"\s*(#|;|\{\{-?\s*/\*)")
_EVERY_RULE = frozenset({"*", "all", "true"})


def is_suppressed(rule: Rule, field: Field, locations: list[Location]) -> bool:
    """`locations` are the blamed line and those that feed it, such as a chart's values."""
    annotation = field.document.root["metadata"]["annotations"][ANNOTATION].text
    # Words after the list give the reason, and name no rule.
    lists = re.findall(r"^[\s\[]*((?:[\w/*-]+\s*,\s*)*[\w/*-]+)", annotation)
    lists += (names for location in locations for names in _comments(location))
    names = {name for text in lists for name in re.split(r"[\s,\[\]]+", text)}
    return not names.isdisjoint({rule.id, rule.family, *rule.covers, *_EVERY_RULE})


def _comments(location: Location) -> Iterator[str]:
    """Those on the line, and in the run of comment lines right above it."""
    lines, index = location.source.lines, location.line - 1
    yield from _COMMENT.findall(lines[index])
    while index > 0 and _COMMENT_LINE.match(lines[index - 1]):
        index -= 1
        yield from _COMMENT.findall(lines[index])
