"""Quotes a source line: its keys, the text that a finding needs, and `…` for all the rest."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from auditor.documents.source import Location
from auditor.findings.needed import LONGEST, Span, needed_spans

_NEAR = 300  # characters; in minified JSON, every finding is on one very long line
_NAME = r"[\w./-]{1,253}+"
_KEY = rf"""(?:"{_NAME}" ?:|'{_NAME}' ?:|{_NAME} ?:(?!\S))"""
_MARGIN = re.compile(r"[ \t]*(?:- +)*")
_OWN_KEY = re.compile(rf"{_KEY}|<[a-z-]+>")
# Such as a Corefile's directive, or the host on a line of an inventory.
_FIRST_WORD = re.compile(r"[\w.-]+(?= )")
_KEY_BEFORE = re.compile(rf"""(?<![\w./-])({_KEY}|{_NAME} ?[=\[])\s*[\["']*$""")
_FLAG = re.compile(r"""["']?(--?[\w.-]+=?|[\w.-]+=(?=[^\s="']))""")
_SCHEME = re.compile(r"\b([a-z][a-z0-9+]{0,19}://)(?:\S*@)?$")
_VALUE = re.compile(r"""["']?\s*[:=]\s*(\{\{.*\}\}|[^,}#]*)""")
_HARMLESS = re.compile(  # a switch, or an IP address
    r"""(?i)["']?(?:true|false|yes|no|on|off|[01]|(?:\d{1,3}\.){3}\d{1,3}(?:/\d+)?)["']?\s*"""
)
_FLOW_ENTRY = re.compile(rf"(?<=[{{ ,])\w+: ({_NAME})(?= ?[,}}])")
_ENDPOINT_ENTRY = re.compile(
    r"""(?<=[{ ,])"?(?:(?:port|(?:target|container|node|host)Port)"?: ?\d{1,5}"""
    r"""|protocol"?: ?"?(?:TCP|UDP|SCTP)"?)(?= ?[,}])"""
    r"|(?<= )(?:access_)?ip=(?:\d{1,3}\.){3}\d{1,3}(?!\S)"  # of a host in an inventory
)
_OUTER_KEY = re.compile(r"(?:(?<=\{)|(?<=, ))[a-z][a-zA-Z]{0,40}:(?= [{\[])")
_VARIABLE = re.compile(r"\$\{\w+\}?|\$\([A-Z_0-9]+\)")
_ACTION = re.compile(r"\{\{(?!-? */\*)[^}]*\}{0,2}")
_LITERAL = re.compile(
    r"""(?P<name>\b(?:include|template) +"[\w.-]+")"""
    r"""|"(?:[^"\\]|\\.)*"?|'[^']*'?|`[^`]*`?|(?<![\w.])\d\w*"""
)
_PUNCTUATION = re.compile(r"""[\s:=,;./|>{}\[\]"'-]{0,16}""")
_BLANKS = re.compile(r"\s+")
_GAP_START = re.compile(r"""["'\]}]{0,4}[,;:=/?]?\s{0,4}[{\[<]{0,3}(?:# ?)?["']?""")
_GAP_END = re.compile(r"""(?:[,@/]?\s?[{\[]*["']?|["']?[\]}>]*,?)$""")


class Quote(Struct, frozen=True):
    """`text[start:end]` stands for the located text."""

    text: str
    start: int
    end: int


def quote(at: Location, needed: tuple[str, ...], label: str = "") -> Quote:
    """An entry of the line whose value the `label` says anyway is kept too."""
    line, (start, end) = at.line_text, _span(at)
    kept, said = kept_spans(at, needed), re.findall(_NAME, label)
    kept += (entry.span() for entry in _near(_FLOW_ENTRY, at) if entry[1] in said)
    # Within a longer value, the mark goes under the part that matters.
    inner = needed_spans(at.text, needed)
    is_spelt = len(inner) == 1 and at.text[slice(*inner[0])] == needed[0]
    if is_spelt and at.text.strip("\"'") != needed[0] and not _OWN_KEY.match(at.text):
        start, end = (start + offset for offset in inner[0])
    text, first, last = "", None, 0
    for low, high, shown in _pieces(line, kept):
        is_whole = len(shown) == high - low and line.startswith(shown, low)
        if first is None and start < high:
            first = len(text) + (start - low if is_whole else 0)
        if low < end:
            last = len(text) + (min(end, high) - low if is_whole else len(shown))
        text += shown
    return Quote(text, len(text) if first is None else first, last)


def elided(line: str, kept: Iterable[Span]) -> str:
    return "".join(shown for _, _, shown in _pieces(line, kept))


def kept_spans(at: Location, needed: tuple[str, ...]) -> list[Span]:
    """The parts of the line that may be shown."""
    line, (start, end) = at.line_text, _span(at)
    margin = _MARGIN.match(line).end()  # type: ignore[union-attr]
    keys = (_OWN_KEY.match(line, place) for place in (margin, start))
    kept = [(0, margin), *(key.span() for key in keys if key)]
    if needed and margin < start and (word := _FIRST_WORD.match(line, margin)):
        kept.append(word.span())
    # Where a syntax error cuts a value in two, the first half is no key.
    if needed or line[start - 1 : start] in " \"'[":
        kept += _before(_KEY_BEFORE, line, start)
    kept += _in_value(line, start, end, needed)
    for pattern in (_ENDPOINT_ENTRY, _OUTER_KEY):
        kept += (entry.span() for entry in _near(pattern, at))
    if needed and (value := _VALUE.match(line, end, end + LONGEST)):
        kept += _in_value(line, *value.span(1), needed[1:])
    return kept


def _span(at: Location) -> Span:
    return at.column - 1, at.end_column - 1


def _near(pattern: re.Pattern[str], at: Location) -> Iterator[re.Match[str]]:
    start, end = _span(at)
    for low, high in ((max(0, start - _NEAR), start), (end, end + _NEAR)):
        yield from pattern.finditer(at.line_text, low, high)


def _in_value(line: str, start: int, end: int, needed: tuple[str, ...]) -> Iterator[Span]:
    end = min(end, start + LONGEST)
    if _HARMLESS.fullmatch(line, start, end):
        yield start, end
    spans = [(start + low, start + high) for low, high in needed_spans(line[start:end], needed)]
    yield from spans
    for low, _ in spans:
        yield from _before(_SCHEME, line, low)
    if spans and (flag := _FLAG.match(line, start, end)):
        yield flag.span(1)
    yield from (variable.span() for variable in _VARIABLE.finditer(line, start, end))
    for action in _ACTION.finditer(line, start, end):
        done = action.start()
        for literal in _LITERAL.finditer(line, *action.span()):
            if not literal["name"]:
                yield done, literal.start()
                done = literal.end()
        yield done, action.end()


def _before(pattern: re.Pattern[str], line: str, end: int) -> list[Span]:
    found = pattern.search(line, max(0, end - _NEAR), end)
    return [found.span(1)] if found else []


def _pieces(line: str, kept: Iterable[Span]) -> Iterator[tuple[int, int, str]]:
    """The line from left to right: each part's span, and what is shown for it."""
    done = 0
    for start, end in [*sorted(kept), (len(line), len(line))]:
        if done < start:
            yield from _gap(line, done, start)
        if (start := max(start, done)) < end:
            yield start, end, line[start:end]
        done = max(done, end)


def _gap(line: str, start: int, end: int) -> Iterator[tuple[int, int, str]]:
    """Only the punctuation at its two ends stays."""
    if _PUNCTUATION.fullmatch(line, start, end) or _BLANKS.fullmatch(line, start, end):
        yield start, end, line[start:end]
        return
    low = _GAP_START.match(line, start, end).end()  # type: ignore[union-attr]
    high = _GAP_END.search(line, max(low, end - 8), end).start()  # type: ignore[union-attr]
    closing = ""
    for mark in "\"'":
        if _is_odd(line, mark, low, high):  # keep the quotes in pairs
            if line.endswith(mark, start, low):
                low -= 1
            elif line.startswith(mark, high, end):
                high += 1
            elif _is_odd(line, mark, 0, low):
                closing = mark
    yield start, low, line[start:low]
    yield low, high, "…" * (low < high) + closing
    yield high, end, line[high:end]


def _is_odd(line: str, mark: str, start: int, end: int) -> bool:
    places = _places(line, mark)
    return start < end and (bisect_left(places, end) - bisect_left(places, start)) % 2 == 1


@lru_cache(8)  # A long line is quoted for many findings.
def _places(line: str, mark: str) -> list[int]:
    return [found.start() for found in re.finditer(mark, line)]
