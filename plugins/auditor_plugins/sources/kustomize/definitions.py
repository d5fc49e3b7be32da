"""Takes the schemas of CustomResourceDefinitions around kustomize instead of through it.

They are most of the text of an operator's build, which hardly ever changes them.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from auditor.api import Resource
from auditor.sources.manifests import SCHEMA_BLOCK

SCHEMA_KEY = b"openAPIV3Schema"

_SCHEMA = re.compile(SCHEMA_BLOCK.encode())
_KEY, _STAND_IN = SCHEMA_KEY.decode(), "clusterAuditorSchema"


def take_schemas(content: bytes, resources: Iterable[Resource], taken: list[object]) -> bytes:
    """The file with each schema's index in `taken` for it. Empty unless their places are plain."""
    holders = (holder for resource in resources for holder in _holders(resource.root.value))
    schemas = [holder[_KEY] for holder in holders if _KEY in holder]
    if not schemas or content.count(SCHEMA_KEY) != len(schemas):
        return b""
    indexes, key = count(len(taken)), _STAND_IN.encode()
    taken += schemas
    lean, found = _SCHEMA.subn(lambda at: b"\n%s%s: %d" % (at[1], key, next(indexes)), content)
    return lean if found == len(schemas) else b""


def put_back_schemas(built: dict[str, Any], taken: list[object]) -> None:
    for holder in _holders(built):
        if taken and _STAND_IN in holder:
            holder[_KEY] = taken[holder.pop(_STAND_IN)]


def _holders(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    match data:
        case {"kind": "CustomResourceDefinition", "spec": {"versions": [*versions]}}:
            for version in versions:
                match version:
                    case {"schema": dict(holder)}:
                        yield holder
