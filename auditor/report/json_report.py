"""The JSON report. docs/output.md describes it; within a `version`, fields are only ever added."""

import json
from typing import Any

from auditor import __version__
from auditor.documents.source import Location
from auditor.findings.coverage import Covered, Ending
from auditor.findings.report import (
    ClusterSummary,
    Comparison,
    Omission,
    Place,
    PlanStep,
    Report,
    Result,
    VersionUsed,
)
from auditor.findings.trace import NetworkMap, Step, Trace

FORMAT_VERSION = 1


def render(report: Report, color: bool) -> str:
    baseline = report.baseline
    document = {
        "version": FORMAT_VERSION,
        "tool": {"name": "cluster-auditor", "version": __version__},
        "findings": [_finding(result, report) for result in report.results],
        "notChecked": [_omission(omission, report) for omission in report.omissions],
        "failures": [{"name": item.culprit, "message": item.message} for item in report.failures],
        "clusters": [_cluster(cluster, report) for cluster in report.clusters],
        "coverage": _coverage(report),
        "objects": report.objects,
        "suppressed": report.suppressed,
        "comparison": report.comparison and _comparison(report.comparison, report),
        "plan": [_step(step, report) for step in report.plan],
        "baseline": baseline and {"known": baseline.known, "stale": baseline.stale},
        "traces": [_trace(trace, report) for trace in report.traces],
        "maps": [_map(each, report) for each in report.maps],
    }
    return json.dumps(document, indent=2) + "\n"


def _coverage(report: Report) -> dict[str, Any]:
    coverage = report.coverage
    files = [entry for entry in coverage.files if entry.ending is not Ending.NOT_KUBERNETES]
    return {
        "complete": coverage.complete,
        "units": [
            {"kind": unit.kind, "variant": unit.variant or None} | _ending(unit, report)
            for unit in coverage.units
        ],
        "files": [_ending(file, report) for file in files],
        "varied": [
            {"path": report.display_path(path), "renders": renders}
            for path, renders in report.varied.items()
        ],
        "notKubernetes": len(coverage.files) - len(files),
    }


def _ending(entry: Covered, report: Report) -> dict[str, Any]:
    path = report.display_path(entry.path)
    return {
        "path": path,
        "state": str(entry.ending),
        "reason": entry.reason or None,
        "unused": entry.unused or None,
        "modelled": entry.modelled or None,
    }


def _comparison(comparison: Comparison, report: Report) -> dict[str, Any]:
    return {
        "old": comparison.old,
        "new": comparison.new,
        "gone": [_finding(result, report) for result in comparison.gone],
        "remaining": comparison.remaining,
        "network": [
            {
                "effect": change.effect,
                "summary": change.summary,
                "location": change.location and _location(change.location, report),
                "old": change.old,
                "addresses": change.addresses,
                "clusters": change.clusters,
            }
            for change in comparison.network or ()
        ],
    }


def _step(step: PlanStep, report: Report) -> dict[str, Any]:
    tasks = [
        {"text": chore.text, "location": chore.location and _location(chore.location, report)}
        for chore in step.chores
    ]
    return {"to": step.goal, "clusters": step.clusters, "tasks": tasks}


def _finding(result: Result, report: Report) -> dict[str, Any]:
    fix = result.fix
    return {
        "rule": result.rule.id,
        "family": result.rule.family,
        "level": str(result.level),
        "message": result.message,
        "location": _place(result.at, report),
        "related": [_place(place, report) for place in result.related],
        "assumption": result.assumption or None,
        "unused": result.unused or None,
        "flags": result.flags or None,
        "step": result.step or None,
        "help": result.help or None,
        "fingerprint": result.fingerprint,
        "clusters": result.clusters,
        "object": result.object or None,
        "fix": fix and {"location": _location(fix.location, report), "replacement": fix.text},
    }


def _trace(trace: Trace, report: Report) -> dict[str, Any]:
    return {
        "from": trace.origin,
        "to": trace.destination,
        "state": trace.state,
        "clusters": trace.clusters,
        "hops": [_hop(step, report) for step in trace.steps],
    }


def _hop(step: Step, report: Report) -> dict[str, Any]:
    return {
        "stage": step.stage,
        "state": step.state,
        "summary": step.summary,
        "location": _location(step.location, report) if step.location else None,
        "rule": step.rule or None,
        "nodes": [
            {"names": row.names, "state": row.state, "summary": row.summary} for row in step.nodes
        ],
    }


def _map(found: NetworkMap, report: Report) -> dict[str, Any]:
    return {
        "cluster": found.cluster,
        "withoutNode": found.without or None,
        "entries": [
            {
                "kind": entry.kind,
                "outside": entry.outside,
                "address": entry.address,
                "object": entry.owner,
                "through": entry.through or None,
                "controllerAddresses": entry.fronts,
                "limitedBy": entry.guards or None,
                "backend": entry.backend or None,
                "pods": entry.pods,
                "location": entry.location and _location(entry.location, report),
                "state": entry.state,
                "hop": entry.step and _hop(entry.step, report),
                "outage": entry.outage and _hop(entry.outage, report),
            }
            for entry in found.entries
        ],
        "clients": [
            {
                "to": group.target,
                "state": group.state,
                "summary": group.summary,
                "location": group.location and _location(group.location, report),
                "workloads": group.names,
                "callers": group.callers,
            }
            for group in found.clients
        ],
    }


def _place(place: Place, report: Report) -> dict[str, Any]:
    return _location(place.location, report) | {"message": place.message, "old": place.old}


def _location(location: Location, report: Report) -> dict[str, Any]:
    return {
        "path": report.display_path(location.path),
        "line": location.line,
        "column": location.column,
        "endColumn": location.end_column,
        "precision": str(location.precision),
    }


def _omission(omission: Omission, report: Report) -> dict[str, Any]:
    return {
        "subject": omission.subject,
        "what": omission.what,
        "reason": omission.reason,
        "cause": omission.cause or omission.reason,
        "remedy": omission.remedy or None,
        "location": _location(omission.location, report) if omission.location else None,
        "accepted": omission.accepted,
        "advisory": omission.advisory,
        "untouched": omission.untouched,
        "clusters": omission.clusters,
    }


def _cluster(cluster: ClusterSummary, report: Report) -> dict[str, Any]:
    return {
        "name": cluster.name,
        "basis": cluster.basis,
        "unused": cluster.unused or None,
        "objects": cluster.objects,
        "nodes": cluster.nodes,
        "versions": {used.product.lower(): _version(used) for used in cluster.versions},
        "charts": [
            {"name": chart.name, "range": chart.range or None, "version": chart.version}
            for chart in cluster.charts
        ],
        "units": [
            {
                "kind": unit.kind,
                "path": report.display_path(unit.path),
                "variant": unit.variant or None,
                "objects": unit.objects,
            }
            for unit in cluster.units
        ],
    }


def _version(used: VersionUsed) -> dict[str, Any]:
    return {"version": used.version, "basis": used.basis, "assumed": used.assumed}
