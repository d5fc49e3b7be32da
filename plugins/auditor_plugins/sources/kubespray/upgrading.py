"""An inventory as it is during an upgrade: with its pinned versions moved as the plan advises."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from auditor.api import Version
from auditor.model.upgrading import Task
from auditor.sources.units import Target
from auditor_plugins.sources.kubespray import components
from auditor_plugins.sources.kubespray.components import KUBERNETES
from auditor_plugins.sources.kubespray.host_requirements import host_tasks
from auditor_plugins.sources.kubespray.inventory import Inventory, Progress
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Choice

Opener = Callable[[Choice, Progress], Inventory]


def at_step(open_at: Opener, choice: Choice, target: Target) -> Inventory:
    progress = Progress()
    for step in target.earlier:
        version = step.kubespray_version
        then = choice
        if version and version != choice.version:
            then = replace(choice, version=version, release=table.nearest(version))
        progress = _edited(open_at(then, progress), step)
    progress = _edited(open_at(choice, progress), target)
    if target.is_done:
        progress = Progress(progress.pins)
    return open_at(choice, replace(progress, goes_on=target.goes_on))


def _edited(inventory: Inventory, step: Target) -> Progress:
    """The edits so far, and those that this step needs."""
    choice, release = inventory.choice, inventory.release
    variables = inventory.of_cluster
    pins, refused = dict(inventory.progress.pins), {}
    if not choice.is_known:
        return Progress(pins)
    for name in components.PINS if step.moves_kubespray else ():
        if variables[name].stated:
            text = variables[name].field.text
            if found := components.refusal(name, text, release, variables, is_tag=choice.is_tag):
                pins[name], refused[name] = found.right, found
    wanted = step.kubernetes_version
    listed = components.downloadable(KUBERNETES, release)
    able = [each for each in listed if wanted in (each, Version(each.major, each.minor))]
    now = Version.parse(pins.get(KUBERNETES) or variables[KUBERNETES].field.text)
    if not able or now in able:
        return Progress(pins, refused)
    pins[KUBERNETES] = components.spelt(KUBERNETES, able[-1], release, variables)
    if KUBERNETES in refused:
        right = pins[KUBERNETES]
        refused[KUBERNETES] = replace(refused[KUBERNETES], right=right, only_spelling=False)
    return Progress(pins, refused, sets_kubernetes=KUBERNETES not in refused)


def tasks(inventory: Inventory, target: Target) -> Iterator[Task]:
    """What the step takes besides putting its findings right."""
    if not (target.moves_kubespray or target.kubernetes_version):
        return
    release, kubernetes = inventory.release, inventory[KUBERNETES]
    if inventory.progress.sets_kubernetes:
        yield Task(f"Set `{KUBERNETES}: {kubernetes.field.text}`", kubernetes.field)
    is_known = inventory.choice.is_known
    is_new = all(step.kubespray_version != target.kubespray_version for step in target.earlier)
    if target.moves_kubespray and is_new:
        yield from host_tasks(inventory)
    if not target.earlier and inventory["cert_manager_enabled"].is_on:
        text = "Save the Secrets in cert-manager's namespace, which each run deletes if it is on"
        yield Task(text, inventory["cert_manager_enabled"].field)
    name = release.version if is_known and target.moves_kubespray else inventory.choice.version
    installs = f", which installs Kubernetes {kubernetes.field.text.removeprefix('v')}"
    is_sure = is_known and kubernetes.known and not inventory.choice.assumed
    is_sure &= not target.kubernetes_version or kubernetes.field.text.lstrip("v").startswith(
        target.kubernetes_version.series
    )
    yield Task(f"Run `upgrade-cluster.yml` of kubespray {name}{installs * is_sure}")
