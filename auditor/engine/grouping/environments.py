"""Reads from a repository's layout which environment each unit belongs to."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.documents.workspace import is_within, parent
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.conventions import BOOTSTRAP_FOLDER
from auditor.sources.environments import SYNONYMS, canonical
from auditor.sources.units import Role

_PARENTS = frozenset({"clusters", "overlays", "environments", "envs", "env", "stages"})
_STATED = "*"
_MIN_CLUSTERS = 4
_SHARED_NAMES = frozenset({"base", "_base", "bases", "common", "shared", "components", "all"})


class Environment(Struct, frozen=True):
    name: str
    basis: str
    family: str = ""  # the folder or chart that holds this environment and its siblings


def environments(units: Sequence[Loaded], roots: set[Loaded]) -> dict[Loaded, Environment]:
    """The environment of each unit that has one. A name counts only if it has a sibling."""
    # A folder called `default` is more likely a namespace's.
    stated = {loaded.unit.environment for loaded in units} - {"", "default"}
    stated |= _kept_among(units, stated)
    signs = {loaded: list(_signs(loaded, stated)) for loaded in units}
    siblings = grouped((sign for found in signs.values() for sign in found), lambda sign: sign[0])
    families = {
        canonical(name): folder
        for folder, found in sorted(siblings.items(), reverse=True)
        if len({canonical(name) for _, name in found}) > 1
        for _, name in found
    }
    result = {}
    for loaded, found in signs.items():
        for folder, name in ((folder, canonical(name)) for folder, name in found):
            if name in families and loaded not in result:
                result[loaded] = Environment(name, _basis(families[name]), folder)
    installers = _installers(units, result)
    return _self_deploying(units, roots) | result | installers | _of_inventories(units, installers)


def _kept_among(units: Sequence[Loaded], stated: set[str]) -> set[str]:
    """Where most folders are named after clusters, so are the few that no deployer names."""
    folders = {tuple(_own_folder(loaded).split("/")) for loaded in units}
    steps = {folder[: depth + 1] for folder in folders for depth in range(len(folder))}
    found: set[str] = set()
    for siblings in grouped(steps, lambda step: step[:-1]).values():
        names = {step[-1] for step in siblings} - _SHARED_NAMES - {"."}
        if len(names & stated) >= max(_MIN_CLUSTERS, 2 * len(names - stated)):
            found |= names
    return found


def _own_folder(loaded: Loaded) -> str:
    return parent(loaded.unit.path) if loaded.unit.role is Role.INSTALL else loaded.folder


def _basis(family: str) -> str:
    return "the deployers' environments" if family == _STATED else f"sibling folders in {family}/"


def _signs(loaded: Loaded, stated: set[str]) -> Iterator[tuple[str, str]]:
    """What its deployer states, then each folder on the way that may name one, after its parent."""
    unit = loaded.unit
    if unit.environment:
        yield _STATED, unit.environment
    for folder in (loaded.folder, *([parent(unit.path)] if unit.role is Role.INSTALL else [])):
        parts = folder.split("/")
        for index, name in enumerate(parts):
            if name in stated or names_environment(parts[: index + 1]):
                yield "/".join(parts[:index]) or ".", name


def names_environment(folder: Sequence[str]) -> bool:
    """Whether the last step of a path may be the name of an environment."""
    *above, name = folder
    # `prod-eu` is an environment; `dev-portal` and `test-runner` are more likely apps.
    first_word = canonical(re.split("[-_.]", name)[0])
    telling = name.lower() in SYNONYMS or first_word in ("prod", "staging")
    return name not in _SHARED_NAMES and (telling or not _PARENTS.isdisjoint(above[-1:]))


def _self_deploying(units: Sequence[Loaded], roots: set[Loaded]) -> dict[Loaded, Environment]:
    """A cluster has one Flux root, so each of several has a cluster of its own."""
    folders = {loaded.folder.removesuffix(f"/{BOOTSTRAP_FOLDER}") for loaded in roots}
    return {
        loaded: Environment(folder, "a Flux root of its own")
        for folder in (sorted(sorted(folders), key=len) if len(folders) > 1 else ())
        for loaded in units
        if is_within(loaded.folder, folder)
    }


def _of_inventories(
    units: Sequence[Loaded], installers: dict[Loaded, Environment]
) -> dict[Loaded, Environment]:
    """An install whose environment is named after an inventory goes to that one's cluster."""
    by_name = {}
    for loaded, environment in installers.items():
        path, file = loaded.unit.path, loaded.unit.variant
        by_name[posixpath.splitext(file)[0] or posixpath.basename(path)] = environment
        by_name[posixpath.join(path, file).rstrip("/")] = environment
    return {u: by_name[u.unit.environment] for u in units if u.unit.environment in by_name}


def _installers(
    units: Sequence[Loaded], known: dict[Loaded, Environment]
) -> dict[Loaded, Environment]:
    """No two inventories describe one cluster."""
    installers = [loaded for loaded in units if loaded.unit.role is Role.INSTALLER]
    if len(installers) < 2:
        return {}

    def short_name(loaded: Loaded) -> str:
        if loaded in known and not loaded.unit.variant:
            return known[loaded].name
        return canonical(loaded.unit.variant or posixpath.basename(loaded.unit.path))

    return {
        loaded: Environment(name if len(alike) == 1 else loaded.unit.label, "several inventories")
        for name, alike in grouped(installers, short_name).items()
        for loaded in alike
    }
