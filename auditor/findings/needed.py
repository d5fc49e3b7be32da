"""The part of a value that a finding needs, which is all that a report may repeat of it.

Any value may be a secret, whatever its name, so this says what is allowed. A rule that points at
a name, a number or an address needs it. Of free text, such as a command or a URL, it needs the
words that the finding says. `Field.with_value` narrows a value to a part of it, or to nothing.
"""

import re
from collections.abc import Iterator

from auditor.documents.fields import Field, descend, item_name
from auditor.documents.source import Location, Precision
from auditor.findings.credentials import names_credential
from auditor.findings.finding import Finding
from auditor.findings.redaction import redacted_words

Span = tuple[int, int]

LONGEST = 4096  # characters of one value that are looked at
_ATOM = r"(?!.*://)(?:--?[\w.-]+=)?[\w.:/*,\[\]-]+(?:@sha256:\w+)?|[\da-f.:/, -]+"
_WORD = r"[\w*][\w.*-]*(?<![.-])"
_LOGIN = r"(?<=://)\S*@|(?<![^\s=\"'])[^\s:=\"']*:(?!//)\S*@(?!sha256:)"


class Needs:
    def __init__(self, found: Finding) -> None:
        labels = (label.message for label in (found.at, *found.related))
        sentences = found.message, *labels, found.help, *map(str, found.unless)
        self._said = "\n".join(map(redacted_words, sentences))
        self._lower = self._said.lower()

    def of(self, field: Field, at: Location) -> tuple[str, ...]:
        """Pieces of the field's text. For a key, also its value if the two are said as a pair."""
        if field.on_key:
            pair = rf"(?<![\w./-]){re.escape(field.text)}(?:=|: )([\w./-]+)"
            return field.text, *re.findall(pair, self._said)
        text = item_name(field)[:LONGEST]
        if _is_known_secret(field):
            return tuple(self._said_of(text))
        own = [text] if re.fullmatch(_ATOM, text) else self._said_of(text)
        written = at.text[:LONGEST].strip("\"'")
        # A value that is only implied, such as a default, is blamed on the name that implies it.
        is_implied = field.text and at.precision is Precision.EXACT and re.fullmatch(_ATOM, written)
        if is_implied and own and not needed_spans(written, tuple(own)):
            own.append(written)
        # A mapping without a key of its own is located at its first entry.
        first = next((entry.text for _, entry in field.items()), "")
        return *own, *self._said_of(first[:LONGEST]), *field.document.locator.generated(field.path)

    def _said_of(self, text: str) -> list[str]:
        words = re.findall(_WORD, text)
        said = [word for word in words if any(_occurrences(word.lower(), self._lower))]
        return [text] if words and said == words else [word for word in said if len(word) > 1]


def _is_known_secret(field: Field) -> bool:
    """A last line of defence, against a rule that points at what it should not."""
    path, root = field.path, field.document.root
    if not path or isinstance(field.value, bool):
        return False
    if root["kind"].text == "Secret" and path[0] not in ("apiVersion", "kind", "metadata", "type"):
        return True
    holder, step = descend(root, path[:-1]), path[-1]
    if isinstance(step, int):
        flag = holder[step - 1].text if step else ""
        return flag.startswith("-") and "=" not in flag and names_credential(flag)
    return names_credential(holder["name"].text if step == "value" else step)


def needed_spans(text: str, needed: tuple[str, ...]) -> list[Span]:
    """Where `text` has each piece, or else its words: a template spells only some of them."""
    text = re.sub(_LOGIN, lambda login: "@" * len(login[0]), text[:LONGEST])
    spans: list[Span] = []
    for piece in filter(None, needed):
        if whole := next(_occurrences(piece, text), None):
            spans.append(whole)
        else:
            words = re.finditer(_WORD, text)
            spans += (word.span() for word in words if any(_occurrences(word[0], piece)))
    return sorted(spans)


def _occurrences(piece: str, text: str) -> Iterator[Span]:
    """Those that do not begin or end in the middle of a word."""
    start = -1
    while (start := text.find(piece, start + 1)) >= 0:
        end = start + len(piece)
        joins = text[start - 1 : start] + piece[0], piece[-1] + text[end : end + 1]
        if not any(len(join) == 2 and join.isalnum() for join in joins):
            yield start, end
