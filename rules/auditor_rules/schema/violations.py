"""Asks jsonschema what is wrong with an object, and words it without quoting any value."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from auditor.api import Field
from auditor.documents.dialects import go_matches
from auditor.documents.fields import descend, is_unresolved
from auditor.model.schemas import Schema
from auditor_rules.schema.quick_check import ANYTHING

if TYPE_CHECKING:
    from jsonschema import ValidationError

_NOUNS = {
    "string": "a string",
    "boolean": "true or false",
    "integer": "an integer",
    "number": "a number",
    "object": "a mapping",
    "array": "a list",
}


class Violation(Struct, frozen=True):
    at: Field
    problem: str
    remedy: str = ""
    missing: bool = False
    blank: bool = False  # what is missing has its key written, but no value


def violations(root: Field, data: Any, schema: Schema) -> Iterator[Violation]:
    """`data` is the part of `root` to be checked."""
    seen = set()
    for error in _validator()(schema).iter_errors(_as_received(data, schema)):
        field = descend(root, error.absolute_path)
        # jsonschema raises one error for each missing field; they are worded as one.
        key = field.path, error.validator
        if key not in seen and not (field.unresolved or _is_undecided(error)):
            seen.add(key)
            yield from _describe(error, field)


@cache
def _validator() -> Any:
    from jsonschema import Draft4Validator, validators

    return validators.extend(Draft4Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def _pattern(_: Any, pattern: str, value: Any, __: Schema) -> Iterator["ValidationError"]:
    """The API server uses RE2. Python's `re` refuses some of its patterns, and can backtrack."""
    from jsonschema import ValidationError

    if isinstance(value, str) and go_matches(pattern, value, anywhere=True) is False:
        yield ValidationError("pattern")


def _as_received(value: Any, schema: Any) -> Any:
    """Nulls dropped and defaults filled in, as the API server does before it validates."""
    if schema is ANYTHING:
        return value
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, list):
        return [_as_received(item, schema.get("items")) for item in value]
    if not isinstance(value, dict):
        return value
    fields, others = schema.get("properties", {}), schema.get("additionalProperties")
    defaults = {key: rule["default"] for key, rule in fields.items() if "default" in rule}
    given = defaults | {key: child for key, child in value.items() if child is not None}
    return {key: _as_received(child, fields.get(key, others)) for key, child in given.items()}


def _is_undecided(error: "ValidationError") -> bool:
    if error.instance is None or is_unresolved(error.instance):
        return True
    return any(map(_is_undecided, error.context or ()))


def _describe(error: "ValidationError", field: Field) -> Iterator[Violation]:
    import difflib

    schema: Any = error.schema
    rule: Any = error.validator_value
    instance: Any = error.instance
    name = f"`{_path(field)}`" if field.path else "it"
    known = list(schema.get("properties", ()))
    unknown = [k for k in instance if k not in known] if isinstance(instance, dict) else []
    unquoted = field.with_value(None)  # it may be anything, such as a password
    match error.validator:
        case "additionalProperties":
            for key in unknown:
                close = difflib.get_close_matches(key, known, n=1, cutoff=0.75)
                remedy = f"did you mean `{close[0]}`?" if close else "check its indentation"
                if not is_unresolved(key):
                    at = _unknown_key(field[key].key)
                    path = f"{_path(field)}.{at.text}".removeprefix(".")
                    yield Violation(at, f"`{path}` is no field", remedy)
        case "required":
            # A misspelt field is one fault, not an unknown one and a missing one.
            misspelt = unknown if schema.get("additionalProperties") is False else []
            missing = [
                key
                for key in rule
                if key not in instance and not difflib.get_close_matches(key, misspelt, cutoff=0.75)
            ]
            if missing:
                keys = " and ".join(f"`{key}`" for key in missing)
                blank = {key for key, _ in field.items()}.issuperset(missing)
                yield Violation(field, f"{name} lacks {keys}", missing=True, blank=blank)
        case "type":
            remedy = ""
            if field.path[-2:] == ("port", "name") and type(instance) is int:
                remedy = f"write `number: {instance}`"
            elif "string" in rule and not isinstance(instance, dict | list):
                remedy = "put the value in quotes"
            elif isinstance(instance, str) and instance.lower().strip("0123456789") in _UNQUOTED:
                remedy = "remove the quotes"
            kinds = " or ".join(_NOUNS[kind] for kind in rule)
            yield Violation(unquoted, f"{name} must be {kinds}", remedy)
        case "enum":
            yield Violation(field, f"{name} must be one of {', '.join(map(str, rule))}")
        case "allOf" | "anyOf" | "oneOf" | "not":
            yield Violation(unquoted, f"{name} has none of the allowed forms")
        case keyword:
            at = unquoted if isinstance(instance, str) else field
            yield Violation(at, f"{name} breaks its schema's `{keyword}: {rule}`")


def _unknown_key(key: Field) -> Field:
    """A missing blank makes a key of all of `password:hunter2`."""
    cut = re.match(r"(?s)([\w./-]*[:= ]).", key.text)
    return key.with_value(f"{cut[1]}***") if cut else key


_UNQUOTED = ("", "true", "false")


def _path(field: Field) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in field.path)
    return "".join(steps).removeprefix(".")
