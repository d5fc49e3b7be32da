"""Tells the roots of several clusters from several roots of one, where the folders do not."""

import posixpath
import re
from collections.abc import Mapping, Sequence

from auditor.engine.grouping.destinations import OWN_CLUSTER
from auditor.engine.grouping.environments import Environment
from auditor.engine.loading.following import Survey
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.sources.environments import canonical
from auditor.sources.units import Accounts, Role

OWN_ROOT = "a root of its own"


def by_root(
    units: Sequence[Loaded], found: Survey, named: Mapping[Loaded, Environment]
) -> dict[Loaded, Environment]:
    """No cluster holds two Applications or Kustomizations of one name, so their roots are apart.

    Each is named by the words that set its path apart. Other units with those words join it.
    """
    syncing = (u for u in found.deployed if u.unit.destination or _is_synced_folder(u))
    asked = grouped(syncing, lambda u: u.unit.path)
    trees = {u: _applications(u, asked) for u in units if u in found.deployers}
    trees = {root: tree for root, tree in trees.items() if len(tree) > 1}
    placed: dict[Loaded, Environment] = {}
    marks: dict[frozenset[str], Environment] = {}
    for root, tree in trees.items():
        others = [
            other
            for other in trees
            if any(_differ(trees[other].get(name, where), where) for name, where in tree.items())
        ]
        if others and root not in named:
            common = set.intersection(*(set(_words(other)) for other in others))
            own = list(dict.fromkeys(word for word in _words(root) if word not in common))
            placed[root] = Environment(canonical("-".join(own) or root.unit.path), OWN_ROOT)
            marks |= {frozenset(own): placed[root]} if own else {}
    for loaded in units if marks else ():
        fitting = [each for words, each in marks.items() if words <= set(_words(loaded))]
        if len(fitting) == 1 and loaded not in named:
            placed.setdefault(loaded, fitting[0])
    return placed


def _is_synced_folder(loaded: Loaded) -> bool:
    return loaded.unit.accounts_for is Accounts.FOLDERS and loaded.unit.role is not Role.INSTALL


def _differ(one: Loaded | str, other: Loaded | str) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one != other
    # What a spared unit reads is only estimated.
    if bool(one.spared) != bool(other.spared):
        return one.unit.takes != other.unit.takes
    return one.includes != other.includes


def _applications(root: Loaded, asked: Mapping[str, list[Loaded]]) -> dict[str, Loaded | str]:
    """By name, what tells each Application that a root leads to from another of that name.

    The root is often written twice, once to bootstrap. So there only what it deploys counts.
    """
    own = {resource.source for resource in root.resources}
    tree: dict[str, Loaded | str] = {}
    pending, seen = sorted(own), set(own)
    while pending:
        source = pending.pop()
        for loaded in asked.get(source, ()):
            is_parent = any(resource.source in asked for resource in loaded.resources)
            where = loaded if is_parent or source in own else source
            tree.setdefault(loaded.unit.variant, where)
            if loaded.unit.destination in ("", OWN_CLUSTER):
                fresh = {resource.source for resource in loaded.resources} - seen
                seen |= fresh
                pending += sorted(fresh)
    return tree if seen - own else {}


def _words(loaded: Loaded) -> list[str]:
    path = posixpath.splitext(loaded.unit.path)[0] if loaded.is_file else loaded.unit.path
    return re.findall(r"[^\W_]+", path)
