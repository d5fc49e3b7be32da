"""Renders the manifests that the tasks of some roles would write or apply."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from auditor.api import Field, Opaque, SourceFile, join
from auditor_plugins.kubespray.addons.output import Output, render
from auditor_plugins.kubespray.addons.playbook import Playbook, Unfollowed
from auditor_plugins.kubespray.addons.scope import Run, Scope
from auditor_plugins.kubespray.addons.tasks import Task, Turn, module_of
from auditor_plugins.kubespray.addons.tree import Role, Tree
from auditor_plugins.kubespray.ansible.variables import MAX_CHAIN, Variable
from auditor_plugins.kubespray.jinja.budget import Unknowable
from auditor_plugins.kubespray.jinja.files import UNKNOWN

# The roles whose objects are wanted. Of those that also set up much else, only some templates are.
ROLES = {
    "kubernetes/node": "kube-vip",
    "kubernetes-apps/ansible": "",
    "kubernetes-apps/ingress_controller/ingress_nginx": "",
    "kubernetes-apps/metallb": "",
    "kubernetes-apps/policy_controller/calico": "",
    "network_plugin/calico": "",
    "network_plugin/cilium": "",
    "network_plugin/flannel": "",
}

_KIND = re.compile(r"""^kind: *["']?(\w*)""", re.MULTILINE)
_TEMPLATE_LOOKUP = re.compile(
    r"""\s*\{\{\s*lookup\(\s*["'](?:ansible\.builtin\.)?template["']\s*,(.*)\)\s*\}\}\s*""",
    re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Manifest:
    """What one turn of a task gives. `template` is `None` if not even that is known."""

    role: str
    task: Task
    turn: Turn
    template: SourceFile | None
    output: Output | Opaque

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(_KIND.findall(self.template.text if self.template else ""))

    @property
    def at(self) -> Field:
        return Field.at(self.template.start(), "template") if self.template else self.task.written

    @property
    def switches(self) -> tuple[Variable, ...]:
        return self.turn.switches


def manifests(tree: Tree, run: Run, playbook: str) -> Iterator[Manifest]:
    """In the order in which they are applied. Raises `InputError`."""

    def renderer(role: Role | None) -> Callable[[Scope, str], str]:
        return partial(_look_up, tree, role)

    # A template may ask another host for a fact that is only set later, so all are listed first.
    for step in list(Playbook(tree, run, renderer).steps(playbook)):
        task = step.task if isinstance(step, Unfollowed) else step
        if not task.role or task.role.name not in ROLES:
            continue
        if isinstance(step, Unfollowed):
            if not ROLES[task.role.name] and (turn := next(task.turns(), None)):
                yield Manifest(task.role.name, task, turn, None, step.cause)
        elif name := _template_name(task):
            yield from _rendered(tree, task.role, task, name)


def _template_name(task: Task) -> str:
    """As written, so it may hold Jinja."""
    if module_of(task.written, "template"):
        return str(task.arguments("template").get("src", ""))
    piped = _TEMPLATE_LOOKUP.fullmatch(str(task.arguments("command").get("stdin", "")))
    return f"{{{{ {piped[1]} }}}}" if piped else ""


def _rendered(tree: Tree, role: Role, task: Task, written: str) -> Iterator[Manifest]:
    if not re.search(ROLES[role.name], written):
        return
    for turn in task.turns():
        name = turn.scope.evaluate(written).data
        template = None if isinstance(name, Opaque) else _find(tree, role, str(name))
        if template is None:
            cause = name if isinstance(name, Opaque) else Opaque("its template is missing")
            yield Manifest(role.name, task, turn, None, turn.doubt or cause)
        elif _KIND.search(template.text):
            output = turn.doubt or render(template, turn.scope)
            yield Manifest(role.name, task, turn, template, output)


def _find(tree: Tree, role: Role | None, name: str) -> SourceFile | None:
    path = role and tree.find(name, join(role.folder, "templates"), role.folder)
    return tree.read(path) if path else None


def _look_up(tree: Tree, role: Role | None, scope: Scope, name: str) -> str:
    template = _find(tree, role, name)
    if template is None:
        raise Unknowable("it looks up a template that is missing")
    if scope.run.budget.depth >= MAX_CHAIN:
        raise Unknowable("its templates are nested too deeply")
    output = render(template, scope)
    if isinstance(output, Opaque):
        raise Unknowable(output)
    if UNKNOWN in output.source.text:
        raise Unknowable("it looks up a template with unknown values")
    return output.source.text
