"""Loads one inventory into facts."""

from collections.abc import Iterator
from functools import partial

from auditor.api import Gap, LoadContext, Location, SourceFile, Workspace, settings
from auditor.documents.encodings import (
    FINAL_CTRL_Z,
    INVALID_BYTE,
    MARK_BEFORE_SECTION,
    encoding_fault,
)
from auditor.sources.ansible.config import Config
from auditor.sources.ansible.hosts import Hosts
from auditor.sources.ansible.precedence import Precedence, extra_layer
from auditor.sources.explanations import Explanations
from auditor.sources.manifests import misread
from auditor_plugins.sources.kubespray import layout
from auditor_plugins.sources.kubespray.addons.installed import install
from auditor_plugins.sources.kubespray.explaining import explain
from auditor_plugins.sources.kubespray.facts.addons import addon_facts
from auditor_plugins.sources.kubespray.facts.corefiles import corefile_outlines
from auditor_plugins.sources.kubespray.facts.dns import dns_claims
from auditor_plugins.sources.kubespray.facts.forwarding import forwarding_claims
from auditor_plugins.sources.kubespray.facts.network import network_claims
from auditor_plugins.sources.kubespray.facts.nodes import nodes
from auditor_plugins.sources.kubespray.facts.reading import Reading
from auditor_plugins.sources.kubespray.hosts_files import HostsFile, hosts_file_faults
from auditor_plugins.sources.kubespray.inventory import Inventory
from auditor_plugins.sources.kubespray.playbook_settings import playbook_folder
from auditor_plugins.sources.kubespray.releases.detection import choose_release, newest
from auditor_plugins.sources.kubespray.releases.release import Choice
from auditor_plugins.sources.kubespray.upgrading import at_step, tasks


def load(folder: str, hosts_file: HostsFile | None, context: LoadContext) -> Iterator[object]:
    inventory = open_inventory(folder, hosts_file, context)
    yield inventory
    yield Explanations(partial(explain, inventory))
    yield from _release_facts(inventory.choice)
    if target := context.options.target:
        yield from tasks(inventory, target)
    if hosts_file:
        yield from hosts_file_faults(hosts_file)
    yield from _encoding_faults(inventory, hosts_file, context.workspace)
    reading = Reading(inventory)
    for facts in (nodes, network_claims, forwarding_claims):
        yield from facts(reading)
    installed = install(inventory, context)
    yield from dns_claims(reading, installed)
    yield from corefile_outlines(reading)
    yield from addon_facts(reading, installed)
    yield from reading.gaps()


def open_inventory(folder: str, hosts_file: HostsFile | None, context: LoadContext) -> Inventory:
    workspace, options = context.workspace, context.options
    hosts = hosts_file.hosts if hosts_file else Hosts()
    extra = [extra_layer(argument, workspace) for argument in options.extra_vars if argument]
    playbooks, merges = (
        playbook_folder(workspace, folder),
        Config(workspace, folder).merges_mappings,
    )
    precedence = Precedence(workspace, folder, hosts, extra, playbooks, merges)
    anchor = _anchor(folder, hosts_file, precedence)
    at_release = partial(Inventory, folder, hosts, precedence, anchor=anchor)
    choice = choose_release(
        workspace, folder, options, anchor, lambda: at_release(newest(anchor))["kube_version"]
    )
    return at_step(at_release, choice, options.target) if options.target else at_release(choice)


def _anchor(folder: str, hosts_file: HostsFile | None, precedence: Precedence) -> Location:
    for group in layout.SETTING_GROUPS:
        layers = precedence.group_vars.layers(group)
        starts = [layer.at for layer in layers if layer.at and not layer.sealed]
        usual = [at for at in starts if at.path.endswith(("k8s-cluster.yml", "/all.yml"))]
        if starts:
            return (usual or starts)[0]
    return (hosts_file.source if hosts_file else SourceFile(folder, "")).start()


def _release_facts(choice: Choice) -> Iterator[object]:
    yield settings.KUBESPRAY_VERSION.claim(choice.version, choice.at, choice.by, choice.strength)
    release = choice.release
    if not release.from_checkout and not choice.is_known:
        reason = f"its defaults are not known, so those of {release.version} were used"
        remedy = "give a checkout of it with --kubespray"
        yield Gap(f"Release/kubespray/{choice.version}", reason, remedy, choice.at, frozenset())


def _encoding_faults(
    inventory: Inventory, hosts_file: HostsFile | None, workspace: Workspace
) -> Iterator[object]:
    sources = [layer.at.source for layer in inventory.layers if layer.at and not layer.sealed]
    if hosts_file and not (hosts_file.sealed or hosts_file.error):
        sources.append(hosts_file.source)
    for source in dict.fromkeys(sources):
        if workspace.is_file(source.path):
            ini = bool(hosts_file and hosts_file.is_ini and hosts_file.source is source)
            # Ansible's INI reader lets invalid bytes pass, and knows no byte order mark.
            flaws = [MARK_BEFORE_SECTION] if ini else [INVALID_BYTE, FINAL_CTRL_Z]
            data = workspace.read_bytes(source.path)
            if fault := encoding_fault("Ansible", data, source, flaws):
                yield misread(fault)
