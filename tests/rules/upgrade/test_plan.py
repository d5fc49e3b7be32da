import re

import pytest

from auditor_plugins.sources.helm.rendering import Job
from tests.builders import resource, text
from tests.rules.change.inventories import inventory, kubeadm

VARIABLES = "inventory/group_vars/k8s_cluster/k8s-cluster.yml"


def between(old, new):
    return "--kubespray-version", old, "--to-kubespray", new


def goals(run):
    return [step["to"] for step in run.report["plan"]]


def of_rule(run, rule, key="help"):
    return [(found["step"], found[key]) for found in run.findings if found["rule"] == rule]


def tasks(run):
    return [[task["text"] for task in step["tasks"]] for step in run.report["plan"]]


def test_each_edit_comes_before_the_step_that_needs_it(upgrade):
    run = upgrade(inventory("kube_version: v1.30.4"), *between("2.26", "2.30"))
    assert goals(run) == [f"kubespray 2.{minor}" for minor in range(27, 31)]
    assert of_rule(run, "kubespray-version-unsupported") == [
        (2, "write `1.30.4`"),
        (3, "write `1.31.14`"),
        (4, "write `1.32.11`"),
    ]
    assert len({found["fingerprint"] for found in run.findings}) == len(run.findings)


def test_a_raised_pin_brings_its_removed_apis(upgrade):
    cron = {"cron.yaml": text(resource("batch/v1beta1", "CronJob", "nightly"))}
    run = upgrade(inventory("kube_version: v1.24.6") | cron, *between("2.20.0", "2.24"))
    assert of_rule(run, "api-version-unserved", "level") == [(3, "error")]


def test_kubernetes_moves_with_kubespray_and_then_alone(upgrade):
    flags = *between("2.29.1", "2.31"), "--to-kubernetes", "1.35"
    run = upgrade(inventory("kube_version: 1.32.10"), *flags)
    assert [step[0] for step in tasks(run)] == [
        f"Set `kube_version: {version}`" for version in ("1.33.7", "1.34.7", "1.35.4")
    ]
    assert ["Ansible" in str(step) for step in tasks(run)] == [False, True, False]
    assert of_rule(run, "proxy-mode-deprecated", "level") == [(3, "note")]
    assert run.code == 0


def test_kubernetes_alone_is_planned_without_an_inventory(upgrade):
    run = upgrade({"kubeadm.yaml": text(kubeadm())}, "--to-kubernetes", "1.33")
    assert goals(run) == ["Kubernetes 1.31", "Kubernetes 1.32", "Kubernetes 1.33"]


def test_a_cluster_joins_at_its_own_step(upgrade):
    files, config = {}, ""
    for name, release in (("old", "2.28.1"), ("young", "2.30.0")):
        files |= {f"{name}/{path}": content for path, content in inventory().items()}
        config += f'[clusters.{name}]\npaths = ["{name}"]\nkubespray-version = "{release}"\n'
    run = upgrade(files | {"cluster-auditor.toml": config}, "--to-kubespray", "2.31")
    assert [step["clusters"] for step in run.report["plan"]] == [["old"], ["old"], ["old", "young"]]
    assert (run.code, run.report["failures"]) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "variables"),
    [
        ("2.26.0", "2.31.0", {}),
        ("2.26.0", "2.27.0", {}),
        ("2.16.0", "2.31.0", {}),
        ("2.16.0", "2.31.0", {"kube_network_plugin": "cilium"}),
        ("2.27.1", "2.28.1", {"kube_vip_version": "v0.8.0", "helm_version": "v3.1.0"}),
        ("2.27.0", "2.28.0", {"kube_network_plugin": "cilium"}),
        ("2.18.2", "2.31.0", {"kube_version": "v1.22.8", "containerd_version": "1.5.8"}),
        ("2.22.2", "2.29.1", {"calico_version": "v3.23.3", "runc_version": "v1.1.4"}),
    ],
)
def test_the_advice_passes_check_at_the_target(upgrade, audit, old, new, variables):
    def written():
        return "".join(f"{name}: {value}\n" for name, value in variables.items()) or "a: b"

    variables = dict(variables)
    run = upgrade(inventory(written()), *between(old, new))
    for found in run.findings:
        if found["rule"] == "kubespray-default-changes":
            variables |= re.findall(r"`(\w+): ([^`]+)`", found["help"] or "")
        elif found["rule"] == "kubespray-version-unsupported":
            variables[re.search(r"`(\w+):", found["message"])[1]] = found["help"].split("`")[1]
    assert variables
    after = audit(inventory(written()), "--kubespray-version", new)
    assert [found["message"] for found in after.findings if found["level"] != "note"] == []


@pytest.mark.parametrize(
    ("variables", "refused"),
    [
        ("containerd_version: 1.6.36", True),
        ("containerd_version: v2.2.3", True),
        ("calico_version: 3.28.1", True),
        ("helm_enabled: true\nhelm_version: 3.1.0", True),
        ("containerd_version: 2.2.3", False),
        ("containerd_version: 2.2.40", False),  # the branch may have gained it
        ("containerd_version: 1.6.36\ncontainer_manager: crio", False),
        ("containerd_version: 1.6.36\ncontainerd_archive_checksum: abc", False),
        ("calico_version: 3.28.1\nkube_network_plugin: flannel", False),
        ("helm_version: 3.1.0", False),
    ],
)
def test_a_pin_needs_a_checksum(audit, variables, refused):
    flags = "--kubespray-version", "2.31", "--select", "kubespray-version-unsupported"
    assert len(audit(inventory(variables), *flags).findings) == refused


@pytest.mark.parametrize(
    ("variables", "release", "refused"),
    [
        ("kubeadm_patches: {enabled: false}", "2.27", True),
        ("kubeadm_patches: {enabled: false}", "2.26", False),
        ("kubeadm_patches: [{target: etcd, patch: {}}]", "2.27", False),
        ("kubelet_custom_flags: --v=2", "2.27", True),
        ("kubelet_custom_flags: --v=2", "2.26", False),
        ('kubelet_custom_flags: \'{{ lookup("env", "A") }}\'', "2.27", False),
        ("kube_apiserver_enable_admission_plugins: ['A,B']", "2.21", True),
        ("kube_apiserver_enable_admission_plugins: [A, B]", "2.21", False),
    ],
)
def test_a_variable_changes_its_form(audit, variables, release, refused):
    flags = "--kubespray-version", release, "--select", "kubespray-variable-wrong-type"
    assert len(audit(inventory(variables), *flags).findings) == refused


CILIUM = "kube_network_plugin: cilium\n"


@pytest.mark.parametrize(
    ("variables", "old", "new", "expected"),
    [
        (CILIUM, "2.27", "2.28", ["warning action-required", "warning chart-bump-changes"]),
        (CILIUM + "cilium_remove_old_resources: true\ncilium_version: v1.16.5", "2.27", "2.28", []),
        (CILIUM, "2.24", "2.25", ["warning chart-bump-changes"]),
        (CILIUM, "2.25", "2.26", []),
        ("calico_version: v3.26.4", "2.27.1", "2.28", ["error component-step-unsupported"]),
        ("calico_version: v3.27.4", "2.27.1", "2.28", []),
        ("podsecuritypolicy_enabled: true", "2.20", "2.21", ["error action-required"]),
        ("podsecuritypolicy_enabled: true\nkube_version: v1.24.6", "2.20", "2.21", []),
        ("containerd_registries: {a: b}", "2.22", "2.23", ["warning action-required"]),
        ("containerd_registries: {a: b}", "2.23", "2.24", []),
    ],
)
def test_what_a_release_asks_for(upgrade, variables, old, new, expected):
    rules = "kubespray-action-required,kubespray-component-step-unsupported,chart-bump-changes"
    run = upgrade(inventory(variables), *between(old, new), "--select", rules)
    found = [verdict.replace("kubespray-", "") for verdict in run.verdicts]
    assert sorted(verdict for verdict in found if not verdict.startswith("note")) == expected


def test_markdown_is_a_checklist_in_order(write, cli):
    write(inventory("kube_version: v1.30.4"))
    shown = cli("upgrade", *between("2.26", "2.28"), "--format", "markdown").stdout
    order = "### Step 1 of 2", "2.27.1", "### Step 2 of 2", f"- [ ] <code>{VARIABLES}:1", "2.28.1"
    assert re.search(".*".join(map(re.escape, order)), shown, re.DOTALL)


def test_runs_that_differ_name_their_clusters(upgrade):
    files, config = {}, ""
    for name, pin in (("a", "1.33.7"), ("b", "1.34.3")):
        files |= {f"{name}/{k}": v for k, v in inventory(f"kube_version: {pin}").items()}
        config += f'[clusters.{name}]\npaths = ["{name}"]\n'
    run = upgrade(files | {"cluster-auditor.toml": config}, *between("2.30.0", "2.31"))
    ends = [task.partition("Kubernetes ")[2] for task in tasks(run)[0][-2:]]
    assert ends == ["1.33.7 (for a)", "1.34.3 (for b)"]


@pytest.mark.parametrize(
    ("data", "renders"), [("{{ .Chart.Name }}", 1), ("{{ .Capabilities.KubeVersion }}", 3)]
)
def test_only_a_chart_that_asks_is_rendered_for_each_step(upgrade, monkeypatch, data, renders):
    arguments, real = set(), Job.run
    monkeypatch.setattr(Job, "run", lambda job: arguments.update(job.arguments) or real(job))
    files = {
        "app/Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n",
        "app/templates/a.yaml": text(resource("v1", "ConfigMap", "a")) + f"\n# {data}\n",
    }
    run = upgrade(files, "--kubernetes-version", "1.31", "--to-kubernetes", "1.33")
    versions = [each for each in arguments if each.startswith("--kube-version")]
    assert (len(goals(run)), len(versions)) == (2, renders)
