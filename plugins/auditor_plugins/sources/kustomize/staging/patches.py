"""Stages patches and replacements."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Field, SourceFile
from auditor.documents.fields import Document
from auditor.model.gaps import Unreadable
from auditor.model.releases import Release
from auditor_plugins.sources.kustomize.blame.patches import JsonPatch, MergePatch
from auditor_plugins.sources.kustomize.blame.replacements import Replacement
from auditor_plugins.sources.kustomize.blame.steps import Step
from auditor_plugins.sources.kustomize.files import parse_inline
from auditor_plugins.sources.kustomize.kustomization import get, is_inline, without
from auditor_plugins.sources.kustomize.plan import Entry, Scope, emit
from auditor_plugins.sources.kustomize.staging.inputs import Inputs, intact

_OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")


class StagedPatch(Struct, frozen=True):
    name: str
    roots: list[Field]
    at: Field
    source: SourceFile | None

    def steps(self, entry: Field) -> list[Step]:
        target = get(entry, "target")
        renames = get(get(entry, "options"), "allowNameChange").value is True
        return [
            JsonPatch(root, target)
            if isinstance(root.value, list)
            else MergePatch(root, target, renames)
            for root in self.roots
        ]

    def clues(self, entry: Field) -> dict[str, Field]:
        """How kustomize's errors would refer to this patch, or to a part of it."""
        clues = {self.name: self.at}
        for root in self.roots:
            for operation in root:
                for form in ("path: {}:", 'path: "{}"', "key: {}:", "path: '{}'", "value {} fail"):
                    clues[form.format(operation["path"].text)] = operation["path"]
            if root["kind"] and not get(entry, "target"):
                group, _, version = root["apiVersion"].text.rpartition("/")
                name = root["metadata"]["name"]
                kind = f"{root['kind'].text}.{version or '[noVer]'}.{group or '[noGrp]'}"
                namespace = root["metadata"]["namespace"].text or "[noNs]"
                clues[f"{kind}/{name.text}.{namespace}"] = name
        return clues


def stage_patch(
    inputs: Inputs, scope: Scope, entry: Field, at: Field, inline: bool
) -> StagedPatch | None:
    """`at`, in the `entry`, holds the patch itself if `inline`, else its path."""
    source = None
    if inline:
        content = f"{at.text.strip()}\n".encode(errors="replace")
        documents = intact(scope, parse_inline(at))
        if documents is None:
            return None
    elif found := inputs.find_documents(scope, at):
        content, source, documents = found[0].yaml, found[0].local_source, found[1]
    else:
        return None
    if flaws := [flaw for document in documents for flaw in _flaws(document.root)]:
        scope.plan.refuse(*flaws)
    scope.plan.merges |= any(not document.root[0]["op"] for document in documents)
    name = scope.add_file(content)
    return StagedPatch(name, [document.root for document in documents], at, source)


def _flaws(root: Field) -> Iterator[Unreadable]:
    """The operations of a JSON patch that kustomize would refuse without saying which."""
    for operation in root:
        if operation["kind"]:
            continue  # a list of merge patches
        if operation["op"].text not in _OPERATIONS:
            message = f"kustomize refuses it: `op` must be one of {', '.join(_OPERATIONS)}"
            yield Unreadable(message, operation["op"])
        elif not isinstance(operation["path"].value, str):
            message = "kustomize refuses it: `path` must be a pointer such as /spec/type"
            yield Unreadable(message, operation["path"])


def stage_patch_entry(inputs: Inputs, scope: Scope, section: str, entry: Field) -> list[Step]:
    """An item of `patches`, `patchesJson6902` or `patchesStrategicMerge`."""
    bare = section == "patchesStrategicMerge"
    path, text = get(entry, "path"), get(entry, "patch")
    if not bare and bool(path.text) == bool(text.text.strip()):
        message = "kustomize refuses it: a patch needs either `path` or `patch`"
        scope.plan.refuse(Unreadable(message, entry))
        return []
    at = entry if bare else path if path.text else text
    patch = stage_patch(inputs, scope, entry, at, is_inline(at.text) if bare else at is text)
    if patch is None:
        return []
    _mark_releases(scope, patch, get(entry, "target"))
    rest = without(entry, "path", "patch")
    if not get(entry, "target") and _may_be_for_unseen(scope, patch):
        _stage_aimed(scope, patch, without(entry, "path", "patch", "target"))
    else:
        value = patch.name if bare else rest | {"path": patch.name}
        scope.add(Entry(section, value, entry, clues=patch.clues(entry), source=patch.source))
    return patch.steps(entry)


def _mark_releases(scope: Scope, patch: StagedPatch, target: Field) -> None:
    """The values of a chart that is not pulled stand for objects that this patch may change."""
    kinds = [get(target, "kind").text] if target else [root["kind"].text for root in patch.roots]
    if any(map(scope.pile.may_hide, kinds)):
        facts = scope.plan.facts
        facts[:] = [f.with_patches(kinds) if isinstance(f, Release) else f for f in facts]


def _may_be_for_unseen(scope: Scope, patch: StagedPatch) -> bool:
    named = all(root["kind"].text and root["metadata"]["name"].text for root in patch.roots)
    return named and any(scope.pile.may_hide(root["kind"].text) for root in patch.roots)


def _stage_aimed(scope: Scope, patch: StagedPatch, options: dict[str, object]) -> None:
    """Its object may be in what was left out. With a `target`, matching nothing is no error."""
    for root in patch.roots:
        metadata = root["metadata"]
        target = {
            "group": root["apiVersion"].text.rpartition("/")[0],
            "kind": root["kind"].text,
            "name": metadata["name"].text,
            "namespace": metadata["namespace"].text,
        }
        name = patch.name if len(patch.roots) == 1 else scope.add_file(emit(root.value))
        patterns = {key: re.escape(value) for key, value in target.items() if value}
        scope.add(Entry("patches", options | {"path": name, "target": patterns}, patch.at))


def gather_replacements(inputs: Inputs, scope: Scope, entries: Field) -> list[Field]:
    """Each replacement, with those in files taken out of them, so that each can fail alone."""
    items = []
    for entry in entries:
        if not get(entry, "path").text:
            items.append(entry)
        elif found := inputs.find_documents(scope, get(entry, "path")):
            items += _replacements_in(found[1])
    sources = list(scope.pile.origins)
    scope.record(
        [Replacement(item, target, sources) for item in items for target in get(item, "targets")]
    )
    return items


def _replacements_in(documents: list[Document]) -> list[Field]:
    roots = [document.root for document in documents[:1]]
    return [item for root in roots for item in (root if isinstance(root.value, list) else [root])]
