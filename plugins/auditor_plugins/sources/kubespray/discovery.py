"""Looks for signs of kubespray. The code that reads it is imported only where there are some."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from auditor.api import Tree, Unit, Workspace
from auditor.documents.workspace import is_within, join, parent
from auditor_plugins.sources.kubespray.layout import GROUP_SIGNS

_PATH_SIGNS = ("_vars", "hosts", "inventor")


def take_vendored(tree: Tree) -> Iterable[Unit]:
    if any("roles/kubespray" in path for path in tree.files):
        from auditor_plugins.sources.kubespray.inventory_folders import take_copies

        take_copies(tree)
    return ()


def discover(tree: Tree) -> list[Unit]:
    if not any(_shows_sign(tree.workspace, path) for path in tree.files):
        return []
    from auditor_plugins.sources.kubespray.inventory_folders import inventory_units

    return inventory_units(tree)


def is_inventory(folder: Path) -> bool:
    workspace = Workspace(folder)
    if not any(map(_is_telling, workspace.names("."))):
        return False
    from auditor_plugins.sources.kubespray.inventory_folders import holds_inventory

    return holds_inventory(workspace)


def _is_telling(path: str) -> bool:
    return any(map(path.lower().__contains__, _PATH_SIGNS))


def _shows_sign(workspace: Workspace, path: str) -> bool:
    if _is_telling(path):
        return True
    if not path.lower().endswith((".yml", ".yaml", ".ini")):
        return False
    return any(map(workspace.glance(path).__contains__, GROUP_SIGNS))


# Key stores that an inventory moves elsewhere with `credentials_dir`.

_SETS_VARIABLES = r"(?:^|/)(?:group|host)_vars/|(?:hosts|inventory)[^/]*$|\.ini$"
_SETTING = r"""(?m)^[^#;\n]*?\bcredentials_dir["']?[ \t]*[:=][ \t]*("[^"\n]*"|'[^'\n]*'|[^\s#]+)"""
_START = r"\{\{\s*(inventory_dir|playbook_dir)\s*\}\}"
_SNIFFED_BYTES = 2**20


def withhold_key_stores(tree: Tree) -> Iterable[Unit]:
    workspace, sets_variables = tree.workspace, re.compile(_SETS_VARIABLES).search
    # The folder may be called like a hosts file, so variables are read first.
    for path in sorted(filter(sets_variables, tree.files), key=lambda path: "_vars/" not in path):
        for folder in _named_by(path, workspace):
            # Keys that lie loose among the inventory's files have no name that is read.
            if not is_within(path, folder) and workspace.is_folder(folder):
                workspace.withhold(folder)
                hidden = (other for other in tree.files if workspace.is_in_key_store(other))
                tree.take([other for other in hidden if not workspace.is_file(other)])
    return ()


def _named_by(path: str, workspace: Workspace) -> Iterator[str]:
    text = workspace.glance(path, first=_SNIFFED_BYTES)
    for written in re.findall(_SETTING, text) if "credentials_dir" in text else ():
        inventory = re.split(r"(?:^|/)(?:group|host)_vars/", path)[0] or "."
        inventory = parent(path) if inventory == path else inventory
        value = written.strip("\"'")
        start = re.match(_START, value)
        rest = value[start.end() :].lstrip("/") if start else value
        if rest.startswith("/"):
            yield workspace.relative(rest)
        elif start and start[1] == "inventory_dir":
            yield join(inventory, rest)
        else:
            yield join(workspace.from_boundary("."), rest)
