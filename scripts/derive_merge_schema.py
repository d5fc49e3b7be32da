"""Cuts kustomize's schema of the built-in kinds down to what a strategic merge patch asks of it.

    python -m scripts.derive_merge_schema KUSTOMIZE/kyaml/openapi/kubernetesapi/data/*.json.gz

What is left are the lists that merge, and the fields that lead to them.
"""

import gzip
import json
import sys
from pathlib import Path
from typing import Any

from auditor_plugins.sources.kustomize.plan import MERGE_SCHEMA

Schema = dict[str, Any]

_REF, _KINDS = "#/definitions/", "x-kubernetes-group-version-kind"
_STRATEGY = "x-kubernetes-patch-strategy"
_MERGING = ("type", _STRATEGY, "x-kubernetes-patch-merge-key", "x-kubernetes-list-map-keys")


def derive(definitions: dict[str, Schema]) -> dict[str, Schema]:
    """Definitions that come out alike become one."""
    names: dict[str, str] = {}  # by content

    def defined(name: str, above: tuple[str, ...] = ()) -> str:
        fields = definitions[name].get("properties", {}) if name not in above else {}
        kept = {key: left for key, field in fields.items() if (left := cut(field, (*above, name)))}
        return names.setdefault(json.dumps(kept), name) if kept else ""

    def cut(field: Schema, above: tuple[str, ...]) -> Schema:
        if "merge" in field.get(_STRATEGY, "").split(","):
            items = {"items": cut(field.get("items", {}), above)}
            return {key: field[key] for key in _MERGING if key in field} | items
        name = "$ref" in field and defined(field["$ref"].removeprefix(_REF), above)
        return {"$ref": _REF + name} if name else {}

    kinds: dict[str, list[Schema]] = {}
    for name, definition in sorted(definitions.items()):
        if _KINDS in definition:
            kinds.setdefault(defined(name), []).extend(definition[_KINDS])
    return {
        name: {"properties": json.loads(fields)} | ({_KINDS: kinds[name]} if name in kinds else {})
        for fields, name in names.items()
    }


if __name__ == "__main__":
    bundle = json.loads(gzip.decompress(Path(sys.argv[1]).read_bytes()))
    lines = (f'"{k}": {json.dumps(v)}' for k, v in sorted(derive(bundle["definitions"]).items()))
    MERGE_SCHEMA.write_text('{"definitions": {\n' + ",\n".join(lines) + "\n}}\n")
