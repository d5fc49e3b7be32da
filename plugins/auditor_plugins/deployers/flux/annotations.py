"""What an object can ask of the Kustomization that applies it, by annotation or by label."""

from msgspec.structs import replace

from auditor.api import Resource
from auditor.model.appliers import Applier, ApplierAnnotations

_PREFIX = "kustomize.toolkit.fluxcd.io/"


def _policy(resource: Resource, name: str) -> str:
    key = _PREFIX + name
    return (resource.annotation(key) or resource.metadata["labels"][key]).text.lower()


def _overrule(applier: Applier, resource: Resource) -> Applier:
    return replace(applier, forces=True) if _policy(resource, "force") == "enabled" else applier


def is_skipped(resource: Resource) -> bool:
    return _policy(resource, "ssa") == "ignore" or _policy(resource, "reconcile") == "disabled"


ANNOTATIONS = ApplierAnnotations(
    _PREFIX,
    _overrule,
    keeps=lambda resource: _policy(resource, "prune") == "disabled",
    never_updates=lambda resource: (
        is_skipped(resource) or _policy(resource, "ssa") == "ifnotpresent"
    ),
)
