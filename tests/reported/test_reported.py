"""Faults from public bug reports, and healthy look-alikes; `README.md` gives the form."""

from pathlib import Path

import pytest

from auditor.documents.parsing import parse_one
from auditor.documents.source import SourceFile
from tests.conftest import where
from tests.remembering import copy_of

CASES = {path.parent.name: path.parent for path in Path(__file__).parent.glob("cases/*/case.yaml")}
LEVELS = ["note", "warning", "error"]
MISSED = {
    "hardening-role-turns-forwarding-off": "the defaults of a role that is absent are not known",
    "calico-ipip-with-vxlan-backend": "it is a warning, as kubespray does not refuse it",
    "calico-tunnel-mtu-above-underlay": "neither MTUs nor the output of `ip addr` are read",
    "host-resolver-points-back-at-coredns": "these are kubespray's defaults, and mostly work",
    "rp-filter-wildcard-hits-cilium-interfaces": "rp_filter is not modelled",
    "pool-holds-a-node-address": "it is a note, as a pool of only that address may be meant",
    "metallb-variables-from-before-config": "it is a warning, like any variable that is not read",
    "generated-config-map-misses-the-namespace": "the ConfigMaps that pods need are not checked",
    "operator-values-keep-calico-default-pool": "it is a warning, as for any pool out of range",
}


def described(name):
    text = (CASES[name] / "case.yaml").read_text()
    return parse_one(SourceFile("case.yaml", text)).data


def faults():
    for name in sorted(CASES):
        if (CASES[name] / "broken").is_dir():
            missed = [pytest.mark.xfail(reason=MISSED[name], strict=True)] if name in MISSED else []
            yield pytest.param(name, marks=missed)


@pytest.fixture
def run(cli, monkeypatch):
    def run_case(name, state):
        monkeypatch.chdir(copy_of(CASES[name]) / state)
        done = cli("check", "--root=.", "--format", "json", *described(name).get("args", ()))
        assert done.report["failures"] == []
        return done.findings

    return run_case


@pytest.mark.parametrize("name", sorted(CASES))
def test_fixed_input_is_quiet(run, name):
    assert [found["message"] for found in run(name, "fixed") if found["level"] != "note"] == []


@pytest.mark.parametrize("name", list(faults()))
def test_fault_is_blamed_on_its_line_and_named(run, name):
    case = described(name)
    texts = [
        " ".join([found["message"], found["help"] or "", *(place["message"] for place in places)])
        for found in run(name, "broken")
        for places in [[found["location"], *found["related"]]]
        if LEVELS.index(found["level"]) >= LEVELS.index(case["level"])
        and where(found["location"]) in case["at"]
    ]
    assert any(all(word in text for word in case["mentions"]) for text in texts), texts


def test_a_sharing_key_written_as_a_label_is_one_finding(run):
    (found,) = run("sharing-key-written-as-label", "broken")
    assert "is a label" in found["message"]
