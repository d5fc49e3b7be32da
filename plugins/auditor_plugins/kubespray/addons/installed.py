"""The objects that a checkout installs for an inventory, and gaps for what it hides."""

from dataclasses import dataclass, field

from auditor.api import (
    Document,
    Field,
    Gap,
    InputError,
    LoadContext,
    Opaque,
    Resource,
    parse,
    resources_in,
)
from auditor_plugins.kubespray.addons.output import OutputLocator
from auditor_plugins.kubespray.addons.rendering import Manifest, manifests
from auditor_plugins.kubespray.addons.scope import Run
from auditor_plugins.kubespray.addons.tree import find_checkout
from auditor_plugins.kubespray.ansible.extra_vars import extra_layer
from auditor_plugins.kubespray.inventory import Inventory
from auditor_plugins.kubespray.jinja.budget import Budget

_PLAYBOOK = "cluster.yml"
_REMEDY = "give what it needs with --extra-vars, or add the output of `kubectl get -o yaml` for it"


@dataclass(slots=True)
class Installed:
    """Both are by role. A role that has a gap was rendered only in part, or not at all."""

    objects: dict[str, list[Resource]] = field(default_factory=dict)
    gaps: dict[str, list[Gap]] = field(default_factory=dict)


def install(inventory: Inventory, context: LoadContext) -> Installed:
    """Nothing, unless there is a checkout with its playbook."""
    tree = find_checkout(inventory, context)
    playbook = tree and tree.find(_PLAYBOOK, tree.folder)
    if not (tree and playbook):
        return Installed()
    extra = (extra_layer(text, context.workspace) for text in context.options.extra_vars if text)
    forced = frozenset(name for layer in extra for name in layer.variables)
    run = Run(inventory, forced, Budget(len(inventory.hosts.hosts)))
    installed = Installed()
    latest: dict[str, tuple[str, Resource]] = {}
    try:
        for manifest in manifests(tree, run, playbook):
            found = _objects(manifest, inventory.folder)
            if isinstance(found, Opaque):
                installed.gaps.setdefault(manifest.role, []).append(_gap(manifest, found))
            else:
                latest |= {resource.id: (manifest.role, resource) for resource in found}
    except InputError as error:
        reason = f"kubespray's add-ons were not rendered: {error.message}"
        at, remedy = Field.at(error.location, "playbook"), "give a whole checkout with --kubespray"
        return Installed(gaps={"": [Gap("Addon/*", reason, remedy, at, frozenset())]})
    for role, resource in latest.values():
        installed.objects.setdefault(role, []).append(resource)
    return installed


def _objects(manifest: Manifest, source: str) -> list[Resource] | Opaque:
    output = manifest.output
    if isinstance(output, Opaque):
        return output
    objects: list[Resource] = []
    for parsed in parse(output.source):
        if isinstance(parsed, InputError):
            line = output.in_template(parsed.location).line
            return Opaque(f"line {line} of its template gives {parsed.message}")
        locator = OutputLocator(output, parsed, manifest.switches)
        objects += resources_in(Document(parsed.data, locator), source)
    return objects


def _gap(manifest: Manifest, cause: Opaque) -> Gap:
    name = manifest.template.path.rpartition("/")[2] if manifest.template else "tasks"
    reason = f"kubespray's template cannot be rendered: {cause.reason}"
    return Gap(f"Template/{manifest.role}/{name}", reason, _REMEDY, manifest.at, manifest.kinds)
