"""Inputs in which one condition of a rule decides."""

from tests.builders import port, service, with_sidecar, workload
from tests.rules.dns.test_corefile import (
    CLOSED,
    FORWARD,
    KUBERNETES,
    LABELS,
    LOOP,
    REFUSED,
    block,
    probe,
    server,
)
from tests.rules.network_policy.objects import API, client, kubeadm, kubelet
from tests.tables import cases, changed, said

FAILS, UNREACHED = "warning corefile-rewrite-fails", "warning corefile-plugin-unreached"


def main(*lines):
    return block(KUBERNETES, *lines, FORWARD)


def rewriting(target):
    return f"rewrite name api.example.com {target}"


@cases(
    fallthrough_outside_its_plugin=(main("fallthrough"), REFUSED),
    a_rewrite_without_a_target=(main("rewrite name api.example.com"), REFUSED),
    a_rewrite_of_the_type=(main("rewrite type ANY HINFO"),),
    a_rewrite_from_a_variable=(main("rewrite ${RULE}"),),
    a_line_from_a_variable=(main("${PLUGIN}.conf"),),
    two_zones_from_variables=(main() + block("errors", zone="${ZONE}") * 2,),
    a_forward_from_the_environment=(block(KUBERNETES, "forward {$FORWARD}"),),
    to_a_name_that_ends_at_svc=(main(rewriting("api.shop.svc")), FAILS),
    to_a_name_that_comes_later=(main(rewriting("${TARGET}.cluster.local")),),
    to_a_name_without_a_namespace=(
        main(rewriting("api.svc.cluster.local")),
        "warning hostname-unresolvable",
    ),
    in_a_block_that_answers_nothing=(
        main() + block(rewriting("api.shop.svc.cluster.local"), zone="example.com"),
        FAILS,
    ),
    hosts_for_a_name_that_a_rewrite_brings=(
        main()
        + block(rewriting("api.corp"), "hosts {", "192.0.2.1 api.corp", "}", zone="example.com"),
    ),
    hosts_outside_its_block=(
        main() + block("hosts {", "192.0.2.1 api.corp", "}", zone="example.com"),
        UNREACHED,
    ),
    to_itself_past_a_rewrite=(
        block(KUBERNETES, rewriting("api.shop.svc.cluster.local"), "forward . 127.0.0.1"),
        LOOP,
    ),
    to_another_block_past_a_rewrite=(
        main()
        + block(rewriting("api.shop.svc.cluster.local"), "forward . 127.0.0.1", zone="example.com"),
    ),
    the_same_with_a_loop_test=(
        main()
        + block(
            rewriting("api.shop.svc.cluster.local"),
            "loop",
            "forward . 127.0.0.1",
            zone="example.com",
        ),
        LOOP,
    ),
    to_its_block_on_another_port=(
        block(KUBERNETES, "forward . 127.0.0.1:5353") + block(FORWARD, zone=".:5353"),
    ),
)
def test_a_corefile(with_corefile, given, expected):
    assert with_corefile(given, server(), *API).verdicts == expected


def in_front(target):
    entry = {"name": "dns", "port": 53, "targetPort": target, "protocol": "UDP"}
    return service("kube-dns", LABELS, namespace="kube-system", ports=[entry])


PROBED = server(livenessProbe=probe("/health", 8080))


@cases(
    a_health_port_from_the_environment=((main("health :{$PORT}"), PROBED),),
    a_service_to_another_port=((main(), server(), in_front(5353)), CLOSED),
    a_sidecar_may_listen_there=((main(), with_sidecar(server()), in_front(5353)),),
    a_target_from_a_variable=((main(), server(), in_front("${PORT}")),),
)
def test_its_ports(with_corefile, given, expected):
    assert with_corefile(*given).verdicts == expected


def resolving(*servers, policy="None", url="http://api.shop.svc.cluster.local", **config):
    return client(url, dnsPolicy=policy, dnsConfig={"nameservers": list(servers), **config})


def on_alpine(pods):
    return changed(pods, "spec.template.spec.containers.0.image", "alpine:3.20")


OWN, PUBLIC = "10.96.0.10", "8.8.8.8"
MISSES = "dns-config-misses-service"


@cases(
    a_public_server_first=(resolving(PUBLIC, OWN), f"warning {MISSES}: - {PUBLIC}"),
    a_public_server_second=(resolving(OWN, PUBLIC), f"note {MISSES}: - {PUBLIC}"),
    the_same_on_alpine=(on_alpine(resolving(OWN, PUBLIC)), f"warning {MISSES}: - {PUBLIC}"),
    past_the_third_server=(resolving("10.0.0.1", "10.0.0.2", PUBLIC, policy="ClusterFirst"),),
    no_search_path=(resolving(OWN, url="http://api"), f"warning {MISSES}: dnsPolicy: None"),
    another_search_path=(
        resolving(OWN, url="http://api", searches=["example.com"]),
        f"warning {MISSES}: searches:",
    ),
    another_option_than_ndots=(
        on_alpine(
            resolving(
                policy="ClusterFirst",
                url="http://api.shop",
                options=[{"name": "timeout", "value": "1"}],
            )
        ),
    ),
    ndots_from_a_variable=(
        on_alpine(
            resolving(
                policy="ClusterFirst",
                url="http://api.shop",
                options=[{"name": "ndots", "value": "${N}"}],
            )
        ),
    ),
)
def test_a_pods_own_resolver(check, given, expected):
    assert (
        said(check(kubelet(clusterDNS=[OWN]), *API, given, flags=["--select", "dns"])) == expected
    )


HEADLESS = service("api", clusterIP="None")
CALLER, WRONG_PORT = client("http://api.shop.svc:80"), "warning hostname-wrong-port"
ON_81 = service("api", ports=[{"port": 81, "targetPort": "http"}])


@cases(
    headless=([workload("api"), HEADLESS], WRONG_PORT),
    its_pods_declare_it=(
        [workload("api", ports=[port("http", 8080), port("more", 80)]), HEADLESS],
    ),
    its_pods_are_told_of_it=([workload("api", container={"args": ["--listen=:80"]}), HEADLESS],),
    another_port=([workload("api"), ON_81], WRONG_PORT),
    a_second_definition_has_it=([workload("api"), ON_81, service("api")],),
    an_alias=(
        [
            changed(
                ON_81,
                "spec",
                {"type": "ExternalName", "externalName": "a.example", "ports": [{"port": 81}]},
            )
        ],
    ),
    no_ports=([workload("api"), changed(HEADLESS, "spec.ports", [])],),
)
def test_the_port_of_an_address(check, given, expected):
    assert check(CALLER, *given, flags=["--select", "hostname-wrong-port"]).verdicts == expected


UNRESOLVABLE = "error hostname-unresolvable"
OWN_DOMAIN = kubeadm(networking={"dnsDomain": "corp.internal"})


@cases(
    without_the_namespace=([client("http://api.svc:80")], UNRESOLVABLE),
    another_name_that_ends_at_svc=([client("http://mail.svc:25")],),
    another_name_under_the_domain=([client("http://mail.svc.cluster.local:25")], UNRESOLVABLE),
    the_same_under_the_sites_domain=([OWN_DOMAIN, client("http://mail.svc.corp.internal:25")],),
    without_svc=([client("http://api.shop.cluster.local")], UNRESOLVABLE),
    a_host_of_the_sites_domain=([OWN_DOMAIN, client("http://api.shop.corp.internal")],),
    a_numbered_public_host=([client("http://node-1.apii.com:80")],),
    of_a_cluster_set=([OWN_DOMAIN, client("http://api.shop.svc.clusterset.local")],),
    a_domain_that_comes_later=([client("http://api.shop.svc.cluster.loca${L}")],),
)
def test_the_form_of_a_name(check, given, expected):
    assert check(*API, *given, flags=["--select", "dns"]).verdicts == expected
