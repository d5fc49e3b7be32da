"""Stages whole objects: files under `resources`, and objects that are loaded already."""

from collections.abc import Iterable, Iterator

from auditor.api import Field, Gap, InputError, Resource, read_manifests, resources_in
from auditor.documents.dialects import KUSTOMIZE
from auditor.documents.fields import Document
from auditor.model.gaps import Unreadable
from auditor.sources.manifests import unreadable
from auditor_plugins.sources.kustomize.definitions import take_schemas
from auditor_plugins.sources.kustomize.files import may_be_refused
from auditor_plugins.sources.kustomize.plan import HELM_GENERATED, Scope, emit
from auditor_plugins.sources.kustomize.staging.inputs import Input


def stage_manifest(scope: Scope, found: Input, at: Field, *, required: bool = True) -> None:
    """A file is `required` when a kustomization names it; one found in a folder may be anything."""
    parsed = found.files.parse(found.path)
    scope.plan.facts += found.files.misreading(found.path)
    documents = [item for item in parsed if isinstance(item, Document)]
    source = found.files.source_of(found.path)
    resources = [resource for item in documents for resource in resources_in(item, source)]
    flaws = [flaw for document in documents for flaw in object_flaws(document.root)]
    encrypted = any(resource.kind.startswith("ENC[") for resource in resources)
    if len(documents) == len(parsed) and not flaws and not encrypted:
        # The text as written, since quoting affects what a patch does.
        content = found.yaml
        lean = take_schemas(content, resources, scope.plan.schemas)
        if lean and may_be_refused(found.files, found.path, KUSTOMIZE):
            lean = b""
        scope.add_objects(content, resources, at, found.local_source, lean)
        return
    if required and flaws and not any("sops" in item.data for item in _mappings(documents)):
        scope.plan.refuse(*flaws)
        return
    gaps = list(_other_facts(found, required))
    scope.plan.facts += gaps
    for gap in gaps:
        if isinstance(gap, Gap):
            scope.note_unseen(gap.kinds or None)
    usable = [each for each in resources if each.metadata["name"] and "ENC[" not in each.kind]
    stage_loaded(scope, usable, at)


def stage_loaded(
    scope: Scope, resources: Iterable[Resource], at: Field, *, from_chart: bool = False
) -> None:
    for resource in resources:
        data = resource.root.value
        metadata = {key: item.value for key, item in resource.metadata.items()}
        if not metadata.get("name"):
            # kustomize cannot hold an object that has only `generateName`.
            scope.plan.facts.append(resource)
            continue
        if from_chart:
            annotations = {
                key: item.value for key, item in resource.metadata["annotations"].items()
            }
            data = data | {
                "metadata": metadata | {"annotations": annotations | {HELM_GENERATED: "true"}}
            }
        scope.add_objects(emit(data), [resource], at)


def _mappings(documents: list[Document]) -> Iterator[Document]:
    return (document for document in documents if isinstance(document.data, dict))


def object_flaws(root: Field) -> Iterator[Unreadable]:
    """kustomize or the API server would refuse these too, but without a line."""
    kind = root["kind"].text
    if kind.endswith("List") or root.value == {}:
        return
    if isinstance(root.value, list) and all(item["kind"] for item in root):
        return
    help_text = "`resources` may list only whole Kubernetes objects"
    if not kind:
        yield Unreadable("kustomize refuses it: the document has no `kind`", root, help_text)
    elif not root["metadata"]["name"].text:
        message = "kustomize refuses it: the object has no `metadata.name`"
        yield Unreadable(message, root["kind"], help_text)
    elif not root["apiVersion"].text:
        yield Unreadable("the object has no `apiVersion`", root["kind"], help_text)


def _other_facts(found: Input, required: bool) -> Iterator[object]:
    errors = [item for item in found.files.parse(found.path) if isinstance(item, InputError)]
    if errors or found.files.pin is not None:
        return (fact for error in errors for fact in unreadable(error, required=required))
    facts = read_manifests(found.files.workspace.read(found.path), dialect=KUSTOMIZE)
    return (fact for fact in facts if not isinstance(fact, Resource))
