"""Which folders are bundles, and which files Fleet packs into one."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from auditor.api import Field, InputError, Workspace
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import is_within, join, parent

_BUNDLE_FILES = ("fleet.yaml", "fleet.yml")
_OPTIONS = frozenset(
    {
        *("name", "namespace", "defaultNamespace", "helm", "kustomize", "yaml", "labels", "diff"),
        *("targets", "targetCustomizations", "overrideTargets", "dependsOn", "namespaceLabels"),
        *("paused", "rolloutStrategy", "correctDrift", "keepResources", "ignore", "imageScans"),
    }
)


class Bundle:
    """`file` is its fleet.yaml, if it has one, and `fault` why that cannot be read."""

    def __init__(self, folder: str, file: str, origin: Field, workspace: Workspace) -> None:
        self.folder, self.file, self.workspace = folder, file, workspace
        self.options = origin.with_value(None)
        self.fault: InputError | None = None
        try:
            if file:
                self.options = parse_one(workspace.read(file)).root
        except InputError as error:
            self.fault = error
        self.origin = next((value.key for _, value in self.options.items()), origin)
        self.subject = f"Bundle/{folder}"
        self.path = file or origin.locate().path

    @property
    def is_fleets(self) -> bool:
        """Other programs have a fleet.yaml too."""
        if self.fault:
            return any(
                line.partition(":")[0] in _OPTIONS for line in self.fault.location.source.lines
            )
        keys = {key for key, _ in self.options.items()}
        return keys <= {"name"} or bool(keys & (_OPTIONS - {"name"}))

    @cached_property
    def customizations(self) -> list[Field]:
        return [*self.options["targets"], *self.options["targetCustomizations"]]

    @cached_property
    def files(self) -> dict[str, bool]:
        """Those that may hold objects, and whether each is packed in spite of `.fleetignore`.

        A chart or a bundle further down keeps its own.
        """
        found, pending = {}, [(self.folder, list[str](), True)]
        while pending:
            folder, ignored, is_packed = pending.pop()
            names = self.workspace.names(folder)
            if folder != self.folder and not {*_BUNDLE_FILES, "Chart.yaml"}.isdisjoint(names):
                continue
            if ".fleetignore" in names:
                ignored = [*ignored, *self._patterns(join(folder, ".fleetignore"))]
            for name in (name for name in names if not name.startswith(".")):
                path = join(folder, name)
                is_folder = self.workspace.is_folder(path)
                globs = (glob.removesuffix("/*") if is_folder else glob for glob in ignored)
                stays = is_packed and not any(fnmatchcase(name, glob) for glob in globs)
                if is_folder and not self.workspace.is_link(path):
                    pending.append((path, ignored, stays))
                elif name.endswith((".yaml", ".yml", ".json")) and path != self.file:
                    found[path] = stays
        return dict(sorted(found.items()))

    def _patterns(self, path: str) -> list[str]:
        lines = self.workspace.glance(path).split("\n")
        return [line.rstrip() for line in lines if line.strip() and not line.startswith("#")]


def bundle_file(folder: str, workspace: Workspace) -> str:
    return next(filter(workspace.is_file, (join(folder, name) for name in _BUNDLE_FILES)), "")


def matching_folders(top: str, pattern: str, workspace: Workspace) -> list[str]:
    """Those that one of a GitRepo's `paths` names, with links resolved."""
    folders = filter(workspace.is_folder, workspace.glob(f"{top}/{pattern}"))
    return list(dict.fromkeys(map(workspace.real_path, folders)))


def bundles_below(
    folder: str, files: list[str], origin: Field, workspace: Workspace
) -> Iterator[Bundle]:
    """A path is a bundle even without a fleet.yaml, and so is each folder in it that has one."""
    own = Bundle(folder, bundle_file(folder, workspace), origin, workspace)
    if own.file or any(path.endswith((".yaml", ".yml")) for path in own.files):
        yield own
    for path in files:
        if parent(path) != folder and is_within(path, folder):
            yield Bundle(parent(path), path, origin, workspace)
