"""Libraries that are slow to import wait until the input needs them."""

import subprocess
import sys

from tests.builders import HEALTHY
from tests.sources.helm.support import POD, SERVICE, chart


def imported_by_check():
    code = "import sys, auditor.cli.main as m; m.main(['check']); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_plain_manifests_import_no_slow_library(write):
    write({"all.yaml": HEALTHY})
    modules = imported_by_check()
    assert "ruamel.yaml" in modules
    assert modules.isdisjoint({"jinja2", "jsonschema", "psutil", "pygls", "re2", "yaml"})
    assert modules.isdisjoint({"difflib", "fractions", "gzip", "hashlib", "subprocess"})
    assert modules.isdisjoint({"importlib.metadata", "pyexpat", "tomllib"})


def test_healthy_manifests_import_nothing_that_traces_fixes_or_reads_other_input(write):
    """A new type of fact that every cluster gets belongs in `auditor/model/applications.py`."""
    write({"all.yaml": HEALTHY})
    waiting = (
        "auditor.engine.fixes",
        "auditor.engine.tracing",
        "auditor.network.path",
        "auditor_plugins.deployers.argocd.applications",
        "auditor_plugins.deployers.flux.releases",
        "auditor_plugins.deployers.generators.projects",
        "auditor_plugins.deployers.terraform.roots",
        "auditor_plugins.products.chart_versions.",
        "auditor_plugins.products.kubeadm.claims",
        "auditor_plugins.sources.distributions.",
        "auditor_plugins.sources.dumps.loading",
        "auditor_plugins.sources.kubespray.rules",
        "auditor_rules.cni",
        "auditor_rules.load_balancer.",
    )
    assert [name for name in imported_by_check() if name.startswith(waiting)] == []


def test_a_config_file_or_a_varied_chart_imports_no_infrastructure_rule(write, monkeypatch):
    monkeypatch.delenv("CLUSTER_AUDITOR_NO_VARY")
    files = chart("app", {"templates/pod.yaml": POD, "templates/service.yaml": SERVICE})
    write(files | {"cluster-auditor.toml": '[rules]\nselector = "warning"\n'})
    modules = imported_by_check()
    assert "auditor.engine.varying.trials" in modules
    assert [name for name in modules if name.startswith("auditor_rules.cni")] == []


def test_plain_manifests_import_no_renderer_and_no_loader_of_inventories(write):
    write({"inventory-service.yaml": HEALTHY})
    modules = imported_by_check()
    prefix = "auditor_plugins.sources."
    sources = [name.removeprefix(prefix) for name in modules if name.startswith(prefix)]
    assert "kubespray.discovery" in sources
    waiting = ("helm.", "kustomize.", "kubespray.facts", "kubespray.addons")
    assert [name for name in sources if name.startswith(waiting)] == []
