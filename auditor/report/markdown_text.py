"""Audited text as Markdown that shows it, and does nothing else."""

import re
from collections.abc import Iterable

from auditor.findings.wording import clipped
from auditor.report.terminal import printable

# Forges turn these into links, mentions and emoji even when they are escaped.
_LINKED = re.compile(
    r"(?<!\S)(\S*(?:@|://|www\.|[#!~%&$][\w\"]|:\w+:|mailto:|xmpp:|GH-\d)\S*)", re.I
)
# An underscore within a word is no markup, and a ticket may show the text as it is.
_MARKUP = re.compile(r"[\\`*{}\[\]<>|~$&#!]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])")
# GitHub's parser links these even between <code> tags, unless something stands in them.
_AUTOLINK = re.compile(r"(?=://)|(?<=\S)(?=@)|(?<=www)(?=\.)", re.I)
_MAX_TEXT = 2000


def inline(text: str) -> str:
    """Pairs of backticks mark code, as in messages. It must not start a line."""
    parts = re.split(r"`([^`]+)`", printable(clipped(text, _MAX_TEXT)))
    return "".join(code(part) if index % 2 else _prose(part) for index, part in enumerate(parts))


def code(text: str) -> str:
    """Fit for a table cell too, and for standing right beside another."""
    escaped = _MARKUP.sub(_entity, printable(text))
    return f"<code>{_AUTOLINK.sub('<!-- -->', escaped)}</code>"


def fenced(lines: Iterable[str], language: str = "text") -> list[str]:
    body = list(lines)
    longest = max((len(run) for line in body for run in re.findall("`+", line)), default=0)
    fence = "`" * max(3, longest + 1)
    return [f"{fence}{language}", *body, fence]


def _prose(text: str) -> str:
    parts = enumerate(_LINKED.split(text))
    return "".join(code(part) if index % 2 else _MARKUP.sub(_entity, part) for index, part in parts)


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
