import pytest

from tests.builders import port, service, workload
from tests.rules.network_policy.objects import API, client, kubeadm, kubelet

KUBERNETES, FORWARD = "kubernetes cluster.local in-addr.arpa", "forward . /etc/resolv.conf"
REFUSED, LOOP, CLOSED = (
    "error corefile-refused",
    "error dns-forward-loop",
    "error corefile-port-closed",
)
MOUNT = {"volumeMounts": [{"name": "config", "mountPath": "/etc/coredns"}]}
VOLUMES = [{"name": "config", "configMap": {"name": "coredns"}}]
LABELS = {"k8s-app": "kube-dns"}
IPVS = {
    "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
    "kind": "KubeProxyConfiguration",
    "mode": "ipvs",
}


def block(*lines, zone=".:53"):
    return "\n".join([f"{zone} {{", *lines, "}", ""])


def server(version="1.12.0", policy="Default", **container):
    container |= MOUNT | {"image": f"coredns/coredns:{version}"}
    options = {"namespace": "kube-system", "dnsPolicy": policy, "volumes": VOLUMES}
    return workload(
        "coredns", LABELS, ports=[port("dns", 53, "UDP")], container=container, **options
    )


def cache(addresses="169.254.20.10"):
    container = MOUNT | {"args": ["-localip", addresses]}
    options = {"namespace": "kube-system", "hostNetwork": True, "volumes": VOLUMES}
    return workload("node-cache", kind="DaemonSet", container=container, **options)


def probe(path, number):
    return {"httpGet": {"path": path, "port": number}}


@pytest.mark.parametrize(
    ("corefile", "pods", "verdicts"),
    [
        (block(KUBERNETES, FORWARD, "# proxy . 127.0.0.1 {"), server(), []),
        (block("template IN A {", 'answer "{{ .Name }} 60 IN A 192.0.2.1"', "}"), server(), []),
        (block("proxy . 192.0.2.1"), server("1.4.0"), []),
        (block("proxy . 192.0.2.1"), server("latest"), ["note corefile-refused"]),
        (block("kubernetes {", "upstream", "}"), server("1.6.9"), []),
        (block("kubernetes {", "upstream", "}"), server("v1.7.0"), [REFUSED]),
        (block("kubernetes {", "transfer to *", "}"), server("1.7.1"), []),
        (block("kubernetes {", "transfer to *", "}"), server("1.8.0"), [REFUSED]),
        (block(KUBERNETES, "rewrite name shop.example web.shop.svc.cluster.local"), server(), []),
        (block("kubernetai cluster.local"), server(), []),
        (block(KUBERNETES, "forward . ns.corp.svc"), server("1.14.3"), [REFUSED]),
        (block(KUBERNETES, "forward . ns.corp.svc"), server("1.14.4"), []),
        (block("ready"), server("1.3.1"), [REFUSED]),
        (block("foward . 192.0.2.1"), server(), [REFUSED]),
        (block("forward 192.0.2.1"), server(), [REFUSED]),
        (block("kubernetes {"), server(), [REFUSED]),
        (block(KUBERNETES, FORWARD) + block("errors", zone="."), server(), [REFUSED]),
        (block(KUBERNETES, FORWARD) + block("errors", zone=".:5353"), server(), []),
        (block("forward . 127.0.0.1:5301"), server(), []),
        (block("forward . 127.0.0.1"), server(), [LOOP]),
        (block(KUBERNETES, FORWARD), server(policy="ClusterFirst"), [LOOP]),
        (block("health :8081"), server(livenessProbe=probe("/health", 8080)), [CLOSED]),
        (block("health :8081"), server(livenessProbe=probe("/health", 8081)), []),
        (block("import more/*"), server(readinessProbe=probe("/ready", 8181)), []),
    ],
)
def test_verdicts(with_corefile, corefile, pods, verdicts):
    assert with_corefile(corefile, pods).verdicts == verdicts


def test_the_very_word_is_blamed(with_corefile):
    run = with_corefile(
        block(KUBERNETES, FORWARD) + block("forward . 10.96.0.10", zone="corp"), kubeadm()
    )
    assert (run.summary, run.findings[0]["location"]["column"]) == ([f"{LOOP} dns.yaml:11"], 15)


@pytest.mark.parametrize(
    ("zone", "arguments", "verdicts"),
    [(".:53", [], []), (".:1053", [], [CLOSED]), (".", ["-dns.port=1053"], [CLOSED])],
)
def test_the_listening_port(with_corefile, zone, arguments, verdicts):
    ports = [{"port": 53, "protocol": "UDP", "targetPort": "dns"}]
    front = service("kube-dns", LABELS, namespace="kube-system", ports=ports)
    run = with_corefile(block(KUBERNETES, FORWARD, zone=zone), server(args=arguments), front)
    assert run.verdicts == verdicts


@pytest.mark.parametrize(
    ("path", "resolver", "upstream", "verdicts"),
    [
        ("/etc/resolv.conf", "127.0.0.53", FORWARD, [LOOP]),
        ("/etc/resolv.conf", "192.0.2.53", FORWARD, []),
        ("/etc/resolv.conf", "127.0.0.53", "forward . 192.0.2.53", []),
        ("/run/systemd/resolve/resolv.conf", "127.0.0.53", FORWARD, []),
        ("/run/systemd/resolve/stub-resolv.conf", "192.0.2.53", FORWARD, [LOOP]),
    ],
)
def test_the_resolver_of_the_node(with_corefile, path, resolver, upstream, verdicts):
    files = {"etc/resolv.conf": f"nameserver {resolver}\n"}
    assert (
        with_corefile(block(KUBERNETES, upstream), kubelet(resolvConf=path), **files).verdicts
        == verdicts
    )


@pytest.mark.parametrize(
    ("corefile", "verdicts"),
    [
        (block("kubernetes east.internal cluster.local"), []),
        (block("kubernetes", zone="east.internal") + block(KUBERNETES, zone="cluster.local"), []),
        (
            block(
                "rewrite name suffix cluster.local east.internal answer auto",
                "kubernetes east.internal",
            ),
            [],
        ),
        (block("kubernetes east.internal"), ["warning hostname-wrong-domain"]),
        (block(KUBERNETES), ["error cluster-domain-mismatch"]),
    ],
)
def test_zones_against_the_domain(with_corefile, corefile, verdicts):
    objects = (*API, client("api.shop.svc.cluster.local"), kubelet(clusterDomain="east.internal"))
    assert with_corefile(corefile, *objects).verdicts == verdicts


CACHED = block(
    "bind __PILLAR__LOCAL__DNS__", "forward . __PILLAR__CLUSTER__DNS__", zone="cluster.local"
)
BOTH = "169.254.20.10,10.96.0.10"


@pytest.mark.parametrize(
    ("objects", "verdicts"),
    [
        ([cache(BOTH)], []),
        ([cache(BOTH), IPVS], ["warning dns-cache-under-ipvs"]),
        ([cache(), IPVS], ["warning dns-cache-under-ipvs"]),
        ([cache(), IPVS, kubelet(clusterDNS=["169.254.20.10"])], []),
        ([cache("169.254.20.10,__PILLAR__DNS__SERVER__")], ["warning dns-cache-placeholder"]),
    ],
)
def test_the_cache(with_corefile, objects, verdicts):
    assert with_corefile(CACHED, kubeadm(), *objects).verdicts == verdicts


def test_a_cache_must_pass_the_cluster_domain_on(with_corefile):
    run = with_corefile(CACHED + block(FORWARD), cache(), kubelet(clusterDomain="east.internal"))
    assert run.verdicts == ["error cluster-domain-mismatch"]


@pytest.mark.parametrize(
    ("pod", "verdicts"),
    [({}, [REFUSED]), ({"dnsPolicy": "ClusterFirst"}, [LOOP, REFUSED])],
)
def test_abridged_server_reads_the_config_map_of_its_name(with_corefile, pod, verdicts):
    container = {"image": "coredns/coredns:1.12.0"}
    abridged = workload("coredns", LABELS, namespace="kube-system", container=container, **pod)
    run = with_corefile(block(KUBERNETES, FORWARD, "federation"), abridged)
    assert sorted(run.verdicts) == sorted(verdicts)


@pytest.mark.parametrize(
    ("server", "verdicts"),
    [("10.96.0.3", ["warning dns-policy-skips-cluster-dns"]), ("10.96.0.10", []), ("10.1.0.2", [])],
)
def test_own_nameserver_in_the_service_range_must_be_the_dns_service(check, server, verdicts):
    pod = client(
        dnsPolicy="None", dnsConfig={"nameservers": [server], "searches": ["cluster.local"]}
    )
    assert (
        check(*API, pod, kubeadm(networking={"serviceSubnet": "10.96.0.0/12"})).verdicts == verdicts
    )


@pytest.mark.parametrize("others", [(), (kubeadm(),)])
def test_an_empty_list_of_resolvers_stays_empty(check, others):
    assert check(kubelet(clusterDNS=[]), *others).verdicts == ["warning cluster-dns-unserved"]


@pytest.mark.parametrize(
    ("corefile", "count"),
    [
        (block("errors", FORWARD, "cache 30"), 1),
        (block("forward . 9.9.9.9 1.1.1.1:53"), 1),
        (block(FORWARD) + block(KUBERNETES, zone="cluster.local"), 0),
        (block(FORWARD) + block("forward . 10.0.0.53", zone="cluster.local"), 0),
        (block(FORWARD, "import custom/*.override"), 0),
        (block(FORWARD, "etcd cluster.local"), 0),
        (block(FORWARD, "${MORE}"), 0),
    ],
)
def test_a_corefile_without_the_kubernetes_plugin(with_corefile, corefile, count):
    assert with_corefile(corefile, server()).verdicts == ["warning cluster-domain-mismatch"] * count


@pytest.mark.parametrize(("ready", "advisory"), [("ready", True), ("errors", False)])
def test_what_an_import_may_add_is_listed(with_corefile, ready, advisory):
    pods = server(readinessProbe=probe("/ready", 8181))
    run = with_corefile(block(KUBERNETES, ready, "import more/*"), pods)
    assert (run.verdicts, [entry["advisory"] for entry in run.not_checked]) == ([], [advisory])


def test_an_import_may_serve_the_domain(with_corefile):
    config = kubelet() | {"clusterDomain": "corp.local"}
    assert "error cluster-domain-mismatch" in with_corefile(block(KUBERNETES), config).verdicts
    run = with_corefile(block(KUBERNETES) + "import custom/*.server\n", config)
    assert "error cluster-domain-mismatch" not in run.verdicts
    assert "ConfigMap/kube-system/coredns" in run.gaps


UPSTREAMS, OWN = "/run/systemd/resolve/resolv.conf", "nameserver 10.96.0.10\n"


@pytest.mark.parametrize(
    ("handed", "path", "content", "found"),
    [
        (UPSTREAMS, UPSTREAMS, OWN + "nameserver 127.0.0.53", True),
        ("/etc/resolv.conf", "/etc/resolv.conf", OWN, True),
        (UPSTREAMS, UPSTREAMS, OWN + "nameserver 192.0.2.53", False),
        (UPSTREAMS, "/etc/resolv.conf", OWN, False),
        ("/etc/resolv.conf", UPSTREAMS, "nameserver 127.0.0.1", False),
        (
            "/etc/resolv.conf",
            "/resolv.conf",
            OWN + "search shop.svc.cluster.local\noptions ndots:5",
            False,
        ),
    ],
)
def test_a_node_that_asks_only_the_cluster(with_corefile, handed, path, content, found):
    ports = [{"port": 53, "protocol": "UDP", "targetPort": "dns"}]
    front = service(
        "kube-dns", LABELS, namespace="kube-system", ports=ports, clusterIP="10.96.0.10"
    )
    objects = server(), front, kubelet(resolvConf=handed)
    run = with_corefile(block(KUBERNETES, FORWARD), *objects, **{f"nodes/a{path}": content})
    assert run.verdicts == ["warning dns-forward-loop"] * found


@pytest.mark.parametrize(
    ("image", "line", "verdicts"),
    [
        ("acme/acme-coredns:v0.2.8", "ready", []),
        ("acme/acme-coredns:v0.2.8", "proxy . 192.0.2.1", ["note corefile-refused"]),
        ("acme/acme-coredns:v0.2.8", "foward . 192.0.2.1", [REFUSED]),
        ("rancher/mirrored-coredns-coredns:1.10.1", "proxy . 192.0.2.1", [REFUSED]),
    ],
)
def test_a_build_under_another_name_may_have_its_own_numbers(with_corefile, image, line, verdicts):
    pods = server()
    pods["spec"]["template"]["spec"]["containers"][0]["image"] = image
    assert with_corefile(block(line), pods).verdicts == verdicts
