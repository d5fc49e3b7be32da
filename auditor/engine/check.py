"""The `check` command, from a request to a report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from auditor.engine.audit import Audit
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.clusters import clusters_of
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.loader import Loader
from auditor.engine.project.request import Project, Request, open_project
from auditor.engine.project.selection import Selection
from auditor.engine.registry import Registry
from auditor.engine.results.baselining import open_baseline, with_baseline
from auditor.engine.results.repeats import folded
from auditor.engine.varying.choosing import may_vary, undeployed
from auditor.findings.report import Report

if TYPE_CHECKING:
    from auditor.engine.fixes.confirming import Confirmation


def check(request: Request, registry: Registry, project: Project | None = None) -> Report:
    """Raises `UsageError`. All other trouble is in the report."""
    return check_with_fixes(request, registry, project)[0]


def check_with_fixes(
    request: Request, registry: Registry, project: Project | None = None
) -> tuple[Report, "Confirmation | None"]:
    """The report offers only fixes that hold. They are tried only if a finding has one."""
    project = project or open_project(request, registry)
    rules = Selection(registry, project.config.levels, request.select, request.ignore)
    baseline = open_baseline(request, project)
    audit, clusters, loader = _audited(project, rules, request, registry)
    audit.require_input()
    packages = undeployed(clusters, project)
    if packages and may_vary(project, request):
        from auditor.engine.varying.running import vary_all

        audit.add_varied(vary_all(packages, registry, request.progress))
        packages = []
    audit.review_ignores([package.variable.path for package in packages])
    report = with_baseline(audit.report(), baseline, project, request)
    if not any(result.fix for result in report.results):
        return folded(report), None
    from auditor.engine.fixes.confirming import confirm
    from auditor.engine.fixes.states import State

    audited = State(request, project, loader, clusters)
    confirmation = confirm(report.results, audited, complete=report.coverage.complete)
    return folded(replace(report, results=confirmation.results)), confirmation


def _audited(
    project: Project, rules: Selection, request: Request, registry: Registry
) -> tuple[Audit, Sequence[Assembled], Loader]:
    def audit_of(clusters: Sequence[Assembled]) -> Audit:
        audit = Audit(project, rules, request, registry)
        audit.add_all(clusters)
        return audit

    clusters: Sequence[Assembled]
    if not project.is_narrow:
        loader = Loader(project.workspace, registry, project.left_out, request.progress)
        clusters = list(clusters_of(discover(project, registry), project, request, loader))
        return audit_of(clusters), clusters, loader
    from auditor.engine.grouping.demand import Demand

    demand = Demand(project.was_asked_for, request, registry)
    loader = demand.add(project, request, clusters_of)
    while True:
        (clusters,) = demand.clusters()
        audit = audit_of(clusters)
        if not demand.widen_for(audit.raised):
            return audit, clusters, loader
