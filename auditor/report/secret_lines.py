"""Hides secrets in the source lines that a report quotes. Columns stay where they are."""

import re
from functools import lru_cache

from auditor.documents.source import Location, SourceFile
from auditor.findings.credentials import SECRET_KEY, SECRET_WORD, VALUE, credential_spans, starred

_SECRET_NAME = re.compile(rf"{SECRET_WORD}(?-i:(?![a-z]))", re.IGNORECASE)
_SECRET_FLAG = re.compile(rf"""\s*(- )?["']?--?[\w-]{{0,64}}{SECRET_KEY},?\s*$""", re.IGNORECASE)
_VALUE_KEY = re.compile(r"""\s*(- )?["']?v(?!olume)\w+["']?\s*:""", re.IGNORECASE)
_INLINE_VALUE = re.compile(rf"""\bvalue["']?:\s*{VALUE % "[^,}]+"}""")
_SECRET_KIND = re.compile(r"""\bkind["']?\s*:\s*["']?(Secret|ENC\[)(?!\w)""")
_SAFE_IN_SECRET = re.compile(r"""\W*(apiVersion|kind|type|metadata|name|namespace)["']?:[^{]*$""")
_DATA_KEY = re.compile(r"""(?<![\w/.-])["']?(?:data|stringData)["']?\s*:""", re.IGNORECASE)
_LIST_ITEM = re.compile(r" {0,2}- | {4,8}\{$")
_ENTRY = re.compile(r"""\s*(?:- )?(?:["']?[\w.-]+["']?:\s)?\s*""")
# As an inventory writes them: the value may hold blanks, and more kinds of key are secret.
_ASSIGNMENTS = (
    re.compile(rf"^\s*\w{{0,64}}{SECRET_KEY}\s*=(?!=)\s*(.+)", re.IGNORECASE),
    re.compile(r"ansible_\w{0,16}pass\w{0,4}=\S+((?:\s+[^\s=]++(?!=))+)"),
    re.compile(r"(?:(?:ipsec|certificate|activation)_?key|registry_auth)\W?\s*[:=]\s*(.+)", re.I),
)
_SECRET_BLOCK = re.compile(rf"""{SECRET_WORD}s?["']?\s*:\s*(!\S+\s*)?([|>]\S*)?\s*$""", re.I)


def is_secret(location: Location) -> bool:
    """Whether the located text itself is hidden."""
    start = location.column - 1
    return redacted_line(location)[start : start + 1] != location.text[:1]


def redacted_line(location: Location, *, hide: bool = False) -> str:
    """With `hide`, the located text is a secret whatever its own line suggests."""
    line = _redacted(location.source, location.line - 1)
    return starred(line, [(location.column - 1, len(line))]) if hide else line


@lru_cache(maxsize=64)  # in minified JSON, every finding is on one very long line
def _redacted(source: SourceFile, index: int) -> str:
    lines = source.lines
    line = lines[index]
    spans = credential_spans(line)
    spans += [match.span(1) for pattern in _ASSIGNMENTS if (match := pattern.search(line))]
    if _SECRET_NAME.search(line):
        spans += [match.span(1) for match in _INLINE_VALUE.finditer(line)]
    in_secret = any(map(_SECRET_KIND.search, _object_around(lines, index)))
    parents = _parents(lines, index)
    hidden = [_opens_secret(lines[parent], in_secret) for parent in parents]
    if "secretGenerator" in "".join(lines[number] for number in (index, *parents)) and "=" in line:
        spans.append((line.index("=") + 1, len(line)))
    # A misspelt or misplaced key is just what a finding quotes, so a Secret hides all it can.
    unsafe = in_secret and not _SAFE_IN_SECRET.match(line)
    if any(hidden) or unsafe or _is_secret_variable(lines, index):
        # A direct child shows its key. Deeper lines are the inside of a value.
        entry = _ENTRY.match(line) if not any(hidden[1:]) else re.match(r"\s*", line)
        spans.append((entry.end() if entry else 0, len(line)))
    follows_flag = index > 0 and _SECRET_FLAG.match(lines[index - 1]) and "--" not in line
    if follows_flag or any(_is_secret_variable(lines, parent) for parent in parents[:1]):
        spans.append((len(line) - len(line.lstrip().removeprefix("- ")), len(line)))
    return starred(line, spans)


def _opens_secret(line: str, in_secret: bool) -> bool:
    return bool(_SECRET_BLOCK.search(line) or (in_secret and _DATA_KEY.search(line)))


def _object_around(lines: list[str], index: int) -> list[str]:
    """The lines of the document, or of the item if the document is a List."""
    start, end = _between(lines, index, re.compile(r"---(\s|$)"))
    document = lines[start:end]
    if not any(re.match(r' {0,4}"?items"?:', line) for line in document):
        return document
    start, end = _between(document, index - start, _LIST_ITEM)
    return document[start:end]


def _between(lines: list[str], index: int, opening: re.Pattern[str]) -> tuple[int, int]:
    start, end = index, index + 1
    while start > 0 and not opening.match(lines[start]):
        start -= 1
    while end < len(lines) and not opening.match(lines[end]):
        end += 1
    return start, end


def _parents(lines: list[str], index: int) -> list[int]:
    """The indexes of the lines that enclose this one, nearest first.

    A line with broken indentation counts as the sibling of the one before it.
    """
    depth = _indent(lines[index])
    if index and (lines[index].startswith("\t") or not re.search(r":(\s|$)", lines[index])):
        depth = max(depth, _indent(lines[index - 1]), 1)
    parents = []
    while index > 0 and depth > 0:
        index -= 1
        if lines[index].strip()[:1] not in ("", "#") and _indent(lines[index]) < depth:
            depth = _indent(lines[index])
            parents.append(index)
    return parents


def _indent(line: str) -> int:
    """A list may start in its key's own column, so the dash counts too."""
    return len(line) - len(line.lstrip()) + line.lstrip().startswith("- ")


def _is_secret_variable(lines: list[str], index: int) -> bool:
    """Whether this is the `value` of an environment variable with a telling name."""
    if not _VALUE_KEY.match(lines[index]):
        return False
    before, after = reversed(lines[max(0, index - 20) : index]), lines[index + 1 : index + 20]
    neighbours = (next(filter(_is_content, side), "") for side in (before, after))
    return any("name" in line and _SECRET_NAME.search(line) for line in neighbours)


def _is_content(line: str) -> bool:
    """Neither blank, nor a comment, nor a template's action."""
    return bool(line.strip()) and not line.lstrip().startswith(("#", "{{"))
