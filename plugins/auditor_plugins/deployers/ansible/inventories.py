"""The inventories that a playbook may be run with, and the hosts that a play selects."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from msgspec import Struct

from auditor.api import InputError, SourceFile, Workspace
from auditor.documents.fields import Opaque
from auditor.documents.workspace import join, parent
from auditor.sources.ansible.config import upward
from auditor.sources.ansible.hosts import Host, Hosts
from auditor.sources.ansible.hosts_formats import read_ini_hosts, read_yaml_hosts
from auditor.sources.ansible.jinja.budget import Budget
from auditor.sources.ansible.precedence import Precedence
from auditor.sources.ansible.variables import HostVars, HostView, Variables
from auditor.sources.ansible.vars_files import Layer
from auditor_plugins.deployers.ansible.project import Project

OMIT = "__omit_place_holder__"
LOCALHOST = ("localhost", "127.0.0.1")

_FOLDER = re.compile(r"(?i)inventor(y|ies)|inv|hosts|env(ironment)?s?")
_NAMED = re.compile(r"(?i)(.*[-_.])?(hosts?|inventory)([-_.].*)?|prod(uction)?|staging|.*\.ini")
_SAMPLE = re.compile(r"(?i)(?<![a-z])(sample|example|template|dist)(?![a-z])")
_EXTENSIONS = ("", ".yml", ".yaml", ".ini", ".cfg", ".hosts", ".inv")
_VARS_FOLDERS = ("group_vars", "host_vars")
_YAML_HOSTS = re.compile(r"(?m)^ +(hosts|children):")
_INI_HOSTS = re.compile(r"(?m)^\[[\w:-]+\]\s*$|^[\w.-]+ +ansible_\w+=")
_NO_HOSTS = re.compile(r"(?m)^(- |apiVersion:|\w+ *=)")
_TERM = re.compile(r"([!&]?)([^\s,:\[]+)(?:\[(-?\d+)(:\d*)?\])?")


class Source(Struct, frozen=True):
    """Where an inventory is. Its `environment` is empty if it is the only one."""

    path: str
    folder: str
    hosts: Hosts
    environment: str = ""


def sources(project: Project) -> list[Source]:
    """The nearest ones; failing that, one without hosts."""
    workspace, configured = project.workspace, project.config.paths("inventory", ",")
    for top in upward(workspace, project.playbook_dir):
        found = list(_in_folder(workspace, top, named_only=True))
        names = workspace.names(top)
        # Those of an installer that is kept beside the playbooks.
        below = [join(top, name, "inventory") for name in names]
        folders = [join(top, name) for name in names if _FOLDER.fullmatch(name)]
        for folder in folders or ([] if found else below):
            found += _below(workspace, folder)
        if top == project.config.folder:
            for path in configured:
                found += filter(None, [_source(workspace, path)])
                found += _below(workspace, path)
        own = {each.path: each for each in found if not project.vendored.holds(each.path)}
        if real := [each for each in own.values() if not _SAMPLE.search(each.path[len(top) - 1 :])]:
            return _named(real)
        if own:
            return _named(list(own.values()))
    return [Source(project.playbook_dir, project.playbook_dir, Hosts())]


def _below(workspace: Workspace, folder: str, depth: int = 2) -> Iterator[Source]:
    own = list(_in_folder(workspace, folder, named_only=False))
    inner = [
        each
        for name in (workspace.names(folder) if depth else ())
        if name not in (*_VARS_FOLDERS, "roles")
        for each in _below(workspace, join(folder, name), depth - 1)
    ]
    # Its hosts file is made at deploy time, or by a plugin.
    if not (own or inner) and workspace.is_folder(join(folder, "group_vars")):
        own = [Source(folder, folder, Hosts())]
    return iter(own + inner)


def _in_folder(workspace: Workspace, folder: str, *, named_only: bool) -> Iterator[Source]:
    for name in workspace.names(folder):
        is_likely = posixpath.splitext(name)[1] in _EXTENSIONS and name != "ansible.cfg"
        if is_likely and (not named_only or _NAMED.fullmatch(name)):
            yield from filter(None, [_source(workspace, join(folder, name))])


def _source(workspace: Workspace, path: str) -> Source | None:
    try:
        file = workspace.read(path) if workspace.is_file(path) else SourceFile(path, "")
        if _YAML_HOSTS.search(file.text) and not _NO_HOSTS.search(file.text):
            hosts = read_yaml_hosts(file)
        elif _INI_HOSTS.search(file.text) and not _NO_HOSTS.search(file.text.split(":vars]")[0]):
            hosts = read_ini_hosts(file)
        else:
            return None
    except InputError:
        return None
    return Source(path, parent(path), hosts)


def _named(found: Sequence[Source]) -> list[Source]:
    folders = [each.folder for each in found]

    def name(source: Source) -> str:
        if folders.count(source.folder) == 1 and source.folder != ".":
            return posixpath.basename(source.folder)
        return posixpath.splitext(posixpath.basename(source.path))[0]

    def place(source: Source) -> str:
        return source.folder if folders.count(source.folder) == 1 else source.path

    names = list(map(name, found)) if len(found) > 1 else [""]
    return [
        Source(each.path, each.folder, each.hosts, own if names.count(own) == 1 else place(each))
        for each, own in zip(found, names, strict=True)
    ]


def select(hosts: Hosts, pattern: str) -> list[str]:
    """The names of the hosts that a play's pattern matches."""
    chosen: dict[str, None] = {}
    terms = sorted(_TERM.findall(pattern), key=lambda term: bool(term[0]))
    for sign, glob, index, is_range in terms:
        groups = [group for group in hosts.groups if fnmatchcase(group, glob)]
        names = [name for group in groups for name in members(hosts, group)]
        names += (name for name in hosts.hosts if fnmatchcase(name, glob))
        if index:
            names = names[int(index) :][: None if is_range else 1]
        if sign:
            kept = set(names)
            chosen = {name: None for name in chosen if (name in kept) == (sign == "&")}
        else:
            chosen |= dict.fromkeys(names)
    return list(chosen)


def members(hosts: Hosts, group: str) -> list[str]:
    return list(hosts.hosts) if group == "all" else hosts.listed_below(group)


class Inventory:
    """As a play sees it. `groups` are those of a host that is not known."""

    def __init__(
        self, project: Project, source: Source, extra: Sequence[Layer], groups: Sequence[str]
    ) -> None:
        self.hosts = source.hosts
        self._project, self._source, self._unknown_hosts_groups = project, source, groups
        self._merges = project.config.merges_mappings
        self._precedence = Precedence(
            project.workspace, source.folder, self.hosts, extra, project.playbook_dir
        )
        self._budget = Budget(len(self.hosts.hosts))
        self._variables: dict[Host | None, Variables] = {}

    def variables(self, host: Host | None) -> Variables:
        if host not in self._variables:
            groups = list(self.hosts.memberships(host)) if host else self._unknown_hosts_groups
            layers = self._precedence.layers(host, groups)
            anchor, magic = SourceFile(self._source.path, "").start(), self._magic(host, groups)
            self._variables[host] = Variables(
                layers, self, magic, anchor, self._budget, self._merges
            )
        return self._variables[host]

    def default(self, name: str, variables: Variables) -> Any:
        """Roles lend theirs only to a task."""
        raise KeyError(name)

    def _magic(self, host: Host | None, groups: Sequence[str]) -> dict[str, Callable[[], Any]]:
        unknown, absolute = Opaque("no hosts are known"), self._project.absolute
        return {
            "inventory_hostname": lambda: host.name if host else unknown,
            "inventory_hostname_short": lambda: host.name.partition(".")[0] if host else unknown,
            "group_names": lambda: sorted(groups) if host else unknown,
            "groups": lambda: self._groups if self.hosts.hosts else unknown,
            "hostvars": lambda: HostVars(self.hosts.hosts, self._view) if host else unknown,
            "inventory_dir": lambda: absolute(self._source.folder),
            "playbook_dir": lambda: absolute(self._project.playbook_dir),
            "omit": lambda: OMIT,
        }

    @cached_property
    def _groups(self) -> dict[str, list[str]]:
        return {group: members(self.hosts, group) for group in self.hosts.groups}

    def _view(self, name: str) -> HostView:
        return HostView(self.variables(self.hosts.hosts[name]))
