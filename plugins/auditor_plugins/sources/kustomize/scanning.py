"""Gathers a folder that has no kustomization, as Flux does before it builds one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from auditor.api import Gap, InputError
from auditor.documents.dialects import KUBECTL
from auditor.documents.workspace import join
from auditor.model.gaps import Unreadable
from auditor.sources.manifests import unreadable
from auditor_plugins.sources.kustomize.files import Files
from auditor_plugins.sources.kustomize.kustomization import Kustomization, find_kustomization, get
from auditor_plugins.sources.kustomize.staging.objects import object_flaws

_IGNORE_IT = "Flux takes every YAML file below its path: list this in .sourceignore, or move it"


@dataclass(slots=True)
class Gathered:
    """Components and the `Chart.yaml` of charts are left to be audited by themselves."""

    manifests: list[str] = field(default_factory=list)
    kustomizations: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    components: list[Kustomization] = field(default_factory=list)
    chart_files: list[str] = field(default_factory=list)


def scan(files: Files, top: str, recurse: bool) -> Gathered:
    found, pending, seen = Gathered(), [top], {files.real_path(top)}
    while pending:
        folder = pending.pop()
        found.folders.append(folder)
        for name in files.workspace.names(folder):
            path = join(folder, name)
            if name.endswith((".yaml", ".yml")) and files.is_file(path):
                found.manifests.append(path)
            elif recurse and files.is_folder(path) and files.real_path(path) not in seen:
                seen.add(files.real_path(path))
                kustomization = find_kustomization(files, path)
                if kustomization and kustomization.is_component:
                    found.components.append(kustomization)
                elif kustomization:
                    found.kustomizations.append(path)
                elif files.is_file(chart_file := join(path, "Chart.yaml")):
                    found.chart_files.append(chart_file)
                else:
                    pending.append(path)
    found.manifests.sort()
    found.kustomizations.sort()
    return found


def refused_by_flux(files: Files, found: Gathered) -> Iterator[Unreadable | Gap]:
    """What is no object stops Flux, unless a source that is out of sight ignores it."""
    if files.artifact is None:
        return
    faults = [_flaw(files, path) for path in (*found.manifests, *found.chart_files)]
    faults += [
        Unreadable("kustomize refuses it: a Component is no resource", get(each.root, "kind"))
        for each in found.components
    ]
    for fault in filter(None, faults):
        if files.artifact.is_known:
            yield Unreadable(fault.message, fault.at, _IGNORE_IT)
        else:
            reason = "Flux refuses it unless its source, which is not in the input, ignores it"
            subject, remedy = f"File/{fault.at.locate().path}", "list it in .sourceignore"
            yield Gap(subject, reason, remedy, fault.at, frozenset(), advisory=True)


def _flaw(files: Files, path: str) -> Unreadable | None:
    """A manifest that does not parse is reported where it is read."""
    for item in files.parse(path, KUBECTL):
        if not isinstance(item, InputError):
            flaws = list(object_flaws(item.root))
        elif any(isinstance(fact, Unreadable) for fact in unreadable(item, required=False)):
            flaws = []
        else:
            flaws = [fact for fact in unreadable(item) if isinstance(fact, Unreadable)]
        if flaws:
            return flaws[0]
    return None
