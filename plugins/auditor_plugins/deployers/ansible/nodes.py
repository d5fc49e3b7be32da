"""The sysctls, kernel modules and firewall rules that a playbook gives a cluster's nodes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from auditor.api import Claim, Field, Unit, settings
from auditor.documents.fields import Opaque
from auditor.sources.ansible.output import Output
from auditor.sources.ansible.tasks import Task
from auditor.sources.sysctls import LOADS_BRIDGE_MODULE, SYSCTLS, assignments, is_on
from auditor_plugins.deployers.ansible import firewalls
from auditor_plugins.deployers.ansible.calls import Call, Playthrough
from auditor_plugins.deployers.ansible.copies import Copy

_MODULES = ("sysctl", "modprobe", "ufw", "firewalld", "iptables")
_NODE_GROUP = re.compile(r"(?i)k8s|kube|k3s|k0s|rke|control.?plane")
_NODE_PROGRAM = re.compile(
    r"kubeadm|kubelet|get\.(k3s|rke2)\.io|k3s-io/k3s|rke2-(server|agent)|microk8s"
)
_UNDOES = re.compile(r"(?i)reset|uninstall|tear.?down|clean|destroy|remove|purge|nuke")
_OTHER_MEANS = re.compile(r"\b(ufw|firewall-cmd|firewalld|iptables)\b")
_INSTALLS_PACKAGE = ("apt", "dnf", "yum", "package", "name", "when", "notify", "tags", "register")


@dataclass
class Machine:
    """`meddled` are the firewalls that tasks also change by other means than their modules."""

    groups: set[str] = field(default_factory=set)
    calls: list[Call] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)
    meddled: set[str] = field(default_factory=set)
    runs_kubelet: bool = False

    def heeds(self, module: str) -> bool:
        return module in _MODULES

    def notice(self, task: Task) -> None:
        given = {str(key).rpartition(".")[2]: value for key, value in task.written.value.items()}
        text = str([value for key, value in given.items() if key not in _INSTALLS_PACKAGE])
        if given.keys().isdisjoint(_MODULES) and not _only_starts(given):
            self.meddled.update(_OTHER_MEANS.findall(text.replace("firewall-cmd", "firewalld")))
        if not self.runs_kubelet and _NODE_PROGRAM.search(str(given)):
            self.runs_kubelet = "delegate_to" not in given and any(True for _ in task.turns())

    @property
    def is_node(self) -> bool:
        return self.runs_kubelet or any(map(_NODE_GROUP.search, self.groups))


def _only_starts(given: dict[str, object]) -> bool:
    service = str(given.get("service") or given.get("systemd") or given.get("systemd_service"))
    return re.search(r"started|reloaded", service) is not None


def node_facts(playthrough: Playthrough, machines: Sequence[Machine]) -> Iterator[Unit]:
    if _UNDOES.search(playthrough.path.rpartition("/")[2]):
        return
    for machine in (each for each in machines if each.is_node):
        facts = (
            *_sysctls(machine),
            *_modules(machine),
            *firewalls.facts(machine.calls, machine.meddled),
        )
        for fact in facts:
            yield playthrough.install((fact,), "the nodes' settings")


def _sysctls(machine: Machine) -> Iterator[Claim[bool]]:
    """The last task decides. One that may not run, or has an unknown value, leaves it open."""
    lines = [(call.task.time, call, line) for call in machine.calls for line in _set_by(call)]
    lines += ((c.call.task.time, c.call, line) for c in machine.copies for line in _written_by(c))
    by_setting: dict[settings.Setting[bool], list[tuple[Call, Field]]] = {}
    for _, call, (key, line) in sorted(lines, key=lambda each: each[0]):
        by_setting.setdefault(SYSCTLS[key], []).append((call, line))
    for setting, (*earlier, (call, last)) in by_setting.items():
        if isinstance(last.value, bool) and not call.turn.doubt:
            lost = tuple(line for _, line in earlier if line.value is (not last.value))
            yield Claim(setting, last.value, last, "sysctl", overrides=lost)


def _set_by(call: Call) -> Iterator[tuple[str, Field]]:
    if (
        call.module == "sysctl"
        and (key := call.text("name", "key").text.replace("/", ".")) in SYSCTLS
    ):
        value = call.argument("value", "val")
        is_known = value.text and call.text("state").text in ("", "present")
        at = _entry_for(call, key, value) or value
        yield key, at.with_value(is_on(SYSCTLS[key], value.text) if is_known else None)


def _entry_for(call: Call, key: str, value: Field) -> Field | None:
    """Where the task loops over mappings of sysctls, the entry that gave this one its value."""
    feeds = call.turn.scope.evaluate(call.written("value", "val").value).feeds
    entries = (feed.field[key] for feed in reversed(feeds) if feed.stated)
    return next((entry for entry in entries if entry and entry.text == value.text), None)


def _written_by(copy: Copy) -> Iterator[tuple[str, Field]]:
    """A file that is copied as it is has been read as a node's file."""
    if re.search(r"/sysctl\.(conf|d/.*\.conf)$", copy.destination) and isinstance(
        copy.text, Output
    ):
        for line in assignments(copy.text.source):
            key = line.key.text
            yield key, Field.at(copy.text.in_template(line.locate()), key, line.value)


def _modules(machine: Machine) -> Iterator[Claim[bool]]:
    """Only those that are loaded at boot."""
    loading = [
        call
        for call in machine.calls
        if call.module == "modprobe" and call.text("persistent").text == "present"
        if re.fullmatch(LOADS_BRIDGE_MODULE, call.text("name").text)
    ]
    loading += (
        copy.call
        for copy in machine.copies
        if "/modules-load.d/" in copy.destination and not isinstance(text := copy.text, Opaque)
        if re.search(LOADS_BRIDGE_MODULE, (text.source if isinstance(text, Output) else text).text)
    )
    for call in loading[:1]:
        yield settings.BRIDGE_MODULE.claim(True, call.at, "modules-load.d")
