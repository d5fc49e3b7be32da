"""Replaces chance and the clock in templates, so that an audit is the same from run to run."""

import re

from auditor_plugins.helm.syntax import ACTION, STRING


def _first_of(character: str) -> str:
    # The length is the last argument, as it is for the functions that this stands for.
    return f'printf "%.[2]*[1]s" (repeat 4096 "{character}")'


_REPLACEMENTS = {
    "randAlphaNum": _first_of("x"),
    "randAlpha": _first_of("x"),
    "randAscii": _first_of("x"),
    "randNumeric": _first_of("1"),
    "uuidv4": '(print "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa")',
    "now": '(toDate "2006-01-02T15:04:05Z07:00" "2020-01-01T12:00:00Z")',
}
_NAMES = "|".join(_REPLACEMENTS)
_MENTION = re.compile(rf"\b(?:{_NAMES})\b".encode())
_STRING_OR_FUNCTION = re.compile(rf"{STRING}|/\*(?s:.*)|(?<![\w.$])(?:{_NAMES})\b")


def steady(template: bytes) -> bytes:
    if not _MENTION.search(template):
        return template
    text = template.decode(errors="surrogateescape")
    return ACTION.sub(_steady_action, text).encode(errors="surrogateescape")


def _steady_action(action: re.Match[str]) -> str:
    return _STRING_OR_FUNCTION.sub(lambda found: _REPLACEMENTS.get(found[0], found[0]), action[0])
