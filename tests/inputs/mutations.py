"""Seeded damage to files: values of the wrong type or size, and broken lines."""

import copy
import json
import random
import re
from typing import Any

import yaml

from tests.inputs.samples import Files

ODD_NUMBERS = ("0", "-1", "65536", "9" * 20, "9" * 399, "9" * 5000, "٨٠", "²", "1e400", "0x", "08")
ODD_WORDS = (
    *("", " ", "*", ".", "/", "-", ":", ",", "(", "[", "\\", "%s{}", "İß", "\ud800", "\0", "a\nb"),
    *("${X}", "{{ x }}", "x" * 20_000, "http://[", "http://a:99999/", "a:b:c", "1-", "2-1"),
)
ODD_ADDRESSES = (
    *("::/0", "0.0.0.0/0", "10.0.0.0/8", "10.0.0.1/32", "::1", "fe80::1%eth0", "fd00::/128"),
    *("::ffff:10.0.0.1", "255.255.255.255", "0.0.0.0-255.255.255.255", "::-10.0.0.1", "1.2.3.4/33"),
)
ODD_SHAPES = (
    *(None, True, 0, -1, 1.5, 10**30, float("inf"), float("nan"), "x"),
    *([], [None], [[]], [1], ["x"], [{}], [{"a": 1}], {}, {"a": None}, {"a": {"b": []}}),
)
_TOKENS = (
    (r"\d+(?:\.\d+){3}(?:/\d+)?", ODD_ADDRESSES),
    (r"\d+", ODD_NUMBERS),
    (r"[\w.-]+", ODD_WORDS),
)
_TREES = (".yaml", ".yml", ".json", ".conflist")


def mutated(files: Files, rng: random.Random) -> Files:
    """A copy with one to three faults."""
    files = dict(files)
    for _ in range(rng.randint(1, 3)):
        name = rng.choices(list(files), [len(data) % 5000 + 1 for data in files.values()])[0]
        text = files[name].decode(errors="replace")
        damage = rng.choice((_odd_token, _odd_token, _broken_line))
        if name.endswith(_TREES) and rng.random() < 0.9:
            text = _odd_value(text, rng, as_yaml=name.endswith("ml")) or damage(text, rng)
        else:
            text = damage(text, rng)
        files[name] = text.encode(errors="backslashreplace")
    return files


def retyped(document: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """A copy with one value replaced by one of any type."""
    document = copy.deepcopy(document)
    holder, key = rng.choice(_slots([document]))
    holder[key] = copy.deepcopy(rng.choice((*ODD_SHAPES, "", "${X}")))
    return document


def _odd_token(text: str, rng: random.Random) -> str:
    """One address, number or word is replaced, once or wherever it stands."""
    choices = [(found, odd) for form, odd in _TOKENS if (found := list(re.finditer(form, text)))]
    if not choices:
        return rng.choice(ODD_WORDS)
    found, odd = rng.choice(choices)
    token, new = rng.choice(found), rng.choice(odd)
    if rng.random() < 0.3 and len(token[0]) > 1:
        return text.replace(token[0], new, 20)
    return text[: token.start()] + new + text[token.end() :]


def _broken_line(text: str, rng: random.Random) -> str:
    lines = text.split("\n")
    index = rng.randrange(len(lines))
    line = lines[index]
    cut = line[: rng.randint(0, len(line))]
    lines[index : index + 1] = rng.choice(([], [line, line], [cut], [rng.choice(lines), line]))
    return "\n".join(lines)


def _odd_value(text: str, rng: random.Random, *, as_yaml: bool) -> str:
    """Empty if the text is no plain YAML or JSON."""
    try:
        documents = list(yaml.load_all(text, yaml.CSafeLoader))
    except (yaml.YAMLError, ValueError):
        return ""
    if not (slots := _slots(documents)):
        return ""
    holder, key = rng.choice(slots)
    value, luck = holder[key], rng.random()
    if luck < 0.1:
        del holder[key]
    elif luck < 0.2 and isinstance(value, list):
        value += copy.deepcopy(value)
    elif luck < 0.65 and isinstance(value, str | int):
        holder[key] = _odd_token(str(value), rng)
    else:
        holder[key] = copy.deepcopy(rng.choice(ODD_SHAPES))
    if not as_yaml:
        return "\n".join(json.dumps(document, indent=1, default=str) for document in documents)
    try:
        return yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False)
    except UnicodeError:
        return "\n".join(json.dumps(document, indent=1, default=str) for document in documents)


def _slots(documents: list[Any]) -> list[tuple[Any, Any]]:
    """Each place of a value, but for the two that make an object what it is."""
    slots, pending = [], [document for document in documents if isinstance(document, dict)]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            if key not in ("apiVersion", "kind") or "metadata" not in holder:
                slots.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    return slots
