"""Which folders are kubespray inventories, and the units that they make."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from auditor.api import LoadContext, Role, Tree, Unit, Workspace
from auditor.documents.workspace import is_within, join, parent
from auditor.model.appliers import Applier
from auditor.model.cluster import grouped
from auditor.sources.ansible.vars_files import VarsFolder
from auditor.sources.ansible.vendored import DEFAULTS_ROLES, is_kubesprays
from auditor.sources.units import Incidental
from auditor_plugins.sources.kubespray import layout
from auditor_plugins.sources.kubespray.hosts_files import (
    HostsFile,
    hosts_file,
    hosts_file_faults,
    is_named_like_hosts,
)
from auditor_plugins.sources.kubespray.playbook_settings import playbook_folder

_VARS_FOLDER = re.compile(r"(?:^|/)(?:group|host)_vars(?:/|$)")
_PARTS = ("group_vars", "host_vars", "patches")
_LIVE_ADDRESS = r"(?m)^[^#;\n]*?\bansible_(?:ssh_)?host\W+(\S+)"
_SAMPLE_NETWORK = "95.54.0."
# Its `kube` module runs `kubectl apply --force`.
_APPLIER = Applier("kubespray", prunes=False, cascades=False, forces=True)


def inventory_units(tree: Tree) -> list[Unit]:
    workspace, files = tree.workspace, tree.files
    with_vars = {path[: m.start()] or "." for path in files if (m := _VARS_FOLDER.search(path))}
    by_folder = grouped((path for path in files if not _VARS_FOLDER.search(path)), parent)
    inventories: dict[str, list[HostsFile]] = {}
    doubtful: list[HostsFile] = []
    for folder in sorted(with_vars | by_folder.keys()):
        has_variables = _has_kubespray_variables(workspace, folder)
        found = _hosts_files(workspace, by_folder.get(folder, ()), has_variables)
        doubtful += (each for each in found if each.doubtful)
        found = [each for each in found if not each.doubtful]
        if found or (has_variables and folder in with_vars):
            inventories[folder] = found
    tree.take(each.source.path for each in doubtful)
    units = [Unit("hosts file", each.source.path, partial(_listed, each)) for each in doubtful]
    of_playbooks = {playbook_folder(workspace, each) for each in inventories if inventories[each]}
    samples = {folder for folder, found in inventories.items() if _is_sample(folder, found)}
    for folder, found in inventories.items():
        parts = tuple(f"{join(folder, part)}/" for part in _PARTS)
        tree.take(path for path in files if path.startswith(parts))
        tree.take(each.source.path for each in found)
        if found or not (
            folder in of_playbooks or _is_shared_by_links(workspace, folder, inventories)
        ):
            units += _units(folder, found, folder in samples and len(samples) < len(inventories))
    return units


def lists_hosts(workspace: Workspace, paths: Iterable[str]) -> bool:
    return any(found.hosts.hosts for found in _hosts_files(workspace, paths, True))


def holds_inventory(workspace: Workspace) -> bool:
    named = filter(is_named_like_hosts, workspace.names("."))
    return _has_kubespray_variables(workspace, ".") or any(
        not found.doubtful for found in _hosts_files(workspace, named, False)
    )


def _is_sample(folder: str, found: list[HostsFile]) -> bool:
    """Whether it is kubespray's, with no host of the user's own."""
    hosts = (host for each in found for host in each.hosts.hosts.values())
    addressed = (a for each in found for a in re.findall(_LIVE_ADDRESS, each.source.text))
    return (
        folder.rpartition("/")[2] == layout.SAMPLE_INVENTORY.rpartition("/")[2]
        and all(re.fullmatch(r"node\d", host.name) for host in hosts)
        and all(address.startswith(_SAMPLE_NETWORK) for address in addressed)
        and not any(each.error or each.sealed for each in found)
    )


def _units(folder: str, found: list[HostsFile], is_sample: bool) -> Iterator[Unit]:
    # The untouched sample often lies beside the real hosts file.
    used: list[HostsFile | None] = [
        each for each in found if each.hosts.hosts or each.error or each.sealed
    ]
    for each in used or found[:1] or [None]:
        variant = each.source.path.rpartition("/")[2] if each and len(used) > 1 else ""
        load = partial(_load, folder, each, is_sample)
        yield Unit("inventory", folder, load, Role.INSTALLER, variant, applier=_APPLIER)


def _listed(found: HostsFile, _: LoadContext) -> Iterable[object]:
    return hosts_file_faults(found)


def _load(
    folder: str, hosts: HostsFile | None, is_sample: bool, context: LoadContext
) -> Iterable[object]:
    # It brings in Jinja, and a file that is only named like hosts should not cost that.
    from auditor_plugins.sources.kubespray.loading import load

    if is_sample:
        yield Incidental()
    yield from load(folder, hosts, context)


def _hosts_files(workspace: Workspace, paths: Iterable[str], variables: bool) -> list[HostsFile]:
    found = (hosts_file(workspace, path, beside_variables=variables) for path in paths)
    return [each for each in found if each]


def _has_kubespray_variables(workspace: Workspace, folder: str) -> bool:
    if not workspace.is_folder(join(folder, "group_vars")):
        return False
    group_vars = VarsFolder(workspace, join(folder, "group_vars"))
    for group in layout.SETTING_GROUPS:
        for path in group_vars.paths(group):
            text = workspace.glance(path)
            likely = group != "all" and re.search(layout.LIKELY_VARIABLE, text)
            if likely or re.search(layout.OWN_VARIABLE, text):
                return True
    return False


def _is_shared_by_links(workspace: Workspace, folder: str, inventories: Iterable[str]) -> bool:
    """Whether a folder without hosts only holds the variables that other inventories link to."""
    held = workspace.real_path(join(folder, "group_vars"))
    return any(
        is_within(workspace.real_path(path), held)
        for other in inventories
        if other != folder
        for path in workspace.walk(join(other, "group_vars"))
    )


# A copy of kubespray in the repository. Its roles, tests and examples are not the user's.

_DEFAULTS_ROLE = re.compile(rf"(?:^|/)roles/(?:{'|'.join(DEFAULTS_ROLES)})/defaults/")


def take_copies(tree: Tree) -> None:
    files = tree.files
    for top in {path[: m.start()] or "." for path in files if (m := _DEFAULTS_ROLE.search(path))}:
        copied = [path for path in files if is_kubesprays(path, top)]
        sample = join(top, layout.SAMPLE_INVENTORY)
        # Some people fill in the sample where it stands.
        if not lists_hosts(tree.workspace, (path for path in files if parent(path) == sample)):
            copied += (path for path in files if is_within(path, sample))
        tree.skip(copied, "it belongs to a copy of kubespray")
