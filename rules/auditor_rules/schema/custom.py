"""Tells custom kinds from built-in ones, and reads their definitions as Draft 4 JSON Schema."""

from typing import Any

from auditor.api import Cluster, Field, Resource, per_cluster
from auditor.model import schemas
from auditor.model.schemas import Schema

Key = tuple[str, str]

_NUMBERS = (int, float)
# Anything else is dropped, `$ref` above all: following one could reach the network.
_PLAIN_KEYWORDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("minimum", "maximum"), _NUMBERS),
    **dict.fromkeys(("exclusiveMinimum", "exclusiveMaximum"), (bool,)),
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), (int,)),
    **dict.fromkeys(("minProperties", "maxProperties"), (int,)),
    "pattern": (str,),
    "enum": (list,),
    "default": (str, bool, int, float, list, dict),
}
_TYPES = ("string", "boolean", "integer", "number", "object", "array")
_OBJECT_FIELDS: Schema = {"apiVersion": {}, "kind": {}, "metadata": {}}


def looks_built_in(resource: Resource) -> bool:
    """A custom resource's group must have a dot in it."""
    if not resource.name or resource.picks_api_version or resource.root["apiVersion"].unresolved:
        return False
    return "." not in resource.group or (
        resource.group.endswith(".k8s.io")
        and any(api.startswith(f"{resource.group}/") for api, _ in schemas.at_both_ends()[-1].kinds)
    )


@per_cluster
def definitions(cluster: Cluster) -> dict[Key, Resource]:
    """Those that have a schema, by API version and kind."""
    every = cluster.of_kind("CustomResourceDefinition", "apiextensions.k8s.io")
    return {key: definition for definition in every for key in definition.once(_schemas)}


def _schemas(definition: Resource) -> dict[Key, Field]:
    found, spec = {}, definition.spec
    for version in list(spec["versions"]) or [spec]:
        schema = version["schema"]["openAPIV3Schema"] or spec["validation"]["openAPIV3Schema"]
        name = version["name"].text or spec["version"].text
        if isinstance(schema.value, dict):
            found[f"{spec['group'].text}/{name}", spec["names"]["kind"].text] = schema
    return found


def translate(definition: Resource, key: Key) -> Schema:
    schema = definition.once(_schemas)[key]
    # The first CRD version kept unknown fields.
    prunes = not schema.document.root["apiVersion"].text.endswith("v1beta1")
    return _translate(schema.value, closed=prunes, whole_object=True)


def _translate(raw: Any, *, closed: bool, whole_object: bool = False) -> Schema:
    if not isinstance(raw, dict):
        return {}
    schema = {k: raw[k] for k, types in _PLAIN_KEYWORDS.items() if isinstance(raw.get(k), types)}
    if raw.get("x-kubernetes-int-or-string"):
        schema["type"] = ["integer", "string"]
    elif raw.get("type") in _TYPES:
        schema["type"] = [raw["type"]]
    fields = raw["properties"] if isinstance(raw.get("properties"), dict) else {}
    if isinstance(raw.get("required"), list):
        nullable = [k for k, v in fields.items() if isinstance(v, dict) and v.get("nullable")]
        schema["required"] = [k for k in raw["required"] if type(k) is str and k not in nullable]
    if fields:
        schema["properties"] = {k: _translate(v, closed=closed) for k, v in fields.items()}
        if whole_object or raw.get("x-kubernetes-embedded-resource"):
            schema["properties"] |= _OBJECT_FIELDS
        if closed and not raw.get("x-kubernetes-preserve-unknown-fields"):
            schema["additionalProperties"] = False
    for key in ("items", "additionalProperties"):
        if raw.get(key):
            schema[key] = _translate(raw[key], closed=closed)
    # A branch names only the fields that it tests.
    for key in ("allOf", "anyOf", "oneOf"):
        if isinstance(raw.get(key), list):
            schema[key] = [_translate(branch, closed=False) for branch in raw[key]]
    if negated := _translate(raw.get("not"), closed=False):
        schema["not"] = negated
    return schema
