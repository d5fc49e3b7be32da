"""Saved firewall rules and tables, listed as not checked so that none is taken for read."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Field, Gap, LoadContext, Tree, Unit

_NAME = re.compile(r"(ip6?tables|nft|ipvsadm|sysctl)[\w-]*(\.(txt|rules|save))?|rules\.v[46]")


def discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        if _NAME.fullmatch(posixpath.basename(path)):
            tree.take([path])
            yield Unit("node dump", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[Gap]:
    at = Field.at(context.workspace.read(path).start(), "file")
    yield Gap(f"File/{path}", "node dumps are not read", at=at, kinds=frozenset())
