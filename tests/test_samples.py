from pathlib import Path

import pytest

from auditor.engine.registry import Registry
from scripts import rule_pages

SAMPLES = Path(__file__).parent.parent / "samples"
RULES = Registry().rules


def run_sample(cli, samples, rule, state):
    """A change rule's sample has a third folder, `before`, from which both others are changes."""
    command = (
        ["diff", samples / rule / "before"]
        if RULES[rule].compares
        else ["check", "--root", samples / rule / state]
    )
    return cli(*command, samples / rule / state, "--format", "json")


@pytest.mark.parametrize("rule", RULES)
def test_broken_sample_gives_its_rule_alone(cli, samples, rule):
    run = run_sample(cli, samples, rule, "broken")
    assert [found["rule"] for found in run.findings] == [rule]


@pytest.mark.parametrize("rule", RULES)
def test_fixed_sample_is_clean(cli, samples, rule):
    run = run_sample(cli, samples, rule, "fixed")
    assert (run.code, run.summary) == (0, [])


@pytest.mark.parametrize("rule", RULES)
def test_explain_shows_the_page_and_the_change(cli, rule):
    page = cli("explain", rule).stdout
    assert RULES[rule].summary in page
    assert any(line[:1] in ("+", "-") for line in page.partition("```diff")[2].splitlines())


def test_every_sample_belongs_to_a_rule():
    assert {path.name for path in SAMPLES.iterdir()} == {*RULES, "showcase"}


def test_rule_reference_is_current():
    written = {path: path.read_text(encoding="utf-8") for path in rule_pages.FOLDER.iterdir()}
    assert written == rule_pages.pages(), "run scripts/regenerate"


def test_showcase(cli, monkeypatch):
    monkeypatch.chdir(SAMPLES / "showcase")
    assert cli("check", "--format", "json").summary == [
        "error target-port-missing apps/web/overlays/prod/service.yaml:9",
        "error metallb-request-refused charts/edge/templates/service.yaml:7",
        "error service-selects-no-pods charts/edge/templates/service.yaml:10",
        "warning local-policy-podless-node platform/logs.yaml:34",
    ]
