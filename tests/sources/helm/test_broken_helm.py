"""A helm that fails makes the audit incomplete: no pass, no finding, and nothing cached."""

import json
import os
import shutil
import sys

import pytest

from auditor.external.allowance import Allowance
from auditor.sources.units import LateFailures
from tests.sources.helm.support import FAULTY, SERVICE, blame, chart

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the shims are shell scripts")

BREAKAGES = {
    "no version set": ("echo 'No version is set'; exit 126", "does not work: No version is set"),
    "killed": ("kill -9 $$", "does not work"),
    "unknown flag": ("echo 'Error: unknown flag' >&2; exit 1", "does not work: Error: unknown"),
    "stalled": ("exec sleep 100", "no result after"),
    "silent": ("exit 0", "does not work"),
}


@pytest.fixture
def shim(tmp_path_factory, monkeypatch):
    """Puts first on PATH a helm that never changes, and sets what it does before the real one."""
    folder, real = tmp_path_factory.mktemp("shim"), shutil.which("helm")
    (folder / "helm").write_text(f'#!/bin/sh\n. "{folder}/before"\nexec "{real}" "$@"\n')
    (folder / "helm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return (folder / "before").write_text


@pytest.mark.parametrize("when", ["true", '[ "$1" = template ]'], ids=["always", "on rendering"])
@pytest.mark.parametrize(("script", "cause"), BREAKAGES.values(), ids=BREAKAGES)
def test_a_failure_gives_exit_2_and_is_not_cached(audit, shim, monkeypatch, when, script, cause):
    shim(f"if {when}; then {script}; fi")
    with monkeypatch.context() as patch:
        if "sleep" in script:
            patch.setattr(Allowance, "clock_seconds", 0.5)
        run = audit(FAULTY)
    assert (run.code, run.findings) == (2, [])
    assert cause in json.dumps(run.report["failures"])
    shim("")
    assert audit({}).verdicts == ["error service-selects-no-pods"]


def test_the_rest_is_reported_when_one_render_is_killed(audit, shim):
    shim('if [ "$2" = other ]; then kill -9 $$; fi')
    run = audit(FAULTY | chart("other", {"templates/service.yaml": SERVICE}))
    assert run.code == 2
    assert [found["rule"] for found in run.findings] == ["service-selects-no-pods"]
    assert "as if it was killed" in json.dumps(run.report["failures"])


def test_sarif_does_not_claim_success(write, cli, shim):
    write(FAULTY)
    shim("kill -9 $$")
    (run,) = json.loads(cli("check", "--format", "sarif").stdout)["runs"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_a_broken_helm_is_asked_once_for_all_charts(audit, shim, tmp_path):
    log = tmp_path / "calls.log"
    shim(f'echo "$1" >> "{log}"; exit 126')
    assert audit(chart("a") | chart("b") | chart("c") | chart("d")).code == 2
    assert log.read_text() == "version\n"


def test_a_failure_while_locating_fails_the_audit(audit, shim):
    shim('case "$*" in *--debug*) kill -9 $$;; esac')
    run = audit(FAULTY)
    assert (run.code, len(run.findings)) == (2, 1)


def test_a_failure_while_locating_gives_the_file_and_says_so(load, shim):
    shim('case "$*" in *--debug*) kill -9 $$;; esac')
    # With two lines that can write the field, only a render tells which did.
    template = SERVICE + "    {{- if false }}\n    app: other\n    {{- end }}\n"
    facts = load(chart("app", {"templates/service.yaml": template}))
    field = facts.only.spec["selector"]["app"]
    assert blame(field)[::2] == ("app/templates/service.yaml:1", "file")
    assert "as if it was killed" in field.trail()[0][1]
    assert [gap.failed for gap in facts.of(LateFailures)[0].gaps] == [True]
    shim("")
    assert blame(load({}).only.spec["selector"]["app"])[0] == "app/templates/service.yaml:7"
