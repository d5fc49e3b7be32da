"""The facts of a folder, of objects under an overlay, and of a Component that nothing uses."""

from collections.abc import Iterator, Sequence

from auditor.api import (
    Field,
    FolderReference,
    Gap,
    Includes,
    InputError,
    LoadContext,
    OverlayReference,
    Resource,
    read_manifests,
    resources_in,
)
from auditor.documents.dialects import KUBECTL
from auditor.documents.workspace import join
from auditor.sources.manifests import unreadable
from auditor.sources.paths import misspelt_path, submodule_gap
from auditor_plugins.sources.kustomize.building import build
from auditor_plugins.sources.kustomize.coverage import account_for, left_out, refusal
from auditor_plugins.sources.kustomize.files import Files, files_of, may_be_refused
from auditor_plugins.sources.kustomize.kustomization import (
    Kustomization,
    find_kustomization,
    get,
    without,
)
from auditor_plugins.sources.kustomize.namespacing import in_namespace, needs_build
from auditor_plugins.sources.kustomize.plan import Budget, Plan
from auditor_plugins.sources.kustomize.scanning import refused_by_flux, scan
from auditor_plugins.sources.kustomize.staging.edits import without_missing_components
from auditor_plugins.sources.kustomize.staging.stager import Stager


def load_folder(reference: FolderReference, context: LoadContext) -> Iterator[object]:
    files, folder = files_of(context.workspace).packed_in(reference.artifact), join(reference.path)
    subject, origin = reference.subject or f"Folder/{folder}", reference.origin
    if gap := submodule_gap(folder, subject, origin, context.workspace):
        yield gap
        return
    if reference.artifact and origin is not None:
        yield from left_out(files, folder, subject, origin)
    if not files.is_folder(folder):
        yield from _missing(files, folder, subject, origin)
        return
    if find_kustomization(files, folder):
        yield from _build_folder(reference, context, files, [], [folder])
        return
    found = scan(files, folder, reference.recurse)
    yield Includes(frozenset({*found.folders, *found.manifests}))
    yield from refused_by_flux(files, found)
    overlays = _overlays_of(reference, files)
    facts = [fact for path in found.manifests for fact in _read(files, path)]
    is_doubtful = reference.artifact and (
        any(may_be_refused(files, p) for p in found.manifests) or any(map(_is_retyped, facts))
    )
    if is_doubtful or needs_build(facts, overlays):
        yield from _build_folder(reference, context, files, found.manifests, found.kustomizations)
        return
    for path in found.manifests if reference.artifact else ():
        yield from files.misreading(path, KUBECTL)
    for fact in facts:
        yield in_namespace(fact, overlays) if isinstance(fact, Resource) else fact
    for path in found.kustomizations:
        yield from _build_folder(reference, context, files, [], [path])


def outline(folder: str, context: LoadContext) -> Iterator[object]:
    """What a kustomization reads, and the objects in those files as they are written."""
    files = files_of(context.workspace)
    if own := find_kustomization(files, folder):
        plan = Plan(folder, own.root, Budget())
        account_for(plan, files, own, components=not own.is_component)
        yield Includes(frozenset(plan.read))
        for path in sorted(plan.listed):
            documents = (item for item in files.parse(path) if not isinstance(item, InputError))
            yield from (found for item in documents for found in resources_in(item, path))


def _missing(files: Files, folder: str, subject: str, origin: Field | None) -> Iterator[object]:
    if origin is not None and (exclusion := files.exclusion(folder)):
        faults = [refusal(folder, exclusion, origin)]
    else:
        faults = misspelt_path(folder, origin, files.workspace)
    yield from faults
    reason = f"the folder {files.workspace.in_repository(folder)} is not in the repository"
    remedy = "correct the path, or audit a checkout that has it"
    yield Gap(subject, reason, remedy, origin, kinds=None, listed=not faults)


def load_overlay(reference: OverlayReference, context: LoadContext) -> Iterator[object]:
    overlays = _effective(reference.overlays)
    if not (reference.resources and needs_build(reference.resources, overlays)):
        yield from (in_namespace(resource, overlays) for resource in reference.resources)
        return
    at = overlays[0] if reference.origin is None else reference.origin
    stager = Stager(
        context,
        files_of(context.workspace),
        reference.subject or "Kustomization/overlay",
        at,
        relaxed=True,
    )
    stager.stage_objects(reference.resources, overlays)
    yield from build(stager.plan, context)


def load_component(component: Kustomization, context: LoadContext) -> Iterator[object]:
    """Its patches need a host, so only the whole objects that it adds can be audited."""
    subject, at = f"Component/{component.folder}", get(component.root, "kind")
    reason = "no kustomization uses this component"
    remedy = "list it under `components` in a kustomization, or exclude it"
    stager = Stager(context, files_of(context.workspace), subject, at, relaxed=False)
    stager.stage_resources_of(component)
    yield from build(stager.plan, context)
    if not get(component.root, "resources").texts:
        yield Gap(subject, f"{reason}, and it adds no objects", remedy, at, frozenset())
        return
    yield Gap(subject, reason, remedy, at, listed=False)
    if any(without(component.root, "apiVersion", "kind", "metadata", "resources").values()):
        yield Gap(subject, f"{reason}, so only its `resources` are read", remedy, at, frozenset())


def _build_folder(
    reference: FolderReference,
    context: LoadContext,
    files: Files,
    manifests: list[str],
    kustomizations: list[str],
) -> Iterator[object]:
    folder, at = join(reference.path), reference.origin
    if at is None:
        own = find_kustomization(files, kustomizations[0]) if kustomizations else None
        at = files.start(own.path) if own else reference.overlays[0]
    subject = reference.subject or f"Kustomization/{folder}"
    stager = Stager(context, files, subject, at, reference.relaxed)
    stager.stage_folder(folder, manifests, kustomizations, _overlays_of(reference, files))
    return build(stager.plan, context)


def _is_retyped(fact: object) -> bool:
    """kustomize turns an object's own annotations into strings, though not those of its pods."""
    annotations = fact.metadata["annotations"].items() if isinstance(fact, Resource) else ()
    return any(isinstance(item.value, int | float) for _, item in annotations)


def _read(files: Files, path: str) -> Iterator[object]:
    try:
        yield from read_manifests(files.workspace.read(path))
    except InputError as error:
        yield from unreadable(error)


def _overlays_of(reference: FolderReference, files: Files) -> list[Field]:
    overlays = reference.overlays
    if reference.optional_components:
        overlays = tuple(without_missing_components(o, files, reference.path) for o in overlays)
    return _effective(overlays)


def _effective(overlays: Sequence[Field]) -> list[Field]:
    return [overlay for overlay in overlays if any(item.value for _, item in overlay.items())]
