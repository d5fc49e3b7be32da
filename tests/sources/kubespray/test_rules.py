import pytest

from auditor.api import Version
from auditor_plugins.sources.kubespray.releases import history, table
from auditor_plugins.sources.kubespray.variable_names import REPLACED
from tests.sources.kubespray.conftest import HOSTS, VARS, VAULT_FILE

ETCD = "\n    [etcd]\n    cp1\n"
CILIUM = "kube_network_plugin: cilium\n"
METALLB = "metallb_enabled: true\n"
OLD_GROUPS = "[kube-master]\na\n[kube-node]\nb\n[k8s-cluster:children]\nkube-master\nkube-node\n"


@pytest.fixture
def review(audit):
    """The findings of the family, as `level rule line` without the rule's prefix."""

    def run(variables="", release="2.31.0", files=None, *flags):
        files = {"hosts.ini": HOSTS + ETCD, VARS: variables} | (files or {})
        flags += ("--kubespray-version", release) if release else ()
        done = audit(files, "--select", "kubespray", *flags)
        assert done.code != 2, done.stderr
        return [each.replace("kubespray-", "").replace(f"{VARS}:", "") for each in done.summary]

    return run


@pytest.mark.parametrize(
    ("variables", "release", "expected"),
    [
        ("kube_network_plugin: weave\nweave_mtu: 1300", "2.29.0", "error value-refused 1"),
        ("kube_network_plugin: weave", "2.28.1", None),
        ("kube_network_plugin: weave", None, "note value-refused 1"),
        ("kube_network_plugin: weave\nkube_version: v1.27.5", None, None),
        ("kube_network_plugin: Calico", None, "error value-refused 1"),
        ("kube_network_plugin: contiv", "2.14.2", "note value-refused 1"),
        ("kube_network_plugin: \"{{ lookup('env', 'CNI') }}\"", "2.31.0", None),
        ("kube_proxy_mode: nftables", "2.27.1", "error value-refused 1"),
        ("kube_proxy_mode: nftables", "2.28.0", None),
        ("calico_vxlan_mode: always", "2.31.0", "error value-refused 1"),
        (CILIUM + "calico_vxlan_mode: always", "2.31.0", None),
        (CILIUM + "cilium_kube_proxy_replacement: partial", "2.28.0", "error value-refused 2"),
        (CILIUM + "cilium_kube_proxy_replacement: partial", "2.27.1", None),
        ("cilium_kube_proxy_replacement: partial", "2.31.0", None),
        ("calico_pool_name: my pool", None, "error value-refused 1"),
        ("cluster_id: 7\npeer_with_calico_rr: true", "2.25.0", "error value-refused 1"),
        ("cluster_id: 7", "2.25.0", None),
        (CILIUM + "cilium_cluster_id: 256", "2.31.0", "error value-refused 2"),
        (CILIUM + "cilium_cluster_id: 255", "2.31.0", None),
        ("kube_service_addresses: 10.96.0.1/12", None, "error address-invalid 1"),
        ("kube_service_addresses: 10.96.0.0", None, "error address-invalid 1"),
        ("kube_pods_subnet: fd00::/56", "2.31.0", "error address-invalid 1"),
        ("kube_pods_subnet_ipv6: nonsense", "2.31.0", None),
        ("ipv6_stack: true\nkube_pods_subnet_ipv6: fd00::1/56", None, "error address-invalid 2"),
        (CILIUM + "cilium_pool_cidr: 10.300.0.0/16", None, "error address-invalid 2"),
        (CILIUM + "cilium_pool_cidr: 10.3.0.1/16", None, None),
        (CILIUM + "cilium_pool_cidr: x\ncilium_ipam_mode: kubernetes", None, None),
        ("cilium_pool_cidr: x", None, None),
        (CILIUM + "cilium_native_routing_cidr: 10.0.0.0", None, "error address-invalid 2"),
        (CILIUM + "cilium_native_routing_cidr: ''", None, None),
        ("kube_proxy_exclude_cidrs:\n- 10.0.0.0/8\n- 10.0.0.0/33", None, "error address-invalid 3"),
        ("kube_proxy_exclude_cidrs: [10.0.0.0/33]\nkube_proxy_mode: iptables", None, None),
        ("kube_proxy_nodeport_addresses: [10.0.0.1]", None, "error address-invalid 1"),
        ("kube_proxy_nodeport_addresses: [primary]", None, None),
        ("kube_proxy_nodeport_addresses: '[10.0.0.0/8]'", None, None),
        ("calico_advertise_service_external_ips: [1.2.3.4-9]", None, "error address-invalid 1"),
        ("calico_advertise_service_external_ips: [1.2.3.4, 1.2.4.0/24]", None, None),
        ("kube_apiserver_node_port_range: 30000:32767", None, "error value-refused 1"),
        ("kube_apiserver_node_port_range: 80-32767", None, None),
        ("nodelocaldns_ip: 169.254.25.10/32", None, "error address-invalid 1"),
        ("enable_nodelocaldns: false\nnodelocaldns_ip: none", None, None),
        ("dns_mode: manual\nmanual_dns_server: 10.0.0.2, 10.0.0.3", None, None),
        ("skydns_server: 10.233.0.1", None, "error dns-address-taken 1"),
        ("skydns_server: 10.233.0.10", None, None),
        ("nodelocaldns_ip: 10.233.0.3", None, "error dns-address-taken 1"),
        ("nodelocaldns_ip: 10.233.0.3\nenable_nodelocaldns: false", None, None),
        ("skydns_server: 10.233.0.4\ndns_mode: coredns_dual", None, "error dns-address-taken 1"),
        ("skydns_server: 10.233.0.4", None, None),
        ("node_taints: a=b:NoSchedule", None, "error taint-invalid 1"),
        ("node_taints: [a=b]", None, "error taint-invalid 1"),
        ("node_taints: ['a:NoExecute', 'b=:NoSchedule', 'c-']", None, None),
        ("kube_version: v1.28.6", "2.31.0", "error version-unsupported 1"),
        ("kube_version: 1.30.4", "2.27.1", "error version-unsupported 1"),
        ("kube_version: v1.30.4", "2.27.1", None),
        ("kube_version: 1.35.40", "2.31.0", "error version-unsupported 1"),
        ("kube_version: 1.35.40", "2.31", None),
        ("kube_version: 1.39.0", None, None),
        ("kube_version: 1.30", None, "error version-unsupported 1"),
        ("kube_version: 1.35.40\nkubelet_binary_checksum: abc", "2.31.0", None),
        ("calico_ipip_mode: Always", "2.19.0", "error settings-conflict 1"),
        ("calico_ipip_mode: Always", "2.18.2", None),
        ("calico_ipip_mode: Always", None, "note settings-conflict 1"),
        (
            "calico_ipip_mode: Always\ncalico_vxlan_mode: Never",
            "2.25",
            "warning settings-conflict 1",
        ),
        ("calico_ipip_mode: Always\ncalico_vxlan_mode: Never", "2.18.2", None),
        ("typha_enabled: true\ncalico_datastore: etcd", "2.25", "error settings-conflict 1"),
        ("typha_enabled: true", "2.25", None),
        ("dns_mode: manual", None, "error settings-conflict 1"),
        ("kube_network_plugin: custom_cni", "2.25", "error settings-conflict 1"),
        ("kube_network_plugin: custom_cni\ncustom_cni_manifests: [a.yml]", "2.25", None),
        ("ipip: false", "2.19.0", "error variable-refused 1"),
        ("ipip: false", "2.18.2", None),
        ("ipip: false\nignore_assert_errors: true", "2.19.0", None),
        (CILIUM + "ipip: false", "2.19.0", None),
        (METALLB + "metallb_ip_range: [10.1.0.0/28]", "2.22.0", "warning variable-ignored 2"),
        (METALLB + "metallb_ip_range: [10.1.0.0/28]", "2.21.0", None),
        (METALLB + "metallb_ip_range: [10.1.0.0/28]", None, None),
        (
            METALLB + "metallb_config: {layer2: [a]}\nmetallb_ip_range: [10.1.0.0/28]",
            "2.21.0",
            "warning variable-ignored 2",
        ),
        ("metallb_ip_range: [10.1.0.0/28]", "2.22.0", None),
        (
            "ingress_nginx_enabled: true\ningress_nginx_class: a",
            "2.31",
            "warning variable-ignored 1",
        ),
        ("ingress_nginx_enabled: false\ningress_nginx_class: a", "2.31", None),
        ("krew_enabled: true", "2.31", "note variable-ignored 1"),
        (CILIUM + "cilium_enable_bpf_clock_probe: true", "2.31", None),
        ("kube_proxy_strict_apr: true", None, "error variable-misspelt 1"),
        ("nodelocaldns_enabled: false", None, "error variable-misspelt 1"),
        ("sftp_enabled: true\nftp_enabled: true", None, None),
        ("ntp_enabeld: true", None, "warning variable-misspelt 1"),
        ("tnp_enabled: true", None, "warning variable-misspelt 1"),
        ("kube_proxy_mod: ipvs", None, "note variable-misspelt 1"),
        ("calicoctl_version: 3.28.1\ncalico_version: 3.28.1", None, "note variable-misspelt 1"),
        ("calicoctl_version: 3.28.0\ncalico_version: 3.28.1", None, "error variable-misspelt 1"),
        ("kube_apiserver_vip: 10.0.0.9\nmy_kube_proxy_mode: a\nbackup_bucket: b", None, None),
        ("kube_pod_subnet: 10.2.0.0/16\nkube_pods_subnet: '{{ kube_pod_subnet }}'", None, None),
        ("enable_nodelocaldns: 'no'", None, "error boolean-is-text 1"),
        ("enable_nodelocaldns: no", None, None),
        ("enable_nodelocaldns: 'true'", None, None),
        ("docker_iptables_enabled: 'false'", None, None),
        ("helm_enabled: 'true'", None, "error boolean-is-text 1"),
        ("kube_proxy_mode: iptables\nkube_proxy_mode: ipvs", None, "warning variable-repeated 1"),
        ("kube_proxy_mode: ipvs\nkube_proxy_mode: iptables", None, "note variable-repeated 1"),
        ("kube_proxy_mode: ipvs # a\n\nkube_proxy_mode: 'ipvs'", None, None),
    ],
)
def test_variables(review, variables, release, expected):
    assert review(variables, release) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("hosts", "release", "expected"),
    [
        (OLD_GROUPS, "2.27.0", "error host-outside-cluster hosts.ini:1"),
        (OLD_GROUPS, "2.26.1", None),
        (OLD_GROUPS, None, None),
        (
            "[kube_control_plane]\na\n[kube_node]\nb",
            "2.26.1",
            "error host-outside-cluster hosts.ini:2",
        ),
        ("[kube_control_plane]\na\n[kube_node]\nb", "2.27.0", None),
        ("[kube_control_plane]\n[kube_node]\nb", None, "error group-empty hosts.ini:1"),
        ("[kube_node]\nb\n[kube-control-plane]\na", None, "error group-empty hosts.ini:3"),
        ("[kube_control_plane]\na\n[kube_node]", "2.31.0", None),
        ("[kube_control_plane]\n[etcd]\n[kube_node]", "2.31.0", None),
        (
            "[kube_control_plane]\na\nb\n[etcd:children]\nkube_control_plane",
            None,
            "error etcd-even hosts.ini:3",
        ),
        ("[kube_control_plane]\na\nb\n[etcd]\na", None, None),
        ("[kube_control_plane]\nNode1", None, "error host-name-invalid hosts.ini:2"),
        ("[kube_control_plane]\n10.0.0.1\n[other]\nNot_A_Node", None, None),
        ("[kube_control_plane]\na\n[calico_rr]\nr", None, "error settings-conflict hosts.ini:4"),
        ("[kube_control_plane]\na cluster_id=1.0.0.1\n[calico_rr]\nr", None, None),
        (
            "[kube_control_plane]\na\n[kube_node]\nb ip=10.0.0.256",
            None,
            "error address-invalid hosts.ini:4",
        ),
        (
            "[kube_control_plane]\na enable_nodelocaldns=false",
            None,
            "error boolean-is-text hosts.ini:2",
        ),
        ("[kube_control_plane]\na enable_nodelocaldns=False", None, None),
    ],
)
def test_hosts(review, hosts, release, expected):
    found = review("dns_mode: coredns", release, {"hosts.ini": hosts})
    assert found == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("path", "level"),
    [
        ("group_vars/k8s_cluster.yml", "warning"),
        ("group_vars/k8s-cluster/net.yml", "warning"),
        ("group_vars/kube_nodes.yml", "warning"),
        ("group_vars/addons.yml", "warning"),
        ("host_vars/w1.example.com.yml", "warning"),
        ("group_vars/storage.yml", "note"),
        ("group_vars/kube_node.yml", None),
        ("group_vars/calico_rr.yml", None),
        ("group_vars/k8s_cluster.bak/net.yml", None),
        ("host_vars/w3.yml", None),
    ],
)
def test_files_that_are_never_loaded(review, path, level):
    found = review("dns_mode: coredns", files={path: "kube_proxy_mode: iptables"})
    assert found == ([f"{level} vars-file-unused {path}:1"] if level else [])


def test_an_unloaded_file_that_would_change_nothing_is_harmless(review):
    files = {"group_vars/k8s_cluster.yml": CILIUM + "kube_proxy_mode: ipvs\nmine: 1"}
    assert review(CILIUM, files=files) == []


def test_a_group_of_another_hosts_file_keeps_its_variables(review):
    files = {"other.ini": HOSTS + "\n    [edge]\n    w1\n", "group_vars/edge.yml": CILIUM}
    assert review("dns_mode: coredns", files=files) == []


@pytest.mark.parametrize(("stronger", "count"), [("calico", 1), ("flannel", 0)])
def test_only_a_restated_default_overrides_by_accident(review, stronger, count):
    found = review(f"kube_network_plugin: {stronger}", files={"group_vars/all.yml": CILIUM})
    assert found == ["warning variable-overridden group_vars/all.yml:1"] * count


def test_a_variable_of_ones_own_playbook_is_not_ignored(review):
    playbook = "- hosts: all\n  roles:\n    - role: edge\n      when: ingress_nginx_enabled\n"
    assert review("ingress_nginx_enabled: true", files={"site.yml": playbook}) == []


def test_a_name_in_plain_data_is_no_use_of_the_variable(review):
    files = {"notes.yaml": "todo: look into ingress_nginx_enabled\n"}
    assert review("ingress_nginx_enabled: true", files=files) == ["warning variable-ignored 1"]


def test_a_vendored_older_kubespray_does_not_count_as_ones_own(review):
    files = {
        "kubespray/roles/kubespray-defaults/defaults/main.yml": "dns_mode: coredns",
        "kubespray/roles/apps/meta/main.yml": "when: ingress_nginx_enabled",
    }
    assert review("ingress_nginx_enabled: true", files=files) == ["warning variable-ignored 1"]


def test_a_checkout_decides_what_it_accepts(review):
    check = "- assert:\n    that: kube_network_plugin in ['antrea']"
    files = {
        "kubespray/roles/kubespray_defaults/defaults/main.yml": "dns_mode: coredns",
        "kubespray/roles/validate_inventory/tasks/main.yml": check,
    }
    assert review("kube_network_plugin: antrea", None, files) == []
    assert review("kube_network_plugin: calico", None, files) == ["error value-refused 1"]


def test_a_submodules_branch_yields_to_a_version_it_cannot_install(review):
    modules = '[submodule "k"]\nurl = https://example.com/kubespray\nbranch = release-2.26\n'
    assert review("kube_version: 1.32.6", None, {".gitmodules": modules}) == []


def test_nothing_rests_on_what_an_encrypted_file_may_override(review):
    assert review("dns_mode: kubedns", files={"group_vars/k8s_cluster/z.yml": VAULT_FILE}) == []


@pytest.mark.parametrize(("value", "count"), [("'{{ vault_key }}'", 1), ("plain", 0)])
def test_a_conventional_vault_hides_no_default(review, value, count):
    files = {"group_vars/all/vault.yml": VAULT_FILE, "group_vars/all/all.yml": f"key: {value}"}
    assert review("calico_ipip_mode: Always", files=files) == ["error settings-conflict 1"] * count


@pytest.mark.parametrize("value", ["", "[1, {a: b}]", "{a: [1]}", "1.5", "true", "'{{ x.y }}'"])
@pytest.mark.parametrize("plugin", ["", "kube_network_plugin: calico", CILIUM])
def test_values_of_any_type_crash_no_rule(review, value, plugin):
    release = table.releases()[-1]
    names = sorted({*release.defaults, *release.refused, "node_taints", "ip", "kube_pod_subnet"})
    variables = "".join(f"{name}: {value}\n" for name in names if name != "ignore_assert_errors")
    assert "error variable-refused" in " ".join(review(variables + plugin))


def test_extra_vars_are_text(review):
    (found,) = review("dns_mode: coredns", None, {}, "--extra-vars", "metallb_enabled=false")
    assert found.startswith("error boolean-is-text")


def test_messages_name_the_variable_and_its_successor(audit):
    files = {"hosts.ini": HOSTS, VARS: METALLB + "metallb_ip_range: [10.1.0.0/28]"}
    (found,) = audit(files, "--select", "kubespray", "--kubespray-version", "2.24.1").findings
    assert found["message"] == "`metallb_ip_range` has no effect: kubespray 2.24.1 does not read it"
    assert found["help"] == "set `metallb_config` instead"


@pytest.mark.parametrize(("old", "new"), REPLACED.items())
def test_each_successor_outlives_what_it_replaces(old, new):
    releases = table.releases()
    assert history.readers(old)
    assert any(r.knows(new) and (old in r.refused or not r.knows(old)) for r in releases)


def test_the_table_knows_what_each_release_asserts():
    old, new = table.nearest(Version(2, 21)), table.nearest(Version(2, 22))
    assert set(old.choices["kube_network_plugin"]) - set(new.choices["kube_network_plugin"]) == {
        "canal"
    }
    assert "enable_nodelocaldns" in new.truth_tested


@pytest.mark.parametrize(
    ("files", "expected", "if_complete"),
    [
        ({"hosts.ini": "[kube_node]\nb\n"}, "note group-empty", "error group-empty"),
        ({"group_vars/edge.yml": CILIUM}, "note vars-file-unused", "warning vars-file-unused"),
    ],
)
def test_a_second_inventory_may_hold_a_group_unless_the_cluster_is_complete(
    review, files, expected, if_complete
):
    files = {"group_vars/all.yml": "dns_mode: coredns\nkube_pods_subnet: 10.233.64.0/18"} | files
    for complete, verdict in (("false", expected), ("true", if_complete)):
        config = f'[clusters.a]\npaths = ["."]\ncomplete = {complete}'
        found = review("dns_mode: coredns", None, files | {"cluster-auditor.toml": config})
        assert [each.rpartition(" ")[0] for each in found] == [verdict]


def test_an_ipsec_key_may_come_from_the_command_line(review):
    variables = CILIUM + "cilium_encryption_enabled: true"
    assert review(variables) == ["warning settings-conflict 2"]
    assert review(variables, "2.31.0", {}, "--extra-vars", "cilium_ipsec_key=a") == []
