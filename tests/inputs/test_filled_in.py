"""Text that is filled in before it is applied, also in a file inside a ConfigMap."""

import pytest

from tests.builders import config_map, text, workload

HEAD = "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n"


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        ("mode: {{ .Mode }}", []),
        ("mode: a: b\nclusterCIDR: {{ .Pods }}", ["error unreadable-input"]),
    ],
)
def test_a_template_is_not_checked_and_a_fault_is_still_one(check, lines, verdicts):
    run = check(config_map("kube-proxy", {"config.conf": HEAD + lines}))
    assert run.verdicts == verdicts
    assert ("it is a template" in run.stdout) == (not verdicts)


@pytest.mark.parametrize(
    ("name", "verdicts"), [("@NAME@", []), ("'@NAME@'", []), ("@web", ["error unreadable-input"])]
)
def test_a_name_between_at_signs_is_filled_in(audit, name, verdicts):
    template = f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n"
    assert audit({"a.yaml": template, "b.yaml": text(workload())}).verdicts == verdicts
