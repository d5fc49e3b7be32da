"""One state of the repository in a narrowed run, and which of its spared units matter."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.interests import Interests, sources_of, words_at
from auditor.engine.grouping.vocabulary import Passage, Text
from auditor.engine.loading.loader import Loaded, Loader
from auditor.engine.loading.sparing import Sparing, name_of
from auditor.engine.project.request import Project
from auditor.findings.finding import Finding
from auditor.model.doubts import Unseen
from auditor.model.gaps import PODS_AND_SERVICES
from auditor.model.resources import Resource
from auditor.sources.deployers import MayDeploy, may_reach
from auditor.sources.units import Role

Focus = dict[Loaded, set[str]]  # each unit with the paths of it that count


class Side(Struct):
    project: Project
    loader: Loader
    sparing: Sparing
    assemble: Callable[[], Iterable[Assembled]]
    passage: Callable[[tuple[str, ...]], Passage]
    clusters: Sequence[Assembled] = ()
    texts: dict[tuple[object, ...], Text] = {}

    @property
    def spares_syncs(self) -> bool:
        return any(u.further and u.unit.role is not Role.INSTALL for u in self.loader.spared)

    def paths(self, loaded: Loaded) -> set[str]:
        reads = self.sparing.reads.get(name_of(loaded.unit), ())
        if loaded.unit.role is Role.INSTALLER:
            reads = self.sparing.reach.of([loaded.unit.path])
        return {loaded.unit.path, *loaded.includes, *reads}

    def text_of(self, loaded: Loaded) -> Text:
        return self.text({loaded: self.paths(loaded)})

    def text(self, units: Focus) -> Text:
        """Of a further unit, it has the object that asks for it, but not the rest of that file."""
        paths = {path for u in units for path in units[u] - {u.further and u.unit.path}}
        given = [spared.given for u in units for spared in u.spared if u.further]
        for unit in (loaded.unit for loaded in units if loaded.further):
            given += (f"name: {unit.variant.rpartition('/')[2]}", unit.revision)
        forced = {spared.namespace for loaded in units for spared in loaded.spared}
        namespace = forced.pop() if len(forced) == 1 else ""
        if (key := (frozenset(paths), namespace, *given)) not in self.texts:
            files = tuple(map(self.sparing.reach.text, sorted(paths)))
            self.texts[key] = Text(self.passage(files), self.passage(tuple(given)), namespace)
        return self.texts[key]

    def related(self, assembled: Assembled, own: Focus) -> Sequence[Loaded]:
        """The spared units that may bear on these, or these on them."""
        # What shows no object describes the nodes, or the cluster as a whole.
        is_general = any(not (u.further or u.resources or u.gaps) for u in own)
        if is_general or not assembled.spared:
            return assembled.spared
        texts = {loaded: self.text_of(loaded) for loaded in assembled.spared}
        # Also what is loaded as context needs its variables and values.
        asker_files = {loaded.unit.path for loaded in assembled.units if loaded.further}
        others = list(set(texts.values()))
        objects = assembled.cluster.resources
        askers = [item for item in objects if item.source in asker_files]
        found = set(Interests(objects_in(own), askers, objects, self.text(own)).concerning(others))
        return [loaded for loaded in assembled.spared if texts[loaded] in found]

    def may_excuse(self, assembled: Assembled, finding: Finding) -> Iterator[Loaded]:
        """A neighbour supplies no object, but leaves open whether one is absent or misspelt."""
        written = words_at(finding.at.field)
        absent = [doubt for doubt in finding.unless if isinstance(doubt, Unseen)]
        for loaded in (u for u in assembled.group.neighbours if u.spared):
            text = self.text_of(loaded)
            if written & text.names or any(_may_hold(loaded, text, it, written) for it in absent):
                yield loaded

    def may_complete_paths(self, focus: Focus) -> Iterator[Loaded]:
        """The spared units with deployers' variables, if an unknown path may lead to `focus`."""
        deployed = [loaded for loaded in self.loader.units if loaded.further and not loaded.spared]
        globs = {fact.pattern for u in deployed for fact in u.facts if type(fact) is MayDeploy}
        if any(may_reach(globs, path) for paths in focus.values() for path in paths):
            files = {loaded.unit.path for loaded in deployed}
            askers = (
                item for u in self.loader.units for item in u.resources if item.source in files
            )
            sources = {word for item in askers for word in item.once(sources_of)}
            yield from (u for u in self.loader.spared if sources & self.text_of(u).names)


def _may_hold(loaded: Loaded, text: Text, absent: Unseen, written: set[str]) -> bool:
    sought = {absent.name} if absent.name else written
    own = (loaded.unit.variant if loaded.further else loaded.unit.path).rpartition("/")[2]
    return (
        (absent.kind in PODS_AND_SERVICES and not absent.name)
        or any(f"-{own}-" in f"-{name}-" for name in sought)
        or text.has_any(filter(None, (*sought, absent.namespace)))
    )


def objects_in(focus: Focus) -> list[Resource]:
    """Those that a remote chart or a generator makes are in no file."""
    return [
        item
        for loaded, paths in focus.items()
        for item in loaded.resources
        if item.source in paths or item.source not in loaded.includes
    ]
