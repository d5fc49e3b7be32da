"""Requests to load a chart or folder, by which one plugin uses another without importing it."""

import json
from dataclasses import fields, is_dataclass
from typing import Protocol

from msgspec import Struct
from msgspec.structs import astuple

from auditor.documents.fields import Field
from auditor.model.gaps import Gap
from auditor.model.resources import Resource

KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")


class RemoteChart(Struct, frozen=True, eq=False):
    """`repository` is an `https://` chart repository, or the `oci://` address above the chart.

    `version` may be a range, or empty for the newest. An `obstacle` says why the chart cannot
    be pulled, in a clause such as "is in another repository".
    """

    repository: str
    name: str
    version: str = ""
    obstacle: str = ""


class ResolvedChart(Struct, frozen=True):
    """A fact: a remote chart was audited at `version`. `wanted` is a range, or empty."""

    name: str
    wanted: str
    version: str


class ChartReference(Struct, frozen=True, eq=False):
    """One Helm release. `chart` is a workspace path unless it is remote.

    `values` are workspace paths or inline mappings, later ones winning; `set_values` are `--set`
    arguments. `origin` is the field that asks for the release, and `subject` its name in gaps.

    `parameters` are `--set` arguments that are written in a file: mappings with a `name`, a
    `value` and perhaps `forceString`. With an `owner`, the object that holds `origin`, the facts
    include a `Release` of that `version`.

    A release that is `deployed` is given no further values, so it is a finding if Helm wants more.
    One that `hides_values` has some that could not be read, and that may override any other.

    `default_files` are merged and take the place of the chart's `values.yaml`. They are workspace
    paths, or names inside a remote chart, which may lack them with `optional_default_files`.

    `kube_version`, `api_versions`, `skip_crds` and `skip_tests` are the flags of `helm template`.
    The objects of one that is `patched` may be changed afterwards, and so are needed whole.
    """

    chart: str | RemoteChart
    release: str = ""
    namespace: str | None = None
    values: tuple[str | Field, ...] = ()
    set_values: tuple[str, ...] = ()
    origin: Field | None = None
    subject: str = ""
    parameters: tuple[Field, ...] = ()
    owner: Resource | None = None
    version: Field | None = None
    deployed: bool = False
    hides_values: bool = False
    skip_schema: bool = False
    default_files: tuple[str, ...] | None = None
    optional_default_files: bool = False
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()
    skip_crds: bool = False
    skip_tests: bool = True
    patched: bool = False


class UnfetchedChart(Struct, frozen=True, eq=False):
    """A release of a remote chart that is not at hand. Its facts take the place of `gap`.

    `values` are mappings, later ones winning. `source` is that of the objects.
    """

    name: str
    version: str
    release: str
    namespace: str | None
    values: tuple[Field, ...]
    has_all_values: bool
    origin: Field
    source: str
    gap: Gap
    repository: str = ""
    patched: bool = False


class ModelledChart(Struct, frozen=True):
    """A fact: objects were made from a release's values, without its chart.

    If it is not `whole`, they are only some of its objects, and hold only some of their fields.
    """

    name: str
    version: str
    whole: bool = True


class Exclusion(Struct, frozen=True, eq=False):
    """Why a file is not in an artifact: a clause, and the rule if it is written in the input."""

    cause: str
    at: Field | None = None


class Artifact(Protocol):
    """The part of the repository that Flux builds from."""

    @property
    def is_known(self) -> bool:
        """If not, the source may leave out more than the input shows."""

    def exclusion(self, path: str, *, folder: bool = False) -> Exclusion | None: ...

    def takes_from_elsewhere(self, path: str) -> bool:
        """Whether another repository is copied to this path."""


class FolderReference(Struct, frozen=True, eq=False):
    """A kustomization, or the manifests of a folder that has none.

    The first of `overlays` is written into the folder's kustomization, as Flux and Argo CD do, and
    the others are applied on top. Each is a mapping with a kustomization's keys (`namespace`,
    `patches`, `components`, …) whose paths start at `path`. With `optional_components`, those may
    be missing. A `relaxed` build may read files outside its folder, as Flux allows. With an
    `artifact` it is built as by Flux, from only those files.
    """

    path: str
    recurse: bool = True
    overlays: tuple[Field, ...] = ()
    relaxed: bool = False
    origin: Field | None = None
    subject: str = ""
    optional_components: bool = False
    artifact: Artifact | None = None


class FilesReference(Struct, frozen=True, eq=False):
    """Files of manifests, as `kubectl apply -f` takes them. Objects default to `namespace`."""

    paths: tuple[str, ...]
    namespace: str | None = None
    origin: Field | None = None


class OverlayReference(Struct, frozen=True, eq=False):
    """Objects that are loaded already, with `overlays` as in `FolderReference` applied."""

    resources: tuple[Resource, ...]
    overlays: tuple[Field, ...]
    origin: Field | None = None
    subject: str = ""


class CommandsReference(Struct, frozen=True, eq=False):
    """Shell text that the deployer `path` runs. Its facts are those of a `Deployer.read`.

    It starts in the workspace's `folder`; `None` if that is unknown, or on a node. `variables` are
    those that are known. Write what is unknown as `${NAME}`, also in the text. `copies` are pairs:
    the absolute path of a file or folder on a node, and the workspace path that is copied there.
    """

    text: Field
    path: str
    folder: str | None = None
    environment: str = ""
    variables: tuple[tuple[str, Field], ...] = ()
    copies: tuple[tuple[str, str], ...] = ()


class Template(Struct, frozen=True, eq=False):
    """The text of a Go template, and the plain data that is its `.`."""

    text: str
    data: object


class TemplatesReference(Struct, frozen=True, eq=False):
    """Templates for Helm's engine to evaluate in one run. All may include the `definitions`.

    The facts are an `Evaluated` for each, or only for the first that fails.
    """

    templates: tuple[Template, ...]
    definitions: str = ""


class Evaluated(Struct, frozen=True):
    """A fact about the template at `index`. An `error` may quote secrets, and is never shown."""

    index: int
    text: str = ""
    error: str = ""


Reference = (
    ChartReference
    | CommandsReference
    | FilesReference
    | FolderReference
    | OverlayReference
    | UnfetchedChart
    | TemplatesReference
)


def content_key(value: object) -> str:
    """Text that is equal for references, or collections of fields, with equal content."""
    return json.dumps(value, default=_content)


def _content(value: object) -> object:
    if isinstance(value, Field):
        return [value.path, value.value]
    if isinstance(value, Struct):
        return [type(value).__name__, *astuple(value)]
    if is_dataclass(value):
        return [
            type(value).__name__,
            *(getattr(value, field.name) for field in fields(value) if field.init),
        ]
    return repr(value)
