"""Tells the folders that hold separate examples from those that hold parts of one cluster."""

from collections import Counter
from collections.abc import Iterator, Sequence

from auditor.documents.workspace import is_within, parent
from auditor.engine.grouping.environments import names_environment
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.resources import Resource
from auditor.sources.signs import ASIDE_AT_TOP, ASIDE_FOLDERS, ONLY_FOR_TESTS, Sign, aside_word
from auditor.sources.units import Role

_MIN_REPEATING = 3
_WORDS = ASIDE_FOLDERS | ASIDE_AT_TOP

Folder = tuple[str, ...]


class Aside:
    """The folders and files whose names say that they are not applied with the rest."""

    def __init__(self, units: Sequence[Loaded]) -> None:
        self._applications = {
            (loaded.folder.lower(), word)
            for loaded in units
            for item in loaded.defining
            for word in _WORDS.intersection((*item.name.split("-"), item.namespace))
        }
        tops = {loaded.folder.partition("/")[0] for loaded in units}
        self._at_top = () if any(names_environment([top]) for top in tops) else ASIDE_AT_TOP

    def holding(self, path: str) -> str:
        """The outermost one on the way to a path, if any."""
        steps = tuple(path.split("/"))
        ways = (steps[: depth + 1] for depth in range(len(steps)))
        folder = next(("/".join(way) for way in ways if self.is_folder(way)), "")
        return folder or (path if Sign.SPARE_FILE.marks(path) else "")

    def is_folder(self, folder: Folder) -> bool:
        """Not the folder of an application that is itself called `docs` or `docs-site`, say."""
        name = aside_word(folder[-1]) if folder else ""
        if len(folder) == 1 and folder[0].lower() in self._at_top:
            name = folder[0].lower()
        if name in ONLY_FOR_TESTS and name == folder[-1]:
            return True
        return bool(name) and not any(
            own == name and is_within(place, "/".join(folder).lower())
            for place, own in self._applications
        )


def by_example(units: Sequence[Loaded]) -> dict[str, list[Loaded]]:
    """The units of each example, by its folder. Those of no example are under the empty name."""
    folders = {loaded: _folder(loaded) for loaded in units}
    found = dict(_examples(units, folders, Aside(units), (), ()))
    parts = grouped(units, lambda loaded: "/".join(found[loaded]))
    return parts if len(parts) > 1 else {"": list(units)}


def _folder(loaded: Loaded) -> Folder:
    """What a deployer installs goes with the deployer, wherever the files lie."""
    folder = parent(loaded.unit.path) if loaded.further else loaded.folder
    return tuple(step for step in folder.split("/") if step != ".")


def _examples(
    units: Sequence[Loaded],
    folders: dict[Loaded, Folder],
    aside: Aside,
    here: Folder,
    example: Folder,
) -> Iterator[tuple[Loaded, Folder]]:
    """Each unit below `here`, with the innermost example that holds it."""
    children = grouped(units, lambda loaded: folders[loaded][: len(here) + 1])
    yield from ((loaded, example) for loaded in children.pop(here, ()))
    parts = {child: own for child, own in children.items() if not names_environment(child)}
    is_collection = aside.is_folder(here) or _repeat_each_other(parts)
    lessons = [child for child in parts if Sign.LESSON.marks(child[-1])]
    for child, own in children.items():
        is_lesson = len(lessons) > 1 and child in lessons
        is_example = child in parts and (is_collection or is_lesson or aside.is_folder(child))
        yield from _examples(own, folders, aside, child, child if is_example else example)


def _repeat_each_other(parts: dict[Folder, list[Loaded]]) -> bool:
    """Whether a third of these folders claim the same names or node ports as another.

    One cluster's files may hold an odd copy or two. An inventory shows that there is a cluster.
    """
    roles = (loaded.unit.role for own in parts.values() for loaded in own)
    if len(parts) < _MIN_REPEATING or Role.INSTALLER in roles:
        return False
    defined = [
        [item for loaded in own if loaded.unit.role is Role.PLAIN for item in loaded.defining]
        for own in parts.values()
    ]
    counts = Counter(name for items in defined for name in {item.id for item in items})
    repeating = {n for n, items in enumerate(defined) if any(counts[it.id] > 1 for it in items)}
    repeating.update(_on_one_node_port(defined))
    return len(repeating) >= max(_MIN_REPEATING, sum(map(bool, defined)) / 3)


def _on_one_node_port(defined: Sequence[Sequence[Resource]]) -> Iterator[int]:
    """Two on a port are a conflict, and so are more that share a namespace."""
    users: dict[int, dict[int, str | None]] = {}
    for place, items in enumerate(defined):
        for item in items:
            for number in filter(None, (port["nodePort"].integer for port in item.spec["ports"])):
                users.setdefault(number, {})[place] = item.namespace
    for own in users.values():
        if len(own) >= _MIN_REPEATING and (len({*own.values()}) > 1 or not any(own.values())):
            yield from own
