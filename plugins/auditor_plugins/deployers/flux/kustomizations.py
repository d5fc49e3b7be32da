"""A Flux Kustomization: a path, what is laid over it, and its variables."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, FolderReference, Gap, LoadContext, Resource, Unit
from auditor.documents.derived import combine
from auditor.documents.workspace import join
from auditor.model.appliers import Applier
from auditor.model.gaps import PODS_AND_SERVICES
from auditor.sources.paths import missing_path
from auditor.sources.remote import repository_gap
from auditor_plugins.deployers.flux.annotations import ANNOTATIONS
from auditor_plugins.deployers.flux.artifacts import SourceArtifact, find_packing
from auditor_plugins.deployers.flux.kinds import REFERRED_TO
from auditor_plugins.deployers.flux.sources import Sources
from auditor_plugins.deployers.flux.units import flux_unit
from auditor_plugins.deployers.flux.variables import read_variables

_SAME_AS_KUSTOMIZE = (
    *("namePrefix", "nameSuffix", "components", "images"),
    *("patches", "patchesStrategicMerge", "patchesJson6902"),
)


def kustomization_unit(resource: Resource, cluster: Cluster, sources: Sources) -> Unit:
    spec = resource.spec
    path = sources.local_path(resource, spec["sourceRef"], spec["path"].text)
    variables = read_variables(resource, cluster)
    top, packing = (
        sources.own.top(spec["path"].text),
        find_packing(cluster, resource, spec["sourceRef"]),
    )

    branch = sources.branch(resource, spec["sourceRef"])
    address = sources.address(resource, spec["sourceRef"])

    def load(context: LoadContext) -> Iterator[object]:
        if path is None or spec["path"].unresolved:
            yield repository_gap(_elsewhere(resource), address, spec["path"].text)
            yield from sources.may_deploy(resource, spec["sourceRef"], spec["path"])
            return
        if branch is not None:
            yield from missing_path(resource, spec["path"], path, branch, context)
        overlay = _overlay(spec)
        reference = FolderReference(
            path,
            overlays=(overlay,) if overlay.value else (),
            relaxed=True,
            origin=spec["path"] or resource.at,
            subject=resource.id,
            optional_components=spec["ignoreMissingComponents"].value is True,
            artifact=SourceArtifact(context.workspace, top, packing),
        )
        for fact in context.load(reference):
            if variables and isinstance(fact, Resource):
                yield from variables.applied_to(fact, resource)
            else:
                yield fact

    inputs = path, variables, packing, branch, address
    takes = tuple(join(path, name) for name in (".", *spec["components"].texts)) if path else ()
    applier = resource.once(_applier)
    return flux_unit("Flux Kustomization", resource, cluster, applier, load, *inputs, takes=takes)


def _applier(resource: Resource) -> Applier:
    spec = resource.spec
    prunes = spec["prune"].value if isinstance(spec["prune"].value, bool) else None
    policy = spec["deletionPolicy"].text or "MirrorPrune"
    cascades = prunes if policy == "MirrorPrune" else policy != "Orphan"
    return Applier(
        f"Flux {resource}",
        spec["prune"] or resource.at,
        prunes,
        cascades=spec["suspend"].value is not True and cascades,
        client_side=False,
        forces=spec["force"].value is True,
        annotation_prefix=ANNOTATIONS.prefix,
    )


def _overlay(spec: Field) -> Field:
    parts = {key: spec[key] for key in _SAME_AS_KUSTOMIZE if spec[key].value}
    if not spec["targetNamespace"].unresolved:
        parts["namespace"] = spec["targetNamespace"]
    return combine(parts, spec)


def _elsewhere(resource: Resource) -> Gap:
    path, namespace = resource.spec["path"], resource.spec["targetNamespace"]
    return Gap(
        resource.id,
        "its path holds a variable" if path.unresolved else "its source is another repository",
        "audit that source by itself",
        path if path.unresolved else resource.spec["sourceRef"],
        PODS_AND_SERVICES | REFERRED_TO,
        namespace=None if namespace.unresolved else namespace.text or None,
    )
