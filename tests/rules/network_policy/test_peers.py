"""Whether a policy admits one client, for each way to write a peer or a port."""

import pytest

from tests.builders import node, port, resource, service, workload
from tests.route_builders import remote_chart
from tests.rules.network_policy.objects import (
    API,
    DNS_PORTS,
    admit,
    cilium,
    client,
    egress,
    kubeadm,
    kubelet,
    labelled,
    named,
    namespace,
    pods,
    policy,
)
from tests.tables import cases, changed, expressions, said

NAME = "kubernetes.io/metadata.name"
RANGE = kubeadm(networking={"podSubnet": "10.244.0.0/16"})
CHART = remote_chart("shop")


def by_pods(*parts):
    return admit({"podSelector": expressions(*parts)})


def by_namespace(*parts):
    return admit({"namespaceSelector": expressions(*parts)})


def block(cidr, *holes):
    return {"ipBlock": {"cidr": cidr} | ({"except": list(holes)} if holes else {})}


def antrea(kind="NetworkPolicy", place="shop"):
    return resource("crd.antrea.io/v1beta1", kind, "more", place, spec={"priority": 1})


@cases(
    among=([by_pods("app", "In", "shop", "web")], "ok"),
    not_among=([by_pods("app", "In", "cron")], "broken"),
    excluded=([by_pods("app", "NotIn", "web")], "broken"),
    excluded_by_a_label_that_it_lacks=([by_pods("tier", "NotIn", "web")], "ok"),
    has_the_key=([by_pods("app", "Exists")], "ok"),
    lacks_the_key=([by_pods("tier", "Exists")], "broken"),
    must_lack_a_key_that_it_has=([by_pods("app", "DoesNotExist")], "broken"),
    must_lack_a_key_that_it_lacks=([by_pods("tier", "DoesNotExist")], "ok"),
    value_to_come=([by_pods("app", "In", "${APP}")], "unknown"),
    key_to_come=([by_pods("${KEY}", "Exists")], "unknown"),
    label_that_a_controller_adds=([by_pods("pod-template-hash", "Exists")], "unknown"),
    labels_and_expressions_must_both_hold=(
        [admit({"podSelector": labelled(app="web") | expressions("tier", "Exists")})],
        "broken",
    ),
    namespace_among=([by_namespace(NAME, "In", "shop", "edge")], "ok"),
    namespace_excluded=([by_namespace(NAME, "NotIn", "shop")], "broken"),
    namespace_that_is_not_shown=([by_namespace("team", "Exists")], "unknown"),
    namespace_with_the_label=([by_namespace("team", "Exists"), namespace("shop", team="a")], "ok"),
    namespace_without_it=([by_namespace("team", "Exists"), namespace("shop")], "broken"),
    namespace_that_a_controller_may_label=(
        [by_namespace("example.com/team", "Exists"), namespace("shop")],
        "unknown",
    ),
    policy_for_other_pods=([policy(expressions("app", "NotIn", "api"))], "ok"),
    policy_for_these_pods=([policy(expressions("app", "In", "api"))], "broken"),
    policy_of_unknown_namespace=([policy(namespace=None)], "unknown"),
    first_port_of_a_range=([admit(ports=[{"port": 8080, "endPort": 8090}])], "ok"),
    last_port_of_a_range=([admit(ports=[{"port": 8000, "endPort": 8080}])], "ok"),
    above_a_range=([admit(ports=[{"port": 8000, "endPort": 8079}])], "broken"),
    below_a_range=([admit(ports=[{"port": 8081, "endPort": 8090}])], "broken"),
    every_port_of_the_protocol=([admit(ports=[{"protocol": "TCP"}])], "ok"),
    every_port_of_another=([admit(ports=[{"protocol": "UDP"}])], "broken"),
    block_to_come=([admit(block("${RANGE}"))], "unknown"),
    hole_to_come=([admit(block("192.0.2.0/24", "${RANGE}")), RANGE], "unknown"),
    block_of_the_pods=([admit(block("10.0.0.0/8")), RANGE], "unknown"),
    block_beside_the_pods=([admit(block("10.1.0.0/16")), RANGE], "broken"),
    block_without_the_pods=([admit(block("10.0.0.0/8", "10.244.0.0/16")), RANGE], "broken"),
    block_without_some_pods=([admit(block("10.0.0.0/8", "10.244.0.0/24")), RANGE], "unknown"),
    private_block=([admit(block("10.1.0.0/16"))], "unknown"),
    public_block=([admit(block("8.8.8.0/24"))], "broken"),
    link_local_block=([admit(block("169.254.0.0/16"))], "broken"),
    only_the_internet=(
        [admit(block("0.0.0.0/0", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"))],
        "broken",
    ),
    some_private_range_left=([admit(block("0.0.0.0/0", "10.0.0.0/8", "172.16.0.0/12"))], "unknown"),
    chart_that_may_admit_more=([policy(), CHART], "unknown"),
    chart_in_another_namespace=([policy(), remote_chart("edge")], "broken"),
    unread_policy_that_only_admits=(
        [admit(pods("web")), cilium(ingress=[{"fromLater": []}])],
        "ok",
    ),
    unread_policy_that_may_deny=([admit(pods("web")), antrea()], "unknown"),
    unread_policy_elsewhere=([policy(), antrea(place="edge")], "broken"),
    unread_policy_for_the_cluster=([policy(), antrea("ClusterNetworkPolicy", None)], "unknown"),
    policy_for_pods_to_come=([policy("${APP}")], "unknown"),
)
def test_pod(state, given, expected):
    assert [state([*API, client(), *given], "web")] == expected


@cases(
    everyone=([admit(block("0.0.0.0/0"))], "ok"),
    some_addresses=([admit(block("192.0.2.0/24"))], "unknown"),
    all_but_some=([admit(block("0.0.0.0/0", "192.0.2.0/24"))], "unknown"),
    every_pod=([admit({"namespaceSelector": {}})], "broken"),
)
@pytest.mark.parametrize("origin", ["outside", "node:a"])
def test_client_that_is_no_pod(state, given, expected, origin):
    exposed = workload("api"), service("api", type="NodePort"), node("a")
    assert [state([*exposed, *given], origin)] == expected


def program(image):
    return workload("agent", kind="DaemonSet", namespace="kube-system", container={"image": image})


FLANNEL = changed(program("docker.io/flannel/flannel:v0.26.7"), "metadata.name", "flannel")


@cases(
    alone=([], "ok"),
    beside_kube_router=([program("cloudnativelabs/kube-router:v2")], "broken"),
    beside_an_engine=([program("registry.k8s.io/networking/kube-network-policies:v1")], "broken"),
)
def test_flannel_enforces_nothing(state, given, expected):
    assert [state([*API, client(), policy(), FLANNEL, *given], "web")] == expected


def test_pods_that_are_not_shown(state):
    assert state([service("api"), client(namespace="edge"), policy()], "web") == "unknown"


def to_dns(*peers):
    return egress({"to": list(peers), "ports": DNS_PORTS}, {"to": [pods("api")]})


def cache(**pod):
    container = {"args": ["-localip", "169.254.20.10"]}
    return workload(
        "node-cache", kind="DaemonSet", namespace="kube-system", container=container, **pod
    )


ON_NODE = (cache(hostNetwork=True), kubelet(clusterDNS=["169.254.20.10"]))
NO_DNS = "warning policy-blocks-dns"


@cases(
    cache_by_address=([*ON_NODE, to_dns(block("169.254.20.10/32"))],),
    cache_excepted=([*ON_NODE, to_dns(block("169.254.0.0/16", "169.254.20.0/24"))], NO_DNS),
    cache_by_namespace=([*ON_NODE, to_dns(named("kube-system"))], NO_DNS),
    cache_behind_a_redirect=([cache(), ON_NODE[1], to_dns(named("kube-system"))],),
    cache_that_no_kubelet_names=([ON_NODE[0], to_dns(block("169.254.20.10/32"))],),
    cache_behind_ciliums_redirect=(
        [
            *ON_NODE,
            resource("cilium.io/v2", "CiliumLocalRedirectPolicy", "dns"),
            to_dns(named("kube-system")),
        ],
    ),
)
def test_dns_cache(check, given, expected):
    assert check(*API, client(), *given, flags=("--select", "network-policy")).verdicts == expected


@cases(
    public_name=([client("https://example.com"), egress()], NO_DNS),
    no_name=([workload(), egress()],),
    no_pods=([client(replicas=0), egress()],),
    own_resolver=(
        [client("https://example.com", dnsConfig={"nameservers": ["192.0.2.1"]}), egress()],
    ),
    plugin_that_enforces_nothing=(
        [client("https://example.com"), egress(), FLANNEL],
        "note policy-not-enforced",
    ),
)
def test_who_needs_dns(check, given, expected):
    assert check(*API, *given, flags=("--select", "network-policy")).verdicts == expected


def watcher(**account):
    group = "rbac.authorization.k8s.io"
    role = resource(
        f"{group}/v1", "Role", "web", rules=[{"verbs": ["watch"], "resources": ["pods"]}]
    )
    reference = {"apiGroup": group, "kind": "Role", "name": "web"}
    subjects = [{"kind": "ServiceAccount", "name": "web"}]
    binding = resource(f"{group}/v1", "RoleBinding", "web", roleRef=reference, subjects=subjects)
    shut = egress({"ports": DNS_PORTS})
    return [binding, resource("v1", "ServiceAccount", "web", **account), shut, role]


ACCOUNT = workload(serviceAccountName="web")
NO_API = "warning policy-blocks-api-server"


@cases(
    token=([ACCOUNT, *watcher()], NO_API),
    account_under_its_older_key=([workload(serviceAccount="web"), *watcher()], NO_API),
    account_without_a_token=([ACCOUNT, *watcher(automountServiceAccountToken=False)],),
    pod_that_asks_for_one=(
        [
            workload(serviceAccountName="web", automountServiceAccountToken=True),
            *watcher(automountServiceAccountToken=False),
        ],
        NO_API,
    ),
    role_that_is_not_shown=([ACCOUNT, *watcher()[:-1]],),
)
def test_who_needs_the_api_server(check, given, expected):
    assert check(*given, flags=("--select", "network-policy")).verdicts == expected


@pytest.mark.parametrize(
    ("home", "number", "verdicts"),
    [
        ("openshift-kube-apiserver", 6443, []),
        ("openshift-kube-apiserver", 443, [NO_API]),
        ("kube-system", 6443, [NO_API]),
    ],
)
def test_the_api_server_selected_by_its_pods(check, home, number, verdicts):
    peer = {"namespaceSelector": {"matchLabels": {NAME: home}}}
    rules = egress({"ports": DNS_PORTS}, {"to": [peer], "ports": [{"port": number}]})
    binding, account, _, role = watcher()
    run = check(ACCOUNT, binding, account, role, rules, flags=("--select", "network-policy"))
    assert run.verdicts == verdicts
    assert ("not every plugin matches" in run.stdout) == (not verdicts)


NO_PODS = "error policy-selects-no-pods: "


@cases(
    peer_misspelt=(
        [workload("storefront"), admit(pods("storefrotn"))],
        NO_PODS + "app: storefrotn",
    ),
    peer_that_is_not_installed=([workload(), admit({"podSelector": labelled(name="web")})],),
    label_to_come=([workload("other", {"app": "${APP}"}), policy("apii")],),
    typo_beside_a_chart=([policy("apii"), CHART], NO_PODS + "app: apii"),
    name_of_a_chart=([workload("platforms"), policy("platform"), CHART],),
    other_key_beside_a_chart=([policy(labelled(name="api")), CHART],),
    one_label_too_many=([policy(labelled(app="api", tier="back"))], NO_PODS + "tier: back"),
    namespace_in_an_expression=(
        [namespace("monitoring"), by_namespace("name", "In", "monitoring")],
        "warning policy-selects-no-namespace: - key: name",
    ),
    one_of_several_namespaces=(
        [namespace("monitoring"), by_namespace("name", "In", "monitoring", "b")],
    ),
    namespace_value_misspelt=(
        [
            namespace("monitoring", team="platform"),
            admit({"namespaceSelector": labelled(team="platfrom")}),
        ],
        "error policy-selects-no-namespace: team: platfrom",
    ),
    port_like_no_other=(
        [admit(ports=[{"port": "http"}, {"port": "admin"}])],
        "note policy-port-undeclared: - port: admin",
    ),
)
def test_selector_or_port_that_matches_nothing(check, given, expected):
    assert said(check(*API, *given, flags=("--select", "network-policy"))) == expected


def raft(replicas):
    members = workload(
        "db", kind="StatefulSet", replicas=replicas, ports=[port("raft", 7000), port("sql", 5432)]
    )
    ports = [{"name": "raft", "port": 7000}]
    return [members, service("db", clusterIP="None", ports=ports), admit(pods("web"), app="db")]


@cases(one_member=(raft(1),), two_members=(raft(2), "warning policy-blocks-client"))
def test_members_need_each_other(check, given, expected):
    assert check(*given, flags=("--select", "network-policy")).verdicts == expected


def scraped(peer):
    group = "monitoring.coreos.com/v1"
    spec = {"selector": labelled(app="api"), "podMetricsEndpoints": [{"port": "http"}]}
    everything = {"podMonitorSelector": {}, "podMonitorNamespaceSelector": {}}
    prometheus = resource(group, "Prometheus", "main", "monitoring", spec=everything)
    return [resource(group, "PodMonitor", "api", spec=spec), prometheus, admit(peer)]


@cases(
    its_namespace=(scraped(named("monitoring")),),
    another=(scraped(named("edge")), "warning policy-blocks-route"),
)
def test_prometheus_scrapes_from_its_own_namespace(check, given, expected):
    assert check(*API, *given, flags=("--select", "network-policy")).verdicts == expected
