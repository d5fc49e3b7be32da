"""Inputs in which one condition of a rule decides."""

import pytest

from auditor.model.filter_rules import numbered_address
from auditor.network.node_dump.dumps import node_dumps
from auditor.network.node_dump.forwarding import shows_forwarding
from auditor.network.node_dump.frontends import all_frontends, socket_text
from auditor.network.node_dump.interfaces import wirings
from auditor.network.node_dump.named import named_services
from auditor.network.node_dump.proxies import masquerade_mark, proxies
from tests.builders import node, resource, saved, service, text
from tests.rules.addressing.builders import FLANNELD
from tests.rules.node_dump.builders import (
    BALANCER_IP,
    CLUSTER_IP,
    NODE_PORT,
    ONE,
    PODS,
    THREE,
    TWO,
    cluster,
    endpoint,
    iptables,
    ipvsadm,
    kubeadm,
    nftables,
    on,
    table,
)
from tests.rules.node_dump.test_forwarding import accepting, fates, nft_forward
from tests.tables import cases, changed

SIX, SIX_POD = "fd00::20", "fd00:1::5"
PORT = {"name": "http", "port": 80, "targetPort": 8080}


def listing(*addresses, name="web-1", family="IPv4", ports=({"name": "http", "port": 8080},)):
    listed = [{"addresses": [each], "nodeName": "a"} for each in addresses]
    made = resource("discovery.k8s.io/v1", "EndpointSlice", name, addressType=family)
    made = changed(made, "metadata.labels", {"kubernetes.io/service-name": "web"})
    return made | {"ports": list(ports), "endpoints": listed}


def web(*ingress, **spec):
    made = service(**{"clusterIP": CLUSTER_IP, "ports": [PORT]} | spec)
    return made | {"status": {"loadBalancer": {"ingress": list(ingress)}}}


def balanced(*ranges, **entry):
    return web(
        {"ip": BALANCER_IP, **entry}, type="LoadBalancer", loadBalancerSourceRanges=[*ranges]
    )


INNER, OUTER = f"{CLUSTER_IP}:80/TCP to {ONE}:8080", f"{BALANCER_IP}:80/TCP to {ONE}:8080"
OTHER_PROXY = {"service.kubernetes.io/service-proxy-name": "other"}


@cases(
    of_another_proxy=([changed(web(), "metadata.labels", OTHER_PROXY)],),
    headless=([saved(web(clusterIP="None"))],),
    an_alias=([web(type="ExternalName", externalName="a.example")],),
    a_balancer=([balanced()], INNER, OUTER),
    a_balancer_that_proxies=([balanced(ipMode="Proxy")], INNER),
    a_balancer_for_some_clients=([balanced("2001:db8::/64", "192.0.2.0/24")], INNER, OUTER),
    a_balancer_only_for_the_other_family=([balanced("2001:db8::/64")], INNER),
    an_external_ip_of_the_other_family=([web(externalIPs=["2001:db8::1"])], INNER),
    both_families=(
        [web(clusterIPs=[CLUSTER_IP, SIX]), listing(SIX_POD, name="web-2", family="IPv6")],
        INNER,
        f"[{SIX}]:80/TCP to [{SIX_POD}]:8080",
    ),
    a_slice_for_another_port=(
        [web(), listing(TWO, name="web-2", ports=[{"name": "admin", "port": 9000}])],
        INNER,
    ),
    a_slice_for_another_protocol=(
        [web(), listing(TWO, name="web-2", ports=[PORT | {"protocol": "UDP"}])],
        INNER,
    ),
    a_slice_of_host_names=([web(), listing("a.example", name="web-2", family="FQDN")], INNER),
    a_protocol_that_comes_later=(
        [web(ports=[PORT | {"name": "more", "protocol": "${P}"}, PORT])],
        INNER,
    ),
)
def test_what_kube_proxy_serves(model, given, expected):
    found = all_frontends(model({"all.yaml": text(listing(ONE), *given)}))
    assert [f"{f} to {' '.join(map(socket_text, f.endpoints))}" for f in found] == expected


STALE, UNKNOWN = "error node-rules-stale", "open Node/a"
STRANGE = "-A PREROUTING -m geoip --src-cc AQ"


def without(dump, *words):
    return "".join(line for line in dump.splitlines(True) if not any(w in line for w in words))


def only_on(address):
    """As with `nodePortAddresses`."""
    return iptables().replace(
        "-A KUBE-SERVICES -m addrtype", f"-A KUBE-SERVICES -d {address} -m addrtype"
    )


NAMED_ADDRESS = (
    nftables()
    .replace("fib daddr type local", "ip daddr @nodeport-ips")
    .replace(
        "map service-ips",
        "set nodeport-ips {\ntype ipv4_addr\nelements = { 192.0.2.77 }\n}\nmap service-ips",
    )
)
UNHOOKED = without(nftables((ONE, THREE)), "type nat hook")


@cases(
    an_unknown_rule_that_may_translate=(
        cluster() | on(a=iptables(first=[f"{STRANGE} -p tcp -j DNAT --to-destination {THREE}:80"])),
        UNKNOWN,
    ),
    an_unknown_rule_that_only_marks=(
        cluster() | on(a=iptables((THREE,), first=[f"{STRANGE} -j MARK --set-xmark 0x1/0x1"])),
        STALE,
    ),
    node_ports_on_one_address=(cluster() | on(a=only_on("192.0.2.77/32")),),
    node_ports_on_the_nodes_network=(cluster() | on(a=only_on("192.0.2.0/24")),),
    node_ports_on_one_address_in_nftables=(cluster() | on(a=NAMED_ADDRESS),),
    an_nft_excerpt_without_its_hook=(cluster() | on(a=UNHOOKED), STALE),
    ipvs_with_a_node_port_of_the_other_family=(
        cluster() | on(a=ipvsadm().replace("192.0.2.1:", "[2001:db8::1]:")),
        STALE,
    ),
    ipvs_with_a_node_port_on_another_address=(
        cluster() | on(a=ipvsadm().replace("192.0.2.1:", "192.0.2.77:")),
    ),
    fewer_endpoints=(cluster() | on(a=iptables((ONE,))), "warning node-rules-stale"),
    fewer_endpoints_by_topology_keys=(cluster(topologyKeys=["*"]) | on(a=iptables((ONE,))),),
    fewer_local_endpoints_despite_topology_keys=(
        cluster(endpoint(ONE), endpoint(TWO, "a"), policy="Local", topologyKeys=["*"])
        | on(a=iptables((ONE, TWO), (ONE,))),
        "warning node-rules-stale",
    ),
    every_client_counts_as_a_pod=(
        cluster(policy="Local") | on(a=iptables((ONE, TWO), (ONE,)).replace(PODS, "200.0.0.0/5")),
        UNKNOWN,
    ),
    a_manifest_without_a_namespace_beside_its_saved_form=(
        cluster(extra=[service(namespace=None)]) | on(a=iptables()),
    ),
    another_manifest_without_a_namespace=(
        cluster(extra=[service("api", namespace=None)]) | on(a=iptables()),
        "open Missing/EndpointSlice",
    ),
)
def test_stale_rules(ask, given, expected):
    run = ask("node-rules-stale", given)
    assert run.verdicts + [f"open {each}" for each in run.gaps] == expected


REJECTING = (
    table("filter", f"-A KUBE-SERVICES -d {CLUSTER_IP}/32 -p tcp -j REJECT")
    + without(iptables(), f"-d {CLUSTER_IP}/32 -p tcp").partition("COMMIT\n")[2]
)


@cases(
    refused=(
        cluster() | on(a=REJECTING),
        f"connections to Service shop/web are refused, "
        f"despite ready endpoints ({ONE}:8080 and {TWO}:8080)",
    ),
    sent_to_another_node=(
        cluster(policy="Local") | on(a=iptables((ONE, TWO), (TWO,))),
        f"connections to Service shop/web go to {TWO}:8080, not among the ready local endpoints",
    ),
)
def test_what_becomes_of_connections(ask, given, expected):
    found = ask("node-rules-stale", given).findings
    assert [each["message"].removeprefix("on a, ") for each in found] == expected


def test_the_rules_of_a_family_that_no_dump_shows(ask):
    objects = web(clusterIPs=[CLUSTER_IP, SIX]), listing(ONE, TWO), node("a")
    (entry,) = ask("node-rules-stale", *objects, on(a=iptables())).not_checked
    assert "no dump shows kube-proxy's IPv6 rules" in entry["reason"]


@pytest.mark.parametrize("protocol", ["udp", "sctp"])
def test_an_uneven_split_of_another_protocol_on_two_nodes(ask, protocol):
    dump = iptables(chances=[0.9]).replace("tcp", protocol)
    (found,) = ask("node-balance-uneven", on(a=dump, b=dump)).findings
    assert found["message"].endswith(f"90% to {ONE}:8080 and 10% to {TWO}:8080")
    assert [place["path"] for place in found["related"]] == ["nodes/b/dump.txt"]


def test_uneven_weights_of_what_is_no_service(ask):
    other = f"TCP  192.0.2.50:6443 wrr\n  -> {ONE}:6443 Route 1 0 0\n  -> {TWO}:6443 Route 5 0 0\n"
    assert ask("node-balance-uneven", cluster() | on(a=ipvsadm() + other)).verdicts == []


def host_ports(*pods):
    """Each pod is the rules of its chain."""
    jumps = [f"-A CNI-HOSTPORT-DNAT -p tcp -j CNI-DN-{n}" for n in range(len(pods))]
    rules = [f"-A CNI-DN-{n} -p tcp -m tcp {rule}" for n, some in enumerate(pods) for rule in some]
    chains = ["CNI-HOSTPORT-DNAT", *(f"CNI-DN-{n}" for n, some in enumerate(pods) if some)]
    return "\n".join(["*nat", *(f":{c} - [0:0]" for c in chains), *jumps, *rules, "COMMIT\n"])


def mapped(address, *ports):
    return [f"--dport {port} -j DNAT --to-destination {address}" for port in ports]


MARKING = "--dport 80 -j MARK --set-xmark 0x2000/0x2000"


@cases(
    two_ports_of_one_pod=(
        [mapped(f"{ONE}:81", 80, 443), mapped(f"{TWO}:81", 80, 443)],
        f"hostPort 80 leads to {ONE}:81",
    ),
    the_port_is_kept=([mapped(ONE, 80), mapped(TWO, 80)], f"hostPort 80 leads to {ONE}:80"),
    after_a_rule_that_marks=(
        [[MARKING, *mapped(ONE, 80)], [MARKING, *mapped(TWO, 80)]],
        f"hostPort 80 leads to {ONE}:80",
    ),
    a_range_of_ports=([mapped(ONE, "80:90"), mapped(TWO, "80:90")],),
    a_chain_that_is_not_shown=([[], mapped(TWO, 80)],),
)
def test_host_ports_of_pods_that_are_gone(ask, given, expected):
    found = ask("node-rule-left-over", on(a=host_ports(*given))).findings
    assert [each["message"].split(": ")[0].removeprefix("on a, ") for each in found] == expected


def pod(name, host, *addresses, phase="Running", **spec):
    status = {"phase": phase, "podIPs": [{"ip": each} for each in addresses]}
    return resource("v1", "Pod", name, spec={"nodeName": host, **spec}, status=status)


def objects(*made):
    return {"all.yaml": text(*made)}


def with_block(name, block):
    return changed(node(name), "spec.podCIDR", block)


FILTER = on(a=table("filter"))
FIREWALL_PLUGIN = """*filter
:FORWARD DROP [0:0]
:CNI-FORWARD - [0:0]
-A CNI-FORWARD -s 10.88.0.0/16 -j ACCEPT
-A CNI-FORWARD -s 10.244.1.9/32 -j ACCEPT
COMMIT
"""


@cases(
    running_pods=(
        FILTER | kubeadm() | objects(pod("p", "a", ONE), pod("q", "b", TWO)),
        f"{ONE} {TWO} {PODS}",
    ),
    after_others_that_have_no_pod_address=(
        FILTER
        | kubeadm()
        | objects(
            pod("agent", "a", "192.0.2.1", hostNetwork=True),
            pod("done", "a", THREE, phase="Succeeded"),
            pod("p", "a", ONE),
        ),
        f"{ONE} {ONE} {PODS}",
    ),
    both_families=(
        FILTER | objects(pod("p", "a", ONE, SIX_POD)),
        f"{ONE} {ONE} None",
        f"{SIX_POD} {SIX_POD} None",
    ),
    pods_outside_the_stated_range=(
        FILTER | kubeadm("10.244.0.0/23") | objects(pod("p", "a", ONE), pod("q", "b", TWO)),
        f"{ONE} {TWO} None",
    ),
    blocks_that_lie_together=(
        FILTER | objects(with_block("a", "10.244.0.0/24"), with_block("b", "10.244.1.0/24")),
        "10.244.0.77 10.244.1.77 10.244.0.0/23",
    ),
    blocks_that_lie_far_apart=(
        FILTER | objects(with_block("a", "10.0.0.0/24"), with_block("b", "10.244.1.0/24")),
        "10.0.0.77 10.244.1.77 None",
    ),
    one_that_the_firewall_plugin_accepts=(
        on(a=FIREWALL_PLUGIN) | kubeadm(),
        f"10.244.1.9 10.244.0.77 {PODS}",
    ),
)
def test_the_addresses_that_stand_for_pods(model, given, expected):
    found = model(given)
    assert [
        f"{numbered_address(each.pod)} {numbered_address(each.remote_pod)} {each.pod_range}"
        for each in wirings(found, node_dumps(found)["a"])
    ] == expected


@pytest.mark.parametrize(
    ("backend", "device", "expected"),
    [
        ("vxlan", "flannel.1", "+"),
        ("vxlan", "flannel.4096", "+"),
        ("vxlan", "eth0", "-"),
        ("host-gw", "flannel.1", "-"),
        ("host-gw", "eth0", "?"),
        ("wireguard", "flannel-wg", "?"),
    ],
)
def test_the_device_between_nodes(model, backend, device, expected):
    files = {name: body.replace(": vxlan", f": {backend}") for name, body in cluster().items()}
    dump = table("filter", *accepting(f"-i {device}", f"-o {device}"), policy="DROP")
    pod_to_other_node = fates(model(files | kubeadm() | on(a=dump, b=dump)))[4]
    assert pod_to_other_node == expected


def commented(chain, role, match, target="KUBE-SVC-ABC", name="shop/web:http"):
    return f'-A {chain} -p tcp -m comment --comment "{name} {role}" {match} -j {target}'


INSIDE = commented("KUBE-SERVICES", "cluster IP", f"-d {CLUSTER_IP}/32 -m tcp --dport 80")
ON_NODES = commented("KUBE-NODEPORTS", "", f"-m tcp --dport {NODE_PORT}", "KUBE-EXT-ABC").replace(
    ' "shop/web:http "', ' "shop/web:http"'
)
CHECKED = commented("KUBE-NODEPORTS", "health check node port", "-m tcp --dport 31000", "ACCEPT")
NO_POD = commented(
    "KUBE-EXTERNAL-SERVICES", "has no endpoints", f"-m tcp --dport {NODE_PORT}", "REJECT"
)


@cases(
    a_cluster_ip=([INSIDE], "ClusterIP http 80 None None"),
    an_unnamed_port=([INSIDE.replace(":http", "")], "ClusterIP  80 None None"),
    a_node_port=([INSIDE, ON_NODES], f"NodePort http 80 {NODE_PORT} None"),
    a_node_port_that_is_refused=([INSIDE, NO_POD], f"NodePort http 80 {NODE_PORT} None"),
    a_health_check=([INSIDE, ON_NODES, CHECKED], f"NodePort http 80 {NODE_PORT} Local"),
    a_chain_for_local_endpoints=(
        [INSIDE, ON_NODES, "-A KUBE-EXT-ABC -j KUBE-SVL-ABC"],
        f"NodePort http 80 {NODE_PORT} Local",
    ),
)
def test_a_service_that_only_comments_show(model, given, expected):
    assert [
        f"{each.type} {port.name} {port.number} {port.root['nodePort'].value} "
        f"{each.spec['externalTrafficPolicy'].value}"
        for each in named_services(model(on(a=table("nat", *given))))
        for port in each.ports
    ] == expected


def test_an_object_comes_before_a_comment(model):
    assert named_services(model(on(a=table("nat", INSIDE)) | objects(service()))) == []


@pytest.mark.parametrize("chain", ["KUBE-NODEPORTS", "KUBE-SVC-A", "KUBE-EXT-A", "KUBE-FW-A"])
def test_a_jump_that_shows_iptables_mode(model, chain):
    found = proxies(model(on(a=table("nat", f"-A KUBE-SERVICES -j {chain}"))))
    assert [each.mode for some in found.values() for each in some] == ["iptables"]


@cases(
    iptables=(table("nat", "-A KUBE-MARK-MASQ -j MARK --set-xmark 0x20/0x20"), 0x20),
    nftables=(
        "table ip kube-proxy {\nchain mark-for-masquerade {\n"
        "meta mark set meta mark | 0x00000020\n}\n}\n",
        0x20,
    ),
    after_another_rule=(
        table(
            "nat",
            "-A KUBE-MARK-MASQ -s 192.0.2.1/32 -j RETURN",
            "-A KUBE-MARK-MASQ -j MARK --set-xmark 0x20/0x20",
        ),
        0x20,
    ),
    not_shown=(table("nat"), 0x4000),
)
def test_the_masquerade_bit(model, given, expected):
    assert [masquerade_mark(node_dumps(model(on(a=given)))["a"])] == expected


def test_only_a_nodes_own_dump_settles_its_forwarding(model):
    doubtful = table("filter", "-A FORWARD -m geoip --src-cc AQ -j DROP")
    found = model(cluster() | on(a=table("filter"), b=doubtful, c=nft_forward()))
    assert [shows_forwarding(found, name) for name in ("a", "b", "c", "d", None)] == [
        True,
        False,
        False,
        False,
        True,
    ]


def test_a_short_name_that_two_nodes_share_is_neither(model):
    nodes = node("a.east.example"), node("a.west.example"), node("b.east.example")
    found = node_dumps(model(objects(*nodes) | on(a=table("filter"), b=table("filter"))))
    assert list(found) == ["a", "b.east.example"]


def test_a_running_nodes_rules_replace_those_that_it_loads_at_boot(model):
    files = {"nodes/a/etc/iptables/rules.v4": table("mangle", "-A FORWARD -j DROP")}
    dump = node_dumps(model(files | on(a=table("filter"))))["a"]
    assert ([each.name for each in dump.tables], dump.at_boot) == (["filter"], False)


def sysctls(name, **values):
    lines = (f"net.{key} = {value}\n" for key, value in values.items())
    return {f"nodes/{name}/sysctl.txt": "".join(lines)}


def test_only_a_nodes_own_file_is_blamed_for_its_kernel(ask):
    written = {"nodes/b/etc/sysctl.d/k8s.conf": "net.ipv4.ip_forward = 0\n"}
    (found,) = ask("node-sysctl-off", sysctls("a", **{"ipv4.ip_forward": 0}), written).findings
    assert found["location"]["path"] == "nodes/a/sysctl.txt"


@pytest.mark.parametrize(("pods", "count"), [(PODS, 1), ("fd00:1::/56", 0)])
def test_iptables_on_the_bridge_matters_only_for_ipv4(ask, pods, count):
    off = sysctls("a", **{"bridge.bridge-nf-call-iptables": 0})
    assert len(ask("node-sysctl-off", off, kubeadm(pods), FLANNELD).findings) == count


def test_a_written_sysctl_does_not_take_the_bridge_out_of_forward(model):
    written = {"nodes/a/etc/sysctl.d/k8s.conf": "net.bridge.bridge-nf-call-iptables = 0\n"}
    dump = table("filter", policy="DROP")
    assert fates(model(cluster() | kubeadm() | on(a=dump, b=dump) | written)) == "------"


def test_a_node_that_lacks_the_first_services_was_not_cut_short(ask):
    earlier = [service(f"s{n}", clusterIP=f"10.96.0.{n}", ports=[PORT]) for n in (5, 6)]
    label = "kubernetes.io/service-name"
    lists = [
        changed(listing(ONE, name=f"s{n}"), "metadata.labels", {label: f"s{n}"}) for n in (5, 6)
    ]
    run = ask("node-rules-stale", cluster(extra=[*earlier, *lists]), on(a=ipvsadm()))
    assert run.verdicts == [STALE]


@pytest.mark.parametrize(("chain", "expected"), [("KUBE-NWPLCY-A", "++++++"), ("MY-A", "------")])
def test_what_a_network_policys_chain_drops_is_no_fault_of_forward(model, chain, expected):
    dump = table("filter", f"-A FORWARD -j {chain}", f"-A {chain} -j DROP")
    assert fates(model(cluster() | kubeadm() | on(a=dump, b=dump))) == expected
