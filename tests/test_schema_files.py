"""Definitions are cut out of kubernetes-validate's files, which must lose none."""

import json
from pathlib import Path

import kubernetes_validate
import pytest

from auditor.model.schemas import BuiltInSchemas, known_versions

FOLDER = Path(kubernetes_validate.__file__).parent / "kubernetes-json-schema"


@pytest.mark.parametrize("series", [version.series for version in known_versions()])
def test_every_kind_is_found_in_any_layout(series):
    text = (FOLDER / f"v{series}.0-local-strict" / "_definitions.json").read_bytes()
    whole = json.loads(text)
    kinds = {
        (f"{entry['group']}/{entry['version']}".lstrip("/"), entry["kind"])
        for definition in whole["$defs"].values()
        for entry in definition.get("x-kubernetes-group-version-kind", ())
    }
    for layout in (text, json.dumps(whole).encode()):
        schemas = BuiltInSchemas(layout)
        assert set(schemas.kinds) == kinds
        assert schemas.of("v1", "Service")["properties"]["spec"]["type"] == ["object"]
