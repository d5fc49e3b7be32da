"""Which line is blamed for a denial, and which connections count as wanted."""

import pytest

from tests.builders import config_map, node, port, resource, service, with_sidecar, workload
from tests.route_builders import site, traefik
from tests.rules.dns.test_query_path import cache
from tests.rules.dns.test_ways import dns_service
from tests.rules.network_policy.objects import (
    API,
    DNS_PORTS,
    admit,
    calico,
    cilium,
    client,
    egress,
    kubelet,
    labelled,
    named,
    namespace,
    plugin,
    pods,
    policy,
)
from tests.rules.network_policy.test_admin_policies import admin, baseline, rule
from tests.rules.network_policy.test_calico import ALLOW, DENY, source, to
from tests.rules.network_policy.test_callers import STRANGERS, members
from tests.rules.network_policy.test_cilium import TO_API, dns, out, ports
from tests.rules.network_policy.test_conditions import NAMED, entitled
from tests.tables import COMPLETE, cases, changed, evidence, said

CLIENT, ON_8080 = "policy-blocks-client", [{"port": 8080}]
SURE, LIKELY = f"error {CLIENT}: ", f"warning {CLIENT}: "


def admit_each(*peers):
    return policy(ingress=[{"from": [peer], "ports": [{"port": 8080}]} for peer in peers])


def asking(**labels):
    return {"podSelector": labelled(**labels)}


OTHERS = pods("cron"), pods("billing")
FRONTEND = changed(client(), "spec.template.metadata.labels", {"app": "frontend", "tier": "edge"})
ELSEWHERE = changed(FRONTEND, "metadata.namespace", "edge")


@cases(
    a_typo_in_the_last_rule=(
        [FRONTEND, admit_each(*OTHERS, pods("frontnd"))],
        SURE + "app: frontnd",
    ),
    a_typo_beside_a_common_label=(
        [
            FRONTEND,
            admit_each(*(asking(tier="edge", app=each) for each in ("cron", "billing", "frontnd"))),
        ],
        SURE + "app: frontnd",
    ),
    a_typo_in_a_key=([FRONTEND, admit_each(*OTHERS, asking(teir="edge"))], SURE + "teir: edge"),
    no_rule_comes_near=([FRONTEND, admit_each(*OTHERS)], LIKELY + "- from:"),
    the_last_rule_lacks_the_namespace=(
        [ELSEWHERE, admit_each(*OTHERS, pods("frontend"))],
        LIKELY + "- podSelector:",
    ),
    both_selectors_in_one_peer=(
        [FRONTEND, namespace("data"), admit(named("data") | pods("frontend"), ports=ON_8080)],
        LIKELY + "podSelector:",
    ),
    both_selectors_for_another_namespace=(
        [ELSEWHERE, namespace("data"), admit(named("data") | pods("frontend"), ports=ON_8080)],
        LIKELY + "- from:",
    ),
    a_typo_for_a_third_namespace=(
        [ELSEWHERE, namespace("monitoring"), admit(named("monitorng"), ports=ON_8080)],
        LIKELY + "- from:",
    ),
    a_typo_in_a_namespaces_key=(
        [
            ELSEWHERE,
            namespace("edge", purpose="front"),
            admit({"namespaceSelector": labelled(purpsoe="front")}, ports=ON_8080),
        ],
        SURE + "purpsoe: front",
    ),
    a_misspelt_port_among_several=(
        [FRONTEND, admit(pods("frontend"), ports=[{"port": 9090}, {"port": "htpp"}])],
        LIKELY + "- port: htpp",
    ),
    another_port_among_several=(
        [FRONTEND, admit(pods("frontend"), ports=[{"port": 9090}, {"port": "metrics"}])],
        LIKELY + "- port: metrics",
    ),
    an_ignored_rule_for_it=(
        [
            FRONTEND,
            policy(policyTypes=["Ingress"], name="shut"),
            admit(pods("frontend"), policyTypes=["Egress"]),
        ],
        LIKELY + "policyTypes:",
    ),
    a_rule_that_denies_the_port=(
        [FRONTEND, plugin("calico"), calico(to(ports=[8080]) | DENY)],
        LIKELY + "- action: Deny",
    ),
)
def test_the_line_that_comes_closest(ask, given, expected):
    assert said(ask(CLIENT, *API, *given)) == expected


def ignoring(peer, number):
    made = admit(peer, ports=[{"port": number}], policyTypes=["Egress"])
    return policy(policyTypes=["Ingress"], name="shut"), made


def denying_first(*rules):
    return plugin("calico"), calico(*rules)


@cases(
    ignored=(
        ignoring(pods("web"), 8080),
        "has a rule for it, which is ignored since `policyTypes` lacks Ingress",
    ),
    ignored_for_another_port=(ignoring(pods("web"), 9090), "admits no ingress"),
    ignored_for_other_pods=(ignoring(pods("cron"), 8080), "admits no ingress"),
    implied_by_egress_rules=(
        [policy(egress=[{}])],
        "has only egress rules, but without `policyTypes` it shuts off ingress too",
    ),
    stated_beside_egress_rules=(
        [policy(egress=[{}], policyTypes=["Ingress", "Egress"])],
        "admits no ingress",
    ),
    written_as_empty_beside_egress_rules=([policy(egress=[{}], ingress=[])], "admits no ingress"),
    a_last_rule_that_denies_all=(
        denying_first(source(selector="app == 'cron'"), DENY),
        "has no ingress rule for it",
    ),
    a_first_rule_that_denies_all=(denying_first(DENY, ALLOW), "has a rule that denies it"),
    only_a_rule_that_denies_all=(denying_first(DENY), "admits no ingress"),
    two_labels_that_it_lacks=(
        [admit(asking(app="web", zone="a", team="b"), ports=ON_8080)],
        "also asks for `zone=a, team=b`, which are not labels of Deployment shop/web",
    ),
    one_that_it_lacks_and_one_that_differs=(
        [admit(asking(app="cron", zone="a"), ports=ON_8080)],
        "admits 8080/TCP, but not from Deployment shop/web",
    ),
)
def test_the_cause_that_is_named(ask, given, expected):
    (found,) = ask(CLIENT, *API, client(), *given).findings
    assert found["message"].endswith(f" {expected[0]}")


def test_the_rule_that_is_overruled_is_shown(ask):
    (found,) = ask(CLIENT, *API, client(), admin(rule("Deny")), admit(pods("web"))).findings
    assert "would admit it, but is overruled" in found["related"][0]["message"]


def unless(**destination):
    return plugin("calico"), calico(to(**destination))


@cases(
    a_port_excepted_by_a_variable=(unless(notPorts=["${PORT}"]), "unknown"),
    a_peer_whose_key_comes_later=(
        [
            admit(pods("cron")),
            admit({"podSelector": {"matchLabels": {"${KEY}": "web"}}}, name="more"),
        ],
        "unknown",
    ),
    a_baseline_after_a_policy_that_admits=([baseline(rule("Deny")), admit(pods("web"))], "ok"),
    calicos_rule_for_another_port=(unless(ports=[9090]), "broken"),
    a_block_and_a_selector_in_one_calico_rule=(
        denying_first(source(nets=["0.0.0.0/0"], selector="app == 'cron'")),
        "broken",
    ),
    a_block_and_a_namespace_in_one_calico_rule=(
        denying_first(
            source(nets=["0.0.0.0/0"], namespaceSelector="projectcalico.org/name == 'edge'")
        ),
        "broken",
    ),
    a_public_ipv6_block_with_a_hole=(
        [
            plugin("calico"),
            admit({"ipBlock": {"cidr": "2600:1f00::/32", "except": ["2600:1f00::/48"]}}),
        ],
        "broken",
    ),
    a_service_called_kubernetes_elsewhere=(
        [
            service("kubernetes", {"app": "api"}),
            out(
                dns(),
                {
                    "toServices": [
                        {"k8sService": {"serviceName": "kubernetes", "namespace": "shop"}}
                    ]
                },
            ),
        ],
        "ok",
    ),
)
def test_whether_it_is_admitted(state, given, expected):
    assert [state([*API, client(), *given], "web")] == expected


def test_a_port_name_from_a_variable_may_be_the_one_listed(state):
    server = workload("api", ports=[port("${NAME}", 8080)]), service("api", target=8080)
    assert (
        state([*server, client(), admit(pods("web"), ports=[{"port": "http"}])], "web") == "unknown"
    )


def test_a_label_that_a_controller_adds_finds_its_policy(state):
    member = {"statefulset.kubernetes.io/pod-name": "web-0"}
    others = (admit(pods(name), name=name) for name in ("cron", "billing"))
    objects = [
        *API,
        client(kind="StatefulSet"),
        *others,
        admit({"podSelector": labelled(**member)}),
    ]
    assert state(objects, "web") != "broken"


def test_a_caller_whose_labels_come_later_may_be_any_peer(state):
    caller = changed(client(), "spec.template.metadata.labels", {"app": "${APP}"})
    others = (admit(pods(name), name=name) for name in ("cron", "billing"))
    assert state([*API, caller, *others], "web") == "unknown"


@pytest.mark.parametrize(
    "word",
    [
        "cluster",
        "election",
        "follower",
        "gossip",
        "memberlist",
        "peer",
        "raft",
        "serf",
        "transport",
    ],
)
def test_a_port_on_which_replicas_meet(ask, word):
    objects = *members(port_name=f"tcp-{word}", clusterIP="None"), STRANGERS
    assert ask(CLIENT, *objects).verdicts == [f"warning {CLIENT}"]


@pytest.mark.parametrize(
    "name",
    ["metrics", "prom", "monitor", "exporter", "telemetry", "stats", "debug", "pprof", "http"],
)
def test_a_port_that_is_often_left_shut(ask, name):
    server = workload("api", ports=[port(name, 8080), port("more", 81)])
    front = service("api", ports=[{"name": name, "port": 80, "targetPort": 8080}])
    run = ask("policy-blocks-service", server, front, admit(ports=[{"port": 81}]))
    assert run.verdicts == [f"{'warning' if name == 'http' else 'note'} policy-blocks-service"]


def reading(url):
    mounts = {"volumeMounts": [{"name": "own", "mountPath": "/etc/web"}]}
    reader = workload(container=mounts, volumes=[{"name": "own", "configMap": {"name": "own"}}])
    return reader, config_map("own", {"web.ini": f"[api]\nurl = {url}\n"})


IN_A_FILE = reading("http://api.shop.svc:80")
TASK = workload("api", kind="Job", restartPolicy="Never")


@cases(
    an_address_in_a_file=([*API, *IN_A_FILE],),
    a_service_in_front_of_a_job=([TASK, API[1], client()],),
    a_protocol_that_comes_later=(
        [API[0], changed(API[1], "spec.ports.0.protocol", "${P}"), client()],
    ),
    an_address_without_a_port=(
        [*API, client("api.shop.svc", variable="API_HOST")],
        f"warning {CLIENT}",
    ),
)
def test_calls_to_pods_that_are_shut(ask, given, expected):
    assert ask(CLIENT, policy(), *given).verdicts == expected


NO_DNS = "policy-blocks-dns"
ON_NODE, UDP_AND_TCP = "169.254.20.10", {"ports": DNS_PORTS}


def to_block(cidr, **more):
    return egress({"to": [{"ipBlock": {"cidr": cidr, **more}}], **UDP_AND_TCP})


def handed(*addresses):
    return kubelet(clusterDNS=list(addresses))


BOUND = changed(cache()[0], "spec.template.spec.containers.0.args.1", f"{ON_NODE},10.96.0.10")
TO_PODS = egress({"to": [named("kube-system")], **UDP_AND_TCP})
DNS_PODS = workload("coredns", {"k8s-app": "kube-dns"}, namespace="kube-system")


@cases(
    the_caches_address=([handed(ON_NODE), to_block(f"{ON_NODE}/32")],),
    another_block=([handed(ON_NODE), to_block("192.0.2.0/24")], NO_DNS),
    pods_behind_a_cache_that_binds_their_service=([handed("10.96.0.10"), BOUND, TO_PODS], NO_DNS),
    pods_as_the_second_resolver=([handed(ON_NODE, "10.96.0.10"), TO_PODS],),
    a_resolver_that_comes_later=([handed("${DNS}"), TO_PODS],),
    the_cache_as_the_node=([handed(ON_NODE), out({"toEntities": ["host"]})],),
    the_cache_as_other_nodes=([handed(ON_NODE), out({"toEntities": ["remote-node"]})], NO_DNS),
    dns_pods_that_admit_nobody=(
        [DNS_PODS, dns_service(), policy({}, namespace="kube-system")],
        NO_DNS,
    ),
)
def test_the_way_to_dns(ask, given, expected):
    found = ask(NO_DNS, *API, client(), *given).findings
    assert sorted({each["rule"] for each in found if each["level"] != "note"}) == expected


@cases(
    one_address=("10.96.0.10/32", "cidr: 10.96.0.10/32"),
    a_range=("8.8.8.0/24", "- to:"),
)
def test_a_block_for_the_dns_services_address(ask, given, expected):
    assert ask(NO_DNS, *API, client(), to_block(given)).blamed == expected


TO_HTTPS = egress({"ports": [{"port": 443}]})


@cases(
    a_public_url=([client("https://example.com"), TO_HTTPS], "warning"),
    one_in_a_file=([*reading("https://example.com"), TO_HTTPS], "note"),
    a_rule_for_a_domain=([workload(), out(NAMED)], "warning"),
)
def test_what_shows_that_pods_need_dns(ask, given, expected):
    assert [each["level"] for each in ask(NO_DNS, *given).findings] == expected


FILTERED = out(TO_API, dns("*.example.com"))


@cases(
    a_services_name=([*API, client()], f"warning {NO_DNS}"),
    in_a_file=([*API, *IN_A_FILE],),
    of_no_service=([client()],),
    in_a_namespace_that_comes_later=([*API, client("http://api.${NAMESPACE}.svc")],),
    asked_of_the_node=([*API, client(dnsPolicy="Default")],),
    where_nothing_enforces_it=([*API, client(), plugin("flannel")],),
)
def test_a_name_that_the_dns_proxy_leaves_out(ask, given, expected):
    assert ask(NO_DNS, FILTERED, *given).verdicts == expected


UNOBSERVED = "warning policy-domain-unobserved"
UNREAD = resource("crd.antrea.io/v1beta1", "ClusterNetworkPolicy", "more", None, spec={})
DOMAIN = {"toFQDNs": NAMED["toFQDNs"]}


@cases(
    beside_a_policy_that_is_not_read=([client(), out(NAMED), UNREAD],),
    the_same_without_pods=([out(NAMED), UNREAD],),
    pods_that_it_may_not_select=(
        [changed(client(), "spec.template.metadata.labels", {"app": "${APP}"}), out(NAMED)],
    ),
    the_world_on_https=(
        [client(), out(DOMAIN, dns(), {"toEntities": ["world"], **ports("443", "TCP")})],
    ),
    the_world_on_udp=(
        [client(), out(DOMAIN, dns(), {"toEntities": ["world"], **ports("443", "UDP")})],
        UNOBSERVED,
    ),
)
def test_a_domain(ask, given, expected):
    assert ask("policy-domain-unobserved", *given).verdicts == expected


def test_a_rule_for_other_pods_is_not_shown_as_one_for_dns(ask):
    (found,) = ask("policy-domain-unobserved", client(), out(NAMED, TO_API, dns())).findings
    assert list(evidence(found)) == ["toPorts:", "assumed"]


MASTER = node("a", {"node-role.kubernetes.io/control-plane": ""})
NO_API = "warning policy-blocks-api-server"


@cases(
    the_world_and_a_managed_control_plane=([node("a"), out(dns(), {"toEntities": ["world"]})],),
    the_world_and_one_of_the_nodes=([MASTER, out(dns(), {"toEntities": ["world"]})], NO_API),
    a_block_that_may_hold_it=([egress({"to": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]})],),
    calicos_selector=(
        [plugin("calico"), calico(selector="app == 'web'", egress=[to(selector="has(app)")])],
        NO_API,
    ),
    **{
        f"on_port_{n}": ([egress({"ports": [{"port": n}]})],)
        for n in (443, 6443, 7443, 8443, 16443)
    },
)
def test_the_way_to_the_api_server(ask, given, expected):
    assert ask("policy-blocks-api-server", *entitled(), *given).verdicts == expected


ROUTED = workload(), service(), site()
OWN_NAMESPACE = admit({"podSelector": {}}, app="web")


@cases(
    from_a_namespace_of_its_own=([], "warning policy-blocks-route"),
    from_this_one=([changed(traefik(), "metadata.namespace", "shop")],),
)
def test_an_ingress_controller(ask, given, expected):
    assert ask("policy-blocks-route", *ROUTED, OWN_NAMESPACE, *given).verdicts == expected


def test_a_policy_for_several_pods_asks_for_no_single_connection(ask):
    both = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["api", "db"]}]}
    shut = egress({"ports": DNS_PORTS})
    assert (
        ask(CLIENT, *API, workload("db"), workload(), shut, admit(pods("web"), app=both)).verdicts
        == []
    )
    assert ask(CLIENT, *API, workload(), shut, admit(pods("web"))).verdicts == [f"warning {CLIENT}"]


@cases(
    alone=([], "warning"),
    beside_a_rule_for_every_port=([{"from": [pods("cron")]}], "note"),
)
def test_a_port_name_that_no_pod_has(ask, given, expected):
    made = policy(ingress=[{"ports": [{"port": "metrics"}]}, *given])
    found = ask("policy-port-undeclared", *API, made).findings
    assert [each["level"] for each in found] == expected


@pytest.mark.parametrize("kept", [None, "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"])
def test_pods_may_be_in_any_private_range(state, kept):
    holes = [each for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16") if each != kept]
    outside = admit({"ipBlock": {"cidr": "0.0.0.0/0", "except": holes}})
    assert state([*API, client(), plugin("calico"), outside], "web") == (
        "unknown" if kept else "broken"
    )


def entities(*names):
    return plugin("cilium"), cilium(ingress=[{"fromEntities": list(names)}])


@cases(
    as_the_node=(entities("remote-node"), "ok"),
    as_the_world=(entities("world"), "broken"),
)
def test_a_caller_on_the_hosts_network(state, given, expected):
    assert [state([*API, client(hostNetwork=True), *given], "web")] == expected


def test_a_name_of_an_init_containers_port_leads_nowhere(ask):
    server = with_sidecar(workload("api", ports=[]), "initContainers", ports=[port("http", 8080)])
    assert ask(CLIENT, server, service("api"), client(), policy()).verdicts == []


def test_a_label_that_a_controller_may_add_to_a_namespace(ask):
    objects = (
        *API,
        client(),
        namespace("shop"),
        admit({"namespaceSelector": {"matchLabels": {"example.com/tier": "a"}}}),
    )
    assert ask(CLIENT, *objects).verdicts == []
    assert ask(CLIENT, *objects, COMPLETE).verdicts == [f"error {CLIENT}"]


def test_the_policy_of_the_namespace_is_the_one_to_add_to(ask):
    wide = cilium(
        "api",
        "wide",
        None,
        ingress=[{"fromEndpoints": [labelled(app="cron")], **ports("81", "TCP")}],
    )
    own = admit(pods("cron"), ports=[{"port": 81}])
    (found,) = ask(CLIENT, *API, client(), wide, own).findings
    assert "NetworkPolicy shop/rules has no ingress rule" in found["message"]


@cases(
    one_that_comes_later=({"app": "${APP}", "tier": "middle"},),
    a_typo=({"app": "frontnd"}, SURE + "app: frontnd"),
)
def test_a_peer_among_many_for_a_caller_with_a_label_to_come(ask, given, expected):
    caller = changed(FRONTEND, "spec.template.metadata.labels.version", "${VERSION}")
    run = ask(CLIENT, *API, caller, admit_each(*OTHERS, asking(**given)))
    assert [line for line in said(run) if line.startswith("error")] == expected


@cases(
    unobserved=([dns("*.cluster.local")], UNOBSERVED),
    beside_a_rule_that_admits_every_lookup=([dns("*.cluster.local"), dns()],),
)
def test_a_name_that_the_dns_rules_leave_out(ask, given, expected):
    assert ask("policy-domain-unobserved", client(), out(NAMED, *given)).verdicts == expected


def test_a_domain_on_any_protocol_of_the_port_that_the_world_has(ask):
    either = DOMAIN | {"toPorts": [{"ports": [{"port": "443"}]}]}
    world = {"toEntities": ["world"], **ports("443", "TCP")}
    assert ask("policy-domain-unobserved", client(), out(either, dns(), world)).verdicts == []


def test_a_services_port_in_a_rule_for_another_namespace(ask):
    server = workload("api", namespace="data"), service("api", namespace="data")
    peers = (named(name) | pods("api") for name in ("data", "edge"))
    rules = (
        egress({"ports": DNS_PORTS}, {"to": [peer], "ports": [{"port": 80}]}) for peer in peers
    )
    assert [len(ask(CLIENT, workload(), *server, each).findings) for each in rules] == [1, 0]


@cases(
    of_another_application=({"app": "api"}, "warning policy-port-undeclared"),
    that_an_operator_may_make_too=({"cnpg.io/cluster": "db"},),
)
def test_a_port_name_for_pods(ask, given, expected):
    operated = resource("postgresql.cnpg.io/v1", "Cluster", "db", spec={})
    made = policy(labelled(**given), ingress=[{"ports": [{"port": "postgresql"}]}])
    assert (
        ask("policy-port-undeclared", workload("api", given), operated, made).verdicts == expected
    )
