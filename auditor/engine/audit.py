"""One audit, from a request to a report."""

from auditor.engine.clusters import assembled_clusters
from auditor.engine.inspection import Inspection
from auditor.engine.registry import Registry
from auditor.engine.request import Request, open_project
from auditor.engine.selection import select_rules
from auditor.findings.report import Report
from auditor.sources.units import UsageError


def audit(request: Request, registry: Registry) -> Report:
    """Raises `UsageError`. All other trouble is in the report."""
    project = open_project(request, registry)
    selected = select_rules(registry.rules, project.config.levels, request.select, request.ignore)
    rules = {rule: level for rule, level in selected.items() if not rule.compares}
    if request.select and selected and not rules:
        raise UsageError("--select names only change rules, which `diff` and `upgrade` run")
    inspection = Inspection(project, rules, registry.failures)
    for assembled in assembled_clusters(project, request, registry):
        inspection.add(assembled)
    inspection.require_input()
    return inspection.report()
