"""Ansible never loads a file of kubespray's variables.

Of `all/`, `all.yml` and `all.yaml` Ansible reads only the first that exists. A file or folder in
`group_vars` or `host_vars` is read only if a group or host has exactly its name: `k8s-cluster/`
does nothing for the group `k8s_cluster`, nor does `addons.yml` directly in `group_vars`. No warning
is printed, and the cluster is built without those settings.

Rename or move the file. It is reported only if loading it would change one of kubespray's
variables. If nothing shows which group it was meant for, another inventory may define that group:
it is then a note, unless the cluster is declared `complete`.
"""

import re
from collections.abc import Iterator, Sequence
from os.path import commonpath

from auditor.api import Cluster, Field, Finding, Label, Level, Unseen, rule
from auditor.documents.workspace import join
from auditor.findings.wording import some
from auditor.sources.ansible.variables import Variables
from auditor.sources.ansible.vars_files import Layer, VarsFolder
from auditor_plugins.sources.kubespray import layout
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.review import Review, reviews
from auditor_plugins.sources.kubespray.variable_names import is_about_network, owners_meant

_USUAL_GROUPS = (*layout.NODE_GROUPS, layout.CLUSTER, layout.ETCD, "bastion", "no_floating")
_RENAMED = layout.RENAMED_GROUPS | {layout.OLD_CLUSTER: layout.CLUSTER}
_BACKUP = re.compile(
    r"(?i)[-_.](bak|backup|old|orig|sample|example|dist|tm?pl|template|j2|disabled)$"
)
_MAX_UNKNOWN_NAMES = 100  # each is compared with every group or host


@rule("kubespray-vars-file-unused", level=Level.WARNING, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        yield from _unloaded(review)


def _unloaded(review: Review) -> Iterator[Finding]:
    inventory = review.inventory
    groups = {
        "all",
        *(name for host in inventory.machines for name in inventory.groups_of(host)),
    }
    groups |= set() if inventory.machines else {layout.CLUSTER}
    yield from _hidden(review, inventory.precedence.group_vars, groups)
    yield from _hidden(review, inventory.precedence.host_vars, {h.name for h in inventory.machines})
    if inventory.machines:
        yield from _of_no_group(review, groups)
        yield from _of_no_host(review)


def _hidden(review: Review, folder: VarsFolder, owners: set[str]) -> Iterator[Finding]:
    for name in filter(owners.__contains__, folder.owners):
        cause = f"it finds another file or a folder named `{name}` first"
        remedy = f"put all the files of `{name}` into one folder of that name"
        yield from _if_it_matters(review, folder.hidden(name), name, cause, remedy)


def _of_no_group(review: Review, groups: set[str]) -> Iterator[Finding]:
    folder = review.inventory.precedence.group_vars
    for name in _unknown_names(review, folder, {*review.inventory.hosts.groups, *_USUAL_GROUPS}):
        meant = [_RENAMED[name]] if name in _RENAMED else owners_meant(name, groups)
        remedy = f"rename it to `{meant[0]}`" if meant else ""
        if layout.SAMPLE_FILE.fullmatch(name) and not folder.has_folder(name):
            remedy = f"move it into group_vars/{layout.CLUSTER}/"
        cause = f"no group is named `{name}`"
        yield from _if_it_matters(review, folder.layers(name), "".join(meant[:1]), cause, remedy)


def _of_no_host(review: Review) -> Iterator[Finding]:
    hosts, folder = review.inventory.hosts.hosts, review.inventory.precedence.host_vars
    # A host that has been removed leaves its file behind, which does no harm.
    without_file = hosts.keys() - folder.owners
    for name in _unknown_names(review, folder, set(hosts)):
        for meant in owners_meant(name, without_file)[:1]:
            cause, remedy = f"no host is named `{name}`", f"rename it after `{meant}`"
            yield from _if_it_matters(review, folder.layers(name), meant, cause, remedy)


def _unknown_names(review: Review, folder: VarsFolder, known: set[str]) -> list[str]:
    """Names that are not in this hosts file, nor in another that shares the folder."""
    names = [name for name in folder.owners if name not in known and not _BACKUP.search(name)]
    if not names:
        return []
    workspace, home = review.inventory.precedence.workspace, review.inventory.folder
    own = review.inventory.machines[0].at.locate().path
    elsewhere: set[str] = set()
    for path in (join(home, name) for name in workspace.names(home)):
        if path != own and not path.endswith(".md") and workspace.is_file(path):
            elsewhere.update(re.findall(r"[\w.-]+", workspace.glance(path)))
    return [name for name in names if name not in elsewhere][:_MAX_UNKNOWN_NAMES]


def _if_it_matters(
    review: Review, layers: Sequence[Layer], owner: str, cause: str, remedy: str
) -> Iterator[Finding]:
    """There is no `remedy` if nothing shows what the files were meant for."""
    inventory = review.inventory
    host = inventory.hosts.hosts.get(owner) or next(iter(inventory.members(owner)), None)
    variables = inventory.variables(host or inventory.first_control_plane)
    lost = [
        written
        for layer in layers
        for name, written in layer.variables.items()
        if review.reads(name, review.release) and _would_change(review, name, written, variables)
    ]
    if lost:
        lost.sort(key=lambda written: not is_about_network(written.key.text))
        path = commonpath([layer.at.path for layer in layers if layer.at])
        first, *others = lost
        names = some([f"`{written.key.text}`" for written in lost], 1)
        yield Finding(
            f"Ansible never loads {path.removeprefix(f'{inventory.folder}/')}, "
            f"which sets {names}: {cause}",
            at=Label(first.key, "has no effect"),
            related=[Label(other.key, "nor has this") for other in others[:3]],
            help=remedy or "rename it after a group or host, or delete it",
            unless=[] if remedy else [Unseen("defines that group")],
        )


def _would_change(review: Review, name: str, written: Field, variables: Variables) -> bool:
    if layer := variables.deciding_layer(name):
        return not layer.sealed and bool(layer.variables[name].value != written.value)
    defaults = table.nearest(review.release.version).defaults
    if name in defaults:
        return not written.unresolved and bool(defaults[name] != written.value)
    return name not in review.release.declared
