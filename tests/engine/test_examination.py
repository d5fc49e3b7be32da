from auditor.api import Cluster, Level, rule
from auditor.engine.errors import Failures
from auditor.engine.results.examination import examine
from auditor.findings.rule import Rule
from tests.builders import service, text, workload


def test_rules_are_taken_one_at_a_time():
    """The language server gives up an outdated audit between two of them."""
    events = []

    class Rules(list):
        def __iter__(self):
            for each in super().__iter__():
                events.append("taken")
                yield each

    def check(cluster):
        events.append("run")
        return ()

    rules = Rules(rule(name, level=Level.NOTE)(check) for name in "ab")
    examine(rules, Cluster("", ()), None, Failures())
    assert events == ["taken", "run", "taken", "run"]


def test_a_finding_covers_no_other_object_of_its_template_line(audit):
    targets = {"one": "far_too_long_for_a_port", "two": "htp"}
    release = {"metadata": {"name": "{{ .Release.Name }}"}}
    run = audit(
        {
            "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
            "chart/templates/all.yaml": text(
                workload() | release, service(target="{{ .Values.target }}") | release
            ),
            "deploy.sh": "".join(
                f"helm install {name} ./chart --set target={target}\n"
                for name, target in targets.items()
            ),
        }
    )
    assert sorted(run.verdicts) == ["error service-value-invalid", "error target-port-missing"]


def test_diff_runs_a_rule_once_on_each_side(diff, monkeypatch):
    runs, run = [], Rule.run
    monkeypatch.setattr(Rule, "run", lambda rule, *sides: runs.append(rule.id) or run(rule, *sides))
    diff([workload(), service()], [workload(), service(type="NodePort")])
    assert runs.count("target-port-missing") == 2
