"""containerd and CRI-O: where they look for CNI plugins, and the proxy in their systemd units."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import partial

from auditor.api import Field, Gap, Includes, LoadContext, SourceFile, Tree, Unit
from auditor.documents.fields import descend
from auditor.documents.sealed import unsealed
from auditor.model.cni import RUNTIME_BIN_DIRS, RUNTIME_CONF_DIRS
from auditor.model.nodes import OutboundProxy
from auditor_plugins.sources.nodes.paths import node_name

_CONFIG = r"(?:^|/)(?:containerd(?:[-_./]config)?\.toml|crio\.conf(?:\.d/[^/]+\.conf)?)$"
_UNIT = r"(?:^|/)(?:containerd|crio)\.service(?:\.d/[^/]+\.conf)?$"
_CONTAINERD = {
    "bin_dirs": RUNTIME_BIN_DIRS,
    "bin_dir": RUNTIME_BIN_DIRS,
    "conf_dir": RUNTIME_CONF_DIRS,
}
_TABLES = {
    ("plugins", "io.containerd.cri.v1.runtime", "cni"): _CONTAINERD,
    ("plugins", "io.containerd.grpc.v1.cri", "cni"): _CONTAINERD,
    ("plugins", "cri", "cni"): _CONTAINERD,
    ("crio", "network"): {"plugin_dirs": RUNTIME_BIN_DIRS, "network_dir": RUNTIME_CONF_DIRS},
}
_ENVIRONMENT = r"(?m)^[ \t]*Environment[ \t]*=(?:.*\\\n)*.*"
_VARIABLE = r"""(?i)\b((?:https|no)_proxy)=["']?((?:[^"'\s\\]|(?<=,) )*)"""


def discover(tree: Tree) -> Iterator[Unit]:
    for path in [path for path in tree.files if re.search(f"{_CONFIG}|{_UNIT}", path)]:
        tree.take([path])
        yield Unit("container runtime", path, partial(_load, path))


def _load(path: str, context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset([path]))
    source = unsealed(context.workspace.read(path))
    runtime = "containerd" if re.search(r"containerd[^/]*(/[^/]+)?$", path) else "CRI-O"
    if re.search(_UNIT, path):
        yield from OutboundProxy.told(runtime, dict(_variables(source)), is_runtime=True)
    else:
        yield from _folders(source, runtime)


def _variables(source: SourceFile) -> Iterator[tuple[str, Field]]:
    for line in re.finditer(_ENVIRONMENT, source.text):
        for found in re.compile(_VARIABLE).finditer(source.text, *line.span()):
            yield found[1], Field.at(source.span(*found.span(1)), found[1], found[2].strip())


def _folders(source: SourceFile, runtime: str) -> Iterator[object]:
    start = source.start()
    try:
        root = Field.at(start, "file", tomllib.loads(source.text))
    except (ValueError, RecursionError):
        at, remedy = Field.at(start, "syntax"), "audit the file as the nodes get it"
        yield Gap(
            f"File/{source.path}", "it is not TOML, or is a template", remedy, at, frozenset()
        )
        return
    for path, keys in _TABLES.items():
        table = descend(root, path)
        for key, setting in keys.items():
            values = [value for value in list(table[key]) or [table[key]] if value.text]
            if values and not any(value.unresolved for value in values):
                line = re.search(rf"(?m)^[^#\n]*?\b({key})[ \t]*=", source.text)
                at = Field.at(source.span(*line.span(1)) if line else start, key)
                folders = tuple(posixpath.normpath(value.text) for value in values)
                yield setting.claim(folders, at, runtime, node=node_name(source.path))
