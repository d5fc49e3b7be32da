"""Tells the kinds of Kubernetes itself from custom ones."""

from auditor.api import Resource
from auditor.model import schemas


def looks_built_in(resource: Resource) -> bool:
    """A custom resource's group must have a dot in it."""
    if not resource.name or resource.picks_api_version or resource.root["apiVersion"].unresolved:
        return False
    return "." not in resource.group or (
        resource.group.endswith(".k8s.io")
        and any(api.startswith(f"{resource.group}/") for api, _ in schemas.at_both_ends()[-1].kinds)
    )
