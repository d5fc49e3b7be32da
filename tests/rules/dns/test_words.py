"""The words by which a setting, a scheme or a command shows that it names a host."""

import pytest

from auditor.network.dns import spelling
from tests.builders import workload
from tests.rules.dns.test_corefile import FORWARD, KUBERNETES, block, server
from tests.rules.dns.test_files_and_values import NO_PORT, chart
from tests.rules.dns.test_query_path import coredns
from tests.rules.dns.test_ways import dns_service
from tests.rules.network_policy.objects import API, client, kubeadm, kubelet
from tests.tables import cases

words = str.split


def hosts(found):
    return [(each.host, each.number or each.default_port) for each in found]


def test_the_names_of_settings_that_hold_a_host():
    ends = words("HOST HOSTNAME SERVER ADDR ADDRESS ENDPOINT URL URI BROKER HOSTS BROKERS")
    assert {word: spelling.host_stem(f"DB_{word}") for word in ends} == dict.fromkeys(ends, "DB_")


def test_the_names_of_settings_that_only_mention_one():
    names = words(
        """
        NO_PROXY IMAGE CERT_HOST TLS_SAN TLS_SANS SNI_HOST TLS_CN ISSUER_URL AUDIENCE
        ALLOWED_HOSTS ORIGIN TRUSTED_HOSTS CORS_URL ADVERTISE_ADDR ANNOUNCE_HOST PUBLIC_URL
        EXTERNAL_URL DOMAIN SERVER_NAME DNS_NAME REDIRECT_URI LISTEN_ADDR BIND_ADDR SUFFIX
        WHITELIST DB_PASSWORD SECRET TOKEN API_KEY
        """
    )
    assert [name for name in names if spelling.may_be_dialled(name, "api:80")] == []
    assert spelling.may_be_dialled("TOKEN_URL", "api:80")


def test_the_schemes_that_are_followed_by_a_host():
    servers = words(
        """
        amqp dns grpc ldap mariadb mongodb mqtt mysql nats postgresql redis smtp tcp
        """
    )
    ports = {"http": 80, "ws": 80, "https": 443, "wss": 443} | dict.fromkeys(servers)
    found = {each: hosts(spelling.in_setting("A", f"{each}://api/x")) for each in (*ports, "s3")}
    assert found == {each: [("api", number)] for each, number in ports.items()} | {"s3": []}


def test_the_commands_that_call_a_host():
    clients = words(
        """
        pg_isready psql mysql mysqladmin mariadb mariadb-admin redis-cli valkey-cli
        """
    )
    lines = [f"{each} -h db" for each in clients] + ["nslookup db", "getent hosts db"]
    assert [line for line in lines if hosts(spelling.in_command(line)) != [("db", None)]] == []


def test_the_lowest_number_that_is_taken_for_a_port():
    assert hosts(spelling.in_setting("A", "one:52 two:53")) == [("two", 53)]


WRONG = "http://api.shop.svc:8080"


def pairs(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


@cases(
    once=([chart({"url": WRONG})], NO_PORT),
    twice=([chart({"url": WRONG, "other": {"url": WRONG}})], NO_PORT),
    in_two_releases=(
        [chart({"url": WRONG}), chart({"url": WRONG}, "blog", "edge")],
        NO_PORT,
        NO_PORT,
    ),
    a_port_among_pairs=([chart({"env": pairs(API_HOST="api.shop.svc", API_PORT="8080")})], NO_PORT),
    the_port_of_another_pair=([chart({"env": pairs(API_HOST="api.shop.svc", DB_PORT="8080")})],),
    a_full_name_in_an_annotation=([chart({"annotations": {"auth-url": WRONG}})], NO_PORT),
    a_short_name_in_an_annotation=([chart({"annotations": {"auth-url": "http://api:8080"}})],),
    the_job_that_makes_a_certificate=(
        [
            workload(
                container={
                    "image": "example.com/kube-webhook-certgen:1",
                    "args": [f"--url={WRONG}"],
                }
            )
        ],
    ),
    a_whole_command_as_one_word=([workload(container={"args": [f"-c curl {WRONG}"]})], NO_PORT),
    a_host_that_a_variable_supplies=(
        [workload(container={"env": pairs(NAME="api", API_URL="http://$(NAME).shop.svc:8080")})],
        NO_PORT,
    ),
)
def test_where_an_address_is_written(ask, given, expected):
    assert ask("hostname-wrong-port", *API, *given).verdicts == expected


def test_a_stated_domain_displaces_an_installers_default(ask):
    run = ask(
        "hostname-wrong-domain",
        kubeadm(),
        kubelet(clusterDomain="corp.internal"),
        *API,
        client("http://api.shop.svc.cluster.local"),
    )
    assert run.verdicts == ["warning hostname-wrong-domain"]


@pytest.mark.parametrize(
    ("lines", "last", "first"),
    [
        (["proxy . 192.0.2.1"], "1.4.0", "1.5.0"),
        (["federation"], "1.6.9", "1.7.0"),
        (["kubernetes {", "resyncperiod 5m", "}"], "1.6.9", "1.7.0"),
        (["ready"], "1.5.0", "1.4.0"),
        (["forward a.example 192.0.2.1", FORWARD], "1.9.4", "1.9.3"),
    ],
)
def test_the_last_release_that_takes_a_line_and_the_first_that_does_not(ask, lines, last, first):
    verdicts = [
        ask("corefile-refused", coredns(block(*lines)), server(each)).verdicts
        for each in (last, first)
    ]
    assert verdicts == [[], ["error corefile-refused"]]


ON_1053 = coredns(block(KUBERNETES, FORWARD, zone="."))


@cases(
    by_default=([],),
    by_its_flag=(["-dns.port=1053"], "error corefile-port-closed"),
    by_the_short_flag=(["-p", "1053"], "error corefile-port-closed"),
    by_a_flag_that_is_no_number=(["-dns.port=dns"],),
)
def test_the_port_of_a_zone_that_names_none(ask, given, expected):
    assert (
        ask("corefile-port-closed", ON_1053, server(args=given), dns_service()).verdicts == expected
    )


@cases(
    an_address_of_no_service=([], "warning dns-policy-skips-cluster-dns"),
    that_of_a_resolvers_service=([dns_service("10.96.0.53", "resolver")],),
)
def test_a_pods_own_resolver_inside_the_service_range(ask, given, expected):
    caller = client(dnsPolicy="None", dnsConfig={"nameservers": ["10.96.0.53"]})
    ranges = kubeadm(networking={"serviceSubnet": "10.96.0.0/12"})
    assert ask("dns-policy-skips-cluster-dns", ranges, *API, caller, *given).verdicts == expected


@cases(
    a_sidecar=("127.0.0.1",),
    one_that_comes_later=("${RESOLVER}",),
    the_clusters=("10.96.0.10", "warning dns-config-misses-service"),
)
def test_a_resolver_that_may_complete_a_short_name(ask, given, expected):
    caller = client("http://api", dnsPolicy="None", dnsConfig={"nameservers": [given]})
    assert ask("dns-config-misses-service", *API, caller).verdicts == expected


def test_a_host_that_a_file_which_cannot_be_read_may_define(ask):
    broken = {"more.yaml": "apiVersion: v1\nkind: Service\nmetadata: [\n"}
    run = ask("hostname-unresolvable", *API, broken, client("http://billing:8080"))
    assert run.verdicts == []
