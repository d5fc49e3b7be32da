"""The node ports to which an HAProxy in front of the cluster sends."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from auditor.api import Field, LoadContext, Source, SourceFile, Tree, Unit, hookimpl
from auditor.model.load_balancer import NodePortTarget

_PATH = r"(^|/)haproxy[^/]*\.(cfg|conf)(\.j2)?$"
_SECTION = r"(?m)^(?=(?:defaults|backend|listen)\b)"
_JINJA = r"\{\{[^}\n]{0,200}\}\}"
_SERVER = (
    rf"(?m)^[ \t]*server +(?:{_JINJA}|[^\s{{])+ +((?:{_JINJA}|[^\s{{])+):(3\d{{4}})\b([^#\n]*)"
)


@hookimpl
def cluster_auditor_sources() -> Iterable[Source]:
    return [Source("HAProxy", _discover)]


def _discover(tree: Tree) -> Iterator[Unit]:
    for path in [path for path in tree.files if "haproxy" in path and re.search(_PATH, path)]:
        if re.search(_SERVER, tree.workspace.glance(path)):
            yield Unit("HAProxy configuration", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[NodePortTarget]:
    source, start, defaults = context.workspace.read(path), 0, ""
    for section in re.split(_SECTION, source.text):
        own = " ".join(re.findall(r"(?m)^[ \t]*default-server ([^#\n]*)", section))
        if section.startswith("defaults"):
            defaults = own
        yield from _targets(source, start, start + len(section), f"{defaults} {own}")
        start += len(section)


def _targets(source: SourceFile, start: int, end: int, shared: str) -> Iterator[NodePortTarget]:
    for server in re.compile(_SERVER).finditer(source.text, start, end):
        options, port = f"{shared} {server[3]}", int(server[2])
        switches = [word for word in options.split() if word in ("check", "no-check")]
        # A probe of another port says nothing of this one.
        asked = re.findall(r"\sport +(\d+)", options)[-1:]
        is_probed = switches[-1:] == ["check"] and asked in ([], [server[2]])
        at = Field.at(source.span(server.start(1), server.end(2)), "server", server[1])
        yield NodePortTarget("HAProxy", at, port, is_probed)
