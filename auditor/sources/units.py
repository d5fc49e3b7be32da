"""Units: the things that are applied as a whole."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, IntEnum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.documents.workspace import Workspace
from auditor.external.cache import Cache
from auditor.external.mirrors import Mirror
from auditor.model.appliers import Applier
from auditor.model.gaps import Gap
from auditor.model.versions import Version
from auditor.sources.references import Reference


class UsageError(Exception):
    """A bad flag, config file or path. The audit stops, and the exit code is 2."""


class Target(Struct, frozen=True):
    """The versions that an upgrade goes to. What it does not name stays, or follows kubespray.

    As a step of a plan it comes after `earlier` ones, and the plan may go on. Once it `is_done`,
    the edits that it needs count as made.
    """

    kubernetes_version: Version | None = None
    kubespray_version: Version | None = None
    metallb_version: Version | None = None
    kubespray: Path | None = None
    earlier: "tuple[Target, ...]" = ()
    goes_on: bool = False
    is_done: bool = False

    @property
    def moves_kubespray(self) -> bool:
        return bool(self.kubespray or self.kubespray_version)


class Options(Struct, frozen=True):
    """What the flags and the config file say about the cluster being loaded.

    For a unit that yields `ReadsCapabilities`, `kubernetes_version` and `api_versions` (such as
    `example.com/v1` and `example.com/v1/Widget`) are completed from the rest of its cluster.
    On the new side of an upgrade, the versions are already those of the `target`.
    `written` are globs of the paths that deployers write before they apply anything.
    """

    kubernetes_version: Version | None = None
    kubespray_version: Version | None = None
    metallb_version: Version | None = None
    kubespray: Path | None = None
    extra_vars: tuple[str, ...] = ()  # as for Ansible; `@FILE` holds an absolute path
    api_versions: tuple[str, ...] = ()
    fetch: bool = False
    target: Target | None = None
    mirrors: tuple[Mirror, ...] = ()
    written: tuple[str, ...] = ()

    def is_written(self, path: str) -> bool:
        globs = (glob for pattern in self.written for glob in (pattern, f"{pattern}/*"))
        return any(fnmatchcase(path, glob) for glob in globs)


class LoadContext(Protocol):
    @property
    def workspace(self) -> Workspace: ...

    @property
    def options(self) -> Options: ...

    @property
    def cache(self) -> Cache: ...

    def load(self, reference: Reference) -> Sequence[object]:
        """The facts of a chart or folder, from whichever plugin reads it.

        Pass on every fact that is not a `Resource`. A cycle gives nothing.
        """


class Role(Enum):
    """How a unit joins a cluster when nothing else decides it."""

    PLAIN = auto()  # belongs with everything around it
    OVERLAY = auto()  # joins the others, unless it defines the same objects
    PACKAGE = auto()  # audited alone when there are several
    INSTALLER = auto()  # each one is a cluster
    DEPLOYER = auto()  # a file that says what is deployed
    INSTALL = auto()  # one thing that such a file deploys


class Accounts(IntEnum):
    """What a deployer lists in full, so that whatever it leaves out is unused."""

    NOTHING = 0  # a script, say: people run other commands too
    CHARTS = 1  # the charts beside those that it installs, and their values files
    FOLDERS = 2  # those, and all manifests beside the ones that it syncs


class Unit(Struct, frozen=True, eq=False):
    """A chart with one set of values, a kustomization, an inventory, a file.

    `load` yields facts: `Resource`, `Claim`, `Node`, `AddressPool`, `Gap`, `Unreadable`, further
    `Unit`s, or objects of the plugin's own types. It may run on any thread. An `InputError` that
    it raises becomes a finding and a gap.

    Units with one path are alternatives, told apart by `variant`. Of a further unit, `kind`,
    `path`, `variant` and `revision` together say whether it has been loaded already, and `path`
    is the `source` of the object that asks for it. Its `destination` names the cluster that it is
    deployed to: `in-cluster` for the root's own, or empty for wherever that object is.

    An install goes to its `environment`, else to the one that its `folder` or `path` names.

    Two hints save loading what is never deployed in that form. A unit `takes` the paths that it
    will read. A discovered one that is slow to load has an `outline`, which runs no program and
    yields its `Includes` and its objects as they are written.
    """

    kind: str
    path: str
    load: Callable[[LoadContext], Iterable[object]]
    role: Role = Role.PLAIN
    variant: str = ""
    revision: str = ""
    destination: str = ""
    applier: Applier | None = None  # if the input shows what applies it
    environment: str = ""
    folder: str = ""
    accounts_for: Accounts = Accounts.FOLDERS  # of a further unit
    takes: tuple[str, ...] = ()
    outline: Callable[[LoadContext], Iterable[object]] | None = None

    @property
    def label(self) -> str:
        return f"{self.path} ({self.variant})" if self.variant else self.path


def given(facts: Iterable[object]) -> Callable[[LoadContext], Iterable[object]]:
    """The `load` of a unit whose facts are known already."""
    return lambda _: facts


class Pause(Struct, frozen=True):
    """Yielded in the place of a fact: other units load first, so that they can share slow work."""


class Includes(Struct, frozen=True):
    """A fact: these files and folders were read as part of the unit, so none is audited alone."""

    paths: frozenset[str]


class Incidental(Struct, frozen=True):
    """A fact: the file records some past moment. Beside other input, it counts as unused."""


class LateFailures(Struct, frozen=True, eq=False):
    """A fact: a list that gains a failed gap if a program fails later, as findings are located."""

    gaps: list[Gap]


class Blanks(Struct, frozen=True, eq=False):
    """A fact: the unit leaves fields to be filled in. `gap_at` tells whether a field is one."""

    gap_at: Callable[[Field], Gap | None]


class ReadsCapabilities(Struct, frozen=True):
    """A fact: the unit's output depends on the cluster's version and the APIs that it `asks`."""

    asks: Callable[[str], bool]


class Tree:
    """The files to be audited that no earlier source has taken.

    `named` are those that the user gave one by one; they are read whatever they are called.
    A source puts in `uses` the paths that a file or folder builds on, so that PATH asks for them.
    """

    def __init__(
        self, workspace: Workspace, files: Iterable[str], named: Iterable[str] = ()
    ) -> None:
        self.workspace = workspace
        self.named = frozenset(named)
        self.uses: dict[str, Sequence[str]] = {}
        self.skipped: dict[str, str] = {}
        self._files = dict.fromkeys(sorted(files))

    @property
    def files(self) -> list[str]:
        return list(self._files)

    def take(self, paths: Iterable[str]) -> None:
        """Keep these files from later sources."""
        for path in paths:
            self._files.pop(path, None)

    def skip(self, paths: Iterable[str], reason: str) -> None:
        """Take files that are not the user's. Those that no unit reads count as excluded."""
        skipped = dict.fromkeys(paths, reason)
        self.skipped |= skipped
        self.take(skipped)


class Source(Struct, frozen=True):
    """A kind of input. Sources are asked in rising `order`; plain manifests come last, at 100.

    `marks_root` tells whether a folder is a whole of this kind, such as a chart. The nearest
    such folder above a file is the file's own folder, which docs/commands.md explains.
    """

    name: str
    discover: Callable[[Tree], Iterable[Unit]]
    order: int = 50
    marks_root: Callable[[Path], bool] | None = None
