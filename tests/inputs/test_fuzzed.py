"""Input on which a parser of ours once crashed, or would not have ended."""

from auditor_plugins.deployers.helmfile.templates.translation import UNKNOWN, translate
from auditor_plugins.deployers.scripts.programs.filters import _substitution
from tests.builders import TYPO


def test_sed_leaves_a_line_that_would_grow_to_gigabytes():
    line = "a" * 50_000
    assert _substitution(".", "&" * 1000, "g", False).apply(line)[0] == line


def test_a_makefile_of_nested_references_is_given_up(audit):
    nested = "$(" * 30_000
    run = audit({"typo.yaml": TYPO, "Makefile": f"all:\n\tkubectl apply -f {nested}\n"})
    assert any("too many to follow" in gap["reason"] for gap in run.not_checked)
    assert run.report["failures"] == []


def test_a_helmfile_action_that_is_nested_too_deeply_is_unknown():
    assert UNKNOWN in translate("a: {{ " + "(" * 5000 + " }}")


def test_a_jenkinsfile_is_read_past_an_open_quote_and_many_backslashes(audit):
    steps = 'sh "' + "\\" * 200 + "\nsh 'kubectl apply -f https://example.com/a.yaml'\n"
    run = audit({"typo.yaml": TYPO, "Jenkinsfile": steps})
    assert any("example.com" in gap["subject"] for gap in run.not_checked)
