"""The objects that a `k8s` task applies, or that a task puts where k3s and RKE2 apply them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from auditor.api import (
    Field,
    FolderReference,
    Gap,
    Includes,
    Resource,
    SourceFile,
    Unit,
    resources_in,
)
from auditor.documents.dialects import ANSIBLE, KUBECTL, Dialect
from auditor.documents.fields import Document, Opaque
from auditor.sources.ansible.jinja.budget import PastLimit
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.output import Output, render
from auditor.sources.manifests import template_gap
from auditor.sources.remote import remote_gap
from auditor_plugins.deployers.ansible.calls import Call, known_text, with_placeholders
from auditor_plugins.deployers.ansible.copies import Copies, Copy
from auditor_plugins.deployers.ansible.lookups import Elsewhere, documents

MODULES = ("k8s", "k8s_raw", "kube")

_APPLIED_FOLDER = re.compile(r"/server/manifests/.*\.(ya?ml|json)$")
_WORKLOADS = ("Deployment", "DaemonSet", "StatefulSet")
_IDENTIFYING = frozenset({"apiVersion", "kind", "metadata", "name", "namespace"})
_NEED_NO_CONTENT = ("Namespace", "ServiceAccount", "ConfigMap", "Secret")
_UNKNOWN_OBJECT = Opaque("one of its objects is known only at deploy time")
_UNKNOWN_NAME = Opaque("the name of its file is known only at deploy time")


def applied_by_module(call: Call, copies: Copies) -> Iterator[Unit]:
    if call.text("state").text in ("absent", "patched") or call.written("merge_type"):
        return
    namespace = known_text(call.text("namespace"))
    call.files.used.clear()
    if (written := call.written("definition", "resource_definition", "inline")).value:
        yield from _defined(call, written, namespace)
    elif call.written("template"):
        given = call.argument("template")
        for entry in given if isinstance(given.value, list) else [given]:
            name = (entry["path"] or entry).text
            text = call.files.text(name, call.turn.scope) if name else _UNKNOWN_NAME
            yield call.install(facts_of(call, text, namespace, ANSIBLE))
    elif name := call.text("src", "filename").text:
        yield _from_file(call, name, copies.at(name), namespace)
    elif call.text("kind").text == "Namespace":
        yield call.install(_objects(call, [call.at.with_value({})], namespace))


def applied_by_server(copy: Copy) -> Iterator[Unit]:
    if _APPLIED_FOLDER.search(copy.destination):
        yield copy.call.install(facts_of_copy(copy, None))


def facts_of_copy(copy: Copy, namespace: str | None) -> list[object]:
    call = copy.call
    if copy.url:
        return [_remote(call, copy.url, namespace)]
    call.files.used.clear()
    facts = facts_of(call, copy.text, namespace, KUBECTL)
    return [Includes(frozenset(filter(None, [copy.path]))), *facts]


def facts_of(
    call: Call, text: Output | SourceFile | Opaque, namespace: str | None, dialect: Dialect
) -> Iterator[object]:
    roots = documents(text, dialect)
    if isinstance(roots, Opaque):
        return _unknown(call, roots, namespace)
    return _objects(call, roots, namespace)


def placed(fact: object, namespace: str | None) -> object:
    if isinstance(fact, Resource) and not fact.metadata["namespace"]:
        return fact.in_namespace(namespace)
    return fact


def _defined(call: Call, written: Field, namespace: str | None) -> Iterator[Unit]:
    if "\n" in written.text.strip() and not written.text.lstrip().startswith("{{"):
        output = render(written, call.turn.scope)
        yield call.install(facts_of(call, output, namespace, ANSIBLE))
        return
    given = call.turn.scope.field(written)
    roots: list[Field] = []
    for part in given if isinstance(given.value, list) else [given]:
        found = _parsed(call, part, written)
        if isinstance(found, Elsewhere):
            yield _elsewhere(call, found, namespace)
        elif isinstance(found, Opaque):
            yield call.install(_unknown(call, found, namespace))
        else:
            roots += found
    if roots:
        yield call.install(_objects(call, roots, namespace))


def _parsed(call: Call, part: Field, written: Field) -> list[Field] | Opaque:
    if isinstance(part.value, Opaque):
        return part.value
    if not isinstance(part.value, str):
        return [part] if part else []
    roots = documents(SourceFile("the definition", part.text))
    if isinstance(roots, Opaque):
        return roots
    return list(call.turn.scope.made_from(written, [root.value for root in roots]))


def _elsewhere(call: Call, lookup: Elsewhere, namespace: str | None) -> Unit:
    if "://" in lookup.target or lookup.target.startswith("github.com/"):
        return call.install(_remote(call, lookup.target, namespace))
    if folder := call.files.find_folder(lookup.target, "."):
        return call.install(FolderReference(folder, origin=call.at))
    return call.install(call.gap(Opaque("its kustomization is not in the repository"), namespace))


def _from_file(call: Call, name: str, copy: Copy | None, namespace: str | None) -> Unit:
    if "://" in name:
        return call.install(_remote(call, name, namespace))
    if copy:
        return call.install(facts_of_copy(copy, namespace))
    text = _UNKNOWN_NAME if UNKNOWN in name else call.files.text(name, None)
    return call.install(facts_of(call, text, namespace, ANSIBLE))


def _remote(call: Call, url: str, namespace: str | None) -> Gap:
    return remote_gap(f"Task/{call.name}", url, call.at, namespace)


def _unknown(call: Call, cause: Opaque, namespace: str | None) -> Iterator[object]:
    """As narrow as the text of its template allows."""
    used, workspace = call.files.used, call.files.project.workspace
    yield Includes(frozenset(used))
    is_readable = used and not isinstance(cause, PastLimit) and "is not read" not in cause.reason
    shape = template_gap(workspace.read(used[0])) if is_readable else None
    if shape and shape.kinds is not None:
        yield call.gap(cause, shape.namespace or namespace, shape.kinds)
    else:
        yield call.gap(cause, namespace)


def _objects(call: Call, roots: Sequence[Field], namespace: str | None) -> Iterator[object]:
    yield Includes(frozenset(call.files.used))
    role, here = call.task.role, call.at.locate().path
    for root in map(with_placeholders, roots):
        if not isinstance(root.value, dict):
            yield call.gap(_UNKNOWN_OBJECT, namespace)
            continue
        source = root["kind"].locate().path if root["kind"] else here
        for found in resources_in(Document(_completed(call, root), root.document.locator), source):
            if UNKNOWN in found.kind or not isinstance(found.metadata.value, dict):
                yield call.gap(_UNKNOWN_OBJECT, namespace)
            elif _is_patch(found):
                reason = f"it changes a part of a {found.kind}, which is not followed"
                yield Gap(f"Task/{call.name}", reason, at=call.at, kinds=frozenset(), advisory=True)
            else:
                _hide_secrets(found)
                batch = role.folder if role else here
                yield placed(found.in_unit("", batch), namespace)


def _completed(call: Call, root: Field) -> dict[str, Any]:
    """The module's own arguments fill in what the definition lacks."""
    data: dict[str, Any] = root.value
    if call.module in MODULES:
        data.setdefault("kind", call.text("kind").value)
        data.setdefault("apiVersion", call.text("api_version", "api", "version").value or "v1")
        if isinstance(data.setdefault("metadata", {}), dict) and (name := call.text("name").text):
            data["metadata"].setdefault("name", name)
    return data


def _is_patch(resource: Resource) -> bool:
    """The module patches an object that exists, so a part of one is enough."""
    spec = resource.spec
    if resource.kind in _WORKLOADS and resource.group == "apps":
        containers = spec["template"]["spec"]["containers"]
        return not spec["selector"] and not any(
            each["image"] and spec["template"]["metadata"] for each in containers
        )
    if resource.kind == "Service" and not resource.group:
        return not (spec["ports"] or spec["externalName"] or spec["clusterIP"] or spec.unresolved)
    has_content = not _IDENTIFYING.issuperset(resource.root.value)
    # With nothing to change, it is whole, as an advertisement of every pool is.
    has_content |= resource.is_custom and _IDENTIFYING.issuperset(resource.metadata.value)
    return resource.kind == "Node" or not (has_content or resource.kind in _NEED_NO_CONTENT)


def _hide_secrets(resource: Resource) -> None:
    data = resource.root.value
    for key in ("data", "stringData") if resource.kind == "Secret" else ():
        if isinstance(data.get(key), dict):
            data[key] = dict.fromkeys(data[key], UNKNOWN)
