"""The network plugin's settings against those of the nodes."""

import pytest

from tests.builders import node, resource, text, workload
from tests.rules.addressing.builders import (
    calico,
    cilium,
    daemon,
    flannel,
    installation,
    inventory,
    kubeadm,
    release,
)
from tests.rules.load_balancer.objects import kube_vip, variables
from tests.tables import cases, changed

VXLAN = {"encapsulation": "VXLAN"}
CALICO = installation(VXLAN)


def links(name="n1", **mtus):
    lines = (
        f"{index}: {link.replace('_', '.')}: <UP,LOWER_UP> mtu {mtu} qdisc noqueue\n"
        for index, (link, mtu) in enumerate(({"lo": 65536} | mtus).items(), 1)
    )
    return {f"nodes/{name}/ip-link.txt": "".join(lines)}


LOST, FRAGILE = "warning mtu-too-large", "note mtu-too-large"


@cases(
    no_room=([installation(VXLAN, mtu=1500), links(eth0=1500)], LOST),
    no_room_on_ethernet=([installation(VXLAN, mtu=1500)], FRAGILE),
    room=([installation(VXLAN, mtu=1450), links(eth0=1500)],),
    jumbo_frames=([installation(VXLAN, mtu=1500), links(eth0=9000)],),
    jumbo_frames_meant=([installation(VXLAN, mtu=8950)],),
    one_small_node=(
        [installation(VXLAN, mtu=8950), links(eth0=9000), links("n2", eth0=1500)],
        LOST,
    ),
    within_a_subnet=([installation({"encapsulation": "VXLANCrossSubnet"}, mtu=1500)],),
    a_bridge_is_no_uplink=([installation(VXLAN, mtu=1450), links(eth0=1450, docker0=1500)], LOST),
    cilium_takes_off_the_header=([cilium(MTU=1500), links(eth0=1500)],),
    cilium_is_told_too_much=([cilium(MTU=1500), links(eth0=1450)], LOST),
    flannel_is_told_too_much=(
        [flannel(Backend={"Type": "vxlan", "MTU": 1500}), links(eth0=1400)],
        LOST,
    ),
    beyond_the_tunnel=([links(eth0=1500, flannel_1=1450, cni0=1500)], FRAGILE),
    within_the_tunnel=([links(eth0=1500, flannel_1=1450, cni0=1450)],),
    inventory=([inventory({"kube_network_plugin": "calico", "calico_mtu": 1500})], FRAGILE),
)
def test_mtu(judge, given, expected):
    assert judge(*given).verdicts == expected


MISSING = "warning interface-missing"
TWO_KINDS = links(eth0=1500) | links("n2", ens18=1500)


def flanneld(*flags):
    return daemon("kube-flannel", image="example.com/flannel:v0.26.7", args=list(flags))


@cases(
    on_one_node=([calico(IP_AUTODETECTION_METHOD="interface=eth0"), TWO_KINDS], MISSING),
    either=([calico(IP_AUTODETECTION_METHOD="interface=eth.*,ens.*"), TWO_KINDS],),
    flannel=([flanneld("--iface=eth0"), TWO_KINDS], MISSING),
    flannel_tries_each=([flanneld("--iface=eth0", "--iface=ens18"), TWO_KINDS],),
    flannel_by_address=([flanneld("--iface=192.168.4.11"), TWO_KINDS],),
    flannel_falls_back=([flanneld("--iface=eth0", "--iface-regex=ens.*"), TWO_KINDS],),
    cilium=([cilium(devices="eth+"), TWO_KINDS], MISSING),
    cilium_by_prefix=([cilium(devices="e+"), TWO_KINDS],),
    kube_vip_on_some=([kube_vip({"vip_interface": "eth0"}), TWO_KINDS],),
    kube_vip_on_none=([kube_vip({"vip_interface": "eth1"}), TWO_KINDS], MISSING),
    excerpt=([flanneld("--iface=eth1"), {"nodes/n1/ip.txt": "2: eth0: <UP> mtu 1500\n"}],),
    inventory=(
        [inventory({"kube_network_plugin": "flannel", "flannel_interface": "eth0"}), TWO_KINDS],
        MISSING,
    ),
)
def test_interfaces(judge, given, expected):
    assert judge(*given).verdicts == expected


APART = "warning cni-folder-mismatch"


K3S = {"k3s/config.yaml": "cluster-init: true\n"}


def multus(folder):
    volumes = [{"name": "cni", "hostPath": {"path": folder}}]
    container = {"image": "example.com/multus-cni:v4.1.4"}
    return workload("multus", kind="DaemonSet", container=container, volumes=volumes)


def istio_cni(**values):
    return changed(release("cni", **values), "metadata.name", "istio-cni")


def containerd(line, table="io.containerd.grpc.v1.cri"):
    return {"etc/containerd/config.toml": f'[plugins."{table}".cni]\n{line}\n'}


@cases(
    binaries=([CALICO, containerd('bin_dir = "/usr/lib/cni"')], APART),
    trailing_slash=([CALICO, containerd('bin_dir = "/opt/cni/bin/"')],),
    one_of_several=(
        [CALICO, containerd('bin_dirs = ["/a", "/opt/cni/bin"]', "io.containerd.cri.v1.runtime")],
    ),
    configuration=([cilium(), containerd('conf_dir = "/var/lib/net.d"')], APART),
    told_the_same=(
        [cilium(cni={"binPath": "/usr/lib/cni"}), containerd('bin_dir = "/usr/lib/cni"')],
    ),
    chart=(
        [release("flannel", podCidr="10.9.0.0/16"), containerd('bin_dir = "/usr/lib/cni"')],
        APART,
    ),
    multus_on_k3s=([multus("/etc/cni/net.d"), K3S], "note cni-folder-mismatch"),
    multus_told=([multus("/var/lib/rancher/k3s/agent/etc/cni/net.d/"), K3S],),
    multus_finds_the_plugin=([CALICO, multus("/a/net.d"), containerd('conf_dir = "/a/net.d"')],),
    mesh=([istio_cni(a=1), containerd('conf_dir = "/a/net.d"')], APART),
    mesh_for_a_platform=([istio_cni(platform="k3s"), K3S],),
    k3s_without_its_flannel=(
        [cilium(), {"k3s/config.yaml": "cluster-init: true\nflannel-backend: none\n"}],
    ),
    variable=([CALICO, containerd('bin_dir = "{{ cni_dir }}"')],),
    crio=([CALICO, {"crio.conf": '[crio.network]\nplugin_dirs = ["/usr/libexec/cni"]\n'}], APART),
)
def test_folders(judge, given, expected):
    assert judge(*given).verdicts == expected


def test_a_runtimes_file_that_is_no_toml_is_not_checked(judge):
    run = judge(CALICO, containerd("bin_dir = {{ cni_dir }}"))
    assert run.verdicts == []
    assert "File/etc/containerd/config.toml" in [each["subject"] for each in run.not_checked]


def rp_filter(value, path="etc/sysctl.conf"):
    return {path: f"net.ipv4.conf.all.rp_filter = {value}\n"}


@cases(
    written=([cilium(), rp_filter(1)], "note rp-filter-strict"),
    shown=([cilium(), rp_filter(1, "nodes/n1/sysctl-a.txt")], "warning rp-filter-strict"),
    loose=([cilium(), rp_filter(2)],),
    another_plugin=([CALICO, rp_filter(1)],),
    in_a_file_that_is_not_read=([CALICO, rp_filter(1, "etc/sysctl.d/hardening.txt")],),
)
def test_rp_filter(judge, given, expected):
    assert judge(*given).verdicts == expected


REFUSED = "warning pod-security-refuses"
ON_HOST = workload(hostNetwork=True)


def namespace(level=None):
    labels = {"pod-security.kubernetes.io/enforce": level} if level else {}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop", "labels": labels}}


def admission(**exemptions):
    config = {"defaults": {"enforce": "baseline"}, "exemptions": exemptions}
    made = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration"}
    return made | {"plugins": [{"name": "PodSecurity", "configuration": config}]}


def in_shop(chart, **values):
    made = release(chart, **values)
    return made | {"spec": made["spec"] | {"targetNamespace": "shop"}}


HARDENED = {
    "kube_pod_security_use_default": True,
    "kube_apiserver_admission_control_config_file": True,
    "kube_apiserver_enable_admission_plugins": ["PodSecurity"],
}


@cases(
    label=([namespace("restricted"), ON_HOST], REFUSED),
    default=([admission(), namespace(), ON_HOST], REFUSED),
    namespace_unseen=([admission(), ON_HOST], "note pod-security-refuses"),
    label_wins=([admission(), namespace("privileged"), ON_HOST],),
    exempt=([admission(namespaces=["shop"]), namespace("baseline"), ON_HOST],),
    exempt_user=([admission(usernames=["controller"]), namespace(), ON_HOST],),
    no_default=([namespace(), ON_HOST],),
    ordinary_pods=([namespace("baseline"), workload()],),
    host_port=(
        [namespace("baseline"), workload(ports=[{"containerPort": 80, "hostPort": 80}])],
        REFUSED,
    ),
    capability=(
        [
            namespace("baseline"),
            workload(container={"securityContext": {"capabilities": {"add": ["NET_ADMIN"]}}}),
        ],
        REFUSED,
    ),
    chart=([namespace("baseline"), in_shop("prometheus-node-exporter", a=1)], REFUSED),
    chart_told_otherwise=(
        [namespace("baseline"), in_shop("prometheus-node-exporter", hostNetwork=False)],
    ),
    inventory=([inventory(HARDENED), namespace(), ON_HOST], REFUSED),
    inventory_without_the_file=(
        [inventory({"kube_pod_security_use_default": True}), namespace(), ON_HOST],
    ),
)
def test_pod_security(judge, given, expected):
    assert judge(*given).verdicts == expected


PROXIED = "warning proxy-takes-service-range"
PROXY = "http://proxy.example.com:3128"
RANGES = kubeadm(services="10.96.0.0/12")
BINDING = resource(
    "rbac.authorization.k8s.io/v1",
    "RoleBinding",
    "web",
    subjects=[{"kind": "ServiceAccount", "name": "web", "namespace": "shop"}],
)


def client(exempt, **more):
    env = variables({"HTTPS_PROXY": PROXY, "NO_PROXY": exempt} | more)
    return workload(container={"env": env}, serviceAccountName="web")


def unit(line):
    return {"containerd.service.d/proxy.conf": f"[Service]\nEnvironment={line}\n"}


@cases(
    only_names=([BINDING, client("localhost,127.0.0.1,.svc")], PROXIED),
    another_range=([RANGES, BINDING, client("192.168.0.0/16")], PROXIED),
    a_glob=([RANGES, BINDING, client("10.*")], PROXIED),
    range_unknown=([BINDING, client("192.168.0.0/16")],),
    wider_range=([RANGES, BINDING, client("localhost, 10.0.0.0/8")],),
    its_address=([RANGES, BINDING, client("10.96.0.1")],),
    reference=([RANGES, BINDING, client("$(KUBERNETES_SERVICE_HOST)")],),
    by_name=([RANGES, BINDING, client(".svc", KUBERNETES_SERVICE_HOST="kubernetes.default.svc")],),
    no_client_of_the_api=([RANGES, client("localhost")],),
    chart=([RANGES, release("cert-manager", https_proxy=PROXY, no_proxy="localhost")], PROXIED),
    api_server=([kubeadm(apiServer={"extraEnvs": variables({"https_proxy": PROXY})})], PROXIED),
    runtime=([RANGES, calico(), unit(f'"HTTPS_PROXY={PROXY}" "NO_PROXY=localhost"')], PROXIED),
    runtime_told=([RANGES, calico(), unit(f"HTTPS_PROXY={PROXY} NO_PROXY=a,10.96.0.0/12")],),
    runtime_of_another_plugin=([RANGES, flanneld(), unit(f"HTTPS_PROXY={PROXY}")],),
    inventory=([inventory({"https_proxy": PROXY, "no_proxy": "localhost"})], PROXIED),
    inventory_works_it_out=([inventory({"https_proxy": PROXY, "additional_no_proxy": "a"})],),
)
def test_outbound_proxy(judge, given, expected):
    assert judge(*given).verdicts == expected


@pytest.mark.parametrize("more", ["", ' "NO_PROXY=localhost"'])
def test_the_proxys_password_is_not_shown(write, cli, more):
    write(unit(f'"HTTPS_PROXY=http://me:hunter2@proxy:3128"{more}') | {"a.yaml": text(calico())})
    output = cli("check").stdout
    assert "proxy-takes-service-range" in output
    assert "hunter2" not in output


def service_cidr(network):
    return resource("networking.k8s.io/v1", "ServiceCIDR", "more", None, spec={"cidrs": [network]})


@cases(
    in_the_pod_range=([RANGES, service_cidr("10.244.0.0/20")], "error range-overlap"),
    in_the_service_range=([RANGES, service_cidr("10.96.0.0/20")],),
    apart=([RANGES, service_cidr("10.9.0.0/20")],),
    holds_a_node=(
        [service_cidr("10.9.0.0/20"), node("a", address="10.9.0.4")],
        "error host-address-in-range",
    ),
)
def test_service_cidrs(judge, given, expected):
    assert judge(*given).verdicts == expected


def addressed(**addresses):
    lines = (
        f"{index}: {link.replace('_', '.')}: <UP> mtu 1450\n    inet {address}/24 scope global\n"
        for index, (link, address) in enumerate(addresses.items(), 1)
    )
    return {"nodes/n1/ip-addr.txt": "".join(lines)}


STALE = "warning cni-settings-conflict"
BLOCK = changed(node("n1"), "spec.podCIDR", "10.244.5.0/24")


@cases(
    same=([addressed(flannel_1="10.244.5.0", cni0="10.244.5.1")],),
    other=([addressed(flannel_1="10.244.5.0", cni0="10.244.2.1")], STALE),
    other_than_the_nodes=([addressed(cni0="10.244.2.1"), flannel(), BLOCK], STALE),
    the_nodes=([addressed(cni0="10.244.5.1"), flannel(), BLOCK],),
    another_plugins=([addressed(cni0="10.88.0.1"), BLOCK],),
    unused=([addressed(flannel_1="10.244.5.0", cni0="10.244.2.1", cali1="10.244.5.9")],),
)
def test_the_address_of_flannels_bridge(audit, given, expected):
    dump, *objects = given
    files = dump | {"all.yaml": text(workload(), *objects)}
    assert audit(files, "--select", "cni-settings-conflict").verdicts == expected
