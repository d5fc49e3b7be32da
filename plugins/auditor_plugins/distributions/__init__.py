"""The network settings of k3s, RKE2, Talos and kind.

Flags and patches outside the input may add to these files, so only what they state counts.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from auditor.api import Cluster, Field, InputError, LoadContext, Source, Tree, Unit, hookimpl, parse
from auditor.sources.manifests import unreadable
from auditor_plugins.distributions import k3s, kind, talos

Reader = Callable[[Field, str], Iterator[object]]

_OF_OTHER_SOURCES = re.compile(r"^(sops|metadata):", re.MULTILINE)


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("distributions", _discover, order=90)


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    for config in cluster.of_kind("Cluster", "kind.x-k8s.io"):
        yield from kind.facts(config.root, config.source)


def _discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        for name, module in (("k3s or RKE2", k3s), ("Talos", talos)):
            if module.PATH.search(path) and _shows(tree, path, module.SIGN):
                tree.take([path])
                yield Unit(f"{name} configuration", path, partial(_load, path, module.facts))
                break


def _shows(tree: Tree, path: str, sign: re.Pattern[str]) -> bool:
    try:
        text = tree.workspace.read(path).text
    except InputError:
        return False  # The source of plain manifests reports it.
    return sign.search(text) is not None and not _OF_OTHER_SOURCES.search(text)


def _load(path: str, facts: Reader, context: LoadContext) -> Iterator[object]:
    for document in parse(context.workspace.read(path)):
        if isinstance(document, InputError):
            yield from unreadable(document, required=False)
        else:
            yield from facts(document.root, path)
