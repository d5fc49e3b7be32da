"""One audit, from a request to a report."""

from auditor.engine.baselining import open_baseline, with_baseline
from auditor.engine.clusters import assembled_clusters
from auditor.engine.inspection import Inspection
from auditor.engine.registry import Registry
from auditor.engine.request import Request, open_project
from auditor.engine.selection import select_checks
from auditor.findings.report import Report


def audit(request: Request, registry: Registry) -> Report:
    """Raises `UsageError`. All other trouble is in the report."""
    project = open_project(request, registry)
    rules = select_checks(registry.rules, project.config.levels, request.select, request.ignore)
    baseline = open_baseline(request, project)
    inspection = Inspection(project, rules, request, registry)
    inspection.add_all(assembled_clusters(project, request, registry))
    inspection.require_input()
    inspection.review_ignores()
    return with_baseline(inspection.report(), baseline, project, request)
