"""What a container is started with: its flags, variables and mounted configuration."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

from auditor.documents.fields import Field, is_false, is_unresolved
from auditor.model.workloads import Container, Workload

_REFERENCE = re.compile(r"\$\$|\$\(([^()]+)\)")


class Invocation:
    """Get one from `Cluster.invocation`. `config_map` gives the `data` of one by its name."""

    def __init__(
        self, workload: Workload, container: Container, config_map: Callable[[str], Field | None]
    ) -> None:
        self.workload, self.container = workload, container
        self._config_map = config_map

    @cached_property
    def variables(self) -> dict[str, Field]:
        """The field is empty for one whose value is not in the input, as from a Secret."""
        found: dict[str, Field] = {}
        for source in self.container.root["envFrom"]:
            data = self._data(source["configMapRef"]["name"])
            found |= {source["prefix"].text + key: value for key, value in data.items()}
        for entry in self.container.root["env"]:
            found[entry["name"].text] = self._value_of(entry, found)
        return found

    def env(self, name: str) -> Field | None:
        return self.variables.get(name)

    @cached_property
    def words(self) -> list[Field]:
        """`command` and `args`, with each `$(VAR)` filled in that is known."""
        written = (*self.container.root["command"], *self.container.root["args"])
        return [_expanded(word, self.variables) if "$" in word.text else word for word in written]

    def flag(self, name: str, *, switch: bool = False) -> Field | None:
        """The value of a Go-style flag. A `switch` takes no separate word: bare, it is `true`."""
        for flag, value, is_attached in reversed(self._flags):
            if flag == name:
                return value if is_attached or not switch else self._bare[flag]
        return None

    def may_be_on(self, name: str) -> bool:
        """Whether a switch is given, and not as false."""
        switch = self.flag(name, switch=True)
        return switch is not None and not is_false(switch)

    def flags(self) -> Iterator[tuple[str, Field]]:
        """Each without its dashes, in order. One that no value follows is `true`."""
        for flag, value, is_attached in self._flags:
            is_bare = not is_attached and value.text[:1] in ("-", "")
            yield flag, self._bare[flag] if is_bare else value

    def options(self) -> Iterator[tuple[str, Field]]:
        """Flags and variables alike, for a program whose way to be told is not known."""
        yield from self.flags()
        yield from self.variables.items()

    @cached_property
    def files(self) -> dict[str, Field]:
        """The entries of the ConfigMaps that it mounts, by their path in the container."""
        volumes = {volume["name"].text: volume for volume in self.workload.pod_spec["volumes"]}
        found = {}
        for mount in self.container.root["volumeMounts"]:
            folder, part = mount["mountPath"].text.rstrip("/"), mount["subPath"].text
            volume = volumes.get(mount["name"].text)
            for name, content in self._entries(volume) if volume else ():
                if not part or name == part:
                    found[folder if part else f"{folder}/{name}"] = content
        return found

    @property
    def unseen_sources(self) -> list[Field]:
        """The entries of `envFrom` that may set any variable: a Secret, or a missing ConfigMap."""
        sources = self.container.root["envFrom"]
        return [source for source in sources if not self._data(source["configMapRef"]["name"])]

    @property
    def open(self) -> bool:
        """Whether it may be told more than these show, by a variable or by an unknown flag."""
        return bool(self.unseen_sources) or self.hides_flag

    @property
    def hides_flag(self) -> bool:
        """Whether a whole argument, or the name of a flag, holds a variable."""
        names = (w.text.partition("=")[0] if w.text[:1] == "-" else w.value for w in self.words)
        return any(map(is_unresolved, names))

    @cached_property
    def _flags(self) -> list[tuple[str, Field, bool]]:
        """Each with its value, and whether that is attached by `=` or is merely the next word."""
        tokens = [word.with_value(token) for word in self.words for token in word.text.split()]
        ends = [token.with_value("") for token in tokens[-1:]]
        found = []
        for token, following in pairwise([*tokens, *ends]):
            flag, equals, value = token.text.partition("=")
            if flag.startswith("-"):
                holder, text = (token, value) if equals else (following, following.text)
                found.append((flag.lstrip("-"), holder.with_value(text.strip("\"'")), bool(equals)))
        return found

    @cached_property
    def _bare(self) -> dict[str, Field]:
        tokens = ((token, word) for word in self.words for token in word.text.split())
        return {t.lstrip("-"): word.with_value("true") for t, word in tokens if t.startswith("-")}

    def _value_of(self, entry: Field, earlier: dict[str, Field]) -> Field:
        value, source = entry["value"], entry["valueFrom"]
        if value.value not in (None, "") or not source:
            return _expanded(value, earlier) if "$" in value.text else value
        if reference := source["configMapKeyRef"]:
            return self._data(reference["name"])[reference["key"].text]
        if (path := source["fieldRef"]["fieldPath"]).text == "metadata.namespace":
            return path.with_value(self.workload.namespace)
        return value.with_value(None)

    def _entries(self, volume: Field) -> Iterator[tuple[str, Field]]:
        for source in (each["configMap"] for each in (volume, *volume["projected"]["sources"])):
            data = self._data(source["name"])
            chosen = [(item["path"].text, data[item["key"].text]) for item in source["items"]]
            yield from (entry for entry in chosen or data.items() if entry[1])

    def _data(self, name: Field) -> Field:
        return (self._config_map(name.text) if name.text else None) or name["data"]


def _expanded(field: Field, variables: dict[str, Field]) -> Field:
    """As the kubelet does it: `$$` is a `$`, and a reference to no variable stays as it is."""

    def filled(match: re.Match[str]) -> str:
        if match[1] is None:
            return "$"
        value = variables.get(match[1])
        return value.text if value else match[0]

    whole = _REFERENCE.fullmatch(field.text)
    # A value that is nothing but a reference is blamed where it is written.
    if whole and whole[1] and (value := variables.get(whole[1])):
        return value
    return field.with_value(_REFERENCE.sub(filled, field.text))
