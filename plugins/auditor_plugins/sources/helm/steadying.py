"""Replaces chance and the clock in templates, so that an audit is the same from run to run.

It also has generated keys made on a curve, since one RSA key takes longer than most renders.
"""

import re
from functools import lru_cache

from auditor.documents.go_templates import ACTION, STRING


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
_CERTIFICATES = "genCA|genSignedCert|genSelfSignedCert"
_QUICK_KEY = 'genPrivateKey "ecdsa"'
_MENTION = re.compile(rf"\b(?:{_NAMES}|{_CERTIFICATES}|genPrivateKey|keys)\b".encode())
# The key is piped in as the last argument, so a call that has a pipe already stays as it is.
_STRING_OR_KEY = re.compile(
    rf'{STRING}|/\*(?s:.*)|\|\s*gen|(?<![\w.$])(?:({_CERTIFICATES})\b|(genPrivateKey\s+"rsa"))'
)
_STRING_OR_FUNCTION = re.compile(rf"{STRING}|/\*(?s:.*)|(?<![\w.$])(?:{_NAMES})\b")
_TOKEN = re.compile(rf"{STRING}|/\*(?s:.*)|'(?:\\.|[^'\\])'|(?<![\w.$])keys\b|[()|]|(?:\s-)?\}}\}}")


@lru_cache(maxsize=1024)
def steady(template: bytes) -> bytes:
    if not _MENTION.search(template):
        return template
    text = template.decode(errors="surrogateescape")
    return ACTION.sub(_steady_action, text).encode(errors="surrogateescape")


def _steady_action(action: re.Match[str]) -> str:
    text = _STRING_OR_FUNCTION.sub(lambda found: _REPLACEMENTS.get(found[0], found[0]), action[0])
    text = _STRING_OR_KEY.sub(_with_quick_key, text) if "gen" in text else text
    return _with_sorted_keys(text) if "keys" in text else text


def _with_quick_key(found: re.Match[str]) -> str:
    if found[1]:
        return f"{_QUICK_KEY} | {found[1]}WithKey"
    return _QUICK_KEY if found[2] else found[0]


def _with_sorted_keys(action: str) -> str:
    """`keys` gives another order on each run, so `sortAlpha` is piped after each call."""
    calls_keys = [False]  # for the command at each depth of parentheses

    def sorting(token: re.Match[str]) -> str:
        text = token[0]
        if text == "keys":
            calls_keys[-1] = True
        elif text == "(":
            calls_keys.append(False)
        elif text.strip() in ("|", ")", "}}", "-}}"):
            text = f" | sortAlpha {text}" if calls_keys.pop() else text
            if token[0] != ")" or not calls_keys:
                calls_keys.append(False)
        return text

    return _TOKEN.sub(sorting, action)
