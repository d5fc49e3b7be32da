"""Reads the defaults of a kubespray checkout, or of a copy kept in the repository."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from auditor.api import Field, InputError, SourceFile, Version, Workspace
from auditor.documents.dialects import ANSIBLE
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import join
from auditor.sources.ansible.vars_files import ROLE_EXTENSIONS, Layer, VarsFolder, layer_of
from auditor.sources.ansible.vendored import defaults_role
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Release


def role_values(workspace: Workspace, folder: str) -> Mapping[str, Any]:
    """A role's `defaults` or `vars`, as written. Raises `InputError`."""
    values: dict[str, Any] = {}
    for layer in VarsFolder(workspace, folder, ROLE_EXTENSIONS, _shared).layers("main"):
        if layer.error:
            raise layer.error
        values |= {name: written.value for name, written in layer.variables.items()}
    return values


def _shared(source: SourceFile) -> Layer:
    return _layer(source.path, source.text)


@lru_cache(maxsize=512)
def _layer(path: str, text: str) -> Layer:
    """Each inventory asks for the same files twice, and two releases have most in common."""
    return layer_of(SourceFile(path, text))


# Reads what a checkout's own assertions accept and refuse.

# Variables whose assertions hold whenever their component is in use.
_CHOICES = re.compile(
    r"(kube_network_plugin|dns_mode|kube_proxy_mode|resolvconf_mode|container_manager"
    r"|cloud_provider|calico_(?:network_backend|ipip_mode|vxlan_mode)"
    r"|cilium_identity_allocation_mode) (?:in \[(.*)\]|== ('external'))"
)
_UNDEFINED = re.compile(r"(\w+) is not defined")
_DEFINED = re.compile(r"(\w+) is defined")
_BOOLEAN = re.compile(r"(\w+) \| type_debug == 'bool'")
_TASK_FILES = {
    "validate_inventory": "main",
    "kubernetes/preinstall": "verify-settings",
    "network_plugin/calico": "check",
    "network_plugin/cilium": "check",
    "kubernetes-apps/metallb": "main",
}


class Assertions:
    """`choices` are the values a variable may have; `refused` variables may not be set at all."""

    def __init__(self, workspace: Workspace, folder: str) -> None:
        self.choices: dict[str, list[str]] = {}
        self.refused: set[str] = set()
        self.booleans: set[str] = set()  # may not be text
        for task in _tasks(workspace, folder):
            self._read(task)

    def _read(self, task: Field) -> None:
        self.refused.update(task["vars"]["removed_vars"].texts)
        conditions = _conditions(task["when"])
        if task["fail"] and len(conditions) == 1 and (match := _DEFINED.fullmatch(conditions[0])):
            self.refused.add(match[1])
        for condition in _conditions((task["assert"] or task["ansible.builtin.assert"])["that"]):
            if match := _UNDEFINED.fullmatch(condition):
                self.refused.add(match[1])
            elif match := _CHOICES.fullmatch(condition):
                # A narrower list elsewhere belongs to a special case, such as one cloud.
                values = re.findall(r"[\w-]+", match[2] or match[3])
                self.choices[match[1]] = max(self.choices.get(match[1], []), values, key=len)
            elif match := _BOOLEAN.fullmatch(condition):
                self.booleans.add(match[1])
            elif "type_debug" in condition:
                self.booleans.update(filter(None, (i["name"].text for i in task["with_items"])))


def _conditions(field: Field) -> list[str]:
    return [field.text] if field.text else field.texts


def _tasks(workspace: Workspace, folder: str) -> Iterator[Field]:
    for role, stem in _TASK_FILES.items():
        tasks = join(folder, "roles", role, "tasks")
        for name in workspace.names(tasks):
            if name.endswith(f"{stem}.yml"):
                with suppress(InputError):
                    for task in parse_one(workspace.read(join(tasks, name)), ANSIBLE).root:
                        yield from (task, *task["block"])


# The checkout as a whole.

_MAX_ROLE_DEPTH = 5
_ROLE_PARTS = frozenset({"defaults", "files", "handlers", "meta", "molecule", "tasks", "templates"})
_KUBEADM_TEMPLATES = "roles/kubernetes/control-plane/templates"
_TAINT_KEY = re.compile(r"key: *(node-role\.kubernetes\.io/(?:master|control-plane))")
_CHECKSUM_LOOKUP = re.compile(r"(\w+_checksums)(?:\[image_arch\]|\.no_arch)?\[(\w+_version)\]")
_GALAXY_VERSION = re.compile(r"""^version: *["']?([\d.]+)""", re.MULTILINE)


def read_checkout(workspace: Workspace, folder: str) -> Release:
    """Raises `InputError` if a file of defaults is broken."""
    defaults = read_defaults(workspace, folder)
    alike = _most_alike(defaults, stated := _galaxy_version(workspace, folder))
    # galaxy.yml is missing or wrong in many releases, so it decides only beyond the table.
    newer = stated and table.order(stated) > table.order(table.releases()[-1].version)
    older = table.predating(str(defaults.get("kube_version", "")))
    assertions = Assertions(workspace, folder)
    return Release(
        stated if stated and newer else older or alike.version,
        defaults,
        frozenset(defaults),
        alike.read,
        control_plane_taints(workspace, folder) or alike.control_plane_taints,
        # The table says nothing of what an older release could download.
        kubernetes_versions(defaults) or (() if older else alike.kubernetes),
        from_checkout=True,
        choices=assertions.choices,
        refused=frozenset(assertions.refused),
        booleans=frozenset(assertions.booleans),
        truth_tested=alike.truth_tested,
        checksums=component_versions(defaults),
    )


def read_defaults(workspace: Workspace, folder: str) -> dict[str, Any]:
    """Every role's defaults as written. Where two roles differ, the shared role's value is kept."""
    shared = defaults_role(workspace, folder)
    folders = [join(role, "defaults") for role in _roles(workspace, join(folder, "roles"), 0)]
    if shared:
        folders += [join(shared, "defaults"), join(shared, "vars")]
    defaults: dict[str, Any] = {}
    for path in folders:
        defaults |= role_values(workspace, path)
    return defaults


def control_plane_taints(workspace: Workspace, folder: str) -> tuple[str, ...]:
    templates = join(folder, _KUBEADM_TEMPLATES)
    names = [name for name in workspace.names(templates) if name.startswith("kubeadm-config.")]
    text = workspace.read(join(templates, names[-1])).text if names else ""
    return tuple(sorted(set(_TAINT_KEY.findall(text))))


def kubernetes_versions(defaults: dict[str, Any]) -> tuple[str, ...]:
    checksums = defaults.get("kubelet_checksums")
    listed = checksums.get("amd64") if isinstance(checksums, dict) else None
    return tuple(str(name).lstrip("v") for name in listed) if isinstance(listed, dict) else ()


def component_versions(defaults: dict[str, Any]) -> dict[str, list[str]]:
    """Those with a checksum for any architecture. Kubernetes' own are kept apart."""
    found: dict[str, set[Version]] = {}
    for checksums, name in _CHECKSUM_LOOKUP.findall(str(defaults)):
        listed = defaults.get(checksums)
        if isinstance(listed, dict) and not name.startswith("kube"):
            nested = (key for inner in listed.values() if isinstance(inner, dict) for key in inner)
            parsed = (Version.parse(str(key)) for key in (*listed, *nested))
            found.setdefault(name, set()).update(filter(None, parsed))
    return {name: list(map(str, sorted(found[name], key=table.order))) for name in sorted(found)}


def _roles(workspace: Workspace, folder: str, depth: int) -> Iterator[str]:
    names = workspace.names(folder)
    if "defaults" in names:
        yield folder
    for name in names if depth < _MAX_ROLE_DEPTH else ():
        path = join(folder, name)
        if name not in _ROLE_PARTS and not workspace.is_link(path):
            yield from _roles(workspace, path, depth + 1)


def _galaxy_version(workspace: Workspace, folder: str) -> Version | None:
    match = _GALAXY_VERSION.search(workspace.glance(join(folder, "galaxy.yml")))
    return Version.parse(match[1]) if match else None


def _most_alike(defaults: dict[str, Any], stated: Version | None) -> Release:
    kubernetes = set(kubernetes_versions(defaults))

    def distance(release: Release) -> tuple[int, bool]:
        changed = sum(
            name in defaults and defaults[name] != value and "{" not in str(defaults[name])
            for name, value in release.defaults.items()
        )
        names = len(release.declared.symmetric_difference(defaults))
        versions = len(kubernetes.symmetric_difference(release.kubernetes)) if kubernetes else 0
        return changed + names + versions, release.version != stated

    return min(reversed(table.releases()), key=distance)
