"""Inputs in which one condition of a rule decides."""

from tests.builders import resource, workload
from tests.route_builders import gateway, ingress_class, nginx, path, route, site
from tests.rules.network_policy.objects import (
    API,
    admit,
    cilium,
    client,
    egress,
    kubeadm,
    labelled,
    namespace,
    plugin,
    pods,
    policy,
)
from tests.rules.network_policy.test_cilium import TO_API, dns, out, ports
from tests.tables import cases, changed, worst_hop

NAMED = {"toFQDNs": [{"matchName": "example.com"}], **ports("443", "TCP")}
UNOBSERVED = "policy-domain-unobserved"


def world(number):
    return {"toEntities": ["world"], **ports(number, "TCP")}


def observing(app="web", **options):
    return cilium(app, "dns", egress=[dns("*")], **options)


@cases(
    alone=([client(), out(NAMED, dns())], UNOBSERVED),
    on_the_hosts_network=([client(hostNetwork=True), out(NAMED, dns())],),
    the_world_on_that_port=([client(), out(NAMED, dns(), world("443"))],),
    the_world_on_another_port=([client(), out(NAMED, dns(), world("80"))], UNOBSERVED),
    not_among_the_names=([client(), out(NAMED, dns("*.cluster.local"))], UNOBSERVED),
    egress_stays_open=([client(), out(NAMED, dns(), enableDefaultDeny={"egress": False})],),
    no_pods_but_a_rule_for_them=([out(NAMED), observing()],),
    no_pods_and_a_rule_for_others=([out(NAMED), observing("api")], UNOBSERVED),
    no_pods_and_a_rule_elsewhere=([out(NAMED), observing(namespace="edge")], UNOBSERVED),
    no_pods_and_a_rule_everywhere=([out(NAMED), observing({}, namespace=None)],),
)
def test_a_domain_needs_observed_lookups(check, given, expected):
    run = check(*given, flags=["--select", UNOBSERVED])
    assert [found["rule"] for found in run.findings] == expected


FILTERED = out(TO_API, dns("*.example.com"))
REFUSED = "warning policy-blocks-dns"


@cases(
    a_service=([client(), FILTERED], REFUSED),
    scaled_to_nothing=([client(replicas=0), FILTERED],),
    on_the_hosts_network=(
        [client(hostNetwork=True, dnsPolicy="ClusterFirstWithHostNet"), FILTERED],
    ),
    egress_stays_open=([client(), changed(FILTERED, "spec.enableDefaultDeny", {"egress": False})],),
    nothing_enforces_it=([client(), FILTERED, plugin("flannel")],),
    a_policy_that_may_select_it=([client(), FILTERED, observing("${APP}")],),
)
def test_names_that_the_dns_proxy_refuses(check, given, expected):
    assert check(*API, *given, flags=["--select", "policy-blocks-dns"]).verdicts == expected


def opening(*entries, name="more"):
    return admit(pods("web"), ports=list(entries), name=name)


DEAD = opening({"port": "metrics"}, name="dead")
CLOSES, SPARE = "warning policy-port-undeclared", "note policy-port-undeclared"


@cases(
    alone=([DEAD], CLOSES),
    another_opens_all=([DEAD, opening()], SPARE),
    another_opens_a_range=([DEAD, opening({"port": 8000, "endPort": 9000})], SPARE),
    another_opens_a_variable=([DEAD, opening({"port": "${PORT}"})], SPARE),
    another_is_only_for_egress=([DEAD, changed(opening(), "spec.policyTypes", ["Egress"])], CLOSES),
    a_quoted_number=([opening({"port": "9090"})],),
    a_meshs_port=([opening({"port": "linkerd-admin"})],),
)
def test_a_port_name_that_no_pod_has(check, given, expected):
    assert check(*API, *given, flags=["--select", "policy-port-undeclared"]).verdicts == expected


def block(cidr):
    return admit({"ipBlock": {"cidr": cidr}})


def pod_range(ranges):
    return kubeadm(networking={"podSubnet": ranges})


def from_namespace(key, value="shop"):
    return admit({"namespaceSelector": labelled(**{key: value})})


CALICO, V4 = plugin("calico"), "10.244.0.0/16"


@cases(
    all_of_the_pod_range=([CALICO, pod_range(V4), block(V4)], "ok"),
    its_first_half=([CALICO, pod_range(V4), block("10.244.0.0/17")], "unknown"),
    its_first_family=([CALICO, pod_range(f"{V4},fd00:1::/56"), block(V4)], "ok"),
    its_only_family=([CALICO, pod_range("fd00:1::/56"), block("fd00:1::/56")], "ok"),
    another_family=([CALICO, pod_range(V4), block("::/0")], "broken"),
    a_public_block=([CALICO, block("8.8.8.0/24")], "broken"),
    a_block_that_spans_private_ranges=([CALICO, block("8.0.0.0/6")], "unknown"),
    the_name_label_cut_short=([from_namespace("kubernetes.io/name")], "broken"),
    the_name_label_misspelt=([from_namespace("kubernetes.io/metadata.nmae")], "broken"),
    a_namespace_label=([namespace("shop", team="a"), from_namespace("tier")], "broken"),
    a_label_whose_key_comes_later=(
        [namespace("shop", **{"${KEY}": "shop"}), from_namespace("tier")],
        "unknown",
    ),
)
def test_whether_a_pod_is_admitted(check, cli, given, expected):
    check(*API, client(), *given)
    assert [worst_hop(cli, "policy", "shop/api", "--from", "shop/web").split()[0]] == expected


ONLY_WEB = admit(pods("web"))
CUT = "policy-blocks-route"


def weighted(weight):
    backends = [{"name": "api", "port": 80, "weight": weight}]
    return route(rules=[{"backendRefs": backends}])


def proxy(namespace):
    return changed(nginx(), "metadata.namespace", namespace)


ENTRY = site(path(backend="api"), ingressClassName="nginx")


@cases(
    a_controller_elsewhere=([ENTRY, ONLY_WEB], CUT),
    one_that_is_shown=([ENTRY, ingress_class(), proxy("edge"), ONLY_WEB], CUT),
    one_that_is_admitted=([ENTRY, ingress_class(), proxy("shop"), admit(pods("nginx"))],),
    a_gateways_pods_may_be_any=([gateway(), weighted(1), ONLY_WEB],),
    no_one_is_admitted=([gateway(), weighted(1), policy()], CUT),
    a_backend_without_traffic=([gateway(), weighted(0), policy()],),
)
def test_the_way_from_a_route(check, given, expected):
    run = check(*API, workload(), *given, flags=["--select", CUT])
    assert [found["rule"] for found in run.findings] == expected


def entitled(**pod):
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"}
    subjects = [{"kind": "ServiceAccount", "name": "web", "namespace": "shop"}]
    binding = resource(
        "rbac.authorization.k8s.io/v1", "RoleBinding", "web", roleRef=role, subjects=subjects
    )
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["watch"]}]
    view = resource("rbac.authorization.k8s.io/v1", "ClusterRole", "view", None, rules=rules)
    return [workload(serviceAccountName="web", **pod), binding, view]


def to_port(number):
    return egress({"ports": [{"port": number}]})


MOVED = kubeadm("InitConfiguration", localAPIEndpoint={"bindPort": 7443})
NO_API = "policy-blocks-api-server"


@cases(
    another_port=([*entitled(), to_port(80)], NO_API),
    scaled_to_nothing=([*entitled(replicas=0), to_port(80)],),
    the_port_that_it_binds=([*entitled(), MOVED, to_port(7443)],),
    the_port_that_it_left=([*entitled(), MOVED, to_port(6443)], NO_API),
)
def test_the_way_to_the_api_server(check, given, expected):
    assert [
        found["rule"] for found in check(*given, flags=["--select", NO_API]).findings
    ] == expected
