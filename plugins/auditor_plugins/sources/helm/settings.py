"""The values of a chart that are worth varying, from its `values.yaml` and its templates."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from auditor.api import Field
from auditor.sources.variations import Change
from auditor_plugins.sources.helm.charts import Layout, Mount
from auditor_plugins.sources.helm.syntax import VALUES_PATH
from auditor_plugins.sources.helm.values import DEFAULTS, own_mappings

Key = tuple[str, ...]

README = "README.md"

_PLAIN_KEY = re.compile(r"[A-Za-z][\w-]*")
_WRITTEN_WHOLE = re.compile(rf"toYaml +\$?{VALUES_PATH.pattern}|{VALUES_PATH.pattern} *\| *toYaml")
_WORD = re.compile(r"\w+")
_SWITCH = re.compile(r"enabled?|create|install|deploy|(enable|create|expose)[A-Z_]\w*|\w+Enabled?")
_NETWORKING = re.compile(
    r"ingress|egress|route|gateway|metric|monitor|prometheus|exporter|polic|netpol|service(?!acc)",
    re.IGNORECASE,
)
# These take something away, or hand it to what lies outside the chart.
_SWITCHES_OFF = re.compile(
    r"external(?!access|service)|existing|disable|skip|deny|diagnostic|only|hostnetwork|openshift",
    re.IGNORECASE,
)
# These touch no reference, and often need further values.
_ELSEWHERE = re.compile(
    r"persist|volume|storage|securitycontext|podsecurity|autoscal|disruption|rbac|serviceaccount"
    r"|clusterrole|secret|password|ldap|oidc|saml|smtp|dashboard.*configmap|prometheusrule"
    r"|(^|\.)(pdb|psp|[hv]pa)\b|udp_?route|routes?\.udp",
    re.IGNORECASE,
)
_PORT = re.compile(r"(?i:^ports?$)|[a-z_]Ports?$|_port$|^portNumber$")
_FOREIGN_PORT = re.compile(r"nodeport|hostport|external(?!port)|ldap|smtp|mail", re.IGNORECASE)
_REFERRING = re.compile(
    r"(ingress|route|monitor|policy|connection|client|upstream)(\.ports)?\.[^.]+$|probe\."
    r"|(ingress|route)\.(service|backend)\.[^.]+$",
    re.IGNORECASE,
)
_HOSTED = re.compile(r"ingress|route", re.IGNORECASE)
_MONITOR = re.compile(r"(service|pod)?_?monitor", re.IGNORECASE)
_LOOKS_IN = "namespaceSelector"


class Settings:
    """Of the chart, and of those subcharts that are audited only through it."""

    def __init__(self, layout: Layout) -> None:
        self.defaults: dict[Key, Any] = {}
        self.templates: dict[str, str] = {}
        self._roots: list[Field] = []
        self._readers: dict[Key, set[str]] = {}
        self._written_whole: set[Key] = set()
        self._stated: set[tuple[str, Key]] = set()
        own = layout.own_mounts
        for mount in reversed(own):
            self._read(mount)
        # To change another's chart says nothing of this one.
        self._foreign = [mount.scope for mount in layout.mounts if mount not in own]
        self._own = own
        self._words = {word for text in self.templates.values() for word in _WORD.findall(text)}

    def change(self, key: Key, value: object, *, moves: bool = False, index: str = "") -> Change:
        readers = frozenset(self._readers.get(key, ()))
        inside = self._private_to(key) if moves else ""
        argument = f"{'.'.join(key)}{index}={value}"
        return Change("--set", argument, moves, readers, private_to=inside)

    def switches(self) -> list[Key]:
        """Those that are off, and add something."""
        return [
            key
            for key in self._keys()
            if self._is_off(key)
            if not (_SWITCHES_OFF.search(".".join(key)) or _ELSEWHERE.search(".".join(key)))
        ]

    def hosts(self) -> Iterator[tuple[Key, Change]]:
        """An Ingress or a route often has no rule until it is given a host."""
        for key in self._keys():
            if self.defaults.get(key) or not _HOSTED.search(".".join(key[-2:-1])):
                continue
            if key[-1] in ("host", "hostname"):
                yield key, self.change(key, "app.example.org")
            elif key[-1] == "hosts":
                texts = " ".join(self.templates[name] for name in self._readers.get(key, ()))
                if re.search(r"host: *\"?\{\{-? *(tpl +)?(\.|\$\w+)[ |}]", texts):
                    yield key, self.change(key, "app.example.org", index="[0]")

    def ports(self) -> dict[Key, int]:
        """Not those that only refer to another, since to move one is to ask for the fault."""
        return {
            key: value
            for key in self._keys()
            if type(value := self.defaults.get(key)) is int and 0 < value < 2**16
            if any(map(_PORT.search, key[-2:])) and not _FOREIGN_PORT.search(".".join(key))
            if _PORT.search(key[-1]) or key[-2].lower().endswith("ports")
            if not _REFERRING.search(".".join(key))
        }

    def named(self, word: str) -> list[Key]:
        """The keys that end in a word such as `nameOverride`, and are empty."""
        return [key for key in self._keys() if key[-1] == word and not self.defaults.get(key)]

    def monitor_namespaces(self) -> list[Key]:
        """Where a value says where the monitor looks, whoever moves it sets that too."""
        keys = {*self.defaults, *self._readers}
        steered = {key[: key.index(_LOOKS_IN)] for key in keys if _LOOKS_IN in key}
        return [
            key
            for key in self.named("namespace")
            if _MONITOR.fullmatch("".join(key[-2:-1])) and key[:-1] not in steered
        ]

    def listed(self) -> Iterator[Field]:
        """The plain values inside the lists of the defaults."""
        for root in self._roots:
            yield from _listed(root, in_list=False)

    def _private_to(self, key: Key) -> str:
        """The label of the subchart that has this key, unless a chart above it offers the key too.

        One does so by its values, templates or README. The subchart's README offers its ports,
        but not the overrides of names that `helm create` gives every chart.
        """
        # A dependency that is listed at two versions is mounted twice under each alias.
        holders = {m.scope: m for m in self._own if key[: len(m.scope)] == m.scope}
        *above, own = (holders[scope] for scope in sorted(holders))
        is_read = any(not name.startswith(own.label) for name in self._readers.get(key, ()))
        if not above or is_read or any((mount.label, key) in self._stated for mount in above):
            return ""
        for mount in above if key[-1].endswith("Override") else (*above, own):
            readme = mount.chart.files.get(README)
            if readme and _has_key(readme.source.text, key[len(mount.scope) :]):
                return ""
        return own.label

    def _is_off(self, key: Key) -> bool:
        if key not in self.defaults:
            return key[-1] == "enabled"
        is_switch = _SWITCH.fullmatch(key[-1]) or re.search("[iI]ngress|[eE]gress", key[-1])
        return self.defaults[key] is False and bool(is_switch)

    def _keys(self) -> Iterator[Key]:
        for key in sorted({*self.defaults, *self._readers}):
            is_foreign = any(key[: len(scope)] == scope for scope in self._foreign)
            is_below_value = any(self._is_one_value(key[:end]) for end in range(1, len(key)))
            if not (is_foreign or is_below_value) and self._may_be_read(key):
                yield key

    def _is_one_value(self, key: Key) -> bool:
        """An empty mapping that is written out whole is the user's to fill, not one key of it."""
        return key in self.defaults and bool(self.defaults[key] or key in self._written_whole)

    def _may_be_read(self, key: Key) -> bool:
        """A mapping may be written out whole, and a library may read what the chart does not."""
        return not self._words.isdisjoint(key[-2:]) or key[-1].endswith("Override")

    def _read(self, mount: Mount) -> None:
        for name, file in mount.chart.files.items():
            if name == DEFAULTS:
                for root in own_mappings(file):
                    self._roots.append(root)
                    leaves = _leaves(root.value, mount.scope)
                    self.defaults |= leaves
                    self._stated.update((mount.label, key) for key in leaves)
            elif name.startswith("templates/") and not name.endswith("NOTES.txt"):
                text = self.templates[mount.label + name] = file.source.text
                whole = {"".join(paths) for paths in _WRITTEN_WHOLE.findall(text)}
                for path in set(VALUES_PATH.findall(text)):
                    key = tuple(path.split(".")[1:])
                    key = key if key[0] == "global" else (*mount.scope, *key)
                    self._readers.setdefault(key, set()).add(mount.label + name)
                    if path in whole:
                        self._written_whole.add(key)


def is_networking(key: Key) -> bool:
    return bool(_NETWORKING.search(".".join(key)))


def _has_key(text: str, key: Key) -> bool:
    return bool(re.search(rf"(?<![\w.]){re.escape('.'.join(key))}\b", text))


def _listed(field: Field, *, in_list: bool) -> Iterator[Field]:
    if in_list and not isinstance(field.value, dict | list):
        yield field
    for child in field.children():
        yield from _listed(child, in_list=in_list or isinstance(field.value, list))


def _leaves(data: Any, key: Key) -> dict[Key, Any]:
    if not (isinstance(data, Mapping) and data):
        return {key: data} if key else {}
    return {
        path: value
        for name, child in data.items()
        if isinstance(name, str) and _PLAIN_KEY.fullmatch(name)
        for path, value in _leaves(child, (*key, name)).items()
    }
