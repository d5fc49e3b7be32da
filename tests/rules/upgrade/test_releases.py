import pytest

from tests.builders import HEALTHY, node, pool, resource, text
from tests.rules.change.inventories import inventory, kubeadm
from tests.rules.change.test_services import LAN, balanced

CRON = text(resource("batch/v1beta1", "CronJob", "nightly"))


def between(old, new, rule):
    return "--kubespray-version", old, "--to-kubespray", new, "--select", rule


def warnings(run):
    return [found for found in run.findings if found["level"] != "note"]


def test_changed_default_comes_with_its_pins(upgrade):
    run = upgrade(inventory(), *between("2.18.2", "2.19.1", "upgrade"))
    assert [found["help"] for found in warnings(run)] == [
        "to keep what runs, set `calico_ipip_mode: Always`, `calico_network_backend: bird`, "
        "`calico_vxlan_mode: Never`"
    ]
    assert run.report["comparison"]["new"] == "kubespray 2.19.1"


@pytest.mark.parametrize(
    "variables",
    [
        "calico_ipip_mode: Always\ncalico_vxlan_mode: Never\ncalico_network_backend: bird\n",
        "kube_network_plugin: flannel\n",
    ],
)
def test_pinned_or_unused_default_is_quiet(upgrade, variables):
    assert warnings(upgrade(inventory(variables), *between("2.18.2", "2.19.1", "upgrade"))) == []


def test_block_size_used_to_follow_the_node_prefix(upgrade):
    run = upgrade(
        inventory("kube_network_node_prefix: 25\n"),
        *between("2.19.1", "2.20.0", "kubespray-default-changes"),
    )
    assert [found["help"] for found in warnings(run)] == [
        "to keep what runs, set `calico_pool_blocksize: 25`"
    ]


def test_running_pool_makes_one_finding_of_a_changed_default(upgrade):
    spec = {"cidr": "10.233.64.0/18", "ipipMode": "Always"}
    live = {
        "pool.yaml": text(
            resource("projectcalico.org/v3", "IPPool", "default-pool", None, spec=spec)
        )
    }
    rules = "upgrade,kubespray-calico-pool-differs"
    run = upgrade(inventory() | live, *between("2.18.2", "2.19.1", rules))
    assert [found["rule"] for found in warnings(run)] == ["kubespray-calico-pool-differs"]


@pytest.mark.parametrize(("variables", "expected"), [("a: b\n", 1), ("kube_version: v1.24.6\n", 0)])
def test_kubespray_moves_kubernetes_unless_pinned(upgrade, variables, expected):
    dump = node("node1")
    dump["status"]["nodeInfo"] = {"kubeletVersion": "v1.24.6"}
    files = inventory(variables) | {"cron.yaml": CRON, "nodes.yaml": text(dump)}
    run = upgrade(files, *between("2.20.0", "2.21.0", "api-version-unserved"))
    assert run.verdicts == ["error api-version-unserved"] * expected


def test_check_at_the_new_release_agrees(audit):
    flags = "--kubespray-version", "2.21.0", "--select", "api-version-unserved"
    assert audit(inventory() | {"cron.yaml": CRON}, *flags).verdicts == [
        "error api-version-unserved"
    ]


def test_target_beats_the_config_file(upgrade):
    config = '[clusters.prod]\npaths = ["."]\nkubernetes-version = "1.24"\n'
    files = {"cron.yaml": CRON, "cluster-auditor.toml": config}
    run = upgrade(files, "--to-kubernetes", "1.25", "--select", "upgrade,api-version-unserved")
    assert run.verdicts == ["error api-version-unserved"]


def test_unknown_present_kubernetes_is_said(upgrade):
    run = upgrade({"cron.yaml": CRON}, "--to-kubernetes", "1.25")
    assert "error api-version-unserved" in run.verdicts
    assert "whether the upgrade skips a release" in [entry["what"] for entry in run.not_checked]


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("1.31", None),
        ("1.30.0", None),
        ("1.33", None),
        ("1.99", "skips 1.31"),
        ("1.29", "is a downgrade"),
    ],
)
def test_kubernetes_step(upgrade, target, problem):
    run = upgrade(
        {"kubeadm.yaml": text(kubeadm())}, "--to-kubernetes", target, "--select", "upgrade"
    )
    assert [problem in found["message"] for found in run.findings] == [True] * bool(problem)


def test_skipped_kubespray_release_is_one_finding(write, cli):
    pin = "collections: [{{name: kubernetes_sigs.kubespray, version: {}}}]"
    for side, release in (("old", "2.24.1"), ("new", "2.26.0")):
        files = inventory() | {"requirements.yml": pin.format(release)}
        write({f"{side}/{path}": content for path, content in files.items()})
    run = cli("diff", "old", "new", "--format", "json", "--select", "upgrade-step-unsupported")
    assert ["kubespray 2.24.1 to 2.26.0" in found["message"] for found in run.findings] == [True]


def test_kubernetes_beyond_the_release(upgrade):
    flags = "--kubespray-version", "2.26.0", "--to-kubernetes", "1.31", "--select", "upgrade"
    assert upgrade(inventory(), *flags).verdicts == ["error kubespray-kubernetes-unsupported"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("0.14.5", "0.14.8", []),
        ("0.14.8", "0.14.9", ["warning metallb-behaviour-changes"]),
        ("0.14.9", "0.15.2", ["note metallb-behaviour-changes"]),
    ],
)
def test_metallb_behaviour(upgrade, old, new, expected):
    eager = pool("eager", "192.0.2.32/28", serviceAllocation={"priority": 1})
    files = {"all.yaml": text(LAN, eager, balanced(address="192.0.2.12"))}
    flags = "--metallb-version", old, "--to-metallb", new, "--select", "change,upgrade"
    assert upgrade(files, *flags).verdicts == expected


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "upgrade needs --to-kubespray"),
        (("--to-metallb", "0.15"), "give it with --metallb-version"),
        (("--to-kubespray", "latest"), "neither a kubespray checkout nor a version"),
    ],
)
def test_bad_usage(upgrade, flags, message):
    run = upgrade(inventory() | {"web.yaml": HEALTHY}, *flags)
    assert (run.code, message in run.stderr) == (2, True)


def test_without_an_inventory_there_is_no_kubespray_to_upgrade(upgrade):
    run = upgrade({"web.yaml": HEALTHY}, "--to-kubespray", "2.30")
    assert (run.code, "no kubespray inventory" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("variables", "target", "expected"),
    [
        ("ingress_nginx_enabled: true", "2.31.0", ["warning kubespray-variable-ignored"]),
        ("kube_network_plugin: calico", "2.18.2", []),  # no downgrade from the newest
    ],
)
def test_from_an_unknown_release_only_the_target_is_judged(upgrade, variables, target, expected):
    run = upgrade(inventory(variables), "--to-kubespray", target)
    assert run.verdicts == expected
    assert run.report["comparison"]["old"] == "the present kubespray"
    assert [entry["subject"] for entry in run.not_checked] == ["Release/kubespray"]


def test_a_release_that_is_assumed_is_called_so(upgrade):
    run = upgrade(inventory("kube_version: v1.25.6"), "--to-kubespray", "2.22.2")
    assert run.report["comparison"]["old"] == "an assumed kubespray 2.21.0"


LEGACY = "metallb_enabled: true\nkube_proxy_strict_arp: true\nmetallb_ip_range: [192.0.2.0/28]\n"


@pytest.mark.parametrize(
    ("target", "expected"), [("0.13.9", ["error kubespray-metallb-unsupported"]), ("0.12.1", [])]
)
def test_metallb_must_read_what_kubespray_writes(upgrade, target, expected):
    run = upgrade(inventory(LEGACY), "--kubespray-version", "2.21.0", "--to-metallb", target)
    assert run.verdicts == expected


def test_a_version_that_cannot_stay_is_not_offered_as_a_pin(upgrade):
    run = upgrade(inventory(LEGACY), *between("2.21.0", "2.22.2", "kubespray-default-changes"))
    (found,) = run.findings
    assert "metallb_version" in found["message"]
    assert ("metallb" in found["help"], "kube_version: v1.25.6" in found["help"]) == (False, True)


def test_a_version_that_only_loses_its_v_has_not_changed(upgrade):
    run = upgrade(inventory(LEGACY), *between("2.27.1", "2.28.1", "kubespray-default-changes"))
    assert "`calico_version`" in run.stdout
    assert "`metallb_version`" not in run.stdout


def test_from_an_unknown_metallb_only_the_target_is_judged(upgrade):
    pools = "address-pools: [{name: lan, protocol: layer2, addresses: [192.0.2.0/28]}]"
    config = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "config", "namespace": "metallb-system"},
        "data": {"config": pools},
    }
    run = upgrade({"pools.yaml": text(config)}, "--to-metallb", "0.14.9")
    assert run.verdicts == ["error metallb-config-ignored"]
    assert [entry["subject"] for entry in run.not_checked] == ["Release/metallb"]
