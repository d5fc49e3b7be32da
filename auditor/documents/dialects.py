"""How other programs read text: an unquoted YAML scalar, and a regular expression."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec import Struct

from auditor.documents.limits import MAX_NUMBER_LENGTH

Scalar = str | int | float | bool | None


class Dialect(Struct, frozen=True, eq=False):
    """One program's reading of YAML."""

    words: dict[str, bool | None]
    number: Callable[[str], int | float | None]
    merge_overrides: bool  # whether `<<` replaces keys written before it

    def resolve(self, text: str) -> Scalar:
        if text in self.words:
            return self.words[text]
        if text[0] in "0123456789+-." and len(text) <= MAX_NUMBER_LENGTH:
            if text.isdecimal() and text.isascii() and text[0] != "0":
                return int(text)
            number = _NON_FINITE.get(text) or self.number(text)
            if number is not None:
                return number
        return text


def _spellings(value: bool | None, *words: str) -> dict[str, bool | None]:
    return {form: value for word in words for form in (word, word.title(), word.upper())}


_CORE_WORDS = (
    _spellings(None, "", "~", "null") | _spellings(True, "true") | _spellings(False, "false")
)
_YAML_1_1_WORDS = _CORE_WORDS | _spellings(True, "yes", "on") | _spellings(False, "no", "off")
_NON_FINITE = {
    **{f"{sign}.{word}": math.inf for sign in ("", "+") for word in ("inf", "Inf", "INF")},
    **{f"-.{word}": -math.inf for word in ("inf", "Inf", "INF")},
    **{f".{word}": math.nan for word in ("nan", "NaN", "NAN")},
}

_OCTAL = r"[-+]?0[0-7]+"
_GO_INTEGER = r"[-+]?(0|[1-9][0-9]*|0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+)"
_GO_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"


def _go_number(text: str) -> int | float | None:
    digits = text.replace("_", "")
    if re.fullmatch(_OCTAL, digits):
        return int(digits, 8)
    # What does not fit in 64 bits is a float if it is decimal, and else text.
    if re.fullmatch(_GO_INTEGER, digits) and -(2**63) <= int(digits, 0) < 2**64:
        return int(digits, 0)
    if re.fullmatch(_GO_FLOAT, digits) and math.isfinite(number := float(digits)):
        # The value travels as JSON, where 80.0 is written 80.
        return int(number) if number.is_integer() else number
    return None


_PYYAML_OCTAL = r"[-+]?0[0-7_]+"
_PYYAML_INTEGER = r"[-+]?(0|[1-9][0-9_]*|0x_*[0-9a-fA-F][0-9a-fA-F_]*|0b_*[01][01_]*)"
_PYYAML_FLOAT = r"([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?"
_SEXAGESIMAL = r"[-+]?[1-9][0-9_]*(:[0-5]?[0-9])+"


def _pyyaml_number(text: str) -> int | float | None:
    digits = text.replace("_", "")
    if re.fullmatch(_PYYAML_OCTAL, text):
        return int(digits, 8)
    if re.fullmatch(_PYYAML_INTEGER, text):
        return int(digits, 0)
    if re.fullmatch(_PYYAML_FLOAT, text):
        return float(digits)
    if re.fullmatch(_SEXAGESIMAL, text):
        total = 0
        for part in digits.lstrip("+-").split(":"):
            total = total * 60 + int(part)
        return -total if text[0] == "-" else total
    return None


KUBECTL = Dialect(
    _YAML_1_1_WORDS | _spellings(True, "y") | _spellings(False, "n"), _go_number, True
)
KUSTOMIZE = Dialect(_CORE_WORDS, _go_number, False)
ANSIBLE = Dialect(_YAML_1_1_WORDS, _pyyaml_number, False)


def key_text(key: object) -> str:
    """A mapping key as it reads once the document has become JSON."""
    if isinstance(key, bool):
        return "true" if key else "false"
    return "null" if key is None else str(key)


@lru_cache(4096)
def go_pattern(text: str) -> Any:
    """Compiled as Go does it, so that no match takes long. `None` if Go refuses it."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(text, options)
    except (re2.error, UnicodeError):
        return None


def go_matches(pattern: str, text: str, *, anywhere: bool = False) -> bool | None:
    """`None` if Go refuses the pattern."""
    if (compiled := go_pattern(pattern)) is None:
        return None
    match = compiled.search if anywhere else compiled.fullmatch
    return match(text.encode(errors="replace").decode()) is not None
