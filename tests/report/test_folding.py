import json

import pytest
from msgspec.structs import replace

from auditor.engine.check import check
from auditor.engine.project.request import Request
from auditor.engine.registry import Registry
from auditor.findings.finding import Level
from auditor.report import BUILT_IN, cluster_auditor_formats
from tests.builders import ingress, resource, service, text, workload

NAMES = ["api", "blog", "cart", "docs", "edge"]
NOTES = {f"{n}.yaml": text(workload(n), service(n, target=9000)) for n in NAMES}
WARNING = text(workload("mail"), service("mail", ports=[{"port": 80}]))
ERROR = text(workload(), service(target="htpp"))
FOR_PEOPLE = ["text", "markdown"]


def listener(name):
    """A Service whose pods an unknown operator may make."""
    return [resource("example.com/v1", "Listener", name), service(f"el-{name}", {"el": name})]


OPERATED = {"a.yaml": text(workload(), service(), *(o for n in NAMES for o in listener(n)))}


def test_errors_come_first_and_notes_are_folded(write, cli):
    write(NOTES | {"mail.yaml": WARNING, "web.yaml": ERROR})
    lines = cli("check").stdout.splitlines()
    heads = [line.partition("[")[0] for line in lines if "]: " in line]
    assert heads == ["error", "warning", "note"]
    assert "  --> api.yaml:33:17 (the first of 5 notes)" in lines
    assert lines[-1].startswith("Found 1 error, 1 warning, 5 notes")


@pytest.mark.parametrize("form", FOR_PEOPLE)
@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        ([], 1),
        (["--strict", "--show-gaps"], 1),
        (["--show-notes"], 5),
        (["--fail-on", "note"], 5),
        (["--select", "target-port-undeclared"], 5),
        (["--select", "port"], 5),
    ],
)
def test_notes_that_are_asked_for_are_shown(write, cli, form, flags, shown):
    write(NOTES)
    assert cli("check", "--format", form, *flags).stdout.count("goes to port 9000") == shown


@pytest.mark.parametrize("form", sorted(set(BUILT_IN) - set(FOR_PEOPLE)))
def test_machines_get_every_entry(write, cli, form):
    write(NOTES | OPERATED)
    output = cli("check", "--format", form).stdout
    assert all(f"Service shop/{name} goes to port 9000" in output for name in NAMES)
    assert form == "gitlab" or all(f"Service shop/el-{name}" in output for name in NAMES)


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_a_cause_is_listed_once_whichever_objects_have_it(write, cli, form):
    write(OPERATED)
    output = cli("check", "--format", form).stdout.replace("*", "")
    assert output.count("an operator may make") == output.count("kubectl get pods") == 1
    assert "5 because an operator may make" in output
    assert ("el-api" in output, "el-edge" in output) == (True, False)


@pytest.mark.parametrize("form", FOR_PEOPLE)
@pytest.mark.parametrize("flag", ["--show-gaps", "--strict"])
def test_each_gap_is_named_when_asked_for_or_failing(write, cli, form, flag):
    write(OPERATED)
    output = cli("check", "--format", form, flag).stdout
    assert all(f"Service/shop/el-{name}" in output for name in NAMES)
    assert ("5 failing --strict" in output) == (flag == "--strict")


def test_strict_leaves_advisory_gaps_folded(write, cli):
    write({"a.yaml": text(workload(), service(), ingress())})
    run = cli("check", "--strict")
    assert (run.code, "[Ingress/" in run.stdout) == (0, False)
    assert "[Ingress/shop/site]" in cli("check", "--show-gaps").stdout


REASON = "it is a fixture"


@pytest.fixture
def render(write, tmp_path):
    """Of a report in which nothing deploys `web.yaml`, nor a copy of the cluster."""
    write(NOTES | {"web.yaml": ERROR})
    report = check(Request(paths=[tmp_path], root=tmp_path), Registry())
    *notes, error = report.results
    *files, last = report.coverage.files
    report = replace(
        report,
        results=[*notes, replace(error, level=Level.NOTE, unused=REASON)],
        clusters=[*report.clusters, replace(report.clusters[0], name="old", unused=REASON)],
        coverage=replace(report.coverage, files=[*files, replace(last, unused=REASON)]),
    )
    formats = {form.name: form for form in cluster_auditor_formats()}
    return lambda form: formats[form].render(report, False)


@pytest.mark.parametrize("form", BUILT_IN)
def test_every_format_says_why_a_file_is_unused(render, form):
    assert REASON in render(form)


@pytest.mark.parametrize("form", FOR_PEOPLE)
def test_what_is_unused_is_counted_apart(render, form):
    output = render(form)
    assert "1 note in files that nothing deploys" in output
    assert "target-port-missing" not in output
    assert "in 1 cluster." in output
    assert "Coverage: nothing deploys 1 file." in output


def test_json_has_the_reason(render):
    report = json.loads(render("json"))
    assert [found["unused"] for found in report["findings"]] == [None] * 5 + [REASON]
    assert [cluster["unused"] for cluster in report["clusters"]] == [None, REASON]


def test_coverage_says_what_fetching_would_complete(write, cli):
    chart = {"apiVersion": "v2", "name": "web", "version": "1.0.0"}
    chart["dependencies"] = [{"name": "db", "version": "1.0.0", "repository": "https://a.invalid"}]
    write({"web/Chart.yaml": text(chart), "web/templates/a.yaml": text(workload())})
    assert cli("check").stdout.splitlines()[-2] == "Coverage: `--fetch` would complete 1 unit."


def test_the_test_values_of_a_chart_are_not_counted_as_charts(write, cli):
    chart = {"apiVersion": "v2", "name": "web", "version": "1.0.0"}
    values = {f"web/ci/{name}-values.yaml": "size: 1" for name in ("a", "b")}
    write({"web/Chart.yaml": text(chart), "web/templates/a.yaml": text(workload()), **values})
    assert "Coverage: nothing deploys 2 values sets." in cli("check").stdout
