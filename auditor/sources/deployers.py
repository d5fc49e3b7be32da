"""Deployers: whatever says that these files, with these values, go to that cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.workspace import join, parent
from auditor.model.appliers import HELM, Applier
from auditor.model.gaps import Gap
from auditor.model.resources import Resource
from auditor.sources.references import (
    ChartReference,
    FilesReference,
    FolderReference,
    Reference,
    content_key,
)
from auditor.sources.units import Accounts, LoadContext, Role, Tree, Unit

Facts = tuple[object, ...]  # of what the deployer has read or rendered itself
Changes = Callable[[Sequence[object], LoadContext], Iterable[object]]


class Deployer(Struct, frozen=True):
    """A deployer that is written as files. One that is an object uses `cluster_auditor_follow`.

    `find` names its files, before any source takes them. `read` yields the facts of one: a unit
    from `install` for each thing that it deploys, `MayDeploy`, `Writes`, gaps and claims. A file
    that another one `Includes` is not read on its own account.
    """

    name: str
    find: Callable[[Tree], Iterable[str]]
    read: Callable[[str, LoadContext], Iterable[object]]


class MayDeploy(Struct, frozen=True):
    """A fact: a deployer that is only half understood may reach the paths of this glob."""

    pattern: str


def may_reach(patterns: Iterable[str], path: str) -> bool:
    """Whether one of these patterns of `MayDeploy` covers a path, or a folder above it."""
    return any(fnmatchcase(path, glob) for each in patterns for glob in (each, join(each, "*")))


class LeavesOut(Struct, frozen=True):
    """A fact: a deployer passes over these files, so they are unused unless another takes them."""

    paths: frozenset[str]
    reason: str


class Writes(Struct, frozen=True):
    """A fact: the paths of this glob are downloaded or generated at deploy time."""

    pattern: str


def install(
    kind: str,
    path: str,
    name: str,
    what: Reference | Gap | Facts,
    *,
    environment: str = "",
    accounts_for: Accounts = Accounts.NOTHING,
    applier: Applier | None = None,
    changes: Changes | None = None,
    inputs: object = (),
) -> Unit:
    """The unit for one thing that the file `path` deploys. A gap stands for what cannot be seen.

    `changes` does to the facts what the deployer does to the objects, and `inputs` is all that it
    depends on.
    """
    revision = content_key([what, inputs])
    if isinstance(what, ChartReference):
        what, applier = _owned(what, path, name), applier or HELM

    def load(context: LoadContext) -> Iterator[object]:
        given = (what,) if isinstance(what, Gap) else what
        facts = given if isinstance(given, tuple) else context.load(given)
        yield from changes(facts, context) if changes else facts
        if isinstance(what, ChartReference) and any(isinstance(it, Resource) for it in facts):
            yield from _hidden_values(what)

    return Unit(
        kind,
        path,
        load,
        Role.INSTALL,
        variant=f"{name} in {environment}" if environment else name,
        revision=revision,
        applier=applier,
        environment=environment,
        folder=_folder(what, path),
        accounts_for=accounts_for,
    )


def _owned(chart: ChartReference, path: str, name: str) -> ChartReference:
    """With an owner, products read its values even if the chart is remote."""
    at, subject = chart.origin, chart.subject or f"Release/{chart.namespace or '-'}/{name}"
    if at is None or chart.owner:
        return replace(chart, subject=subject)
    owner = Resource(at, "", "Release", name, chart.namespace, path)
    version = at["version"] if chart.version is None else chart.version
    return replace(chart, subject=subject, owner=owner, version=version)


def _hidden_values(chart: ChartReference) -> Iterator[Gap]:
    if chart.hides_values:
        reason = "some of its values are known only at deploy time"
        at, namespace = chart.origin, chart.namespace
        yield Gap(chart.subject, reason, at=at, namespace=namespace, hides_values=True)


def _folder(what: Reference | Gap | Facts, path: str) -> str:
    """A chart serves every environment, so there only the deployer's own place tells."""
    if isinstance(what, FolderReference):
        return what.path
    return parent(what.paths[0] if isinstance(what, FilesReference) and what.paths else path)
