"""Builds a plan, and ties each object that comes out to the one that went in."""

from collections.abc import Iterator
from typing import Any

from auditor.api import Gap, Includes, LoadContext, Resource, resources_in
from auditor.documents.fields import Document
from auditor.external.errors import IncompleteError
from auditor.model.gaps import Unreadable
from auditor_plugins.sources.kustomize.blame.locator import BuiltLocator, Origin, likeliest
from auditor_plugins.sources.kustomize.definitions import put_back_schemas
from auditor_plugins.sources.kustomize.failures import diagnose
from auditor_plugins.sources.kustomize.files import PinnedLocator
from auditor_plugins.sources.kustomize.plan import HELM_GENERATED, MARK, Plan
from auditor_plugins.sources.kustomize.program import run_kustomize


def build(plan: Plan, context: LoadContext) -> Iterator[object]:
    """The objects of a plan, and every other fact met on the way."""
    objects = build_objects(plan, context)
    yield Includes(frozenset(plan.read))
    yield from plan.facts
    if plan.refused:
        reason, remedy = "kustomize cannot build it", "fix the fault that is reported"
        yield Gap(plan.subject, reason, remedy, plan.at, None, plan.namespace, listed=False)
    yield from objects


def build_objects(plan: Plan, context: LoadContext) -> list[Resource]:
    """What goes wrong is added to the plan's facts."""
    try:
        return _built(plan, context)
    except IncompleteError as error:
        plan.fail(error)
        return []


def _built(plan: Plan, context: LoadContext) -> list[Resource]:
    while plan.has_work and not (plan.refused or plan.failed):
        result = run_kustomize(plan, context.cache)
        if not result.error:
            return [resource for data in result.objects for resource in _resources(data, plan)]
        if plan.lean:
            plan.lean = {}  # Only the files as they are written can be at fault.
            continue
        fault = diagnose(plan, result.error, context.cache)
        if fault.entry is None or not fault.may_follow_from_gap:
            plan.refuse(Unreadable(f"kustomize refuses it: {fault.cause}", fault.at, fault.help))
            break
        fault.entry.give_way()
        if not fault.lacks_target:
            reason = f"an entry is left out, since without the missing input {fault.cause}"
            remedy = "close the other gaps of this kustomization"
            plan.facts.append(Gap(plan.subject, reason, remedy, fault.at, frozenset()))
    return []


def _resources(data: dict[str, Any], plan: Plan) -> Iterator[Resource]:
    put_back_schemas(data, plan.schemas)
    origins = plan.origins_by_file.get(_take_marks(data))
    if not origins:
        # Generated, part of a List, or replaced whole by a patch.
        of_kind = [origin for origin in plan.origins if origin.resource.kind == data.get("kind")]
        origins = [likeliest(data, of_kind)] if of_kind else []
    if not origins:
        yield from resources_in(Document(data, PinnedLocator(plan.at)), plan.at.locate().path)
        return
    document = Document(data, BuiltLocator(data, origins))
    for resource in resources_in(document, origins[0].resource.source):
        if not resource.metadata["namespace"]:
            resource.namespace = _implied_namespace(origins[0])
        yield resource


def _implied_namespace(origin: Origin) -> str | None:
    """A chart's objects go to the release's namespace without saying so."""
    return None if origin.resource.metadata["namespace"] else origin.resource.namespace


def _take_marks(data: dict[str, Any]) -> str:
    """Remove what staging has added, and return the name of the staged file."""
    metadata = data.get("metadata")
    annotations = metadata.get("annotations") if isinstance(metadata, dict) else None
    if isinstance(annotations, dict):
        annotations.pop(HELM_GENERATED, None)
        if not annotations:
            del data["metadata"]["annotations"]
    return str(data.pop(MARK, ""))
