"""What each release newly asks of the hosts and of whoever runs it.

Where the inventory or a saved Node shows that a host falls short, that is a finding. What they do
not show is a task of the plan.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Cluster, Field, Finding, Label, Level, Version
from auditor.findings.wording import listing
from auditor.model.upgrading import Task
from auditor.model.versions import kubernetes
from auditor_plugins.sources.kubespray import layout, versions
from auditor_plugins.sources.kubespray.inventory import Inventory


class Systems(Struct, frozen=True):
    """`image` matches the start of what the kubelet reports for each."""

    names: str
    image: str


# From the playbook that checks Ansible's version, by the release that changes it.
_ANSIBLE = {
    "2.18": "2.9 to 2.11",
    "2.19": "2.9 to 2.12",
    "2.20": "2.11 or 2.12",
    "2.23": "2.14",
    "2.24": "2.15.5 to 2.16",
    "2.25": "2.16, from 2.16.4",
    "2.29": "2.17, from 2.17.3",
    "2.31": "2.18",
    "2.32": "2.19",
}
_FEDORA, _DEBIAN = "Fedora (Linux )?", "Debian GNU/Linux "
_RHEL = r"(CentOS|Red Hat Enterprise|Oracle Linux|Rocky|AlmaLinux)\D*"
# Those that leave the README's list, in the release or in one of its patches.
_SYSTEMS_DROPPED = {
    "2.17": Systems("Fedora 32", f"{_FEDORA}32"),
    "2.18": Systems("Fedora 33", f"{_FEDORA}33"),
    "2.20": Systems("Fedora 34", f"{_FEDORA}34"),
    "2.22": Systems("Debian 8 or 9, or Fedora 35 or 36", f"{_DEBIAN}[89]|{_FEDORA}3[56]"),
    "2.23": Systems("Ubuntu 16.04 or 18.04", "Ubuntu 1[68]"),
    "2.25": Systems("Debian 10", f"{_DEBIAN}10"),
    "2.26": Systems("CentOS or RHEL 7", f"{_RHEL}7"),
    "2.27": Systems("Fedora 37 or 38", f"{_FEDORA}3[78]"),
    "2.29": Systems("Ubuntu 20.04", "Ubuntu 20"),
    "2.30": Systems("RHEL 8 or a rebuild of it", f"{_RHEL}8"),
}
_OTHER = {
    "2.27": (
        "kubeadm's preflight errors now stop the run: put them right, or list them in "
        "`kubeadm_ignore_preflight_errors`",
        "If you use `--limit`, first run `playbooks/facts.yml` without it",
    ),
    "2.29": (
        "Check that the hosts' names resolve: kubespray no longer writes them to /etc/hosts",
        "Replace the Ansible tag `master` with `control-plane` wherever you pass it",
    ),
    "2.30": ("Keep the first host of `kube_control_plane` first; add new ones at the end",),
    "2.32": ("Write switches as booleans, also after `-e`: that Ansible takes no text for one",),
}
_IGNORED_ERRORS = "kubeadm_ignore_preflight_errors"


def host_tasks(inventory: Inventory) -> Iterator[Task]:
    series = inventory.choice.version.series
    if ansible := _ANSIBLE.get(series):
        yield Task(f"Install the release's `requirements.txt`: it needs Ansible core {ansible}")
    for python, needed in versions.HOST_PYTHONS.items():
        if str(needed.first) == series:
            yield Task(f"Check that each host has Python {python} or later, for that Ansible")
    if systems := _SYSTEMS_DROPPED.get(series):
        yield Task(
            f"Upgrade any host that runs {systems.names}, which is no longer supported",
            is_settled=lambda cluster: _shows_all(inventory, _reported(cluster, "osImage")),
        )
    yield from map(Task, _OTHER.get(series, ()))


def host_faults(cluster: Cluster, before: Inventory, after: Inventory) -> Iterator[Finding]:
    old, new = before.release, after.release
    installer = f"kubespray {after.choice.version}"
    images = _reported(cluster, "osImage")
    for minor in range(old.version.minor + 1, new.version.minor + 1):
        if systems := _SYSTEMS_DROPPED.get(f"{new.version.major}.{minor}"):
            pattern = re.compile(rf"({systems.image})\b")
            if hosts := [name for name, image in images.items() if pattern.match(image.text)]:
                image = images[hosts[0]]
                yield Finding(
                    f"{installer} no longer supports {systems.names}, as on {listing(hosts)}",
                    Label(image, image.text),
                    help="upgrade the system first",
                )
    for python, needed in versions.HOST_PYTHONS.items():
        if new.has(needed) and not old.has(needed):
            for at in _interpreters_before(python, after):
                message = f"the Ansible of {installer} needs Python {python} on the hosts"
                yield Finding(message, Label(at), help="name a newer one", level=Level.ERROR)
    if new.has(versions.ANSIBLE_HOST_REQUIRED) and not old.has(versions.ANSIBLE_HOST_REQUIRED):
        planes = after.members(layout.CONTROL_PLANE)
        if bare := [host for host in planes if not after.variables(host)["ansible_host"].stated]:
            yield Finding(
                f"{installer} stops on a control-plane host without `ansible_host`",
                Label(bare[0].at),
                help=f"set `ansible_host` for {listing([host.name for host in bare])}",
            )


def kernel_faults(cluster: Cluster, inventory: Inventory) -> Iterator[Finding]:
    if re.search("(?i)SystemVerification|'all'", str(inventory[_IGNORED_ERRORS].value)):
        return
    kernels, least = _reported(cluster, "kernelVersion"), kubernetes.OLDEST_KERNEL
    parsed = {name: _leading_version(kernel.text) for name, kernel in kernels.items()}
    hosts = [name for name, version in parsed.items() if version and not version.reaches(least)]
    since = kubernetes.KERNEL_4_19_REQUIRED.first
    message = f"with Kubernetes {since}, kubeadm now refuses a kernel before {least}"
    help = f"upgrade such hosts, or add `SystemVerification` to `{_IGNORED_ERRORS}`"
    if hosts:
        yield Finding(f"{message}, as on {listing(hosts)}", Label(kernels[hosts[0]]), help=help)
    elif not _shows_all(inventory, kernels):
        message += ", such as that of RHEL 8 and its rebuilds"
        yield Finding(message, Label(inventory["kube_version"].field), help=help, level=Level.NOTE)


def _interpreters_before(python: str, inventory: Inventory) -> list[Field]:
    """Each line once. Only a path such as /usr/bin/python3.6 tells its version."""
    found, least = {}, Version.parse(python)
    for host in inventory.readers:
        path = inventory.variables(host)["ansible_python_interpreter"].field
        number = re.search(r"python(2$|\d\.\d+$)", path.text)
        version = number and _leading_version(f"{number[1]}.0")
        if version and least and not version.reaches(least):
            found[path.locate().position] = path
    return list(found.values())


def _leading_version(text: str) -> Version | None:
    return Version.parse(".".join(re.split(r"\D", text)[:2]))


def _reported(cluster: Cluster, key: str) -> dict[str, Field]:
    """By the name of each saved Node."""
    found = {node.name: node.root["status"]["nodeInfo"][key] for node in cluster.of_kind("Node")}
    return {name: field for name, field in found.items() if field.text}


def _shows_all(inventory: Inventory, reported: dict[str, Field]) -> bool:
    hosts = inventory.machines
    return bool(hosts) and all(host.name.lower() in reported for host in hosts)
