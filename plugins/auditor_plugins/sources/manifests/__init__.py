"""Plain YAML and JSON files, `kubectl get` output, and rendered streams."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from msgspec import Struct

from auditor.api import (
    Field,
    FilesReference,
    Gap,
    Includes,
    InputError,
    LoadContext,
    Location,
    Reference,
    Resource,
    Source,
    SourceFile,
    Tree,
    Unit,
    Workspace,
    hookimpl,
    read_manifests,
)
from auditor.documents.encodings import decode, kubectl_fault
from auditor.documents.fields import Document, FieldPath, Locator
from auditor.documents.sealed import seal_of
from auditor.documents.source import LimitError
from auditor.documents.workspace import parent
from auditor.sources.manifests import misread, shows_object, template_gap, unreadable, ytt_gap
from auditor.sources.paths import missing_file

_SUFFIXES = (".yaml", ".yml", ".json")
_TEMPLATE_NAME = re.compile(
    r"(?i)\.(?:j2|jinja2?|tpl|tmpl|gotmpl|tftpl)$"
    r"|\.(?:ya?ml|json)\.(?:template|erb|envsubst|in)$"
)
_PROSE_NAME = re.compile(r"(?i)\.(?:md|markdown|rst|adoc|html)\.\w+$")  # as helm-docs reads
_LONE_KIND = r"""kind["']?\s*:\s*["']?[A-Z]"""
_SNIFFED_BYTES = 16 * 2**20  # ten times the largest object that a cluster stores


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("manifests", _discover, order=100)


@hookimpl
def cluster_auditor_load(reference: Reference, context: LoadContext) -> Iterable[object] | None:
    return _load_files(reference, context) if isinstance(reference, FilesReference) else None


def _load_files(reference: FilesReference, context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(reference.paths))
    for path in reference.paths:
        if not context.workspace.is_file(path):
            yield from missing_file(path, reference.origin, reference.namespace, context)
            continue
        for fact in _load(path, context):
            if isinstance(fact, Resource):
                # A script applies a folder's files one by one, and they still belong together.
                placed = fact.in_namespace(fact.namespace or reference.namespace)
                yield placed.in_unit("", f"{parent(path)}/*")
            else:
                yield fact


def _discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        if path.lower().endswith(_SUFFIXES) or path in tree.named:
            yield Unit("manifests", path, partial(_load, path))
        elif _TEMPLATE_NAME.search(path) and not _PROSE_NAME.search(path):
            yield Unit("manifests", path, partial(_load_template, path))


def _load(path: str, context: LoadContext) -> Iterator[object]:
    workspace = context.workspace
    # A linked file joins the cluster of the link, and is blamed where it really is.
    real = workspace.real_path(path)
    try:
        source = workspace.read(real)
    except InputError as error:
        yield from _unread(error, workspace)
        return
    if not (_may_hold_objects(source.text) or seal_of(source)):
        return
    if gap := _patch_gap(source) if _KUBEADM_PATCH.search(path) else ytt_gap(source):
        yield gap
        return
    facts = list(read_manifests(source))
    for fact in _name_templates(facts) if _MARK in source.text else facts:
        yield replace(fact, source=path) if real != path and isinstance(fact, Resource) else fact
    if workspace.is_verbatim(real) or not any(isinstance(fact, Resource) for fact in facts):
        return
    if fault := kubectl_fault(workspace.read_bytes(real), source):
        yield misread(fault)


def _load_template(path: str, context: LoadContext) -> Iterator[object]:
    try:
        if gap := template_gap(context.workspace.read(path)):
            yield gap
    except InputError as error:
        yield from _unread(error, context.workspace)


def _may_hold_objects(text: str) -> bool:
    """Most other YAML and JSON is passed over without being parsed."""
    return "apiVersion" in text or ("metadata" in text and bool(re.search(_LONE_KIND, text)))


def _unread(error: InputError, workspace: Workspace) -> Iterator[object]:
    if isinstance(error, LimitError):
        head = workspace.read_bytes(error.location.path, first=_SNIFFED_BYTES)
        if not shows_object(decode(head)):
            return
    yield from unreadable(error, required=False)


# Files that look like objects but only patch one.

_KUBEADM_PATCH = re.compile(r"\+(merge|strategic|json)\.(ya?ml|json)$")


def _patch_gap(source: SourceFile) -> Gap:
    at = Field.at(source.start(), "file")
    return Gap(
        f"File/{source.path}", "it is a kubeadm patch", at=at, kinds=frozenset(), advisory=True
    )


# The output of `helm template`: blamed where it stands, with its template named.

_MARK = "# Source: "


def _name_templates(facts: Iterable[object]) -> Iterator[object]:
    for fact in facts:
        if isinstance(fact, Resource):
            document = Document(fact.root.value, _RenderedLocator(fact.root.document.locator))
            yield replace(fact, root=document.root)
        else:
            yield fact


class _RenderedLocator(Locator, Struct, frozen=True):
    inner: Locator

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return self.inner.locate(path, on_key)

    def trail(self, path: FieldPath) -> Sequence[tuple[Location, str]]:
        start = self.inner.locate((), False)
        for number in range(start.line, 0, -1):
            line = start.source.lines[number - 1]
            if line.startswith(_MARK):
                template = line.removeprefix(_MARK).strip()
                return [(start.source.whole_line(number), f"rendered from {template}")]
            if line.startswith("---"):
                break
        return ()
