"""What each release's notes and assertions ask of an inventory, as the plan says it."""

import pytest

from tests.rules.change.inventories import HOSTS, inventory
from tests.rules.upgrade.test_plan import between, tasks
from tests.sources.kubespray.installer import checkout, workload

CILIUM, CRIO = "kube_network_plugin: cilium\n", "container_manager: crio\n"
CONTAINERD = "container_manager: containerd\n"
ENCRYPTS, BALANCER = "kube_encrypt_secret_data: true\n", "loadbalancer_apiserver: {port: 1}\n"

# The release, the variables, and the level and a few words of the finding.
ASKED = [
    (17, "ingress_nginx_enabled: true", "note", "name no class"),
    (18, "a: b", "warning", "`container_manager` from docker"),
    (18, "dynamic_kubelet_configuration: true", "error", "dynamic_kubelet_configuration"),
    (18, "ingress_ambassador_enabled: true", "warning", "ingress_ambassador_enabled"),
    (18, "kube_network_plugin: ovn4nfv", "error", "ovn4nfv"),
    (18, "registry_enabled: true", "note", "the proxy that serves"),
    (18, CONTAINERD + "containerd_runtimes: [{name: a}]", "note", "containerd_runtimes"),
    (18, CONTAINERD + "containerd_insecure_registries: [a]", "error", "must be a mapping"),
    (19, ENCRYPTS, "warning", "from aescbc to secretbox"),
    (19, "ipip: true", "error", "`ipip`"),
    (19, CRIO + "crio_registries: [docker.io]", "error", "must be mappings"),
    (19, CRIO + "crio_registries_mirrors: [{prefix: a}]", "warning", "CRI-O loses"),
    (19, "cert_manager_enabled: true", "note", "alpha and beta APIs"),
    (19, "local_volume_provisioner_enabled: true", "note", "control plane's taint"),
    (20, "container_manager: docker", "note", "cri-dockerd"),
    (20, "a: b", "warning", "without `ansible_host`"),
    (20, "kubelet_custom_flags: [--network-plugin=cni]", "error", "--network-plugin"),
    (20, "peer_with_router: true", "warning", "switches NAT off"),
    (21, CONTAINERD, "note", "65535 files"),
    (21, "a: b", "note", "`kubelet_authorization_mode_webhook` from false to true"),
    (21, "kube_memory_reserved: 1Gi", "note", "no longer given"),
    (21, "kube_feature_gates: [TTLAfterFinished=true]", "error", "TTLAfterFinished"),
    (21, "kube_apiserver_enable_admission_plugins: [PodSecurityPolicy]", "error", "PodSecurityP"),
    (22, "kube_network_plugin: canal", "error", "canal"),
    (22, CILIUM + "cilium_kube_proxy_replacement: probe", "error", "`probe`"),
    (22, "cloud_provider: openstack", "error", "cloud provider `openstack`"),
    (22, "metallb_enabled: true\nmetallb_ip_range: [192.0.2.0/28]", "warning", "metallb_ip_range"),
    (22, "metrics_server_enabled: true", "note", "from 4443 to 10250"),
    (23, "calico_ipam_host_local: false", "warning", "own address allocator"),
    (23, "kube_kubeadm_controller_extra_args: {pod-eviction-timeout: 1m}", "error", "eviction"),
    (25, "cloud_provider: azure", "warning", "switched off"),
    (26, "docker_container_storage_setup: true", "note", "docker_container_storage_setup"),
    (27, "cloud_provider: external", "error", "which cloud controller"),
    (27, "kube_token_auth: true", "note", "static tokens"),
    (27, "kubelet_node_custom_flags: [--v=2]", "note", "kubelet_node_custom_flags"),
    (27, "kube_master_cpu_reserved: 1", "note", "kube_master_cpu_reserved"),
    (27, CRIO, "note", "crun"),
    (28, "krew_enabled: true", "note", "krew_enabled"),
    (28, "rbd_provisioner_enabled: true", "note", "rbd_provisioner_enabled"),
    (28, "gateway_api_experimental_channel: true", "warning", "experimental_channel"),
    (28, "etcd_kubeadm_enabled: false", "error", "etcd_kubeadm_enabled"),
    (29, "kube_network_plugin: weave", "error", "weave"),
    (29, "conntrack_modules: [a]", "note", "conntrack_modules"),
    (29, "ansible_python_interpreter: /usr/bin/python3.6", "error", "Python 3.7"),
    (29, "ansible_python_interpreter: /usr/bin/python2", "error", "Python 3.7"),
    (30, BALANCER, "warning", "lb-apiserver.kubernetes.local"),
    (30, "containerd_discard_unpacked_layers: true", "note", "keeps the layers"),
    (31, "dashboard_enabled: true", "note", "dashboard_enabled"),
    (31, "deploy_netchecker: true", "note", "deploy_netchecker"),
    (31, "kubelet_static_pod_path: /a", "error", "kubelet_static_pod_path"),
    (31, "ssh_bastion_confing__name: a", "note", "ssh_bastion_confing__name"),
    (31, CILIUM, "note", "500M of memory"),
    (31, "a: b", "note", "etcd to 3.6"),
]
NOT_ASKED = [
    (19, ENCRYPTS + "kube_encryption_algorithm: aescbc", "secretbox"),
    (19, "kube_encrypt_secret_data: false", "secretbox"),
    (19, CONTAINERD + "crio_registries: [docker.io]", "must be mappings"),
    (20, "peer_with_router: true\nnat_outgoing: false", "NAT"),
    (20, "ansible_host: 192.0.2.1", "ansible_host"),
    (21, "kube_memory_reserved: 1Gi\nkube_reserved: true", "no longer given"),
    (21, "kube_feature_gates: [TTLAfterFinished=true]\nkube_version: v1.24.6", "TTLAfter"),
    (22, "cilium_kube_proxy_replacement: probe", "probe"),
    (23, "a: b", "own address allocator"),
    (27, "cloud_provider: external\nexternal_cloud_provider: manual", "cloud controller"),
    (27, "cloud_provider: external\nignore_assert_errors: true", "cloud controller"),
    (29, "ansible_python_interpreter: /usr/bin/python3.11", "Python"),
    (29, "ansible_python_interpreter: /usr/bin/python3", "Python"),
    (30, BALANCER + "apiserver_loadbalancer_domain_name: api.example", "lb-apiserver"),
    (31, "kube_version: 1.34.3", "etcd to 3.6"),
]


def step(minor):
    return between(f"2.{minor - 1}", f"2.{minor}")


def levels_of(run, words):
    return [found["level"] for found in run.findings if words in found["message"]]


@pytest.mark.parametrize(("minor", "variables", "level", "words"), ASKED)
def test_the_step_says_it(upgrade, minor, variables, level, words):
    assert levels_of(upgrade(inventory(variables), *step(minor)), words) == [level]


@pytest.mark.parametrize(("minor", "variables", "words"), NOT_ASKED)
def test_a_look_alike_is_spared(upgrade, minor, variables, words):
    assert levels_of(upgrade(inventory(variables), *step(minor)), words) == []


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ("kube_feature_gates: [RemoveSelfLink=false, ContextualLogging=true]", ["error"]),
        ("kube_proxy_feature_gates: 'A=true,IPv6DualStack=true'", ["error"]),
        ("kubelet_config_extra_args: {featureGates: {SeccompDefault: true}}", ["error"]),
        ("kubelet_custom_flags: ['--v=2 --feature-gates=A=true,CSIMigration=true']", ["error"]),
        ("kube_kubeadm_apiserver_extra_args: {feature-gates: DryRun=true}", ["error"]),
        ("kube_kubeadm_scheduler_extra_args: {log_dir: /a}", ["error"]),
        ("kubeadm_feature_gates: [EtcdLearnerMode=true]", ["error"]),
        ("kube_feature_gates: [AnyVolumeDataSource=false]", ["warning"]),
        ("kube_feature_gates: [AnyVolumeDataSource=true]", []),
        ("kube_feature_gates: [PodIndexLabel=true]", []),  # goes in 1.35
        ("kube_kubeadm_scheduler_extra_args: {bind-address: 0.0.0.0}", []),
        ("kubelet_custom_flags: [--container-runtime-endpoint=a, --address=0.0.0.0]", []),
        ("kubelet_node_custom_flags: [--network-plugin=cni]", []),  # no longer passed on
        ("cloud_provider: aws", []),  # kubespray itself refuses it
        ('kube_feature_gates: \'{{ lookup("env", "DryRun") }}\'', []),
    ],
)
def test_options_that_kubernetes_refuses(audit, variables, expected):
    flags = "--kubespray-version", "2.29", "--select", "kubespray-option-removed"
    assert [found["level"] for found in audit(inventory(variables), *flags).findings] == expected


def test_a_removed_gate_is_a_note_while_the_version_is_a_guess(audit):
    files = inventory("kube_feature_gates: [DryRun=true]")
    assert audit(files).verdicts == ["note kubespray-option-removed"]


@pytest.mark.parametrize(
    ("value", "advice"),
    [("false", "delete it"), ("true", "write `etcd_deployment_type: kubeadm` for all hosts")],
)
def test_the_old_etcd_switch_is_replaced_only_if_it_is_on(upgrade, value, advice):
    run = upgrade(inventory(f"etcd_kubeadm_enabled: {value}"), *step(28))
    assert [found["help"] for found in run.findings if found["level"] == "error"] == [advice]


def test_the_plan_never_advises_an_open_kubelet(upgrade):
    run = upgrade(inventory(), *between("2.17", "2.21"))
    advice = [found["help"] for found in run.findings if "webhook" in found["message"]]
    assert [bool(each) for each in advice] == [True, False]


def nodes(*systems):
    rows = (f"node{n} Ready <none> 3d v1.30.1 {it} containerd://1.7.1" for n, it in systems)
    head = "$ kubectl get no -o wide\nNAME STATUS ROLES AGE VERSION OS-IMAGE KERNEL-VERSION"
    return {"nodes.txt": "\n".join([f"{head} CONTAINER-RUNTIME", *rows, ""])}


NOBLE, ROCKY = "Ubuntu 24.04.1 LTS 6.8.0-45-generic", "Rocky Linux 8.9 (Green) 4.18.0-513.el8"


@pytest.mark.parametrize(
    ("saved", "level", "has_task"),
    [
        ({}, "note", True),
        (nodes((1, NOBLE)), "note", True),
        (nodes((1, NOBLE), (2, NOBLE)), None, False),
        (nodes((1, NOBLE), (2, ROCKY)), "warning", False),
    ],
)
def test_saved_nodes_decide_what_is_asked_of_the_hosts(upgrade, saved, level, has_task):
    run = upgrade(inventory() | saved, ".", *saved, *between("2.27", "2.30"))
    assert levels_of(run, "kernel before 4.19") == [level] * bool(level)
    assert levels_of(run, "RHEL 8 or a rebuild of it, as on node2") == [level] * (
        level == "warning"
    )
    assert ("Upgrade any host" in str(tasks(run))) == has_task


def test_a_release_beyond_the_table_still_names_its_ansible(upgrade):
    run = upgrade(inventory(), *step(32))
    assert "Ansible core 2.19" in tasks(run)[0][0]
    assert "Release/kubespray/2.32" in [entry["subject"] for entry in run.not_checked]


def test_cert_managers_secrets_are_saved_once(upgrade):
    run = upgrade(inventory("cert_manager_enabled: true"), *between("2.29", "2.31"))
    assert ["Save the Secrets" in str(each) for each in tasks(run)] == [True, False]


@pytest.mark.parametrize("goal", [("--to-kubespray", "2.26"), ("--to-kubernetes", "1.31")])
def test_a_downgrade_has_nothing_to_run(upgrade, goal):
    run = upgrade(inventory(), "--kubespray-version", "2.28", *goal)
    assert (len(levels_of(run, "is a downgrade")), tasks(run)) == (1, [[]])


@pytest.mark.parametrize(
    ("hosts", "others", "planned"),
    [
        (HOSTS, ["prod"], 1),
        ("node1 ansible_host=95.54.0.12\n" + HOSTS, ["prod"], 1),
        ("node1 ansible_host=192.0.2.1\n" + HOSTS, ["prod"], 2),
        (HOSTS, [], 1),
    ],
)
def test_the_sample_is_planned_only_if_it_is_in_use(upgrade, hosts, others, planned):
    files = {
        path.replace("inventory/", f"inventory/{name}/"): text
        for name in ("sample", *others)
        for path, text in inventory().items()
    }
    run = upgrade(files | {"inventory/sample/hosts.ini": hosts}, *step(31))
    assert [len(each["clusters"]) for each in run.report["plan"]] == [planned]
    assert [entry["subject"] for entry in run.not_checked if "File/" in entry["subject"]] == []


def test_an_add_on_that_leaves_the_templates_is_listed_and_fails_nothing(write, cli):
    role = "roles/network_plugin/cilium"
    templated = {
        "galaxy.yml": "version: 2.98.0\n",
        f"{role}/tasks/main.yml": "- template: src=agent.j2\n",
        f"{role}/templates/agent.j2": workload("DaemonSet", "cilium", "kube-system", "cilium"),
    }
    site = {f"site/{path}": text for path, text in inventory(CILIUM).items()}
    write(site | checkout("old", templated) | checkout("new"))
    flags = "--root", "site", "--kubespray", "old", "--to-kubespray", "new", "--format", "json"
    run = cli("upgrade", "site", *flags)
    assert run.report["failures"] == []
    assert "Addon/cilium" in [entry["subject"] for entry in run.not_checked]
