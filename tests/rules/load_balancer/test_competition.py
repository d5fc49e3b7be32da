"""Two components that want one address, port or BGP session of a node."""

from tests.builders import advertisement, port, resource, text, workload
from tests.rules.addressing.builders import calico, flannel, inventory, kubeadm
from tests.rules.load_balancer.objects import (
    NEW,
    OFFICE,
    balanced,
    cilium,
    kube_vip,
    peer,
    release,
    speaker,
)
from tests.tables import cases

ROUTER = "192.0.2.254"
CONTESTED = "warning bgp-session-contested"
RACK = [{"matchLabels": {"rack": "a"}}]
CILIUM = cilium("BGPClusterConfig", bgpInstances=[{"peers": [{"peerAddress": ROUTER}]}])


def calicos(address=ROUTER, **spec):
    return resource(
        "projectcalico.org/v3", "BGPPeer", "core", None, spec={"peerIP": address} | spec
    )


@cases(
    calico=([calicos(), peer()], CONTESTED),
    with_a_port=([calicos(f"{ROUTER}:179"), peer()], CONTESTED),
    another_router=([calicos("192.0.2.253"), peer()],),
    another_source=([calicos(), peer(sourceAddress="192.0.2.9")],),
    some_nodes=(
        [calicos(nodeSelector="rack == 'b'"), peer(nodeSelectors=RACK)],
        "note bgp-session-contested",
    ),
    no_speakers=([calicos(), peer(), release("metallb", {"speaker": {"enabled": False}})],),
    cilium=([CILIUM, peer()], CONTESTED),
    kube_vip=([CILIUM, kube_vip({"bgp_enable": "true", "bgp_peeraddress": ROUTER})], CONTESTED),
    kube_vip_on_arp=([CILIUM, kube_vip({"bgp_peeraddress": ROUTER})],),
)
def test_bgp_sessions(check, given, expected):
    assert check(*given, flags=["--select", "bgp-session-contested"]).verdicts == expected


def test_calicos_peers_in_an_inventory(audit):
    files = inventory({"peer_with_router": True, "peers": [{"router_id": ROUTER, "as": 1}]})
    run = audit(files | {"peer.yaml": text(peer())}, "--select", "bgp-session-contested")
    assert run.verdicts == [CONTESTED]


def test_a_peers_password_is_not_shown(write, cli):
    told = {"bgp_enable": "true", "bgp_peers": f"{ROUTER}:64501:hunter2:false"}
    write({"all.yaml": text(calicos(), kube_vip(told))})
    output = cli("check").stdout
    assert "bgp-session-contested" in output
    assert "hunter2" not in output


BY_METALLB = (speaker(), OFFICE, balanced())
BY_KUBE_VIP = kube_vip({"vip_arp": "true", "svc_enable": "true"})


@cases(
    both=([advertisement(), BY_KUBE_VIP], "warning load-balancer-announced-twice"),
    one_only_hands_out=([BY_KUBE_VIP],),
    only_the_api_servers=([advertisement(), kube_vip({"vip_arp": "true", "cp_enable": "true"})],),
    cilium=(
        [advertisement(), cilium("L2AnnouncementPolicy", loadBalancerIPs=True)],
        "note load-balancer-announced-twice",
    ),
)
def test_arp(check, given, expected):
    flags = ["--select", "load-balancer-announced-twice"]
    assert check(*BY_METALLB, *given, flags=flags).verdicts == expected


@cases(
    both=([advertisement(), BY_KUBE_VIP], "warning load-balancer-announced-twice"),
    one_only_hands_out=([BY_KUBE_VIP],),
    another_pool=([advertisement(ipAddressPools=["other"]), BY_KUBE_VIP],),
    a_class_of_its_own=(
        [
            advertisement(),
            kube_vip(dict.fromkeys(("vip_arp", "svc_enable", "lb_class_only"), "true")),
        ],
    ),
)
def test_arp_before_there_is_a_service(check, given, expected):
    setup = [each for each in BY_METALLB if each["kind"] != "Service"]
    flags = ["--select", "load-balancer-announced-twice"]
    assert check(*setup, *given, flags=flags).verdicts == expected


RESERVED = "warning host-port-reserved"


def listening(number, protocol=None, name="web", **pod):
    return workload(name, ports=[port("a", number, protocol)], **({"hostNetwork": True} | pod))


@cases(
    kubelet=([listening(10250)], RESERVED),
    pod_network=([listening(10250, hostNetwork=False)],),
    a_kubelet_itself=([listening(10250, name="virtual-kubelet")],),
    plugin=([listening(9099), calico()], RESERVED),
    no_such_plugin=([listening(9099), flannel()],),
    webhook=([release("cert-manager", {"webhook": {"hostNetwork": True}})], RESERVED),
    webhook_moved=(
        [release("cert-manager", {"webhook": {"hostNetwork": True, "securePort": 10260}})],
    ),
    older_chart=([release("metrics-server", {"hostNetwork": {"enabled": True}}, "3.8.2")],),
)
def test_ports(check, given, expected):
    assert check(*given, flags=["--select", "host-port-reserved"]).verdicts == expected


DUAL = kubeadm("10.244.0.0/16,fd00:244::/56", "10.96.0.0/16,fd00:96::/112")


def preferring(annotations=None):
    return balanced(annotations=annotations, ipFamilyPolicy="PreferDualStack")


ONE_ADDRESS = preferring({f"{NEW}loadBalancerIPs": "192.0.2.130"})


@cases(
    dual_stack=([DUAL, ONE_ADDRESS], "error request-refused"),
    single_stack=([kubeadm(services="10.96.0.0/16"), ONE_ADDRESS],),
    unknown=([ONE_ADDRESS],),
    any_address=([DUAL, preferring()],),
)
def test_a_service_that_prefers_both_families(faults, given, expected):
    assert faults(OFFICE, advertisement(), *given) == expected
