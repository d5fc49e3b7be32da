"""The objects that a checkout installs for an inventory, and gaps for what it hides."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from auditor.api import Field, Gap, InputError, LoadContext, Resource, parse, resources_in
from auditor.documents.fields import Document, Opaque
from auditor.documents.source import LimitError
from auditor.findings.wording import some
from auditor.sources.ansible.jinja.budget import PastLimit
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.output import Output
from auditor.sources.ansible.precedence import extra_layer
from auditor.sources.ansible.scope import Scope
from auditor_plugins.sources.kubespray.addons.locator import InventoryLocator
from auditor_plugins.sources.kubespray.addons.rendering import (
    KIND,
    PLAYBOOK,
    ROLES,
    Manifest,
    manifests,
)
from auditor_plugins.sources.kubespray.addons.tree import find_checkout
from auditor_plugins.sources.kubespray.inventory import Inventory

_REMEDY = "give what it needs with --extra-vars, or add the output of `kubectl get -o yaml` for it"
_BUILT_IN_API = re.compile(r"^apiVersion: *(?:[\w.]+\.k8s\.io/|\w+/)?v\d", re.MULTILINE)


class Installed(Struct, frozen=True):
    """By role. One that has a gap was rendered only in part; those `followed` have none."""

    objects: dict[str, list[Resource]] = field(default_factory=dict)
    gaps: dict[str, Gap] = field(default_factory=dict)
    followed: frozenset[str] = frozenset()


def install(inventory: Inventory, context: LoadContext) -> Installed:
    """Nothing, unless there is a checkout with its playbook."""
    tree = find_checkout(inventory, context)
    if not (tree and tree.find(PLAYBOOK, tree.folder)):
        return Installed()
    extra = (extra_layer(text, context.workspace) for text in context.options.extra_vars if text)
    forced = frozenset(name for layer in extra for name in layer.variables)
    try:
        return _applied(list(manifests(tree, inventory, forced)), inventory.folder)
    except LimitError as error:
        at = Field.at(error.location, "playbook")
        gap = Gap(f"Playbook/{PLAYBOOK}", error.message, error.remedy, at, frozenset(), failed=True)
        return Installed(gaps={"": gap})
    except InputError as error:
        reason = f"a file of kubespray is broken: {error.message}"
        at, remedy = Field.at(error.location, "playbook"), "restore the file"
        return Installed(gaps={"": Gap(f"Playbook/{PLAYBOOK}", reason, remedy, at, frozenset())})


def _applied(found: Sequence[Manifest], source: str) -> Installed:
    latest: dict[str, tuple[str, Resource]] = {}
    failures: dict[str, list[tuple[Manifest, Opaque]]] = {}
    for manifest in found:
        documents = documents_of(manifest)
        if isinstance(documents, Opaque):
            failures.setdefault(manifest.role, []).append((manifest, documents))
            continue
        for resource in (item for document in documents for item in resources_in(document, source)):
            complete(resource, manifest.turn.scope)
            # The kubelet reads its own file, not the copy that kubeadm is given later.
            if resource.name or resource.id not in latest:
                latest[resource.id] = manifest.role, resource
    objects: dict[str, list[Resource]] = {}
    for role, resource in latest.values():
        objects.setdefault(role, []).append(resource)
    gaps = {role: _gap(role, failed) for role, failed in failures.items()}
    return Installed(objects, gaps, frozenset(ROLES.keys() - gaps.keys()))


def documents_of(manifest: Manifest) -> list[Document] | Opaque:
    documents = _parsed(manifest.output, manifest)
    if isinstance(documents, Opaque) or manifest.otherwise is None:
        return documents
    others = _parsed(manifest.otherwise, manifest)
    if isinstance(others, Opaque):
        return others
    if [each.root["kind"].text for each in documents] != [o.root["kind"].text for o in others]:
        return Opaque("which objects it gives depends on the host")
    pairs = zip(documents, others, strict=True)
    return [Document(_agreed(one.data, other.data), one.locator) for one, other in pairs]


def _parsed(output: Output | Opaque, manifest: Manifest) -> list[Document] | Opaque:
    if isinstance(output, Opaque):
        return output
    documents = []
    for parsed in parse(output.source):
        if isinstance(parsed, LimitError):
            return PastLimit(parsed.message, parsed.remedy)
        if isinstance(parsed, InputError):
            return Opaque(f"line {output.in_template(parsed.location).line} gives {parsed.message}")
        locator = InventoryLocator(output, parsed, manifest.turn.switches)
        documents.append(Document(parsed.data, locator))
    return documents


def _agreed(one: Any, other: Any) -> Any:
    """What two renderings have in common, in the shape of the first. All else is unknown."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _agreed(one.get(key), other.get(key)) for key in one | other}
    if isinstance(one, list) and isinstance(other, list) and one != other:
        return [item if item in other else UNKNOWN for item in one] or [UNKNOWN]
    return one if one == other else UNKNOWN


def _gap(role: str, failed: Sequence[tuple[Manifest, Opaque]]) -> Gap:
    """Pods and Services have the add-on's own gap, which is narrower."""
    first, cause = next((each for each in failed if isinstance(each[1], PastLimit)), failed[0])
    texts = [manifest.template.text for manifest, _ in failed if manifest.template]
    kinds = {
        kind for text in texts if not _BUILT_IN_API.search(text) for kind in KIND.findall(text)
    }
    what = first.template.path.rpartition("/")[2] if first.template else "task"
    at = Field.at(first.template.start(), "template") if first.template else first.task.written
    reason = f"kubespray's {some([what] * len(failed), 1)} cannot be rendered: {cause.reason}"
    if isinstance(cause, PastLimit):
        return Gap(f"Addon/{role}", reason, cause.remedy, at, frozenset(kinds), failed=True)
    # A file that cannot be read is listed already.
    listed = not any(layer.sealed for layer in first.turn.scope.run.variables.layers)
    return Gap(f"Addon/{role}", reason, _REMEDY, at, frozenset(kinds), listed=listed)


# What becomes of an object between its template and the cluster.


def complete(resource: Resource, scope: Scope) -> None:
    data: dict[str, Any] = resource.root.value
    if resource.kind == "Secret":
        for key in ("data", "stringData"):
            if isinstance(data.get(key), dict):
                data[key] = dict.fromkeys(data[key], UNKNOWN)
    elif resource.kind == "Pod" and isinstance(data.get("spec"), dict):
        # A static pod runs where its file is.
        host = scope.evaluate("{{ kube_override_hostname | d(inventory_hostname, true) }}").data
        data["spec"].setdefault("nodeName", host.lower() if isinstance(host, str) else UNKNOWN)
    elif resource.kind == "InitConfiguration":
        # kubespray gives these to kubeadm as a flag.
        skipped = scope.evaluate("{{ kubeadm_init_phases_skip }}").data
        if isinstance(skipped, list):
            data.setdefault("skipPhases", skipped)
