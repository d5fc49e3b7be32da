from tests.engine.test_index import process
from tests.objects import service, text, workload


def test_plain_manifests_import_no_renderer(tmp_path):
    (tmp_path / "all.yaml").write_text(text(workload(), service()))
    _, modules = process("check", tmp_path)
    renderers = ("helm.", "kustomize.", "flux", "argocd", "release_values")
    prefixes = (*(f"auditor_plugins.{name}" for name in renderers), "auditor.external.processes")
    assert "auditor_plugins.helm" in modules
    assert [module for module in modules if module.startswith(prefixes)] == []
