"""What one Application deploys."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from auditor.api import Field, FolderReference, Gap, Includes, LoadContext, Resource, Workspace
from auditor.documents.derived import combine, merge
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import join
from auditor.records import record
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor.sources.repositories import OwnRepository
from auditor_plugins.argocd.charts import load_chart
from auditor_plugins.argocd.model import Application

_TAG_OR_COMMIT = re.compile(r"[0-9a-f]{7,40}|.*\d\.[\dx*].*")
_TOOLS = ("helm", "kustomize", "directory", "plugin")
_SAME_AS_KUSTOMIZE = (
    *("namespace", "namePrefix", "nameSuffix", "commonAnnotations"),
    *("patches", "components"),
)


def load_application(
    application: Application, own: OwnRepository, context: LoadContext
) -> Iterator[object]:
    facts: list[object] = []
    for source in application.sources:
        loaded = _load_source(application, source, own, context)
        added = [_placed(fact, application) for fact in loaded]
        # Of an object that several sources define, Argo CD applies the last.
        replaced = set(map(_identity, added)) - {None}
        facts = [fact for fact in facts if _identity(fact) not in replaced] + added
    yield from facts


def _placed(fact: object, application: Application) -> object:
    if isinstance(fact, Resource) and not fact.metadata["namespace"].text:
        return fact.in_namespace(fact.namespace or application.namespace)
    if isinstance(fact, Gap) and fact.subject == application.subject:
        return replace(fact, namespace=fact.namespace or application.namespace)
    return fact


def _identity(fact: object) -> tuple[str, str] | None:
    if isinstance(fact, Resource) and fact.metadata["name"].text:
        return fact.group, fact.id
    return None


def _load_source(
    application: Application, source: Field, own: OwnRepository, context: LoadContext
) -> Iterator[object]:
    written = source["path"]
    if source["chart"].text or source["repoURL"].text.startswith("oci://"):
        yield from load_chart(application, source, None, own, context)
        return
    if source["ref"].text and not written.text:
        return
    if written.unresolved:
        yield application.gap("its path holds a variable", written)
        return
    if not own.holds(source["repoURL"].text):
        yield application.gap("its source is another repository", source["repoURL"])
        return
    if _TAG_OR_COMMIT.fullmatch(source["targetRevision"].text) and not own.has(written.text):
        yield application.gap("its path is in another revision", source["targetRevision"])
        return
    path, workspace = own.path(written.text), context.workspace
    source = _overridden(source, path, application.name, workspace)
    has_kustomization = any(workspace.is_file(join(path, name)) for name in KUSTOMIZATION_FILES)
    has_chart = workspace.is_file(join(path, "Chart.yaml"))
    if has_chart and (source["helm"] or not has_kustomization):
        yield from load_chart(application, source, path, own, context)
    elif source["plugin"] and not has_kustomization:
        yield application.gap("a config management plugin renders it", source["plugin"])
    elif any(name.endswith(".jsonnet") for name in workspace.names(path)):
        yield application.gap("it is written in Jsonnet", written)
    else:
        overlay = _overlay(source["kustomize"])
        reference = FolderReference(
            path,
            recurse=source["directory"]["recurse"].value is True,
            overlays=(overlay,) if overlay.value else (),
            relaxed=True,
            origin=written,
            subject=application.subject,
            optional_components=source["kustomize"]["ignoreMissingComponents"].value is True,
        )
        yield from _filtered(context.load(reference), _FileFilter(path, source["directory"]))


def _overridden(source: Field, folder: str, name: str, workspace: Workspace) -> Field:
    """The source as the folder's own files patch it. Raises `InputError`."""
    for file in (".argocd-source.yaml", f".argocd-source-{name}.yaml"):
        if workspace.is_file(path := join(folder, file)):
            patch = parse_one(workspace.read(path)).root
            tools = {
                key: merge([source[key], part]) for key, part in patch.items() if key in _TOOLS
            }
            source = combine(dict(source.items()) | tools, source)
    return source


def _overlay(options: Field) -> Field:
    parts = {key: options[key] for key in _SAME_AS_KUSTOMIZE if options[key].value}
    if options["labelWithoutSelector"].value is not True:
        parts["commonLabels"] = options["commonLabels"]
    elif options["labelIncludeTemplates"].value is True and options["commonLabels"]:
        entry = {"pairs": options["commonLabels"].value, "includeTemplates": True}
        parts["labels"] = Field([entry], options.document, options["commonLabels"].path)
    if images := [_image(text) for text in options["images"].texts]:
        parts["images"] = Field(images, options.document, options["images"].path)
    return combine(parts, options)


def _image(text: str) -> dict[str, str]:
    """`[old=]new[:tag][@digest]`, as for `kustomize edit set image`."""
    old, _, new = text.rpartition("=")
    new, _, digest = new.partition("@")
    name, tag = match.groups() if (match := re.fullmatch(r"(.*):([^:/]+)", new)) else (new, "")
    entry = {"name": old or name, "newName": name, "newTag": tag, "digest": digest}
    return {key: value for key, value in entry.items() if value}


@record
class _FileFilter:
    """The `include` and `exclude` globs of a directory source."""

    folder: str
    options: Field

    def admits(self, path: str) -> bool:
        relative = path.removeprefix(f"{self.folder}/")
        include, exclude = self.options["include"].text or "*", self.options["exclude"].text
        return _matches(relative, include) and not _matches(relative, exclude)


def _matches(path: str, pattern: str) -> bool:
    head, brace, rest = pattern.partition("{")
    choices, _, tail = rest.partition("}")
    patterns = [head + choice.strip() + tail for choice in choices.split(",")] if brace else [head]
    return any(fnmatchcase(path, candidate) for candidate in patterns)


def _filtered(facts: Sequence[object], files: _FileFilter) -> Iterator[object]:
    for fact in facts:
        if isinstance(fact, Includes):
            yield Includes(frozenset(p for p in fact.paths if p == files.folder or files.admits(p)))
        elif not isinstance(fact, Resource) or files.admits(fact.source):
            yield fact
