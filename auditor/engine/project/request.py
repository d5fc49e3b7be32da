"""What the user asked to have audited, and the root and workspace that follow from it."""

import os
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.documents.paths import relative_path
from auditor.documents.workspace import STDIN, Workspace, is_within
from auditor.engine.project.config import ChartConfig, Config, read_config
from auditor.engine.project.exclusions import LeftOut
from auditor.engine.project.listing import Listing
from auditor.engine.project.roots import common_folder, nearest_config, own_folder, repository_of
from auditor.engine.registry import Registry
from auditor.sources.units import Options, UsageError

NO_VARY_VARIABLE = "CLUSTER_AUDITOR_NO_VARY"


class Upkeep(Enum):
    """What to do to the baseline."""

    UPDATE = auto()  # take in every finding, and drop what is gone
    PRUNE = auto()  # only drop what is gone


class Request(Struct, frozen=True):
    """`chart` holds `--values` and its kin; its own path is ignored, as PATH decides it.

    `buffers` stand in for the files at their absolute paths, which need not exist.
    """

    paths: Sequence[Path] = ()
    stdin: bytes | None = None
    root: Path | None = None
    config: Path | None = None
    options: Options = field(default_factory=Options)
    chart: ChartConfig | None = None
    clusters: Sequence[str] = ()
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    progress: Callable[[int, int], None] | None = None
    buffers: Mapping[Path, bytes] = field(default_factory=dict)
    baseline: Path | None = None
    upkeep: Upkeep | None = None
    no_ignores: bool = False
    with_paths: bool = False
    lists_gaps: bool = False  # also those that a change does not reach
    vary: bool = field(default_factory=lambda: not os.environ.get(NO_VARY_VARIABLE))


class Project(Struct, frozen=True):
    """`searched` are the folders that give context, and `asked` the paths to report on.

    Fingerprints take their paths from `origin`, which is PATH's own folder unless the root is
    given.

    A git revision is `copied` to the first of two folders, and shown as if it lay in the second.
    """

    workspace: Workspace
    config: Config
    searched: tuple[str, ...]
    asked: tuple[str, ...]
    left_out: LeftOut
    copied: tuple[Path, Path] | None = None
    origin: str = "."
    listing: Listing = field(default_factory=Listing)

    @property
    def is_narrow(self) -> bool:
        return "." not in self.asked

    @property
    def whole(self) -> "Project":
        """The same, with all of the root asked for."""
        return replace(self, asked=(".",))

    def was_asked_for(self, path: str) -> bool:
        return not self.is_narrow or any(is_within(path, asked) for asked in self.asked)

    def display_path(self, path: str) -> str:
        """Relative to the working directory, with links resolved."""
        if path == STDIN:
            return path
        # It is asked for every file, and pathlib is slow.
        real = os.path.join(self.workspace.root, self.workspace.real_path(path))  # noqa: PTH118
        if self.copied and (copy := Path(os.path.normpath(real))).is_relative_to(self.copied[0]):
            return relative_path(self.copied[1] / copy.relative_to(self.copied[0]))
        return relative_path(real)


def open_project(request: Request, registry: Registry) -> Project:
    paths = [_existing(path) for path in request.paths]
    if request.root and not request.root.is_dir():
        raise UsageError(f"--root {request.root}: no such folder")
    config_path = request.config or nearest_config([request.root] if request.root else paths)
    if config_path and not os.path.exists(config_path):  # noqa: PTH110 - Path.exists can raise
        _existing(config_path)  # says why
    is_edge_given = True
    if request.root:
        roots = [request.root.resolve()]
        if config_path and not request.config and config_path.resolve().parent != roots[0]:
            config_path = None
    elif config_path and _holds(config_path.resolve().parent, paths):
        roots = [config_path.resolve().parent]
    else:
        roots = [own_folder(path, registry) for path in paths] or [Path.cwd()]
        is_edge_given = not paths
    root = origin = common_folder(roots)
    for path in paths:
        if not path.is_relative_to(root):
            raise UsageError(f"{relative_path(path)} is outside the root, {relative_path(root)}")
    config = read_config(config_path, root, registry.objection_to) if config_path else Config()
    if not (is_edge_given or _names_paths(config)):
        roots = list(map(repository_of, dict.fromkeys(roots)))
        root = common_folder(roots)

    streamed = {} if request.stdin is None else {STDIN: request.stdin}
    unsaved = {
        relative_path(os.path.realpath(path), root.resolve()): data
        for path, data in request.buffers.items()
    }
    workspace = Workspace(root, streamed | unsaved)
    searched = roots if paths or request.root else []
    asked = (*map(workspace.relative, paths), *streamed)
    folders = tuple(dict.fromkeys(map(workspace.relative, searched)))
    left_out = LeftOut(workspace, config.exclude, asked)
    return Project(workspace, config, folders, asked, left_out, origin=workspace.relative(origin))


def _names_paths(config: Config) -> bool:
    """Those of a `--config` that lies apart start at PATH, which is then the root."""
    has_paths = any(ignore.paths for ignore in config.ignores)
    return bool(config.exclude or config.clusters or config.accept_gaps or has_paths)


def _existing(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path, strict=True))
    except OSError as error:
        raise UsageError(f"{path}: {str(error.strerror).lower()}") from error


def _holds(folder: Path, paths: Sequence[Path]) -> bool:
    return all(path.is_relative_to(folder) for path in paths)
