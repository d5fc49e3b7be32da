"""ufw's policy for forwarded packets, and the ports that it opens."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Field, Gap, Includes, LoadContext, SourceFile, Tree, Unit, settings
from auditor.documents.sealed import unsealed
from auditor.documents.workspace import parent
from auditor.model.addressing import PortRange
from auditor.model.host_firewalls import OTHER_PROTOCOL, OpenPorts
from auditor_plugins.sources.nodes.paths import node_name

_DEFAULTS = "default/ufw"
_KEPT_AS = r"(etc[-_.])?(defaults?[-_.])?ufw([-_.]defaults?)?|defaults?"
_ENABLED = re.compile(r"""^ENABLED=["']?yes""", re.MULTILINE | re.IGNORECASE)
_OWN_ACCEPT = re.compile(r"^-A ufw-\w+-forward\b.* -[sdio] .*-j ACCEPT", re.MULTILINE)
_INPUT_RULE = re.compile(
    r"^-A ufw-user-input\b.*-j (?:ACCEPT|ufw-user-limit-accept).*", re.MULTILINE
)


def discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        others = _companions(tree, path) if "ufw" in path else None
        if others is not None:
            tree.take([path, *others])
            yield Unit("ufw", path, partial(_load, path, others))


def _companions(tree: Tree, path: str) -> list[str] | None:
    """ufw's other files, if this is its defaults file: as on a host, or kept in one folder."""
    if f"/{path}".endswith(f"/{_DEFAULTS}"):
        folder = f"{path.removesuffix(_DEFAULTS)}ufw/"
        return [other for other in tree.files if other.startswith(folder)]
    if re.fullmatch(_KEPT_AS, posixpath.basename(path)):
        beside = (other for other in tree.files if parent(other) == parent(path))
        return [other for other in beside if other.endswith(("ufw.conf", ".rules"))] or None
    return None


def _load(path: str, others: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(others))
    source = unsealed(context.workspace.read(path))
    sources = [unsealed(context.workspace.read(other)) for other in others]
    enabled = any(_ENABLED.search(other.text) for other in sources)
    incoming = _assignment("DEFAULT_INPUT_POLICY", source)
    if enabled and incoming and incoming[1] in ("DROP", "REJECT"):
        for rules in (other for other in sources if other.path.endswith("user.rules")):
            for protocol in OTHER_PROTOCOL:
                yield from _open_ports(rules, protocol)
    policy = _assignment("DEFAULT_FORWARD_POLICY", source)
    if policy is None:
        return
    at = Field.at(source.span(*policy.span(1)), "DEFAULT_FORWARD_POLICY", policy[1])
    drops = policy[1] != "ACCEPT" and enabled
    if drops and any(_OWN_ACCEPT.search(other.text) for other in sources):
        yield Gap(
            f"File/{path}", "ufw's own forward rules are not evaluated", at=at, kinds=frozenset()
        )
    else:
        by = "ufw's DEFAULT_FORWARD_POLICY"
        yield settings.FIREWALL_DROPS_FORWARD.claim(drops, at, by, node=node_name(path))


def _assignment(name: str, source: SourceFile) -> re.Match[str] | None:
    """A shell reads the file, so the last one holds."""
    found = list(re.finditer(rf"""^{name}=["']?(\w+)""", source.text, re.MULTILINE))
    return found[-1] if found else None


def _open_ports(rules: SourceFile, protocol: str) -> Iterator[OpenPorts]:
    """Nothing if a rule opens every port, since it may be the one that admits the other nodes."""
    ports: list[PortRange] = []
    for rule in _INPUT_RULE.findall(rules.text):
        if f" -p {OTHER_PROTOCOL[protocol]}" in rule:
            continue
        listed = re.search(r"--dports? (\S+)", rule)
        if listed is None:
            return
        ports += filter(None, map(PortRange.parse, listed[1].replace(":", "-").split(",")))
    yield OpenPorts("ufw", Field.at(rules.start(), "rules"), protocol, tuple(ports))
