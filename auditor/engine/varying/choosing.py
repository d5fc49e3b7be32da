"""Which packages are varied."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.scope import Scope
from auditor.engine.loading.loader import Loaded
from auditor.engine.project.request import Project, Request
from auditor.sources.signs import Sign
from auditor.sources.units import Accounts, Role
from auditor.sources.variations import Variable


class Package(Struct, frozen=True, eq=False):
    """What is found in it is reported under the name of the `cluster` that holds it."""

    variable: Variable
    cluster: str


def may_vary(project: Project, request: Request) -> bool:
    return request.vary and project.config.vary and not request.chart


def undeployed(clusters: Iterable[Assembled], project: Project) -> list[Package]:
    """Those that PATH asks for, and that are neither deployed nor unused.

    Nor is another's chart, which a repository of manifests keeps a copy of, its owner's to repair.
    """
    scope, found, deployed = Scope(project), dict[str, Package](), set[str]()
    runs_others = False
    for assembled in clusters:
        for loaded in assembled.units:
            is_own = loaded.unit.role is not Role.PACKAGE and not loaded.variables
            runs_others |= is_own and bool(loaded.defining) and not assembled.group.unused
            for variable in loaded.variables:
                if assembled.group.unused or assembled.group.why_unsynced(
                    [loaded], is_refused=False
                ):
                    continue
                if assembled.group.config or _deploys(loaded, variable):
                    deployed.add(variable.path)
                elif (variable.as_it_is or loaded.further) and scope.overlaps(variable.path):
                    found.setdefault(variable.path, Package(variable, assembled.cluster.name))
    own = (path for path in sorted(found.keys() - deployed) if not Sign.VENDORED.marks(path))
    packages = (found[path] for path in own)
    return [each for each in packages if not (runs_others and each.variable.looks_downloaded)]


def _deploys(loaded: Loaded, variable: Variable) -> bool:
    """A script or a pipeline that installs a published package most likely tries it out."""
    unit = loaded.unit
    if unit.role is Role.INSTALL and unit.accounts_for is Accounts.NOTHING:
        return not variable.is_published
    return loaded.further or unit.role is not Role.PACKAGE
