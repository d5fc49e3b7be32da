"""Reads `*.racks` files as nodes. Each line is a name, a rack, and any labels as `key=value`."""

from collections.abc import Iterator
from functools import partial

from auditor.api import Field, InputError, LoadContext, Node, Tree, Unit

RACK = "acme.example/rack"


def discover(tree: Tree) -> list[Unit]:
    paths = [path for path in tree.files if path.endswith(".racks")]
    tree.take(paths)
    return [Unit("racks", path, partial(_load, path)) for path in paths]


def _load(path: str, context: LoadContext) -> Iterator[Node]:
    source = context.workspace.read(path)
    for number, line in enumerate(source.lines, 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        location = source.whole_line(number)
        if len(words) < 2 or not all("=" in word for word in words[2:]):
            raise InputError("a line must be `NAME RACK [KEY=VALUE...]`", location)
        name, rack, *pairs = words
        labels = {"kubernetes.io/hostname": name, RACK: rack}
        labels |= dict(pair.split("=", 1) for pair in pairs)
        at = Field.at(location, name)
        yield Node(name, at, labels, labels_at=at)
