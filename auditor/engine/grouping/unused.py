"""Tells the units that nothing deploys from those that are deployed, or presumed to be.

Each reason is a function in `_BY_ITSELF` or `_BY_OMISSION`, and `unused_units` weighs them.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename

from msgspec import Struct

from auditor.documents.source import SourceFile
from auditor.documents.workspace import STDIN, is_within, join, parent
from auditor.engine.grouping.copies import copies
from auditor.engine.grouping.environments import names_environment
from auditor.engine.grouping.examples import Aside
from auditor.engine.grouping.trial_values import is_trial
from auditor.engine.loading.following import Survey
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.gaps import Gap, Unreadable
from auditor.model.repeated_keys import RepeatedKey
from auditor.model.resources import Resource
from auditor.sources.deployers import LeavesOut, MayDeploy, may_reach
from auditor.sources.environments import SYNONYMS, environment_in
from auditor.sources.signs import Sign
from auditor.sources.units import Accounts, Incidental, Role
from auditor.sources.variations import Variable

_TO_FILL_IN = r"(^|-)[A-Z][A-Z_]{3,}(-|$)"
_MANY_SYNCED = 3
_NEARLY_ALL = 2  # times as many folders as are left out
_MANY_MISSING = 4
_OF_MANIFESTS = (Resource, Gap, Unreadable, RepeatedKey)


class Unused(Struct, frozen=True):
    """Why nothing deploys a unit. With a `path`, what the unit takes from elsewhere may be live.

    Where only its values are unused, a reference that the templates of the `package` break by
    themselves would break for its users too. In a downloaded copy, that is for its maker to fix.
    """

    reason: str
    path: str = ""
    package: Variable | None = None

    def covers(self, paths: Iterable[str], *, is_reference: bool = False) -> bool:
        if self.package and is_reference and not self.package.looks_downloaded:
            return not all(map(self.package.is_template, paths))
        return not self.path or any(is_within(path, self.path) for path in paths)


class Given(Struct, frozen=True):
    """`entries` are the units that are not kept aside. `doubtful` are the globs of `MayDeploy`."""

    entries: Sequence[Loaded]
    survey: Survey
    doubtful: Collection[str]

    @staticmethod
    def of(entries: Sequence[Loaded], found: Survey) -> "Given":
        facts = (fact for loaded in (*entries, *found.deployed) for fact in loaded.facts)
        return Given(entries, found, {fact.pattern for fact in facts if type(fact) is MayDeploy})

    @property
    def synced(self) -> list[Loaded]:
        """What Flux, Argo CD or Fleet deploys."""
        return [u for u in self.survey.deployed if u.unit.accounts_for is Accounts.FOLDERS]

    def without_blankets(self) -> "Given":
        return Given(self.entries, self.survey, [it for it in self.doubtful if it.strip("*/.")])

    def may_reach(self, path: str) -> bool:
        return may_reach(self.doubtful, path)

    def names(self, path: str) -> bool:
        """Stricter, for a kustomization that one above it would hide."""
        return any(fnmatchcase(path, glob) for glob in self.doubtful)

    def may_deploy(self, loaded: Loaded) -> bool:
        files = loaded.includes if loaded.unit.variant else ()
        return any(map(self.may_reach, (loaded.unit.path, *files)))


_Reasons = Iterator[tuple[Loaded, Unused]]


def unused_units(found: Survey) -> dict[Loaded, Unused]:
    """Of several reasons for one unit, the last is given."""
    entries = [loaded for loaded in found.entries if loaded.facts]
    unused = dict(_kept_aside(entries))
    given = Given.of([loaded for loaded in entries if loaded not in unused], found)
    for reasons in _BY_ITSELF:
        unused.update(reasons(given))
    for reasons in _BY_OMISSION:
        unused.update(pair for pair in reasons(given) if not given.may_deploy(pair[0]))
    return unused


def _kept_aside(entries: Sequence[Loaded]) -> _Reasons:
    """Fixtures, backups and samples. Where there is nothing else, they are the product."""
    aside = Aside(entries)
    places = {loaded: aside.holding(loaded.unit.path) or _backup(loaded) for loaded in entries}
    if any(not place and _makes_cluster(loaded) for loaded, place in places.items()):
        for loaded, place in places.items():
            if place:
                yield loaded, Unused(f"{place} is a sample, a fixture or a backup", place)


def _trials(given: Given) -> _Reasons:
    packages = (loaded for loaded in given.entries if loaded.unit.role is Role.PACKAGE)
    for own in grouped(packages, lambda loaded: loaded.unit.path).values():
        variants = [loaded.unit.variant for loaded in own]
        for loaded in own:
            is_staged = any(names_environment(parent(p).split("/")) for p in loaded.includes)
            if is_trial(loaded.unit.variant, variants) and not is_staged:
                reason = f"the values `{loaded.unit.variant}` are a test or a sample"
                yield loaded, Unused(reason, package=next(iter(loaded.variables), None))


def _patches(given: Given) -> _Reasons:
    """A script that may reach one merges it into something."""
    for loaded in filter(could_be_synced, given.entries):
        if loaded.is_file and Sign.PATCH.marks(path := loaded.unit.path):
            yield loaded, Unused(f"{path} is a patch that no kustomization names")


def _loose_bases(given: Given) -> _Reasons:
    """Beside Flux or Argo CD, a base means nothing until something builds on it."""
    syncing = {loaded.unit.path for loaded in given.synced}
    for loaded in given.entries if syncing else ():
        path = loaded.unit.path
        is_base = loaded.unit.role is Role.OVERLAY and Sign.BASE.marks(path)
        # One that is spared does not show its objects yet.
        syncs = loaded.spared or not syncing.isdisjoint(item.source for item in loaded.resources)
        if is_base and not (syncs or given.names(path) or Sign.BY_HAND.marks(path)):
            yield loaded, Unused(f"{path} is a base that nothing deployed builds on")


def _stubs(given: Given) -> _Reasons:
    """One file may be missing by mistake. With all gone, it is left over or filled in later."""
    for loaded in given.entries:
        is_empty = loaded.unit.role is Role.OVERLAY and not loaded.resources
        faults = [fact for fact in loaded.facts if type(fact) is Unreadable]
        if is_empty and len(faults) >= _MANY_MISSING:
            yield loaded, Unused(f"{loaded.unit.path} has none of its files")
        elif is_empty and faults and _is_unwritten(loaded, faults[0].at.locate().source):
            yield loaded, Unused(f"{loaded.unit.path} is yet to be written")


def _is_unwritten(loaded: Loaded, refused: SourceFile) -> bool:
    """An empty file was cut short if manifests lie beside it, or an overlay builds on it.

    An environment's overlay often has no other file.
    """
    path = loaded.unit.path
    is_stub = parent(refused.path) == path and not environment_in(path)
    return is_stub and not (refused.text or any(gap.listed for gap in loaded.gaps))


def _repeated(given: Given) -> _Reasons:
    """Plain files that nothing names, while something else installs the same workloads."""

    def is_named(loaded: Loaded) -> bool:
        return given.may_reach(loaded.unit.path)

    originals = [u for u in given.entries if u.unit.role is Role.INSTALL or is_named(u)]
    for own, original in copies(given.entries, originals):
        folder = own[0].folder
        # Folders of plain files side by side may be for several clusters.
        is_plain = original.source.endswith((".yaml", ".yml", ".json"))
        is_sibling = is_plain and parent(folder) == parent(parent(original.source))
        if not (is_sibling or any(map(is_named, own)) or environment_in(folder)):
            why = Unused(f"nothing names {folder}, and {original.source} installs the same", folder)
            yield from ((loaded, why) for loaded in own if could_be_synced(loaded))


def _forms(given: Given) -> _Reasons:
    """A one-off task that the API refuses until somebody names it, as in `restore-TIMESTAMP`."""
    for loaded in given.entries:
        own = loaded.resources if loaded.is_file else []
        if own and all(it.kind in ("Job", "Pod") and re.search(_TO_FILL_IN, it.name) for it in own):
            yield loaded, Unused(f"{loaded.unit.path} is a sample to fill in")


def _idle_environments(given: Given) -> _Reasons:
    """Each application may have too few overlays to tell, while together they show it."""
    reached = {
        pair for loaded in given.synced for path in loaded.includes for pair in _stages(path)
    }
    holders, live = {holder for holder, _ in reached}, {name for _, name in reached}
    for loaded in given.entries if len(holders) >= _MANY_SYNCED else ():
        if could_be_synced(loaded) and loaded not in given.survey.deployers:
            for holder, name in _stages(loaded.folder):
                if holder in holders and name not in live:
                    yield loaded, Unused(f"the deployers of {holder} name other environments only")


def _stages(path: str) -> Iterator[tuple[str, str]]:
    """Each environment on the way to a path, after the folder that holds it."""
    steps = path.split("/")
    for index, step in enumerate(steps):
        if step in SYNONYMS:
            yield join(".", *steps[:index]), SYNONYMS[step]


def _backup(loaded: Loaded) -> str:
    """The path of saved `kubectl get` output. A job that makes backups has such a name too."""
    if loaded.facts[:1] == [Incidental()]:
        return loaded.unit.path
    if not (loaded.is_file and Sign.BACKUP.marks(loaded.unit.path)):
        return ""
    # Outputs that were appended to one file do not even parse.
    is_saved = any(item.observed for item in loaded.resources) or any(
        "resourceVersion:" in fact.at.locate().source.text
        for fact in loaded.facts
        if type(fact) is Unreadable
    )
    return loaded.unit.path if is_saved else ""


def _makes_cluster(loaded: Loaded) -> bool:
    has_role = loaded.unit.role in (Role.INSTALLER, Role.INSTALL, Role.PACKAGE)
    return (
        has_role or bool(loaded.spared) or any(item.metadata["name"] for item in loaded.resources)
    )


def _passed_over(given: Given) -> _Reasons:
    facts = (fact for loaded in given.entries for fact in loaded.facts if type(fact) is LeavesOut)
    reasons = {path: fact.reason for fact in facts for path in fact.paths}
    for loaded in (u for u in given.entries if u.unit.path in reasons and could_be_synced(u)):
        path = loaded.unit.path
        is_overlay = loaded.unit.role is Role.OVERLAY
        if not (given.names(path) if is_overlay else given.may_deploy(loaded)):
            yield loaded, Unused(reasons[path])


def _left_out(given: Given) -> _Reasons:
    found = given.survey
    deployed = [loaded for loaded in found.deployed if loaded.unit.accounts_for]
    if not deployed:
        return
    charts = {path for loaded in deployed for path in loaded.includes}
    synced = given.synced
    folders = {path for loaded in synced for path in loaded.includes}
    askers = {loaded.unit.path for loaded in deployed} & folders
    candidates = list(filter(could_be_synced, given.entries))
    plain = [u.unit.path for u in candidates if u not in found.deployers and u.facts != u.gaps]
    starts = [u.unit.path for u in candidates if u in found.deployers]
    sources = {loaded.unit.path for loaded in synced}
    if any(_hides_deployers(loaded, sources) for loaded in (*candidates, *synced)):
        folders = set()
    by_hand = {parent(path) for path in starts if parent(path) not in folders} - {"."}
    by_folders = _Siblings(folders, plain)
    by_charts = by_folders if charts == folders else _Siblings(charts, plain)
    by_askers = _Siblings(askers, starts)
    for loaded in candidates:
        path = loaded.unit.path
        if loaded.unit.variant and path in charts:
            yield loaded, Unused("no release of this chart is given these values")
            continue
        if is_applied_first(loaded, found) or is_damaged_root(loaded, found):
            continue
        if loaded in found.deployers:
            folder = by_askers.accounted(path)
            folder = folder if _is_one_application(loaded, folder, found) else ""
        elif loaded.is_file and (parent(path) in by_hand or _has_only_secrets(loaded)):
            continue
        else:
            folder = (by_charts if loaded.unit.role is Role.PACKAGE else by_folders).accounted(path)
        if folder:
            where = "the repository" if folder == "." else folder
            yield loaded, Unused(f"the deployers of {where} leave it out")


def _hides_deployers(loaded: Loaded, askers: set[str]) -> bool:
    """Whether it cannot be built, and holds most of the objects that deploy. It may list more."""
    if loaded.resources or not any(gap.kinds is None for gap in loaded.gaps):
        return False
    held = [asker for asker in askers if any(is_within(asker, p) for p in loaded.includes - {"."})]
    return len(held) > len(askers) / 2


def is_applied_first(loaded: Loaded, found: Survey) -> bool:
    return loaded in found.roots or Sign.BY_HAND.marks(loaded.unit.path)


def is_damaged_root(loaded: Loaded, found: Survey) -> bool:
    """A file that cannot be read, and has the name of several that deploy the rest."""
    if not loaded.refused:
        return False
    name = basename(loaded.unit.path)
    return sum(root.is_file and basename(root.unit.path) == name for root in found.deployers) > 1


def _has_only_secrets(loaded: Loaded) -> bool:
    """Those are often applied by hand, as is what lies beside a root."""
    return {item.kind for item in loaded.resources} == {"Secret"}


def _is_one_application(loaded: Loaded, folder: str, found: Survey) -> bool:
    """One of the many in `folder`, and no root that deploys the others."""
    path = loaded.unit.path
    own = next((it for it in (path, parent(path)) if parent(it) == folder != "."), None)
    sources = {item.source for item in loaded.resources}
    below = (asker for source in sources for asker in found.leads_to.get(source, ()))
    return own is not None and all(is_within(asker, own) for asker in below)


def could_be_synced(loaded: Loaded) -> bool:
    """Not an inventory, a node's files, a component's configuration or a list of nodes."""
    if not loaded.is_file:
        return loaded.unit.role in (Role.OVERLAY, Role.PACKAGE)
    return (
        loaded.unit.role is Role.PLAIN
        and loaded.unit.path != STDIN
        and all(type(fact) in _OF_MANIFESTS for fact in loaded.facts)
        and all(item.metadata["name"] and item.kind != "Node" for item in loaded.resources)
    )


class _Siblings:
    """For each folder, its entries that deployers reach into, and those that hold `others`."""

    def __init__(self, reached: Iterable[str], others: Iterable[str]) -> None:
        self._reached, self._others = entries_by_folder(reached), entries_by_folder(others)
        self._is_all_synced = is_nearly_all(self._reached, self._others)

    def accounted(self, path: str) -> str:
        """The nearest folder above a path that deployers reach into, if into most of it.

        Where they sync nearly the whole repository, two of its entries are enough.
        """
        folder = path
        while folder != ".":
            folder = parent(folder)
            if reached := self._reached.get(folder):
                left = self._others.get(folder, set()) - reached
                needed = 1 if self._is_all_synced else max(len(left), 1)
                return folder if len(reached) > needed else ""
        return ""


def is_nearly_all(reached: Collection[str], left_out: Collection[str]) -> bool:
    """Whether the folders that deployers reach far outnumber those that they leave out."""
    return len(reached) > _NEARLY_ALL * len(left_out)


def entries_by_folder(paths: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for path in paths:
        while path != "." and is_within(path, ".") and path not in found.get(parent(path), ()):
            found.setdefault(parent(path), set()).add(path)
            path = parent(path)
    return found


# These hold even below a folder that a deployer may reach.
_BY_ITSELF = (_passed_over, _trials, _patches, _loose_bases, _stubs)
# That nothing names it proves nothing where a deployer is only half understood.
_BY_OMISSION = (_forms, _repeated, _idle_environments, _left_out)
