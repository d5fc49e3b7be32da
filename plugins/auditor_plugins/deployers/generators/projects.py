"""Groups a generator's files into projects, and names each as not checked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from posixpath import commonpath, splitext

from auditor.api import Field, Gap, Includes, LoadContext, Role, Tree, Unit
from auditor.documents.workspace import is_within, join, parent
from auditor.model.cluster import grouped
from auditor.model.gaps import PODS_AND_SERVICES
from auditor_plugins.deployers.generators.table import GENERATORS, Generator

_LIBRARY = re.compile(r"(^|/)(vendor|cue\.mod)/")
_SNIFFED_BYTES = 2**20


def find_projects(tree: Tree) -> Iterator[Unit]:
    claimed = set(tree.named)
    for generator in GENERATORS:
        files = [path for path in tree.files if path not in claimed]
        for folder, paths in _by_project(generator, files, tree).items():
            texts = {path: tree.workspace.glance(path, first=_SNIFFED_BYTES) for path in paths}
            if signed := [path for path in paths if re.search(generator.sign, texts[path])]:
                claimed.update(paths)
                # An application's other sources may lie beside a Pulumi program.
                tree.take(own := signed if generator.needs_marker else paths)
                top = folder or commonpath(map(parent, signed)) or "."
                entry = _entry(paths, signed)
                load = partial(_load, _gap(generator, top, entry, "\n".join(texts.values())), own)
                yield Unit(f"{generator.name} project", entry, load, Role.DEPLOYER, folder=top)


def _by_project(generator: Generator, files: Sequence[str], tree: Tree) -> Mapping[str, list[str]]:
    """The sources by the outermost project that holds them; those of none are under `""`."""
    marked = {
        f"/{path}".removesuffix(marker).removeprefix("/") or "."
        for path in files
        for marker in generator.markers
        if f"/{path}".endswith(marker)
    }
    folders = sorted(marked, key=lambda folder: (folder != ".", folder))
    if generator.needs_marker and not folders:
        return {}
    if generator.hints and not any(_sources(generator.hints, generator.code, files, tree)):
        return {}
    sources = _sources(generator.sources, generator.code, files, tree)
    found = grouped(sources, lambda path: next((f for f in folders if is_within(path, f)), ""))
    return {top: paths for top, paths in found.items() if top or not generator.needs_marker}


def _sources(
    endings: tuple[str, ...], code: str, files: Sequence[str], tree: Tree
) -> Iterator[str]:
    own = (path for path in files if f"/{path}".endswith(endings) and not _LIBRARY.search(path))
    glance = partial(tree.workspace.glance, first=_SNIFFED_BYTES)
    return (path for path in own if not code or re.search(code, glance(path)))


def _entry(paths: Sequence[str], signed: Sequence[str]) -> str:
    """The file that stands for the project."""
    first = min(signed, key=lambda path: (path.count("/"), path))
    return next((path for path in paths if splitext(path)[0] == join(parent(first), "main")), first)


def _gap(generator: Generator, folder: str, entry: str, text: str) -> Gap:
    adds = re.search(generator.adds, text) is not None
    return Gap(
        f"{generator.name}/{folder}",
        f"only running {generator.name} would show what it {'makes' if adds else 'changes'}",
        f"pipe `{generator.command}` into `cluster-auditor check -`",
        Field.for_file(entry),
        _kinds(text) if adds else frozenset(),
        advisory=not adds,
    )


def _kinds(text: str) -> frozenset[str]:
    """Any word may be a kind, as in `configMap.new` or `KubeIngress`. Libraries may add pods."""
    words = {word.removeprefix("Kube") for word in re.findall(r"[A-Za-z]{3,63}", text)}
    return PODS_AND_SERVICES | {word[:1].upper() + word[1:] for word in words}


def _load(gap: Gap, files: Sequence[str], _: LoadContext) -> Iterator[object]:
    yield gap
    yield Includes(frozenset(files))
