"""Accounts for the files that belong to a kustomization, whether or not it builds."""

import posixpath
from collections.abc import Iterator

from auditor.api import Field, Gap, Includes
from auditor.documents.workspace import is_within, join, parent
from auditor.findings.wording import some
from auditor.model.gaps import Unreadable
from auditor.sources.references import KUSTOMIZATION_FILES, Exclusion
from auditor_plugins.sources.kustomize.files import Files
from auditor_plugins.sources.kustomize.kustomization import (
    Kustomization,
    chart_folders,
    find_kustomization,
    get,
    named_paths,
)
from auditor_plugins.sources.kustomize.plan import Plan


def account_for(plan: Plan, files: Files, start: Kustomization, *, components: bool = True) -> None:
    """Note all that `start` leads to, before staging, which may stop at any entry.

    Without `components`, those that it names are left to be units of their own.
    """
    pending = [start] if files.pin is None else []
    while pending:
        kustomization = pending.pop()
        if (real := files.real_path(kustomization.path)) in plan.accounted:
            continue
        plan.accounted.add(real)
        plan.read |= {kustomization.folder, kustomization.path}
        _note_unnamed(plan, files, kustomization)
        listed = (join(kustomization.folder, n) for n in get(kustomization.root, "resources").texts)
        plan.listed.update(map(files.real_path, filter(files.is_file, listed)))
        for path in named_paths(files, kustomization):
            if files.is_file(path):
                plan.read |= {path, files.real_path(path)}
            elif files.is_folder(path):
                named = find_kustomization(files, files.real_path(path))
                pending += [named] if named and (components or not named.is_component) else []
        for chart in filter(files.is_folder, chart_folders(kustomization)):
            plan.read |= {chart, *files.workspace.walk(chart)}


def _note_unnamed(plan: Plan, files: Files, kustomization: Kustomization) -> None:
    folder = kustomization.folder
    paths = list(filter(files.is_file, files.unnamed.get(folder, ())))
    if kustomization.error:
        plan.read.update(paths)  # it may well name them
    elif paths:
        names = ", ".join(posixpath.relpath(f"/{path}", f"/{folder}") for path in paths)
        reason = f"no kustomization names {names}, so nothing applies it"
        remedy = "list it under `resources` or `patches`, or delete it"
        at = files.start(kustomization.path)
        cause = "a file lies beside a kustomization that does not name it"
        plan.facts.append(Gap(f"Folder/{folder}", reason, remedy, at, frozenset(), cause=cause))


# Accounts for the manifests below a Flux path that its source's artifact leaves out.


def left_out(files: Files, top: str, subject: str, origin: Field) -> Iterator[Gap | Includes]:
    """They are included, so that none is audited as if it were applied, and listed."""
    asker = origin.locate().path
    # What lies beside an object that Flux never sees is applied by other means too.
    by_hand = parent(asker) if files.exclusion(asker) and parent(asker) != top else asker
    by_cause: dict[str, tuple[Exclusion, list[str]]] = {}
    for path in files.workspace.walk(top):
        is_input = path.endswith((".yaml", ".yml", ".json", *KUSTOMIZATION_FILES))
        exclusion = files.exclusion(path) if is_input and not is_within(path, by_hand) else None
        if exclusion and _is_audited_alone(files, path, top):
            by_cause.setdefault(exclusion.cause, (exclusion, []))[1].append(path)
    for exclusion, paths in by_cause.values():
        built = [parent(path) for path in paths if _is_kustomization(path)]
        yield Includes(frozenset({*paths, *(f for f in built if not is_within(asker, f))}))
        reason = f"Flux does not apply {some(paths)}: {exclusion.cause}"
        remedy = "move what is applied by other means out of Flux's path"
        yield Gap(subject, reason, remedy, exclusion.at or origin, frozenset(), advisory=True)


def refusal(name: str, exclusion: Exclusion, at: Field) -> Unreadable:
    place = exclusion.at and exclusion.at.locate()
    help_text = f"keep it with a `!` pattern or change {place.path}:{place.line}" if place else ""
    return Unreadable(f"Flux does not find {name}: {exclusion.cause}", at, help_text)


def _is_kustomization(path: str) -> bool:
    return path.rpartition("/")[2] in KUSTOMIZATION_FILES


def _is_audited_alone(files: Files, path: str, top: str) -> bool:
    """A chart is Helm's: it is usually ignored only so that Flux does not trip over it."""
    folder = path
    while folder != top:
        folder = parent(folder)
        if files.workspace.is_file(join(folder, "Chart.yaml")):
            return False
    return _is_kustomization(path) or files.is_manifest(path)
