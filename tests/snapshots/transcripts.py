"""Reports and traces of the working directory, in a form that is quick to read in a diff."""

from pathlib import Path

from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from auditor.engine.results.examination import examine
from auditor.engine.tracing.steps import Tracer
from tests.conftest import where
from tests.remembering import fresh_registry
from tests.trace.test_agreement import RULES, every_itinerary


def report_lines(report):
    assert report["failures"] == []
    for found in report["findings"]:
        yield f"{found['level']}[{found['rule']}]: {found['message']}"
        yield f"  at {_label(found['location'])}"
        yield from (f"  see {_label(place)}" for place in found["related"])
        yield from (f"  {key}: {found[key]}" for key in ("assumption", "help") if found[key])
        if fix := found["fix"]:
            yield f"  fix: {_marked(fix['location'])} becomes {fix['replacement']}"
    for entry in report["notChecked"]:
        yield f"not checked: {entry['subject']}: {entry['what']}: {entry['reason']}"


def _label(place):
    return f"{_marked(place)} {place['message'] or ''}"


def _marked(place):
    line = Path(place["path"]).read_text().split("\n")[place["line"] - 1]
    end = place["endColumn"] and place["endColumn"] - 1
    return f"{where(place)} <{line[place['column'] - 1 : end]}>"


def trace_lines(seen):
    """Each hop once, below the first connection that has it."""
    registry, request = fresh_registry(), Request(paths=[Path.cwd()], root=Path.cwd())
    for assembled in assembled_clusters(open_project(request, registry), request, registry):
        raised, questions = examine(RULES.values(), assembled.cluster, None, registry.failures)
        tracer = Tracer(assembled.cluster, raised, questions)
        for itinerary in every_itinerary(assembled.cluster):
            steps = [_step(step) for step in tracer.follow(itinerary)[0].steps]
            if new := [step for step in steps if step not in seen]:
                seen.update(new)
                yield from (f"{itinerary.origin} -> {itinerary.destination}", *new)
    assert registry.failures.sorted() == []


def _step(step):
    at = f" @ {step.location.path}:{step.location.line}" if step.location else ""
    rule = f" [{step.rule}]" if step.rule else ""
    rows = (f"\n    {', '.join(row.names)}: {row.state}: {row.summary}" for row in step.nodes)
    return f"  {step.state} {step.stage}: {step.summary}{at}{rule}{''.join(rows)}"
