"""What holds for the samples when less is known of them, or more."""

from functools import reduce
from itertools import cycle
from operator import getitem

import pytest
import yaml

from auditor.findings.finding import Level
from auditor.model.resources import UNKNOWN_NAMESPACE
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor_plugins.deployers.helmfile.templates.translation import UNKNOWN as UNKNOWN_VALUE
from tests.builders import service, text, workload
from tests.inputs.orders import is_plain
from tests.inputs.samples import CHECK_RULES, SAMPLES, audited, files_in, lay_out, sample
from tests.route_builders import remote_chart

FIXED = {rule: files_in(SAMPLES / rule / "fixed") for rule in CHECK_RULES}
# Some rules have the same `fixed` sample.
HEALTHY_RULES = [*{repr(f): rule for rule, f in FIXED.items() if is_plain(f)}.values()]
PLAIN_RULES = [rule for rule in CHECK_RULES if is_plain(sample(rule))]
STAND_INS = [f(s) for s in (UNKNOWN_NAMESPACE, UNKNOWN, UNKNOWN_VALUE) for f in (str, str.lower)]
UNSEEN = "nothing outside these files"
# What would put these right is a step of deployment, a path or a setting, which no gap supplies.
NO_OBJECT_HELPS = ("cni-plugins-rival", "dns-cache-placeholder")
NO_OBJECT_HELPS += ("argocd-path-missing", "argocd-project-forbids", "flux-path-missing")
# These say that no pod of a namespace fits, which a chart there may change.
NEEDS_EVERY_POD = ("masquerade-hides-callers", "policy-port-undeclared", "policy-selects-no-pods")


def scalars(value, path=()):
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from scalars(child, (*path, key))
    elif path[-1] not in ("apiVersion", "kind"):
        yield path


def with_variable(documents, path, inside=""):
    holder = reduce(getitem, path[:-1], documents)
    old, middle = holder[path[-1]], len(str(holder[path[-1]])) // 2
    holder[path[-1]] = f"{old[:middle]}{inside}{old[middle + 1 :]}" if inside else "${LATER}"
    changed, holder[path[-1]] = text(*documents), old
    return changed


def is_text(documents, path):
    return isinstance(value := reduce(getitem, path, documents), str) and "\n" not in value


def is_excused(rule, path):
    # Many samples leave out their pods, which only an empty namespace of their own accounts for.
    return (rule, path[-1]) == ("service-selects-no-pods", "namespace")


@pytest.mark.parametrize("rule", HEALTHY_RULES)
def test_a_variable_in_a_healthy_input_raises_no_alarm(rule, tmp_path):
    """It may stand for the very value that it replaces."""
    folder = tmp_path / "input"
    for name, data in FIXED[rule].items():
        lay_out(FIXED[rule], folder)
        documents = list(yaml.load_all(data, yaml.CSafeLoader))
        for path in scalars(documents):
            (folder / name).write_text(with_variable(documents, path))
            report = audited(folder, traced=True)
            grave = [found for found in report.results if found.level > Level.NOTE]
            alarms = [found.message for found in grave if not is_excused(found.rule.id, path)]
            assert (alarms, report.failures) == ([], []), (name, path)


@pytest.mark.parametrize("rule", HEALTHY_RULES)
def test_no_text_is_judged_that_holds_one_of_our_stand_ins(rule, tmp_path):
    """Each stands for a part of a text, and a template may have put it in lower case."""
    stand_ins, alarms, folder = cycle(STAND_INS), [], tmp_path / "input"
    for name, data in FIXED[rule].items():
        lay_out(FIXED[rule], folder)
        documents = list(yaml.load_all(data, yaml.CSafeLoader))
        for path in (path for path in scalars(documents) if is_text(documents, path)):
            (folder / name).write_text(with_variable(documents, path, next(stand_ins)))
            report = audited(folder)
            grave = [found for found in report.results if found.level > Level.NOTE]
            alarms += [(path, it.message) for it in grave if not is_excused(it.rule.id, path)]
            assert report.failures == []
    assert alarms == []


def rests_on_absence(finding):
    return UNSEEN in (finding["assumption"] or "")


def configured(rule, line):
    """The sample's config file, with one more line for its cluster."""
    own = sample(rule).get("cluster-auditor.toml", b"[clusters.all]\n")
    return {"cluster-auditor.toml": own + f"{line}\n".encode()}


def places(run, keep=lambda _: True):
    return [(found["rule"], found["location"]) for found in run.findings if keep(found)]


@pytest.mark.parametrize("rule", CHECK_RULES)
def test_complete_closes_every_doubt_about_absence_and_hides_nothing(audit, rule):
    partial = audit(sample(rule), "--select", rule)
    complete = audit(configured(rule, "complete = true"), "--select", rule)
    assert places(complete, rests_on_absence) == []
    assert all(place in places(complete) for place in places(partial))


@pytest.mark.parametrize("rule", [rule for rule in CHECK_RULES if rule not in NO_OBJECT_HELPS])
def test_no_absence_is_reported_beside_a_gap_that_may_supply_anything(audit, rule):
    run = audit(sample(rule) | configured(rule, 'provided = ["*/*/*"]'), "--select", rule)
    assert places(run, rests_on_absence) == []


def with_unread_charts(files):
    documents = [
        found for data in files.values() for found in yaml.load_all(data, yaml.CSafeLoader) if found
    ]
    namespaces = {found.get("metadata", {}).get("namespace") for found in documents}
    return files | {"charts.yaml": text(*map(remote_chart, sorted(namespaces, key=str)))}


@pytest.mark.parametrize("rule", [rule for rule in PLAIN_RULES if rule != "unreadable-input"])
def test_an_unread_chart_hides_only_what_it_may_supply(audit, rule):
    alone = audit(sample(rule))
    beside = audit(with_unread_charts(sample(rule)))
    assert all(place in places(alone) for place in places(beside))
    assert all(place in places(beside) for place in places(alone, lambda found: found["fix"]))
    questions = [entry for entry in beside.not_checked if "chart" in entry["reason"]]
    asked_by_rules = [
        entry for entry in questions if not entry["subject"].startswith("HelmRelease")
    ]
    is_absence = any(map(rests_on_absence, alone.findings)) or rule in NEEDS_EVERY_POD
    assert places(beside) == places(alone) or is_absence or asked_by_rules


def bystanders(namespace):
    """Healthy objects of the kinds that most rules pass over."""
    kinds = {"one": "Deployment", "two": "DaemonSet", "task": "Job"}
    pods = (workload(name, kind=kind, namespace=namespace) for name, kind in kinds.items())
    services = service("one", namespace=namespace), service("two", namespace=namespace, target=8080)
    return text(*pods, *services)


@pytest.mark.parametrize("rule", PLAIN_RULES)
def test_healthy_objects_before_and_after_hide_no_fault(audit, rule):
    alone = audit(sample(rule)).summary
    around = {"0.yaml": bystanders("aaa"), "zz.yaml": bystanders("zzz")}
    assert audit(sample(rule) | around, "--select", rule).summary == alone
