"""The resources of the `kubernetes` and `kubectl` providers."""

import re
from collections.abc import Iterator

from auditor.api import FilesReference, Gap, OverlayReference, Reference, resources_in
from auditor.model.core_kinds import WORKLOAD_KINDS
from auditor_plugins.deployers.terraform.modules import Module
from auditor_plugins.deployers.terraform.syntax import Block
from auditor_plugins.deployers.terraform.templates import Names
from auditor_plugins.deployers.terraform.values import as_glob, at_block

MANIFESTS = {"kubectl_manifest": "yaml_body", "kubernetes_manifest": "manifest"}
_ONLY_PATCHES = re.compile(
    r"kubernetes_(labels|annotations|env|node_taint|token_request\w*|\w+_data)"
)
_KINDS = {"Daemonset": "DaemonSet", "ApiService": "APIService", "CsiDriver": "CSIDriver"}
# The rest, such as Secrets and roles, are named only when a lookup runs into one.
_LISTED = frozenset({*WORKLOAD_KINDS, "Service", "Ingress", "IngressClass", "NetworkPolicy"})
_REMEDY = "pipe `kubectl get -o yaml` into `cluster-auditor check -`"


def manifest(module: Module, block: Block, names: Names) -> Iterator[Reference | Gap]:
    body = module.attribute(block, MANIFESTS[block.labels[0]], names)
    at = at_block(block)
    namespace = module.attribute(block, "override_namespace", names).text or None
    if body.file:
        yield FilesReference((body.file,), namespace, at)
        return
    documents = [body] if isinstance(body.data, dict) else list(body.documents())
    source = block.head.file.source.path
    found = [
        resource.in_namespace(namespace or resource.namespace)
        for document in documents
        if document.get("kind").is_known and document.get("apiVersion").is_known
        for resource in resources_in(document.as_document(), source)
    ]
    if found:
        yield OverlayReference(tuple(found), (), at)
    if len(found) < len(documents):
        reason = "its manifest is known only at deploy time"
        yield Gap(f"Resource/{block.address}", reason, _REMEDY, at, None, namespace)


def typed(module: Module, block: Block, names: Names) -> Iterator[Gap]:
    """A resource such as `kubernetes_service_v1`, of which only the kind and the names are read."""
    if _ONLY_PATCHES.fullmatch(block.labels[0]):
        return
    words = re.sub(r"^kubernetes_(default_)?|_v\d\w*$", "", block.labels[0])
    kind = words.title().replace("_", "")
    kind = _KINDS.get(kind, kind)
    metadata = next(block.all("metadata"), block)
    name, namespace = (module.attribute(metadata, key, names) for key in ("name", "namespace"))
    labels = _pod_labels(module, block, names) if kind in WORKLOAD_KINDS else ()
    is_open = kind in WORKLOAD_KINDS and not labels
    globs = () if is_open else (as_glob(name.text) or "*",)
    where = (namespace.text or "default") if namespace.is_known else None
    yield Gap(
        f"{kind}/{where or '-'}/{name.text if name.is_known and name.text else block.labels[1]}",
        "it is written in the schema of Terraform's provider",
        _REMEDY,
        at_block(block),
        frozenset({kind, "Pod"} if kind in WORKLOAD_KINDS else {kind}),
        where,
        globs,
        labels,
        listed=kind in _LISTED,
    )


def _pod_labels(module: Module, block: Block, names: Names) -> tuple[str, ...]:
    """Globs over `key=value`; none if they may be anything."""
    while inner := next(filter(_has_template, block.blocks), None):
        block = inner
    labels = module.attribute(next(block.all("metadata"), block), "labels", names)
    pairs = labels.data.items() if isinstance(labels.data, dict) else ()
    return tuple(as_glob(f"{key}={value.text}") for key, value in pairs)


def _has_template(block: Block) -> bool:
    return block.type == "template" or any(map(_has_template, block.blocks))
