"""Tells an editor a variable's default, its value in force, and where that comes from."""

import json
import re
from collections.abc import Iterator
from typing import Any

from auditor.api import Field, Location
from auditor.documents.fields import Opaque
from auditor.findings.credentials import hints_at_secret
from auditor.findings.wording import clipped, some
from auditor.model.addresses import parse_address
from auditor.model.cluster import grouped
from auditor.sources.ansible.hosts import Host
from auditor.sources.ansible.jinja.budget import Undefined
from auditor.sources.ansible.variables import Variables
from auditor.sources.explanations import Explanation
from auditor_plugins.sources.kubespray.inventory import Inventory

_MAX_NAMED = 4
_MAX_LENGTH = 200
_HIDDEN = "(not shown)"
_VARIABLES_FILE = r"(^|/)(group|host)_vars/"
_PLAIN_WORD = r"[\w./-]{0,63}"


def explain(inventory: Inventory, word: Location) -> Explanation | None:
    name, hosts = word.text, _hosts_reading(inventory, word.path)
    everywhere = _definitions(inventory, name)
    if not (hosts and (everywhere or inventory.release.knows(name))) or _is_inner_key(word):
        return None
    hosts = _set_here(inventory, hosts, word) or hosts
    release, first = inventory.release, inventory.variables(hosts[0])
    whose = f"kubespray {release.version}" + " (assumed)" * inventory.choice.assumed
    default = _said(inventory, first, name, first.default_of(name))
    lines = [name, f"default in {whose}: {default}"]
    if not release.knows(name):
        lines[1] = "Ansible's own" if name.startswith("ansible_") else f"not a variable of {whose}"
    states = grouped(hosts, lambda host: tuple(_state(inventory, inventory.variables(host), name)))
    for (value, *origin), same in list(states.items())[:_MAX_NAMED]:
        where = f" on {some([h.name for h in same if h], _MAX_NAMED)}" if len(states) > 1 else ""
        lines += [f"in force{where}: {value}", *(f"  {line}" for line in origin)]
    if len(states) > _MAX_NAMED:
        lines.append(f"and {len(states) - _MAX_NAMED} more, on other hosts")
    deciding = [own[-1].key for host in hosts if (own := _written(inventory.variables(host), name))]
    mentions = [*(field.key for field in everywhere), *_uses(inventory, name)]
    return Explanation(lines, deciding, mentions)


def _hosts_reading(inventory: Inventory, path: str) -> list[Host | None]:
    """All of them for the hosts file, and for a file of variables that none reads."""
    every = inventory.readers
    reading = [
        host
        for host in every
        if any(layer.at and layer.at.path == path for layer in inventory.variables(host).layers)
    ]
    is_own = re.search(_VARIABLES_FILE, path) or any(
        h and h.at.locate().path == path for h in every
    )
    return reading or (every if is_own else [])


def _set_here(inventory: Inventory, hosts: list[Host | None], word: Location) -> list[Host | None]:
    """Those that this very line speaks of, such as one host in the hosts file."""
    here = f"{word.path}:{word.line}"
    return [h for h in hosts if here in map(_line, _written(inventory.variables(h), word.text))]


def _is_inner_key(word: Location) -> bool:
    """Such as `peers` within `metallb_config`, which is not the variable of that name."""
    before, after = word.line_text[: word.column - 1], word.line_text[word.end_column - 1 :]
    is_inner = re.fullmatch(r"#? ?[\s-]+", before.removeprefix("# ")) and after.startswith(":")
    return bool(is_inner and re.search(_VARIABLES_FILE, word.path))


def _state(inventory: Inventory, variables: Variables, name: str) -> Iterator[str]:
    """The value, then where it comes from."""
    variable, written = variables[name], _written(variables, name)
    yield _said(inventory, variables, name, variable.value)
    if variable.stated:
        yield f"set at {_line(written[-1])}"
        verb = (
            "adds to"
            if inventory.precedence.merges and isinstance(variable.value, dict)
            else "overrides"
        )
        yield from (f"{verb} {_line(field)}" for field in reversed(written[:-1]))
    elif variable.implied:
        yield f"the default, which follows from {_line(variable.field)}"
    elif variable.known:
        yield "the default"


def _written(variables: Variables, name: str) -> list[Field]:
    """Weakest first."""
    return [layer.variables[name] for layer in variables.layers if name in layer.variables]


def _definitions(inventory: Inventory, name: str) -> list[Field]:
    return [layer.variables[name] for layer in inventory.layers if name in layer.variables]


def _uses(inventory: Inventory, name: str) -> Iterator[Field]:
    sources = dict.fromkeys(layer.at.source for layer in inventory.layers if layer.at)
    for source in sources:
        for use in re.finditer(rf"(?m)^[^#\n]*\{{[{{%][^\n]*?(?<![\w.])({name})\b", source.text):
            yield Field.at(source.span(*use.span(1)), name)


def _said(inventory: Inventory, variables: Variables, name: str, value: Any) -> str:
    if isinstance(value, Undefined):
        return "not set"
    is_sensitive = _touches_secret(variables, name)
    if isinstance(value, Opaque):
        return _HIDDEN if is_sensitive else f"not known ({value.reason})"
    # Any text may be a secret, so this says what may be shown.
    return clipped(_shown(value, is_sensitive, words=inventory.release.knows(name)), _MAX_LENGTH)


def _shown(value: Any, is_sensitive: bool, *, words: bool) -> str:
    """Switches, numbers and addresses; with `words`, also a single word."""
    if not (value is None or isinstance(value, str | int | float | list | dict)):
        return _HIDDEN if is_sensitive else "(not known)"
    if isinstance(value, bool) or value in (None, "", [], {}):
        return json.dumps(value)
    if is_sensitive:
        return _HIDDEN
    if isinstance(value, list):
        return f"[{', '.join(_shown(item, False, words=words) for item in value)}]"
    if isinstance(value, dict):
        hides = {key: hints_at_secret(str(key)) or key == "value" for key in value}
        parts = (f"{key}: {_shown(value[key], hides[key], words=key == 'name')}" for key in value)
        return f"{{{', '.join(parts)}}}"
    text = str(value)
    is_address = all(parse_address(re.sub(r"/\d+$", "", part)) for part in re.split("[,-]", text))
    is_plain = isinstance(value, int | float) or (words and re.fullmatch(_PLAIN_WORD, text))
    return text if is_address or is_plain else _HIDDEN


def _touches_secret(variables: Variables, name: str) -> bool:
    """Whether it, or a variable that it is made from, is named like one."""
    seen, pending = {name}, [name]
    while pending:
        if hints_at_secret(other := pending.pop()):
            return True
        for field in _written(variables, other):
            code = re.findall(r"(?s)\{[{%].*?[}%]\}", repr(field.value))
            pending += (new := set(re.findall(r"\w+", " ".join(code))) - seen)
            seen |= new
    return False


def _line(field: Field) -> str:
    at = field.key.locate()
    return f"{at.path}:{at.line}"
