"""Walks a playbook, or a role or task file that none reaches, with each inventory."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from auditor.api import Field, Gap, Includes, InputError, LoadContext, Unit
from auditor.documents.fields import Opaque
from auditor.documents.source import LimitError
from auditor.documents.workspace import join, parent
from auditor.model.gaps import Install
from auditor.sources.ansible.hosts import Host
from auditor.sources.ansible.jinja.budget import Budget
from auditor.sources.ansible.playbook import Play, Playbook, Steps, Unfollowed
from auditor.sources.ansible.precedence import extra_layer
from auditor.sources.ansible.runs import Assignment, Run
from auditor.sources.ansible.tasks import Task
from auditor.sources.ansible.tree import Role
from auditor_plugins.deployers.ansible import charts, commands, copies, included_vars, objects
from auditor_plugins.deployers.ansible.calls import Call, Playthrough
from auditor_plugins.deployers.ansible.inventories import (
    LOCALHOST,
    Inventory,
    Source,
    select,
    sources,
)
from auditor_plugins.deployers.ansible.lookups import Files
from auditor_plugins.deployers.ansible.nodes import Machine, node_facts
from auditor_plugins.deployers.ansible.project import Project

MAX_HOSTS = 8  # of one play; each stands for those with the same groups

_IN_ROLE = re.compile(r"(?:(.*)/)?(?:tasks|handlers)/.*")
_CLUSTER_ROLE = re.compile(r"(?i)k8s|kubernetes|k3s|rke|metallb|ingress|argo|cert.manager")
_MODULES = frozenset({"helm", "helm_repository", "include_vars", *objects.MODULES, *copies.MODULES})


def read(path: str, is_playbook: bool, context: LoadContext) -> Iterator[object]:
    in_role = None if is_playbook else _IN_ROLE.fullmatch(path)
    home = (in_role[1] or ".") if in_role else parent(path)
    above, is_in_roles, _ = f"/{home}".rpartition("/roles/") if in_role else ("", "", "")
    project = Project(context.workspace, (above[1:] or ".") if is_in_roles else home)
    found = sources(project)
    facts: dict[object, object] = {}
    try:
        for source in found:
            walk = _Walk(project, source, found, Playthrough(path, source.environment, context))
            for fact in walk.playbook() if is_playbook else walk.file(home):
                key = (fact.variant, fact.revision) if isinstance(fact, Unit) else id(fact)
                facts.setdefault(key, fact)
    except InputError as error:
        facts[path] = _unread(path, error)
    yield from facts.values()
    if project.walked - {path}:
        yield Includes(frozenset(project.walked))


def _unread(path: str, error: InputError) -> Gap:
    reason = f"Ansible's tasks are not followed past {error.location.path}: {error.message}"
    at, remedy = Field.at(error.location, "syntax"), getattr(error, "remedy", "fix the file")
    return Gap(f"File/{path}", reason, remedy, at, failed=isinstance(error, LimitError))


@dataclass
class _HostState:
    """What outlasts a play."""

    facts: dict[str, list[Assignment]] = field(default_factory=dict)
    machine: Machine = field(default_factory=Machine)


class _Walk:
    def __init__(
        self,
        project: Project,
        source: Source,
        all_sources: Sequence[Source],
        playthrough: Playthrough,
    ) -> None:
        self._project, self._source, self._playthrough = project, source, playthrough
        self._others = [other for other in all_sources if other is not source]
        self._playbook = Playbook(project, self._files)
        self._used: list[str] = []
        self._states: dict[str, _HostState] = {}
        # A task may be delegated, so all hosts are taken to share their files.
        self._copies = copies.Copies()
        self._inventories: dict[tuple[str, ...], Inventory] = {}
        arguments = filter(None, playthrough.context.options.extra_vars)
        self._extra = [extra_layer(argument, project.workspace) for argument in arguments]

    def playbook(self) -> Iterator[object]:
        for play in list(self._playbook.plays(self._playthrough.path)):
            self._project.playbook_dir = play.folder
            pattern = self._pattern(play)
            for host in self._hosts(pattern):
                groups = () if host else ("all", *re.findall(r"(?<![!\w-])[\w-]+", pattern))
                state = self._states.setdefault(host.name if host else pattern, _HostState())
                state.machine.groups.update(
                    self._source.hosts.memberships(host) if host else groups
                )
                run = self._run(host, groups, state)
                own = self._with_files(play, run)
                yield from self._steps(self._playbook.steps(own, run), state)
                yield from self._steps(self._playbook.handlers(own, run), state)
        machines = [state.machine for state in self._states.values()]
        yield from node_facts(self._playthrough, machines)

    def file(self, home: str) -> Iterator[object]:
        """Its hosts are not known, so it says nothing of the nodes."""
        path, state = self._playthrough.path, _HostState()
        role = self._project.role_in(home, home.rpartition("/")[2])
        play = Play.around(self._project.document(path), self._project.playbook_dir)
        return self._steps(
            self._playbook.tasks_of(path, role, play, self._run(None, (), state)), state
        )

    def _files(self, role: Role | None, folder: str) -> Files:
        return Files(self._project, role, folder, self._used)

    def _run(self, host: Host | None, groups: tuple[str, ...], state: _HostState) -> Run:
        key = (self._project.playbook_dir, *groups)
        if key not in self._inventories:
            self._inventories[key] = Inventory(self._project, self._source, self._extra, groups)
        forced = frozenset(name for layer in self._extra for name in layer.variables)
        return Run(self._inventories[key], host, groups, forced, Budget(), assignments=state.facts)

    def _pattern(self, play: Play) -> str:
        scope = self._playbook.scope(play, self._run(None, (), _HostState()))
        pattern = scope.evaluate(play.written["hosts"].value).data
        parts = pattern if isinstance(pattern, list) else [pattern]
        return ",".join(part for part in parts if isinstance(part, str))

    def _hosts(self, pattern: str) -> list[Host | None]:
        """`None` for a host that this inventory does not list, unless another one does."""
        hosts = self._source.hosts
        alike: dict[object, Host | None] = {}
        for host in (hosts.hosts[name] for name in select(hosts, pattern)):
            own = join(self._source.folder, "host_vars", host.name)
            is_local = host.variables.get("ansible_connection", host.at).text == "local"
            alike.setdefault((frozenset(hosts.memberships(host)), own if is_local else ""), host)
        is_anothers = pattern not in LOCALHOST and any(
            select(o.hosts, pattern) for o in self._others
        )
        return list(alike.values())[:MAX_HOSTS] or ([] if is_anothers else [None])

    def _with_files(self, play: Play, run: Run) -> Play:
        play, listed = play.given(included_vars.prompted(play.written)), play.written["vars_files"]
        for entry in [listed] if listed.text else listed:
            scope, files = self._playbook.scope(play, run), self._files(None, play.folder)
            play = play.given(included_vars.from_vars_file(entry, scope, files))
        return play

    def _steps(self, steps: Steps, state: _HostState) -> Iterator[object]:
        for step in steps:
            if isinstance(step, Unfollowed):
                yield from self._unfollowed(step)
                continue
            if self._project.unread:
                step.scope.run.unread = Opaque("a role's variables that are not read may set it")
            state.machine.notice(step)
            for key in step.written.value:
                yield from self._task(step, str(key), state.machine)

    def _task(self, task: Task, key: str, machine: Machine) -> Iterator[object]:
        module = key.rpartition(".")[2]
        if module in _MODULES or commands.may_deploy(task, key) or machine.heeds(module):
            for turn in task.turns():
                files = self._files(task.role, task.folder)
                yield from self._call(Call(self._playthrough, task, turn, key, files), machine)

    def _call(self, call: Call, machine: Machine) -> Iterable[object]:
        if call.module in objects.MODULES:
            return objects.applied_by_module(call, self._copies)
        if call.module in commands.MODULES:
            return commands.installs(call, self._copies)
        if call.module == "helm":
            return charts.release(call, self._copies)
        if call.module in copies.MODULES:
            made = self._copies.add(call)
            machine.copies += made
            return [unit for copy in made for unit in objects.applied_by_server(copy)]
        if call.module == "helm_repository":
            charts.add_repository(call)
        elif call.module == "include_vars":
            included_vars.include_vars(call)
        else:
            machine.calls.append(call)
        return ()

    def _unfollowed(self, step: Unfollowed) -> Iterator[Unit]:
        """A task file that deploys is read on its own, so only another's role is missed."""
        if _CLUSTER_ROLE.search(step.role) and (turn := next(iter(step.task.turns()), None)):
            reason, remedy = "the role is not in the repository", "add what it deploys to the input"
            named = Install((step.role.rpartition(".")[2].rpartition("/")[2],))
            gap = Gap(f"Role/{step.role}", reason, remedy, step.task.written, install=named)
            files = self._files(None, step.task.folder)
            yield Call(self._playthrough, step.task, turn, "", files).install(gap, step.role)
