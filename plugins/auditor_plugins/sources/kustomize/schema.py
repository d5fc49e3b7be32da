"""Tells whether a build can do without the schema of the built-in kinds.

kustomize reads it for the first strategic merge patch, which takes five times as long as a small
build. It only says how the lists of built-in kinds merge, and Flux mostly patches its own.
"""

from collections.abc import Iterator, Sequence

from auditor.api import Field, Resource
from auditor.model.resources import is_custom_group
from auditor_plugins.sources.kustomize.kustomization import get

EMPTY_SCHEMA = b'{"definitions": {}}'


def merges_only_custom(patches: Sequence[tuple[Field, Field]], objects: Sequence[Resource]) -> bool:
    """`patches` are the documents of all patches, each with its `target`."""
    merges = [(root, target) for root, target in patches if not _is_json_patch(root)]
    if not merges or not all(_aims_at_own_kind(*merge) for merge in merges):
        return False
    kinds = {root["kind"].text for root, _ in merges}
    merged = [root.value for root, _ in merges]
    merged += (item.root.value for item in objects if item.kind in kinds)
    merged += (step["value"].value for root, _ in patches for step in root)
    versions = (version for value in merged for version in _api_versions(value))
    return all(is_custom_group(version.rpartition("/")[0]) for version in versions)


def _is_json_patch(root: Field) -> bool:
    return isinstance(root.value, list) and all(step["op"] for step in root)


def _aims_at_own_kind(root: Field, target: Field) -> bool:
    kind = root["kind"].text
    is_own = not target or get(target, "kind").text == kind
    return is_own and kind.isalnum() and bool(root["apiVersion"].text)


def _api_versions(value: object) -> Iterator[str]:
    """An object inside another has its schema too. Without one, a list is replaced whole."""
    if isinstance(value, dict):
        if "apiVersion" in value:
            yield str(value["apiVersion"])
        for item in value.values():
            yield from _api_versions(item)
