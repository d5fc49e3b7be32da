import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.testing import check_samples

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "integrations" / "example-plugin"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python with the example installed in a folder of its own."""
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site, EXAMPLE]
    subprocess.run(install, check=True, capture_output=True)
    search = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": search}
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=site, env=environment, capture_output=True, text=True)

    return run


def test_command_finds_it_through_the_entry_point(python):
    sample = "acme_auditor/samples/acme/single-rack/broken"
    done = python("-m", "auditor", "check", "--format", "line", "--root", sample, sample)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout == (
        f"{sample}/db.yaml:11:7: warning[acme/single-rack]: "
        "Deployment shop/db can run only in rack r1\n"
    )


def test_explain_shows_its_samples(python):
    page = python("-m", "auditor", "explain", "acme/single-rack").stdout
    assert "-node3 r2 disk=hdd\n+node3 r2 disk=ssd\n" in page


def test_its_own_tests_pass(python):
    done = python(
        "-m", "pytest", "--disable-plugin-autoload", "-pno:cacheprovider", EXAMPLE / "tests"
    )
    assert "8 passed" in done.stdout


GIVEN = "ok: Acme gives it 192.0.2.20 from pool hall"
ANNOUNCED = "ok: Acme announces it over layer 2"


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("pool-unannounced/fixed", [GIVEN, ANNOUNCED]),
        ("pool-unannounced/broken", [GIVEN, "broken: load-balancer-pool-unannounced"]),
        ("request-refused/broken", ["broken: load-balancer-request-refused", "unknown"]),
    ],
)
def test_trace_goes_through_its_balancer(python, sample, expected):
    folder = f"acme_auditor/samples/load-balancer-{sample}"
    done = python("-m", "auditor", "trace", "web", folder, "--root", folder, "--format", "json")
    hops = [hop for trace in json.loads(done.stdout)["traces"] for hop in trace["hops"]]
    said = [
        "unknown"
        if hop["state"] == "unknown"
        else f"{hop['state']}: {hop['rule'] or hop['summary']}"
        for hop in hops
        if hop["stage"] in ("address", "announcement")
    ]
    assert said == expected


def test_it_imports_only_the_public_api():
    trees = (ast.parse(path.read_text()) for path in EXAMPLE.glob("acme_auditor/*.py"))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names}
    assert {m for m in modules if m.startswith("auditor")} == {"auditor.api", "auditor.network"}


def test_helper_takes_a_change_rule():
    assert check_samples("node-port-changes", ROOT / "samples").rule.id == "node-port-changes"


@pytest.mark.parametrize(
    ("both", "complaint"),
    [("fixed", "broken should give .* but gives nothing"), ("broken", "fixed should give nothing")],
)
def test_helper_says_which_sample_is_wrong(tmp_path, both, complaint):
    rule = "target-port-missing"
    for state in ("broken", "fixed"):
        shutil.copytree(ROOT / "samples" / rule / both, tmp_path / rule / state)
    with pytest.raises(AssertionError, match=complaint):
        check_samples(rule, tmp_path)


def test_helper_says_that_the_plugin_is_missing(tmp_path):
    with pytest.raises(AssertionError, match="is its plugin installed"):
        check_samples("acme/single-rack", tmp_path)
