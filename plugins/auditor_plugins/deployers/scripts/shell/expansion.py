"""Quotes, variables, command substitution and field splitting."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from auditor_plugins.deployers.scripts.shell.words import Word, unknown

MAX_LENGTH = 100_000

_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!]")
_PARAMETER = re.compile(
    r"([A-Za-z_]\w*|\d+|[@*])(?:\[([^\]]*)\])?(:?[-=+?]|%%?|##?|//?|,,|\^\^|)(.*)", re.S
)
_PLAIN = re.compile(r"""[^\\'"$`]+""")
_BRACES = re.compile(r"(?<!\$)\{([^{}\s\"'=]*,[^{}\s\"'=]*)\}")
_BREAK = "\0"  # between two fields


class Expander:
    """`output` gives what a command prints. `${A:=b}` assigns in `variables`."""

    def __init__(
        self,
        variables: Mapping[str, Word],
        output: Callable[[str], str],
        assign: Callable[[str, str], None],
    ) -> None:
        self._variables, self._output, self._assign = variables, output, assign

    def fields(self, written: str) -> list[str]:
        if (braces := _BRACES.search(written)) and not re.search("[\"'=]", written):
            start, end = written[: braces.start()], written[braces.end() :]
            choices = [start + choice + end for choice in braces[1].split(",")]
        else:
            choices = [written]
        found = [part for each in choices for part in self._expand(each, True).split(_BREAK)]
        is_quoted = written[:1] in "\"'" and "@" not in written
        return [part for part in found if part] or [""] * is_quoted

    def text(self, written: str) -> str:
        return self._expand(written, False).replace(_BREAK, " ")

    def here_document(self, written: str) -> str:
        return self._expand(written, False, quotes=False).replace(_BREAK, " ")

    def _expand(self, text: str, splits: bool, quotes: bool = True) -> str:
        parts = []
        for kind, part, in_quotes in _pieces(text, quotes):
            if kind:
                part = self._output(part) if kind == "(" else self._parameter(part)
                part = re.sub(r"\s+", _BREAK, part) if splits and not in_quotes else part
            parts.append(part)
        return "".join(parts) if sum(map(len, parts)) < MAX_LENGTH else unknown("")

    def _parameter(self, inner: str) -> str:
        if not (found := _PARAMETER.fullmatch(inner)):
            return unknown(inner.partition(":")[0])
        name, index, operator, operand = found.groups()
        value = self._value(name, index)
        if operator[-1:] in ("-", "="):
            # A default stands for what nobody is known to set.
            if value is None or value == unknown(name) or (not value and ":" in operator):
                value = self.text(operand)
                if "=" in operator:
                    self._assign(name, value)
            return value
        if value is None:
            return unknown(name if name not in "@*" else "ARGUMENTS")
        if operator.endswith("+"):
            return self._expand(operand, False) if value else ""
        if operator.endswith("?") or not (operator or operand):
            return value
        return (
            unknown(name) if "${" in value else _edited(name, value, operator, self.text(operand))
        )

    def _value(self, name: str, index: str | None) -> str | None:
        word = self._variables.get("@" if name == "*" else name)
        if word is None or word.items is None:
            return word.text if word else None
        texts = [item.text for item in word.items]
        if name in "@*" or index in ("@", "*"):
            return _BREAK.join(texts)
        return {str(number): text for number, text in enumerate(texts)}.get(index or "0")


@lru_cache(maxsize=2**13)
def _pieces(text: str, quotes: bool) -> list[tuple[str, str, bool]]:
    """The kind of each, its text, and whether it is quoted. Plain text has no kind."""
    pieces, index, in_quotes = [], 0, not quotes
    while index < len(text):
        kind, char, end = "", text[index], index + 1
        if plain := _PLAIN.match(text, index):
            part, end = plain[0], plain.end()
        elif char == "\\":
            following, end = text[end : end + 1], end + 1
            escapes = not in_quotes or following in ('$`\\"\n' if quotes else "$`\\\n")
            part = following.strip("\n") if escapes else char + following
        elif char == '"' and quotes:
            part, in_quotes = "", not in_quotes
        elif char == "`" or (char == "'" and not in_quotes):
            end = text.find(char, end) + 1 or len(text)
            kind, part = "(" * (char == "`"), text[index + 1 : end - 1]
        elif text.startswith(("$(", "${"), index):
            kind, end = text[end], closing(text, end) + 1
            part = text[index + 2 : end - 1]
        elif char == "$" and (name := _NAME.match(text, end)):
            kind, part, end = "{", name[0], name.end()
        else:
            part = char
        pieces += [(kind, part, in_quotes)] if kind or part else []
        index = end
    return pieces


def closing(text: str, start: int) -> int:
    """The index of the bracket that closes the one at `start`."""
    opener, closer, depth = text[start], ")" if text[start] == "(" else "}", 0
    while (index := text.find(closer, start)) >= 0:
        depth += text.count(opener, start, index) - 1
        if not depth:
            return index
        start = index + 1
    return len(text)


def _edited(name: str, value: str, operator: str, operand: str) -> str:
    cuts = range(len(value) + 1)
    if operator in (",,", "^^"):
        return value.lower() if operator == ",," else value.upper()
    if not operator or "${" in operand or len(value) > 500:
        return unknown(name)
    if operator[0] == "/":
        old, _, new = operand.partition("/")
        is_plain = old and not re.search(r"[*?\[#%]", old)
        return value.replace(old, new, -1 if operator == "//" else 1) if is_plain else unknown(name)
    if operator[0] == "#":
        rests = [value[cut:] for cut in cuts if fnmatchcase(value[:cut], operand)]
    else:
        rests = [value[:cut] for cut in reversed(cuts) if fnmatchcase(value[cut:], operand)]
    return rests[-1 if len(operator) > 1 else 0] if rests else value
