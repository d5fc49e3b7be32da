"""sysctl files, in the order in which `sysctl --system` reads them."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Claim, Field, Includes, LoadContext, Tree, Unit, settings
from auditor.documents.sealed import unsealed
from auditor.model.cluster import grouped
from auditor.model.host_firewalls import IgnoredSysctls
from auditor.sources.sysctls import SYSCTLS, assignments
from auditor_plugins.sources.nodes.paths import node_name

# Of two files with one name, only the one in the earlier folder is read.
_FOLDERS = ("etc", "run", "usr/local/lib", "usr/lib", "lib")
# In `sysctl.d`, also names that are typos for `.conf`, but not those of backups or templates.
_NAMES = r"sysctl\.conf|sysctl\.d/(?:[^/]+\.(?:conf|cfg|cnf|config|sysctl|txt)|[\w-]+)"
_PATH = re.compile(rf"(.*?)(?:(?<![^/])({'|'.join(_FOLDERS)})/)?(?:{_NAMES})")
_FORWARDING_KEY = re.compile(r"^[^\w\n]*net[./](ipv[46]\S*forward\w*|bridge\S*)\s*=", re.MULTILINE)
_SNIFFED_BYTES = 1 << 16


def discover(tree: Tree) -> Iterator[Unit]:
    found = [path for path in tree.files if _PATH.fullmatch(path) or _is_loose_file(tree, path)]
    tree.take(found)
    for paths in grouped(found, _machine).values():
        yield Unit("sysctl", paths[0], partial(_load, paths))


def _is_loose_file(tree: Tree, path: str) -> bool:
    """A file that a playbook copies into `sysctl.d` may be kept anywhere."""
    head = tree.workspace.glance(path, first=_SNIFFED_BYTES) if path.endswith(".conf") else ""
    return _FORWARDING_KEY.search(head) is not None


def _machine(path: str) -> str:
    """The root of the file system that a file is in. Loose files are taken to share one."""
    match = _PATH.fullmatch(path)
    return f"/{match[1]}" if match and match[2] else node_name(path) or ""


def _reading_order(paths: list[str]) -> list[str]:
    def folder_rank(path: str) -> int:
        match = _PATH.fullmatch(path)
        return _FOLDERS.index(match[2]) if match and match[2] else 0

    by_name = grouped(sorted(paths, key=folder_rank), posixpath.basename)
    names = sorted(by_name, key=lambda name: (name == "sysctl.conf", name))
    return [by_name[name][0] for name in names]


def _load(paths: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(paths))
    lines = {path: list(assignments(unsealed(context.workspace.read(path)))) for path in paths}
    read = _reading_order([path for path in paths if path.endswith(".conf")])
    applied = grouped((line for path in read for line in lines[path]), _setting)
    written = grouped((line for path in paths for line in lines[path]), _setting)
    for setting, (*_, last) in applied.items():
        if last.value is not None:
            overridden = tuple(line for line in written[setting] if line.value != last.value)
            node = node_name(paths[0])
            yield Claim(setting, last.value, last, "sysctl", node=node, overrides=overridden)
    for path in (path for path in paths if not path.endswith(".conf")):
        needed = (line for line in lines[path] if _setting(line) is not settings.STRICT_RP_FILTER)
        if lost := [line for line in needed if line.value and _setting(line) not in applied]:
            yield IgnoredSysctls(posixpath.basename(path), tuple(lost))


def _setting(line: Field) -> settings.Setting[bool]:
    return SYSCTLS[line.key.text]
