"""The files in the folder that a kubeadm configuration names under `patches`."""

import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Includes, InputError, LoadContext, Tree, Unit, parse
from auditor.documents.workspace import parent
from auditor.model.cluster import grouped
from auditor.model.nodes import ComponentPatch
from auditor.sources.manifests import unreadable

_NAME = (
    r"/(kubeletconfiguration|kube-apiserver|kube-controller-manager|kube-scheduler|etcd)"
    r"[^/]*\.(?:yaml|json)$"
)
_FOLDER = r"""patches:\s+directory: *["']?(?:[^\s"']*/)?([^\s"'/]+)"""


def discover(tree: Tree) -> Iterator[Unit]:
    likely = [path for path in tree.files if "patch" in path and re.search(_NAME, path)]
    named = set(_folder_names(tree)) if likely else set()
    for folder, paths in grouped(likely, parent).items():
        if folder.rpartition("/")[2] in named:
            tree.take(paths)
            yield Unit("kubeadm patches", paths[0], partial(_load, paths))


def _folder_names(tree: Tree) -> Iterator[str]:
    for path in tree.files:
        if path.endswith((".yaml", ".yml")) and "kubeadm.k8s.io" in (
            text := tree.workspace.glance(path)
        ):
            yield from re.findall(_FOLDER, text)


def _load(paths: list[str], context: LoadContext) -> Iterator[object]:
    """kubeadm applies them in the order of their names."""
    yield Includes(frozenset(paths[1:]))
    for path in paths:
        for document in parse(context.workspace.read(path)):
            if isinstance(document, InputError):
                yield from unreadable(document)
            else:
                yield ComponentPatch(re.findall(_NAME, path)[0], parent(path), document.root)
