import json
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.api import InputError, Strength, Version, settings
from auditor_plugins.sources.kubespray.releases import table
from tests.sources.kubespray.conftest import HOSTS, VARS, inventory_of, line_of, listed_gaps

SCRIPT = Path(__file__).parents[3] / "scripts" / "derive_kubespray_facts.py"
DEFAULTS = "roles/kubespray_defaults/defaults/main.yml"
GITMODULES = '[submodule "k"]\n\tpath = k\n\turl = https://example.com/sigs/kubespray.git\n'


def git(*arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def release(number):
    return table.nearest(Version.parse(number))


def chosen(cluster):
    claim = cluster.setting(settings.KUBESPRAY_VERSION)
    return str(claim.value), claim.by, claim.strength


def test_the_table_has_every_series_from_2_16():
    minors = {each.version.minor for each in table.releases()}
    assert minors == set(range(16, max(minors) + 1))


@pytest.mark.parametrize(
    ("name", "before", "old", "since", "new"),
    [
        ("container_manager", "2.17", "docker", "2.18.0", "containerd"),
        ("calico_ipip_mode", "2.18", "Always", "2.19.0", "Never"),
        ("metallb_version", "2.21", "v0.12.1", "2.22.2", "v0.13.9"),
        ("kube_version", "2.27.0", "v1.31.4", "2.28.0", "1.32.5"),
    ],
)
def test_defaults_change_with_the_release(name, before, old, since, new):
    assert (release(before).defaults[name], release(since).defaults[name]) == (old, new)


def test_variables_come_and_go():
    names = ("metallb_ip_range", "metallb_config", "ingress_nginx_enabled")
    assert [release("2.21").knows(name) for name in names] == [True, False, True]
    assert [release("2.31").knows(name) for name in names] == [False, True, False]


@pytest.mark.parametrize("number", [str(each.version) for each in table.releases()])
def test_the_defaults_of_every_release_leave_nothing_unknown(configured, number):
    cluster = configured("metallb_enabled: true\nkube_vip_enabled: true", number)
    assert listed_gaps(cluster) == {}
    assert cluster.setting(settings.DNS_SERVICE_ADDRESSES).value == ("10.233.0.3",)
    kubernetes = cluster.setting(settings.KUBERNETES_VERSION)
    assert kubernetes.value.minor == Version.parse(number).minor + 4
    assert kubernetes.strength is Strength.DEFAULT
    assert cluster.setting(settings.METALLB_VERSION)


def test_a_computed_default_is_unknown_once_its_input_changes(configured):
    assert inventory_of(configured("", "2.28.0"))["coredns_version"].value == "1.11.3"
    assert not inventory_of(configured("kube_version: 1.30.1", "2.28.0"))["coredns_version"].known


@pytest.mark.parametrize(
    ("path", "text", "version", "line"),
    [
        (
            "requirements.yml",
            "collections:\n- name: https://example.com/a/kubespray\n  version: v2.24.1\n",
            "2.24.1",
            3,
        ),
        (
            "collections/requirements.yaml",
            "collections:\n- {name: a.b, version: 1.0.0}\n"
            "- {name: kubernetes_sigs.kubespray, version: 2.30}\n",
            "2.30",
            3,
        ),
        ("requirements.yml", "collections:\n- git+https://a/kubespray.git,release-2.25", "2.25", 2),
        (
            "Makefile",
            "# kubespray/kubespray:v2.20.0\nIMAGE = example.com/kubespray/kubespray:v2.26.0",
            "2.26.0",
            2,
        ),
        (".github/workflows/a.yml", "container: kubespray/kubespray:v2.27.1", "2.27.1", 1),
        (".gitmodules", GITMODULES + "\tbranch = release-2.23\n", "2.23", 1),
    ],
)
def test_the_repository_names_the_release(load, path, text, version, line):
    claim = load({"inventory/a/hosts.ini": HOSTS, path: text}).stated(settings.KUBESPRAY_VERSION)
    assert (str(claim.value), line_of(claim.at)) == (version, f"{path}:{line}")


def test_a_submodule_that_is_not_checked_out(write, load):
    write({".gitmodules": GITMODULES + "\tbranch = release-2.23\n"})
    git("init")
    git("update-index", "--add", "--cacheinfo", f"160000,{release('2.25.1').commit},k")
    git("commit", "-m", "pin")
    cluster = load({"inventory/hosts.ini": HOSTS}, root="inventory")
    assert chosen(cluster) == ("2.25.1", "the submodule's commit", Strength.EXPLICIT)


def test_a_vendored_copy_is_recognised_by_its_defaults_and_supplies_them(load):
    known = release("2.23.3")
    defaults = dict.fromkeys(known.declared, "") | known.defaults | {"nodelocaldns_ip": "10.9.9.9"}
    cluster = load(
        {
            "inventory/hosts.ini": HOSTS,
            f"vendor/kubespray/{DEFAULTS}": json.dumps(defaults),
            "vendor/kubespray/galaxy.yml": "version: 2.22.1",
        }
    )
    assert chosen(cluster)[:2] == ("2.23.3", "the copy of kubespray in vendor/kubespray/")
    assert cluster.setting(settings.DNS_CACHE_ADDRESSES).value == ("10.9.9.9",)


@pytest.mark.parametrize(
    ("kube_version", "version"),
    [("v1.27.5", "2.23.0"), ("v1.27.3", "2.23.3"), ("1.31.4", "2.29.1"), ("v1.12.0", "2.16.0")],
)
def test_kube_version_narrows_the_release(configured, kube_version, version):
    cluster = configured(f"kube_version: {kube_version}")
    assert chosen(cluster) == (version, "the inventory's kube_version", Strength.DEFAULT)


def test_without_any_sign_the_newest_is_assumed(configured):
    newest = str(table.releases()[-1].version)
    assert chosen(configured("")) == (newest, "the newest release known", Strength.DEFAULT)


def test_a_release_outside_the_table_is_a_gap(configured):
    assert "those of 2.16.0" in listed_gaps(configured("", "2.12.3"))["Release/kubespray/2.12.3"]


def test_a_checkout_supplies_defaults_and_version(write, load):
    write(
        {
            f"checkout/{DEFAULTS}": "dns_mode: coredns\nskydns_server: '{{ net | nthhost(53) }}'",
            "checkout/roles/apps/dns/defaults/main.yml": "net: 10.1.0.0/16\ndns_mode: none",
            "checkout/galaxy.yml": "version: 2.99.0",
        }
    )
    files = {"repo/hosts.ini": HOSTS, f"repo/{VARS}": "net: 10.2.0.0/16"}
    cluster = load(files, root="repo", kubespray=Path("checkout"))
    assert chosen(cluster)[0] == "2.99.0"
    claim = cluster.setting(settings.DNS_SERVICE_ADDRESSES)
    assert (claim.value, claim.strength) == (("10.2.0.53",), Strength.DEFAULT)


def test_a_folder_that_is_no_checkout_is_refused(configured):
    with pytest.raises(InputError, match="is no kubespray checkout"):
        configured("", kubespray=Path("group_vars"))


def test_the_script_derives_a_table_from_tags(write, monkeypatch):
    git("init")
    for tag, defaults in {
        "v2.15.0": "dns_mode: old",
        "v2.16.0": "dns_mode: a\ncalico_pool_nmae: p\nbin_dir: /bin\nweave_mtu: 1",
        "v2.17.0": "dns_mode: b\ncalico_pool_name: p\nbin_dir: /bin\ndns_x: '{{ dns_mode }}!'",
    }.items():
        write({DEFAULTS: defaults, "roles/a/templates/b.j2": "{{ node_labels | to_yaml }}"})
        git("add", "roles")
        git("commit", "-m", tag)
        git("tag", tag)
    subprocess.run([sys.executable, SCRIPT, ".", "--output", "table.json"], check=True)
    monkeypatch.setattr(table, "TABLE", Path("table.json"))
    old, new = table.releases.__wrapped__()
    assert old.defaults == {"dns_mode": "a", "calico_pool_nmae": "p", "weave_mtu": 1}
    assert new.defaults == {"dns_mode": "b", "calico_pool_name": "p", "dns_x": "b!"}
    assert new.inputs == {"dns_x": ["dns_mode"]}
    assert new.renamed == {"calico_pool_nmae": "calico_pool_name"}
    assert (new.read, new.declared - new.defaults.keys()) == ({"node_labels"}, {"bin_dir"})


@pytest.mark.parametrize(("kubernetes", "version"), [("v1.16.3", "2.12"), ("v1.20.7", "2.16.0")])
def test_a_copy_may_be_older_than_any_known(load, kubernetes, version):
    known = release("2.16.0")
    defaults = dict.fromkeys(known.declared, "") | known.defaults | {"kube_version": kubernetes}
    cluster = load({"inventory/hosts.ini": HOSTS, f"kubespray/{DEFAULTS}": json.dumps(defaults)})
    assert chosen(cluster)[0] == version


@pytest.mark.parametrize(
    ("default", "checksums", "is_refused"),
    [("v1.11.1", {}, False), ("v1.16.3", {"v1.16.3": "0"}, True), ("v1.20.7", {}, True)],
)
def test_an_older_copy_is_judged_by_its_own_checksums(audit, default, checksums, is_refused):
    known = release("2.16.0")
    own = {"kube_version": default, "kube_version_min_required": "v1.9.0"}
    defaults = dict.fromkeys(known.declared, "") | known.defaults | own
    defaults["kubelet_checksums"] = {"amd64": checksums}
    files = {"inventory/hosts.ini": HOSTS, f"inventory/{VARS}": "kube_version: v1.11.1"}
    run = audit(files | {f"kubespray/{DEFAULTS}": json.dumps(defaults)})
    assert ("error kubespray-version-unsupported" in run.verdicts) == is_refused
