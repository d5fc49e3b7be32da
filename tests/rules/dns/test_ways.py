"""Where a query goes, by the order of CoreDNS's plugins and the addresses of its upstreams."""

import pytest

from tests.builders import node, resource, saved, service, text, workload
from tests.rules.dns.test_corefile import FORWARD, IPVS, KUBERNETES, LABELS, block, server
from tests.rules.dns.test_query_path import (
    HOSTS,
    OPEN_HOSTS,
    TARGET,
    cache,
    config_map,
    coredns,
    custom,
    main,
)
from tests.rules.network_policy.objects import API, client, kubeadm, kubelet
from tests.tables import cases, changed, told

OPEN = "open ConfigMap/kube-system/coredns"
UNREACHED, FAILS = "corefile-plugin-unreached", "warning corefile-rewrite-fails"
RANGE = kubeadm(networking={"serviceSubnet": "10.96.0.0/12"})


def dns_service(address="10.96.0.10", name="kube-dns", selector=LABELS):
    ports = [{"name": "dns", "port": 53, "protocol": "UDP", "targetPort": 53}]
    ports.append({"name": "dns-tcp", "port": 53, "targetPort": 53})
    return service(name, selector, namespace="kube-system", ports=ports, clusterIP=address)


@pytest.mark.parametrize(
    ("plugin", "comes_first"),
    [
        *((name, True) for name in ("acl", "route53", "azure", "clouddns", "auto", "secondary")),
        ("etcd", True),
        *((name, False) for name in ("grpc . 192.0.2.1", "erratic", "whoami", "nomad")),
    ],
)
def test_only_a_plugin_before_forward_leaves_outside_names_open(ask, plugin, comes_first):
    assert told(ask(UNREACHED, coredns(main(plugin)), server())) == [OPEN] * comes_first


@pytest.mark.parametrize("plugin", ["acl", "auto", "etcd", "secondary"])
def test_a_plugin_with_its_own_zone_takes_no_other_name(ask, plugin):
    assert told(ask(UNREACHED, coredns(main(f"{plugin} corp.example")), server())) == []


def template(head, *lines):
    return "\n".join([f"template {head} {{", *lines, "}"])


ANSWER = 'answer "{{ .Name }} 60 IN A 192.0.2.9"'
GIT = r"match ^git\.corp\.example\.$"


def for_corp(*lines):
    return main() + block(*lines, zone="corp.example")


@cases(
    a_template_of_every_class=(main(template("ANY A", ANSWER)), f"error {UNREACHED}"),
    a_template_of_the_chaos_class=(main(template("CH A", ANSWER)),),
    a_template_for_text_records=(main(template("IN TXT", GIT)) + block(FORWARD, zone="example"),),
    a_template_in_place_of_forward=(for_corp(template("IN A", ANSWER), "forward . 192.0.2.53"),),
    a_template_that_fails_other_names=(
        for_corp(template("IN A", GIT, ANSWER), "forward . 192.0.2.53"),
        f"warning {UNREACHED}",
    ),
    a_forward_that_may_hand_on=(
        block(KUBERNETES, "forward . 192.0.2.1 {\nnext NXDOMAIN\n}", "forward . 192.0.2.2"),
    ),
    a_forward_that_may_hand_on_empty_answers=(
        block(KUBERNETES, "forward . 192.0.2.1 {\nnext_on_nodata\n}", "forward . 192.0.2.2"),
    ),
    a_forward_that_does_not=(
        block(KUBERNETES, "forward . 192.0.2.1", "forward . 192.0.2.2"),
        f"warning {UNREACHED}",
    ),
    hosts_that_an_import_may_follow=(for_corp(OPEN_HOSTS, "import /etc/more/*.conf"),),
    hosts_last_in_the_root_block=(block(OPEN_HOSTS),),
    hosts_for_a_name_that_is_rewritten_first=(
        main(f"rewrite name git.corp.example {TARGET}", OPEN_HOSTS),
    ),
    hosts_with_an_address_to_come=(
        main() + block("hosts {\n${ADDRESS} git.lab.example\n}", zone="corp.example"),
        f"warning {UNREACHED}",
    ),
    hosts_for_a_name_that_no_block_takes=(
        block(KUBERNETES, zone="cluster.local") + block(HOSTS, zone="lab.example"),
        f"warning {UNREACHED}",
    ),
)
def test_which_plugin_gets_a_name(ask, given, expected):
    assert ask(UNREACHED, coredns(given), server()).verdicts == expected


def test_an_import_may_add_the_missing_block(ask):
    corefile = main(HOSTS) + "import /etc/more/*.server\n"
    assert ask(UNREACHED, coredns(corefile), server()).verdicts == [f"warning {UNREACHED}"]


@pytest.mark.parametrize("path", ["custom/more.override", "/etc/coredns/custom/*.override"])
def test_an_import_starts_at_the_folder_of_the_corefile(ask, path):
    run = ask("corefile-refused", coredns(main(f"import {path}")), custom("more.override", "erors"))
    assert run.verdicts == ["error corefile-refused"]


@cases(
    a_file_that_is_missing=("import custom/other.override", OPEN),
    a_pattern_without_a_match=("import custom/*.server",),
    no_file_at_all=("import", OPEN),
)
def test_an_import_that_finds_nothing(ask, given, expected):
    corefile = main(given, "import custom/*.override")
    run = ask("corefile-port-closed", coredns(corefile), custom("more.override", "log"))
    assert [f"open {each['subject']}" for each in run.not_checked] == expected


@cases(
    only_a_comment=("# none yet\n",),
    a_brace_that_a_template_closes=(".:53 {\nerrors\n{{ end }}\n",),
    an_address_from_a_variable=(main("__HOSTS__.example"),),
    a_rewrite_from_a_lower_case_variable=(main("rewrite {$rule}"),),
    a_bare_rewrite=(main("rewrite"), "error corefile-refused"),
    an_unknown_way_to_match=(
        main("rewrite name glob a.example b.example"),
        "error corefile-refused",
    ),
    a_forward_from_a_lower_case_variable=(block(KUBERNETES, "forward {$upstream}"),),
    one_zone_for_plain_dns_and_for_tls=(main() + block(FORWARD, zone="tls://."),),
    **{
        f"the_default_port_of_{scheme}": (
            block(FORWARD, zone=f"{scheme}://.") + block(FORWARD, zone=f"{scheme}://.:{number}"),
            "error corefile-refused",
        )
        for scheme, number in {
            "tls": 853,
            "quic": 853,
            "grpc": 443,
            "https": 443,
            "https3": 443,
        }.items()
    },
    **{
        f"{name}_twice": (block(name, name), "error corefile-refused")
        for name in ("cache", "errors", "hosts", "kubernetes", "loop", "prometheus", "ready")
    },
    **{
        f"a_rewrite_of_the_{words.split()[0]}": (main(f"rewrite {words}"),)
        for words in (
            "class CH IN",
            "cname a.example b.example",
            "edns0 subnet set 24 56",
            "rcode a.example SERVFAIL NOERROR",
            "ttl a.example 5",
        )
    },
    **{
        f"a_typo_of_{name}": (block(name + name[-1]), "error corefile-refused")
        for name in ("errors", "health", "kubernetes", "loadbalance", "prometheus", "rewrite")
    },
)
def test_what_coredns_loads(ask, given, expected):
    assert ask("corefile-refused", coredns(given), server()).verdicts == expected


def to_outside(upstream):
    lines = f"rewrite name git.corp.example {TARGET}", f"forward . {upstream}"
    return for_corp(*lines)


SUFFIX = "name suffix .corp.example .shop.svc.cluster.local"


@cases(
    over_tls=(to_outside("tls://9.9.9.9"), FAILS),
    to_the_site=(to_outside("192.168.0.53"), FAILS),
    to_the_dns_service=(to_outside("10.96.0.10"),),
    to_a_service_that_the_input_lacks=(to_outside("10.96.0.99"),),
    to_another_port_of_the_dns_service=(to_outside("10.96.0.10:5353"),),
    to_a_sidecar=(to_outside("127.0.0.1:5353"),),
    to_an_address_of_the_node=(to_outside("169.254.20.10"),),
    to_a_name_without_an_address=(to_outside("resolver:53"),),
    a_second_rule_completes_the_name=(
        main("rewrite continue name git.corp.example api.shop", f"rewrite name api.shop {TARGET}"),
    ),
    the_first_rule_is_the_last=(
        main("rewrite stop name git.corp.example api.shop", f"rewrite name api.shop {TARGET}"),
        FAILS,
    ),
    a_later_rule_restores_the_answer=(
        main(
            f"rewrite continue {SUFFIX}",
            "rewrite name suffix .svc.cluster.local .svc.cluster.local answer auto",
        ),
    ),
    no_rule_restores_it=(main(f"rewrite continue {SUFFIX}"), FAILS),
    to_a_name_that_a_template_denies=(
        main(
            "rewrite name git.corp.example gone.cluster.local",
            template("IN A gone.cluster.local", "rcode NXDOMAIN"),
        ),
    ),
)
def test_where_a_rewritten_name_goes(ask, given, expected):
    objects = RANGE, dns_service(), coredns(given), server(), *API
    assert ask("corefile-rewrite-fails", *objects).verdicts == expected


@pytest.mark.parametrize(("version", "word"), [("1.8.3", "answer name"), ("1.8.4", "answer auto")])
def test_the_remedy_is_one_that_the_release_has(ask, version, word):
    (found,) = ask("dns", coredns(main(f"rewrite {SUFFIX}")), server(version)).findings
    assert f"`{word}`" in found["help"]


LOOP = "error dns-forward-loop"
ON_HOST = changed(server(), "spec.template.spec.hostNetwork", True)


def forwarding(upstream, *lines):
    return coredns(block(KUBERNETES, *lines, f"forward . {upstream}"))


@cases(
    an_address_that_it_binds=([forwarding("192.0.2.1", "bind 192.0.2.1"), server()], LOOP),
    loopback_that_it_does_not_bind=([forwarding("127.0.0.1", "bind 192.0.2.1"), server()],),
    the_loopback_of_the_node=([forwarding("127.0.0.53"), ON_HOST],),
    its_service=([forwarding("10.96.0.10"), server(), dns_service()], LOOP),
    another_port_of_its_service=([forwarding("10.96.0.10:5353"), server(), dns_service()],),
    a_second_deployment_of_it=(
        [
            forwarding("10.96.0.10"),
            server(),
            changed(server(), "metadata.name", "coredns-spare"),
            dns_service(),
        ],
        LOOP,
        LOOP,
    ),
    everything_to_a_cache_that_sends_it_back=(
        [
            forwarding("10.96.0.20"),
            server(),
            dns_service("10.96.0.20", "cache", {"app": "node-cache"}),
            *cache(upstream="__PILLAR__CLUSTER__DNS__"),
        ],
        LOOP,
    ),
    **{
        f"the_stub_in_{path.split('/')[1]}": (
            [forwarding("/etc/resolv.conf"), server(), kubelet(resolvConf=path)],
            LOOP,
        )
        for path in ("/run/systemd/resolve/stub-resolv.conf", "/usr/lib/systemd/resolv.conf")
    },
)
def test_a_forward_that_comes_back(ask, given, expected):
    assert ask("dns-forward-loop", *given).verdicts == expected


BYPASSED = "warning dns-cache-bypasses-coredns"
STUB = main() + block("forward . 192.0.2.53", zone="corp.example")


@cases(
    to_other_servers=([coredns(STUB), *cache(upstream="9.9.9.9")], BYPASSED),
    to_the_same_server=([coredns(STUB), *cache(upstream="192.0.2.53"), RANGE],),
    by_a_forward_of_its_own=(
        [coredns(STUB), *cache(block("forward . 9.9.9.9", zone="corp.example"))],
    ),
    after_a_rewrite_of_its_own=(
        [
            coredns(main(OPEN_HOSTS)),
            *cache(
                block("rewrite name git.corp.example git.example", FORWARD, zone="corp.example")
            ),
        ],
    ),
    to_a_plugin_that_is_not_known=(
        [coredns(STUB), *cache(block("etcd", zone="corp.example"))],
        OPEN,
    ),
    pods_go_past_it=([coredns(STUB), *cache(), kubelet(clusterDNS=["10.96.0.10"])],),
    pods_may_ask_it=([coredns(STUB), *cache(), kubelet(clusterDNS=["${DNS}"])], BYPASSED),
)
def test_what_the_cache_asks(ask, given, expected):
    run = ask("dns-cache-bypasses-coredns", server(), *given)
    assert run.verdicts + [f"open {each}" for each in run.gaps] == expected


def caching(*upstreams, first=""):
    pods, _ = cache()
    own = block(" ".join(["forward .", *upstreams]), zone="cluster.local")
    return pods, config_map("node-local-dns", Corefile=first + own)


WRONG = "warning dns-cache-wrong-upstream: forward . 10.96.0.3"
UPSTREAM = changed(dns_service(name="kube-dns-upstream"), "spec.clusterIP", None)


@cases(
    another_address=(caching("10.96.0.3"), WRONG),
    after_a_block_for_the_rest=(caching("10.96.0.3", first=block(FORWARD)), WRONG),
    that_of_another_service=([*caching("10.96.0.3"), dns_service("10.96.0.3", "resolver")],),
    that_a_second_service_may_get=([*caching("10.96.0.3"), UPSTREAM],),
    none=(caching(),),
)
def test_where_the_cache_sends_service_names(ask, given, expected):
    assert told(ask("dns-cache-wrong-upstream", dns_service(), *given)) == expected


def binding(addresses):
    return changed(cache()[0], "spec.template.spec.containers.0.args.1", addresses)


PUBLISHED = binding("__PILLAR__LOCAL__DNS__,__PILLAR__DNS__SERVER__")


def with_zone(zone):
    return config_map("node-local-dns", Corefile=block(FORWARD, zone=zone))


@cases(
    as_published=([PUBLISHED, with_zone("__PILLAR__DNS__DOMAIN__:53")], "note"),
    with_its_domain_filled_in=([PUBLISHED, with_zone("cluster.local:53")], "warning"),
    in_the_cluster=([saved(PUBLISHED)], "warning"),
)
def test_a_cache_with_placeholders(ask, given, expected):
    assert [each["level"] for each in ask("dns-cache-placeholder", *given).findings] == expected


def test_a_cache_under_ipvs_is_not_blamed_for_a_kubelet_that_is_not_shown(ask):
    assert told(ask("dns-cache-under-ipvs", IPVS, dns_service(), *cache())) == []


@cases(
    alone=(["169.254.20.10"], "warning dns-cache-misses-node"),
    with_a_second_resolver=(["169.254.20.10", "10.96.0.10"],),
)
def test_a_node_without_the_cache(ask, given, expected):
    nodes = node("a"), node("b", taints=[{"key": "dedicated", "effect": "NoSchedule"}])
    run = ask("dns-cache-misses-node", *nodes, *cache(), kubelet(clusterDNS=given))
    assert run.verdicts == expected


def inventory(*lines):
    return {
        "inventory/hosts.ini": "[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n",
        "inventory/group_vars/k8s_cluster/k8s-cluster.yml": "\n".join(lines),
    }


OFF = "kube_network_plugin: calico", "enable_nodelocaldns: false"
BY_HAND = "dns_mode: manual", "manual_dns_server: 169.254.20.10"
CACHE, BEHIND = saved(cache()[0]), "warning dns-cache-left-behind"


@cases(
    the_installers=([inventory(*OFF), CACHE], BEHIND),
    from_a_chart=(
        [
            inventory(*OFF),
            changed(CACHE, "metadata.labels", {"app.kubernetes.io/managed-by": "Helm"}),
        ],
    ),
    still_handed_to_pods=([inventory(*OFF, *BY_HAND), CACHE],),
    beside_another_resolver=(
        [inventory(*OFF, BY_HAND[0], "manual_dns_server: 192.0.2.53"), CACHE],
        BEHIND,
    ),
)
def test_a_cache_that_is_switched_off(ask, given, expected):
    assert ask("dns-cache-left-behind", *given).verdicts == expected


UNSERVED = "cluster-dns-unserved"


@cases(
    known_by_its_label=(
        [changed(dns_service(name="resolver"), "metadata.labels", LABELS)],
        f"error {UNSERVED}: - 10.96.0.11",
    ),
    of_that_name_without_port_53=(
        [changed(dns_service(name="coredns"), "spec.ports", [{"port": 9153}])],
        "open Setting/clusterDNS",
    ),
    beside_a_kubelet_that_is_right=(
        [
            dns_service(),
            {"other.yaml": text(kubelet(clusterDNS=["10.96.0.10"]))},
        ],
        f"error {UNSERVED}: - 10.96.0.11",
    ),
)
def test_the_dns_service(ask, given, expected):
    assert told(ask(UNSERVED, kubelet(clusterDNS=["10.96.0.11"]), *given)) == expected


MISMATCH = "cluster-domain-mismatch"


@pytest.mark.parametrize(
    "plugin",
    [
        "bind",
        "bufsize",
        "cache",
        "debug",
        "errors",
        "health",
        "loadbalance",
        "log",
        "loop",
        "prometheus",
        "ready",
        "reload",
    ],
)
def test_a_plugin_that_answers_for_no_service(ask, plugin):
    run = ask(MISMATCH, coredns(block(plugin, FORWARD)), server())
    assert run.verdicts == [f"warning {MISMATCH}"]


SITE = changed(
    changed(server(), "spec.template.metadata.labels", {"app": "site"}), "metadata.name", "site"
)


@cases(
    another=([coredns(block("kubernetes corp.internal", FORWARD)), server()], f"error {MISMATCH}"),
    of_a_server_of_the_site=([coredns(block("kubernetes corp.internal", FORWARD)), SITE],),
    from_the_environment=([coredns(block("kubernetes {$domain}", FORWARD)), server()],),
    only_a_reverse_range=([coredns(block("kubernetes 10.96.0.0/12", FORWARD)), server()],),
    an_upstream_by_name=([coredns(block("forward . resolver.example")), server()],),
    a_wider_zone_of_the_cache=(
        [
            cache()[0],
            config_map("node-local-dns", Corefile=block("forward . 10.96.0.10", zone="local")),
        ],
    ),
)
def test_the_domain_that_is_served(ask, given, expected):
    assert ask(MISMATCH, kubelet(clusterDomain="cluster.local"), *given).verdicts == expected


def store(kind="StatefulSet", governing="db", **more):
    pods = changed(workload("db", kind=kind, **more), "spec.serviceName", governing)
    return pods, service("db", clusterIP="None")


MEMBER = client("http://db-3.db.shop.svc:8080")


@cases(
    past_the_last=(store(replicas=3), "warning hostname-unresolvable"),
    the_last=(store(replicas=4),),
    of_a_set_that_is_scaled_to_nothing=(store(replicas=0),),
    of_a_set_whose_service_is_missing=(store(governing="peers", replicas=4),),
    of_a_job=(store("Job", restartPolicy="Never"),),
    of_a_service_without_pods=(store()[1:],),
    of_a_set_whose_name_comes_later=(
        [changed(store(replicas=4)[0], "metadata.name", "${NAME}"), store()[1]],
    ),
)
def test_the_name_of_a_member(ask, given, expected):
    assert ask("hostname-unresolvable", MEMBER, *given).verdicts == expected


@pytest.mark.parametrize(
    "role",
    [
        "mariadb",
        "memcached",
        "mongodb",
        "mysql",
        "postgresql",
        "rabbitmq",
        "redis",
        "valkey",
        "server",
    ],
)
def test_a_store_under_the_name_of_another_release(ask, role):
    caller = changed(client(f"tcp://old-{role}:80"), "metadata.name", "blog-web")
    run = ask("hostname-unresolvable", caller, service(f"blog-{role}"))
    level = "note" if role == "server" else "warning"
    assert run.verdicts == [f"{level} hostname-unresolvable"]


def test_two_names_under_a_wrong_domain_are_one_fault(ask):
    caller = client("http://api.shop.svc.cluster.locl,http://db.shop.svc.cluster.locl")
    run = ask("hostname-wrong-domain", caller, *API, *store())
    assert run.verdicts == ["warning hostname-wrong-domain"]


@cases(
    an_import_before_any_block=("import custom/*.server\n",),
    a_template_without_a_type=(main(template("IN", ANSWER)),),
    a_pattern_that_is_none=(main(template("IN A", "match (", ANSWER, "fallthrough")),),
    a_forward_for_a_zone_that_its_block_lacks=(
        for_corp("file db.corp", "forward lab.example 192.0.2.53"),
        f"warning {UNREACHED}",
    ),
)
def test_lines_that_stop_no_name(ask, given, expected):
    assert ask(UNREACHED, coredns(given), server()).verdicts == expected


def test_the_pods_of_a_deployment_are_no_further_servers(ask):
    spec, owner = (
        server()["spec"]["template"],
        {"kind": "ReplicaSet", "name": "a", "controller": True},
    )
    pod = resource("v1", "Pod", "coredns-1", "kube-system", spec=spec["spec"])
    pod["metadata"] |= spec["metadata"] | {"ownerReferences": [owner]}
    assert ask("dns-forward-loop", forwarding("127.0.0.1"), server(), pod).verdicts == [LOOP]


def test_a_rewrite_to_a_name_that_hosts_lacks_is_not_for_want_of_kubernetes(ask):
    corefile = for_corp(
        f"rewrite name git.corp.example {TARGET}", "hosts own . {\n192.0.2.1 a.corp.example\n}"
    )
    assert ask("corefile-rewrite-fails", coredns(corefile), server(), *API).verdicts == []


@cases(
    a_stub_zone_on_the_same_server=(
        (main() + block("forward . 9.9.9.9", zone="corp.example"), "9.9.9.9"),
    ),
    a_rewrite_before_the_same_server=(
        (for_corp("rewrite name git.corp.example git.example", "forward . 9.9.9.9"), "9.9.9.9"),
        BYPASSED,
    ),
)
def test_a_cache_that_asks_the_servers_that_coredns_would(ask, given, expected):
    corefile, upstream = given
    run = ask("dns-cache-bypasses-coredns", coredns(corefile), server(), *cache(upstream=upstream))
    assert run.verdicts == expected


def test_a_cache_that_binds_every_address_is_asked(ask):
    objects = (
        coredns(STUB),
        server(),
        binding("0.0.0.0"),
        cache()[1],
        kubelet(clusterDNS=["10.96.0.10"]),
    )
    assert ask("dns-cache-bypasses-coredns", *objects).verdicts == [BYPASSED]


@cases(
    a_public_name_of_two_labels=("http://mail.shop:25",),
    a_bare_word_with_a_port=("mail:2525",),
    in_a_url=("http://mail:2525", "note hostname-unresolvable"),
)
def test_a_host_that_is_like_no_service(ask, given, expected):
    caller = client(given, variable="TARGET")
    assert ask("hostname-unresolvable", caller, *API).verdicts == expected


def test_another_role_under_a_stores_prefix_is_no_look_alike(ask):
    caller = changed(client("tcp://old-queue:80"), "metadata.name", "blog-web")
    assert ask("hostname-unresolvable", caller, service("blog-redis")).verdicts == [
        "note hostname-unresolvable"
    ]


def test_a_member_of_a_service_that_is_defined_twice(ask):
    twin = service("db", {"app": "other"}, clusterIP="None")
    assert ask("hostname-unresolvable", MEMBER, *store(replicas=3), twin).verdicts == []
