"""The order in which an inventory's variables override each other."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from auditor.documents.dialects import ANSIBLE
from auditor.documents.disk import without_links
from auditor.documents.fields import Field
from auditor.documents.parsing import parse_one
from auditor.documents.source import InputError, SourceFile
from auditor.documents.workspace import Workspace, join
from auditor.sources.ansible.hosts import Host, Hosts
from auditor.sources.ansible.vars_files import Layer, VarsFolder, broken_layer, layer_of
from auditor.sources.units import UsageError


class Precedence:
    """`playbooks` is the playbook's folder. `merges` is Ansible's `hash_behaviour = merge`."""

    def __init__(
        self,
        workspace: Workspace,
        folder: str,
        hosts: Hosts,
        extra: Sequence[Layer] = (),
        playbooks: str | None = None,
        merges: bool = False,
    ) -> None:
        self.workspace = workspace
        self.group_vars = VarsFolder(workspace, join(folder, "group_vars"))
        self.host_vars = VarsFolder(workspace, join(folder, "host_vars"))
        self._group_folders, self._host_folders = [self.group_vars], [self.host_vars]
        if playbooks:
            self._group_folders.append(VarsFolder(workspace, join(playbooks, "group_vars")))
            self._host_folders.append(VarsFolder(workspace, join(playbooks, "host_vars")))
        self.merges = merges
        self._hosts = hosts
        self.extra = extra
        self._of_groups: dict[frozenset[str], list[Layer]] = {}

    def layers(self, host: Host | None, groups: Iterable[str]) -> list[Layer]:
        """What applies to a host in these groups, weakest first."""
        own = [Layer(host.variables), *_layers(self._host_folders, [host.name])] if host else []
        return [*self._group_layers(frozenset(groups)), *own, *self.extra]

    def _group_layers(self, names: frozenset[str]) -> list[Layer]:
        if names not in self._of_groups:
            groups = self._hosts.by_precedence(names | {"all"})
            # Even `group_vars/all` beats whatever the hosts file says about any group.
            self._of_groups[names] = [
                *(Layer(group.variables) for group in groups),
                *_layers(self._group_folders, ["all"]),
                *_layers(self._group_folders, [g.name for g in groups if g.name != "all"]),
            ]
        return self._of_groups[names]


def _layers(folders: Sequence[VarsFolder], names: Sequence[str]) -> list[Layer]:
    return [layer for folder in folders for name in names for layer in folder.layers(name)]


# The arguments of `--extra-vars`.

ARGUMENT = "<extra-vars>"

_FORMS = "--extra-vars must be `key=value`, a JSON mapping or `@FILE`"
_JINJA_OR_QUOTED = r"""\{\{.*?\}\}|\{%.*?%\}|"(?:[^"\\]|\\.)*+"|'[^']*'"""
_PAIR = re.compile(rf"""\s*([^\s=]++)=((?:{_JINJA_OR_QUOTED}|[^\s"'])*+)(?:\s+|$)""")


def extra_layer(argument: str, workspace: Workspace) -> Layer:
    """`@FILE`, a YAML or JSON mapping, or `key=value` pairs, whose values are always text."""
    if argument.startswith("@"):
        try:
            return layer_of(_read(workspace.root / argument[1:], workspace))
        except InputError as error:
            return broken_layer(error)
    source = SourceFile(ARGUMENT, argument)
    if not argument.startswith(("{", "[")):
        return _pairs(source)
    try:
        is_mapping = isinstance(parse_one(source, ANSIBLE).data, dict)
    except InputError:
        is_mapping = False
    if not is_mapping:
        raise UsageError(_FORMS)
    return layer_of(source)


def _read(path: Path, workspace: Workspace) -> SourceFile:
    # The user named this file, so it may lie outside the repository.
    real = Path(without_links(str(path)))
    name = workspace.relative(real)
    if real.is_relative_to(workspace.boundary):
        return workspace.read(name)
    return SourceFile(name, Workspace(real.parent).read(real.name).text)


def _pairs(source: SourceFile) -> Layer:
    variables, position = {}, 0
    while position < len(source.text.rstrip()):
        pair = _PAIR.match(source.text, position)
        if not pair:
            raise UsageError(_FORMS)
        name, value, position = pair[1], pair[2], pair.end()
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
            value = value[1:-1].replace('\\"', '"')
        variables[name] = Field.at(source.span(*pair.span(2)), name, value)
    return Layer(variables, source.start())
