"""Fixes in every kind of input, and in lines that more than the finding depends on."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.adoption.test_fix import MENDED, PODS, SAVED, SERVICE
from tests.builders import ingress, port, service, text, workload
from tests.inputs.samples import CHECK_RULES, SAMPLES

SNAPSHOTS = Path(__file__).parents[1] / "snapshots" / "samples"
CHART = "apiVersion: v2\nname: web\nversion: 1.0.0\n"


def contents():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def offers_a_fix(rule):
    return any("\n  fix: " in path.read_text() for path in SNAPSHOTS.glob(f"{rule}.txt"))


@pytest.mark.parametrize("rule", list(filter(offers_a_fix, CHECK_RULES)))
def test_sample_is_corrected_by_its_fix(audit, rule):
    shutil.copytree(SAMPLES / rule / "broken", ".", dirs_exist_ok=True)
    expected = contents()
    (found,) = audit({}).findings
    at = found["fix"]["location"]
    lines = expected[at["path"]].decode().split("\n")
    line = lines[at["line"] - 1]
    start, end = line[: at["column"] - 1], line[at["endColumn"] - 1 :]
    lines[at["line"] - 1] = start + found["fix"]["replacement"] + end
    expected[at["path"]] = "\n".join(lines).encode()
    assert audit({}, "--fix").summary == []
    assert contents() == expected


def test_json(audit):
    def source(target):
        return json.dumps(service(target=target), indent="\t")

    assert audit({"pods.yaml": text(workload()), "a.json": source("htpp")}, "--fix").summary == []
    assert Path("a.json").read_text() == source("http")


def overlays(**names):
    """One Service that targets `htpp`, and an overlay for each name of the pods' port."""
    files = {
        ".git/HEAD": "",
        "base/kustomization.yaml": "resources: [service.yaml]",
        "base/service.yaml": text(service(target="htpp")),
    }
    for overlay, name in names.items():
        files[f"{overlay}/kustomization.yaml"] = "resources: [../base, pods.yaml]"
        files[f"{overlay}/pods.yaml"] = text(workload(ports=[port(name, 8080)]))
    return files


def test_base_is_fixed_once_for_all_its_overlays(audit):
    assert audit(overlays(prod="http", stage="http"), "--fix").summary == []
    assert Path("base/service.yaml").read_text() == text(service())


@pytest.mark.parametrize(
    "narrowing", [[], ["prod"], ["prod", "--root", "."], ["--cluster", "prod"]], ids=" ".join
)
def test_base_that_is_right_for_another_overlay_stays(audit, narrowing):
    run = audit(overlays(prod="http", stage="htpp"), "--fix", *narrowing)
    assert run.verdicts == ["error target-port-missing"]
    assert Path("base/service.yaml").read_text() == text(service(target="htpp"))


def test_narrow_run_fixes_only_what_it_reports(audit):
    other = text(workload("api"), service("api", target="htpp"))
    audit({"web.yaml": text(workload(), service(target="htpp")), "api.yaml": other})
    assert audit({}, "web.yaml", "--fix").summary == []
    assert Path("api.yaml").read_text() == other


@pytest.mark.parametrize(
    "body",
    [
        "metadata: {name: &app wbe, namespace: shop}\nspec:\n  selector: {app: *app}",
        "spec:\n  selector: {app: &app wbe}\n  PORTS\nmetadata: {name: *app, namespace: shop}",
    ],
)
def test_anchored_value_stays_since_it_also_names_the_service(audit, body):
    body = body if "PORTS" in body else f"{body}\n  PORTS"
    source = f"apiVersion: v1\nkind: Service\n{body}\n".replace("PORTS", "ports: [{port: 8080}]")
    run = audit({"pods.yaml": text(workload()), "service.yaml": source}, "--fix")
    assert [found["fix"] for found in run.findings] == [None]
    assert Path("service.yaml").read_text() == source


def test_chart_value_stays_if_something_else_needs_it(audit):
    template = text(workload(), service("X"), ingress("wbe")).replace("X", "{{ .Values.name }}")
    files = {"Chart.yaml": CHART, "values.yaml": "name: wbe\n", "templates/all.yaml": template}
    run = audit(files, "--fix")
    assert Path("values.yaml").read_text() == "name: wbe\n"
    assert "not fixed, since it also changes Service shop/wbe" in run.stderr


@pytest.mark.parametrize("tool", ["git apply --unidiff-zero", "patch --binary -p1"])
@pytest.mark.parametrize("form", ["plain", "crlf", "bom", "no final newline"])
def test_preview_applies(write, cli, tool, form):
    if not shutil.which(tool.split()[0]):
        pytest.skip(f"`{tool}` is not installed")

    def saved(source):
        return SAVED[form](source.replace("  # port-of é😀", "\t"))

    write({"pods.yaml": PODS, "my service.yaml": saved(SERVICE)})
    run = cli("check", "--fix", "--dry-run")
    subprocess.run(tool.split(), input=run.stdout.encode(), check=True)
    assert Path("my service.yaml").read_bytes() == saved(MENDED)
    assert "only --fix" not in run.stderr


def test_preview_that_hides_a_secret_says_that_it_does_not_apply(write, cli):
    write({"pods.yaml": PODS, "service.yaml": SERVICE.replace("# port-of", "# token=hunter2")})
    run = cli("check", "--fix", "--dry-run")
    assert "hunter2" not in run.stdout
    assert "service.yaml: its patch hides or recodes text" in run.stderr
