"""Reads a file of Kubernetes objects, for any source that meets one."""

import re
from collections.abc import Iterator

from auditor.documents.dialects import KUBECTL, Dialect
from auditor.documents.fields import Document, Field
from auditor.documents.parsing import DocumentError, parse
from auditor.documents.repeated_keys import repeated_in
from auditor.documents.sealed import SealedError
from auditor.documents.source import InputError, LimitError, SourceFile
from auditor.documents.templates import is_broken_as_template
from auditor.documents.yaml_positions import TextLocator
from auditor.model.gaps import PODS_AND_SERVICES, Gap, Unreadable
from auditor.model.repeated_keys import RepeatedKey
from auditor.model.resources import Resource, resources_in

_API_VERSION = r"""\bapiVersion["']?\s*:"""
# The API without a group has only `v1`. Talos, for one, writes a bare `v1alpha1`.
_FOREIGN_VERSION = re.compile(r"v\d+(alpha|beta)\d+")
_TOP_VERSION = r"""(?m)^apiVersion:[ \t]*["']?([\w./-]*)"""
_KIND = r"""\bkind["']?\s*:[ \t]*["']?([A-Za-z0-9]*)"""
_NAMESPACE = r"""(?m)^  namespace:[ \t]*["']?([a-z0-9-]+)["']?[ \t]*$"""
# Azure's templates and OpenAPI's schemas have both keys too, with other values.
_OBJECT_SIGNS = (
    r"""apiVersion["']?\s*:\s*["']?(?:[\w.-]+/)?v\d""",
    r"""kind["']?\s*:\s*["']?[A-Z]""",
)
_HOLDS_SECRETS = r"(?i)(secret|vault|credential|passw)[^/]*$|(^|/)\.?secrets?/|_vars/"
YTT_CODE = r"(?m:^)[ \t]*#@(?: (?:load\(|def |if[ /]|for[ /])|overlay/|data/values)|: #@ \S"
# The schema of a CustomResourceDefinition in block style. The group is its indentation.
SCHEMA_BLOCK = r"\n( +)openAPIV3Schema:(?:\s*\n(?:\1 | *#).*)++"
_TEMPLATE = "it is a template", "audit its rendered output, or exclude it"
_MAKES_PODS = re.compile(
    "Pod|Deployment|.*Set|.*Job|ReplicationController|Rollout|DeploymentConfig"
)
_MAKES_ANYTHING = ("", "HelmRelease", "Kustomization", "Application", "ApplicationSet")


def read_manifests(
    source: SourceFile, *, required: bool = False, dialect: Dialect = KUBECTL
) -> Iterator[Resource | Gap | Unreadable | RepeatedKey]:
    """The objects of a file, with a finding or a gap for each document that does not parse.

    A file is `required` when a unit names it; otherwise it may be no manifest at all.
    """
    for item in parse(source, dialect):
        if isinstance(item, InputError):
            if required or not isinstance(item, LimitError) or shows_object(source.text):
                yield from unreadable(item, required=required)
            continue
        if source.has_encrypted and _is_encrypted_whole(item):
            yield _encrypted(item, source)
            continue
        if isinstance(item.data, list):
            # `jq .items` prints a bare array.
            parts = (part.as_document() for part in item.root)
            resources = [found for part in parts for found in resources_in(part, source.path)]
        else:
            resources = list(resources_in(item, source.path))
        yield from resources
        yield from _incomplete(item, source)
        # kustomize refuses such a file, which is a finding already.
        if resources and dialect is KUBECTL:
            yield from repeated_keys(item)


def repeated_keys(parsed: Document, rendered: Document | None = None) -> Iterator[RepeatedKey]:
    """Those of a document as `parse` gave it. `rendered` is the same with its template's lines."""
    text = parsed.locator
    if not (isinstance(text, TextLocator) and text.overwritten):
        return
    for kept, loses in repeated_in((rendered or parsed).root, text.overwritten):
        first = None if rendered else text.locate_first(kept.path)
        dropped = Field.at(first, "key", kept.key.text) if first else None
        yield RepeatedKey(_in_its_object(kept), dropped, loses)


def _in_its_object(field: Field) -> Field:
    """The same field, with an item of a `List` or an array as its document."""
    found = field.document.root
    for step in field.path:
        is_item = isinstance(step, int) and found.path in ((), ("items",))
        found = found[step].as_document().root if is_item else found[step]
    return found


def shows_object(text: str) -> bool:
    """Whether text that is too large to parse looks like Kubernetes objects."""
    return all(re.search(sign, text) for sign in _OBJECT_SIGNS)


def unreadable(error: InputError, *, required: bool = True) -> Iterator[Gap | Unreadable]:
    """The gap that input leaves if it cannot be read, and a finding if it is itself at fault."""
    source = error.location.source
    subject, at = f"File/{source.path}", Field.at(error.location, "syntax")
    if isinstance(error, LimitError):
        yield Gap(subject, error.message, error.remedy, at, None, failed=True)
        return
    if isinstance(error, SealedError):
        yield Gap(subject, error.message, error.remedy, at, _sealed_kinds(source.path, required))
        return
    text = error.text if isinstance(error, DocumentError) else source.text
    templated = isinstance(error, DocumentError) and is_broken_as_template(text)
    manifest = _names_object(text)
    faulty = not templated and (required or manifest)
    if faulty:
        yield Unreadable(error.message, at)
    if templated:
        reason, remedy = _TEMPLATE
    else:
        reason, remedy = error.message, "fix the file, or exclude it"
    yield _gap(source, text, reason, remedy, at, listed=not faulty, unread=faulty and not manifest)


def unparsed(holder: Field, message: str, error: InputError) -> Gap | Unreadable:
    """For a file in a ConfigMap that does not parse. It may be a template, as a manifest may."""
    at = Field.at(error.location, str(holder.path[-1]))
    if is_broken_as_template(holder.text):
        return Gap(f"File/{error.location.path}", *_TEMPLATE, at, frozenset())
    return Unreadable(message, at)


def misread(fault: InputError) -> Unreadable:
    """A file that is audited although its applier cannot read it as it is saved."""
    help_text = "save it as UTF-8 without a byte order mark, with LF or CRLF line ends"
    return Unreadable(fault.message, Field.at(fault.location, "encoding"), help_text)


def _sealed_kinds(path: str, required: bool) -> frozenset[str] | None:
    """Only its name tells what it may supply. JSON that is kept so is nearly always data."""
    if re.search(_HOLDS_SECRETS, path):
        return frozenset({"ConfigMap", "Secret"})
    suffixes = (".yaml", ".yml", ".json") if required else (".yaml", ".yml")
    is_manifest = path.lower().endswith(suffixes) and "/._" not in f"/{path}"  # macOS's metadata
    return None if is_manifest else frozenset()


def _names_object(text: str) -> bool:
    return bool(re.search(_API_VERSION, text) and re.search(_KIND, text))


def template_gap(source: SourceFile) -> Gap | None:
    """For a file that is known to be a template; `None` if it makes no objects."""
    versions = re.findall(_TOP_VERSION, source.text)
    is_foreign = bool(versions) and all(map(_FOREIGN_VERSION.fullmatch, versions))
    if is_foreign or not _names_object(source.text):
        return None
    at = Field.at(source.start(), "syntax")
    return _gap(source, source.text, *_TEMPLATE, at, listed=True, unread=False)


def ytt_gap(source: SourceFile) -> Gap | None:
    """ytt's code stands in comments, so its templates parse, though not to what they make."""
    if "#@" not in source.text or not re.search(YTT_CODE, source.text):
        return None
    at = Field.at(source.start(), "syntax")
    return _gap(source, source.text, *_TEMPLATE, at, listed=True, unread=False)


def _gap(
    source: SourceFile, text: str, reason: str, remedy: str, at: Field, listed: bool, unread: bool
) -> Gap:
    """A gap as wide as the readable part of `text` suggests."""
    kinds = {"Pod" if _MAKES_PODS.fullmatch(kind) else kind for kind in re.findall(_KIND, text)}
    if not kinds.isdisjoint(_MAKES_ANYTHING):
        kinds |= PODS_AND_SERVICES
    namespaces = set(re.findall(_NAMESPACE, text))
    narrow = len(namespaces) == 1 and len(re.findall(_API_VERSION, text)) == 1
    scope = None if unread else frozenset(kinds)
    namespace = namespaces.pop() if narrow else None
    return Gap(f"File/{source.path}", reason, remedy, at, scope, namespace, listed=listed)


def _is_encrypted_whole(document: Document) -> bool:
    return document.root["kind"].text.startswith("ENC[")


def _encrypted(document: Document, source: SourceFile) -> Gap:
    """SOPS leaves the keys readable, and a Secret or ConfigMap has no `spec`."""
    kinds = None if document.root["spec"] else frozenset({"ConfigMap", "Secret"})
    reason, remedy = "it is encrypted with SOPS", "encrypt only its data (`encrypted_regex`)"
    return Gap(f"File/{source.path}", reason, remedy, document.root["kind"].key, kinds)


def _incomplete(document: Document, source: SourceFile) -> Iterator[Gap]:
    """An object that lacks `apiVersion` or `kind` is not passed over in silence."""
    root = document.root
    kind = root["kind"].text
    if kind == "List" and isinstance(root["items"].value, dict):
        yield Gap(f"File/{source.path}", "its `items` is not a list", at=root["items"])
    has_version, has_kind = bool(root["apiVersion"].text), kind[:1].isupper()
    if has_version != has_kind and root["metadata"]["name"] and root["spec"]:
        reason = f"an object in it has no `{'kind' if has_version else 'apiVersion'}`"
        text = f"kind: {kind}"
        at = root["metadata"]["name"]
        yield _gap(source, text, reason, "add the missing line", at, listed=True, unread=False)
