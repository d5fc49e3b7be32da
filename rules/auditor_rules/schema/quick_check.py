"""A yes-or-no pass over a built-in schema. jsonschema, 20 times slower, sees only what it fails."""

from typing import Any

from auditor.model.schemas import Schema

_TYPE_NAMES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    dict: "object",
    list: "array",
}
_TEXT = ["string"]
ANYTHING: Schema = {}


def conforms(value: Any, schema: Schema) -> bool:
    """Null stands for a value that is left out, as it does for the API server."""
    kind, allowed = type(value), schema.get("type")
    if allowed and _TYPE_NAMES.get(kind) not in allowed:
        return value is None or (kind is int and "number" in allowed)
    if kind is dict:
        fields, others = schema.get("properties", {}), schema.get("additionalProperties", True)
        for key, child in value.items():
            rule = fields.get(key, others)
            if rule is False:
                if child is not None:
                    return False
            elif rule is True or (type(child) is str and rule.get("type") == _TEXT):
                continue  # Most values are text, and this spares a call for each.
            elif not conforms(child, rule):
                return False
        for key in schema["required"]:
            if value.get(key) is None:
                return False
    elif kind is list and (items := schema.get("items")):
        for child in value:
            if not conforms(child, items):
                return False
    return True


def where_unmet(value: Any, schema: Schema) -> Schema:
    """The schema, but allowing anything in the parts of the value that conform."""
    if conforms(value, schema):
        return ANYTHING
    if isinstance(value, list) and "items" in schema:
        return schema | {"items": [where_unmet(child, schema["items"]) for child in value]}
    if isinstance(value, dict) and (fields := schema.get("properties")):
        unmet = {key: where_unmet(value[key], fields[key]) for key in fields.keys() & value.keys()}
        return schema | {"properties": {key: unmet.get(key, ANYTHING) for key in fields}}
    return schema
