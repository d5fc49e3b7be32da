"""Helmfile: the releases of each environment, with the values that they are given."""

import re
from collections.abc import Iterable, Iterator

from auditor.api import Deployer, InputError, LoadContext, Tree, Workspace, hookimpl

_YAML = r"\.ya?ml(\.gotmpl)?"
_USUAL = re.compile(rf"(.*/)?(helmfile(\.gotmpl|{_YAML})|helmfile\.d/[^/]+{_YAML})")
_FOR_OTHERS = re.compile(r"values|(vars|defaults|templates)/")
_FIRST_CHARACTERS = 4096
_OPENING = re.compile(r"\n(releases|repositories|helmDefaults|bases|environments):")
_KEY = re.compile(r"(?m)^(\w+):")
_LISTS = frozenset({"releases", "helmfiles", "bases"})
_OTHER_KEYS = frozenset({"kind", "jobs", "tasks"})
_OWN_KEYS = _LISTS | {
    *("repositories", "helmDefaults", "environments", "templates", "values", "hooks"),
    *("commonLabels", "missingFileHandler", "namespace", "kubeContext", "helmBinary"),
}


@hookimpl
def cluster_auditor_deployers() -> Iterator[Deployer]:
    yield Deployer("Helmfile", _find, _read)


def _find(tree: Tree) -> list[str]:
    paths = (path for path in tree.files if path.endswith((".yaml", ".yml", ".gotmpl")))
    found = [path for path in paths if _is_helmfile(path, tree.workspace)]
    tree.take(found)
    return found


def _is_helmfile(path: str, workspace: Workspace) -> bool:
    """`--file` takes any name. The less the name says, the more the content must."""
    is_named = "helmfile" in path.lower()
    if not is_named and _FOR_OTHERS.search(path):
        return False
    try:
        text = workspace.read(path).text
    except InputError:
        return bool(_USUAL.fullmatch(path))
    if not (is_named or _OPENING.search(f"\n{text[:_FIRST_CHARACTERS]}")):
        return False
    keys = set(_KEY.findall(text))
    if is_named:
        return bool(keys & _LISTS or _USUAL.fullmatch(path)) and not keys & _OTHER_KEYS
    return "releases" in keys and keys <= _OWN_KEYS and " chart:" in text


def _read(path: str, context: LoadContext) -> Iterable[object]:
    from auditor_plugins.deployers.helmfile.environments import read_helmfile

    return read_helmfile(path, context)
