"""Tells a template that has yet to be rendered from a document that is simply broken."""

import re

from auditor.documents.fields import AUTOCONF_TOKEN
from auditor.documents.parsing import parse
from auditor.documents.source import InputError, SourceFile

# Go, Jinja, ERB, Terraform, envsubst and autoconf. The bound keeps an unclosed one from costing
# much. Prettier puts a space between the braces.
_TAG = (
    r"\{ ?\{.{0,2000}?\} ?\}+|\{%.{0,2000}?%\}|\{#.{0,2000}?#\}|<%.{0,2000}?%>"
    r"|[$%]\{(?:[^{}]|\{[^{}]*\}){0,2000}\}|" + AUTOCONF_TOKEN
)
_VARIABLE_LINE = r"^[ \t]*\$[A-Za-z_]\w*[ \t]*$"
_PART_OF_A_TAG = r"^[ \t]*(?:\{[{%#]|<%).*|^[^\n]*\*/ ?-?\}\}[ \t]*$"  # a `---` cut it in two
_SYNTAX = rf"(?ms){_TAG}|{_VARIABLE_LINE}|{_PART_OF_A_TAG}"
_MASK = "\0"
# Control flow in comments, as ytt has it, chooses among lines that clash.
_COMMENTED_CONTROL = r"(?m)^[ \t]*#(?:@|[ \t]*(?:\{%|\{\{-? *(?:if|else|range|with)\b))"


def is_broken_as_template(text: str) -> bool:
    """Whether template syntax is what stops this document from parsing.

    It is not if the same fault remains on the same line once that syntax is taken out.
    """
    if re.search(_COMMENTED_CONTROL, text):
        return True
    masked = re.sub(_SYNTAX, lambda tag: _MASK + "\n" * tag[0].count("\n"), text)
    if masked == text:
        return False
    plain = re.sub(rf"(?m)^[ \t{_MASK}]+$", "", masked).replace(_MASK, "x")
    return _fault(plain) != _fault(text)


def _fault(text: str) -> tuple[str, int] | None:
    errors = (item for item in parse(SourceFile("", text)) if isinstance(item, InputError))
    return next(((error.message, error.location.line) for error in errors), None)
