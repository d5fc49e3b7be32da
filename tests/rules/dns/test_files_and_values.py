import pytest

from tests.builders import config_map, ingress, resource, service, text, workload
from tests.rules.dns.test_hostnames import DOMAIN, MISSING, ONLY, PORT, mounting
from tests.rules.load_balancer.objects import release
from tests.rules.network_policy.objects import API, client
from tests.tables import cases

NO_HOST, NO_PORT, NO_DOMAIN = (f"warning {rule}" for rule in (MISSING, PORT, DOMAIN))


def chart(values, name="wiki", namespace="shop"):
    return release(name, values, namespace=namespace)


@cases(
    right=("url: http://api.shop.svc:80",),
    pod_port=("url: http://api.shop.svc:8080", NO_PORT),
    pod_port_by_a_short_name=("url = 'http://api:8080/v1'", NO_PORT),
    port_on_the_next_line=("host: https://api.shop.svc\nport: 80",),
    port_added_to_a_variable=("set $api https://api.shop.svc;",),
    misspelt=("url: http://apis.shop.svc", NO_HOST),
    short_and_misspelt=("url: http://apis:80", NO_HOST),
    alike_on_another_port=("url: http://apis:9090",),
    like_no_service=("url: http://printer:631",),
    no_namespace=("url: http://api.svc.cluster.local", NO_HOST),
    like_nothing_here=("url: http://loki.shop.svc:3100", f"note {MISSING}"),
    half_a_domain=("url: http://api.shop.svc.cluster", NO_DOMAIN),
    comments=("# http://api:8080\n; http://api:8080\n// http://api:8080\n<!-- http://api:8080",),
    only_announced=("public_url: http://api:8080",),
    template=("url: http://{{ name }}.shop.svc:8080",),
)
def test_an_address_in_a_mounted_file(check, given, expected):
    run = check(*API, mounting("app"), config_map("app", {"app.conf": given}), flags=ONLY)
    assert run.verdicts == expected


def test_the_line_of_the_file_is_blamed(audit):
    held = text(config_map("app", {"app.conf": "TEXT"}))
    held = held.replace("TEXT", "|\n    debug: true\n    url: http://api:8080\n    retries: 3")
    run = audit({"app.yaml": text(*API, mounting("app")), "conf.yaml": held})
    assert run.blamed == ["url: http://api:8080"]


def test_a_key_that_only_shows_an_example_is_not_read(check):
    held = config_map("app", {"_example": "url: http://api:8080"})
    assert check(*API, mounting("app"), held, flags=ONLY).verdicts == []


def test_a_file_that_no_pod_mounts_is_not_read(check):
    assert check(*API, config_map("app", {"app.conf": "url: http://api:8080"})).verdicts == []


@cases(
    right=({"a": {"b": [{"url": "http://api.shop.svc.cluster.local"}]}},),
    half_a_domain=({"a": {"b": [{"url": "http://api.shop.svc.cluster"}]}}, NO_DOMAIN),
    no_namespace=({"url": "http://api.svc.cluster.local"}, NO_HOST),
    no_namespace_of_an_unseen_service=({"url": "http://logs.svc.cluster.local:3100"}, NO_HOST),
    zone_of_the_site=({"url": "http://logs.svc.example.com:3100"},),
    pod_port=({"env": [{"name": "API", "value": "http://api:8080"}]}, NO_PORT),
    port_beside_the_host=({"backend": {"host": "api.shop.svc", "port": 8080}}, NO_PORT),
    right_port_beside_the_host=({"backend": {"host": "api.shop.svc", "port": 80}},),
    in_a_file=({"config": "debug: true\nurl: http://api.shop.svc:8080\n"}, NO_PORT),
    switched_off=({"backend": {"enabled": False, "url": "http://api.shop.svc:8080"}},),
    service_of_the_chart=({"url": "http://wiki-cache.shop.svc:6379"},),
    annotation_for_a_controller=({"annotations": {"auth-url": "http://api:8080"}},),
    name_in_a_certificate=({"dnsNames": ["api.svc.cluster.local"]},),
)
def test_an_address_in_the_values_of_a_remote_chart(check, given, expected):
    assert check(*API, chart(given), flags=ONLY).verdicts == expected


def test_a_password_in_values_is_never_printed(check):
    run = check(*API, chart({"url": "postgres://app:hunter2@api:5432/db"}), flags=ONLY)
    assert run.verdicts == [NO_PORT]
    assert "hunter2" not in run.stdout


@pytest.mark.parametrize(("name", "verdicts"), [("wiki", [NO_HOST]), ("api", [])])
def test_a_short_name_of_a_service_in_another_namespace(check, name, verdicts):
    caller = chart({"url": "http://api:80"}, name, "docs")
    assert check(*API, caller, flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(("name", "verdicts"), [("lidarr", []), ("wiki", [f"error {MISSING}"])])
def test_a_name_that_a_chart_goes_by_is_no_typo(check, name, verdicts):
    beside = workload("lidar"), service("lidar"), chart({}, name)
    assert check(*beside, client("http://lidarr.shop.svc"), flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(
    ("host", "verdicts"),
    [("db-archive", []), ("db-archive-repl", []), ("db-acrhive", [f"error {MISSING}"])],
)
def test_a_service_that_an_operator_makes(check, host, verdicts):
    database = resource("acid.zalan.do/v1", "postgresql", "db-archive", spec={})
    assert check(database, client(host, variable="DB_HOST"), flags=ONLY).verdicts == verdicts


@cases(
    unrelated=("http://prometheus.monitoring.svc",),
    look_alike=("http://api-gateway.edge.svc",),
)
def test_a_namespace_that_only_the_host_name_gives(check, given, expected):
    own = workload("api", namespace=None), service("api", namespace=None)
    assert check(*own, client(given, namespace=None), flags=ONLY).verdicts == expected


@cases(
    prefix_left_out=(("http://api.shop.svc:80", "wiki"), NO_HOST),
    another_port=(("http://api.shop.svc:9090", "wiki"),),
    chart_of_that_name=(("http://api.shop.svc:80", "api"),),
)
def test_a_name_without_its_prefix_beside_a_remote_chart(check, given, expected):
    url, name = given
    beside = workload("storeapi"), service("storeapi"), chart({}, name)
    assert check(*beside, client(url), flags=ONLY).verdicts == expected


RESOLVER = "resolver 10.96.0.10;\n"


@cases(
    fixed_target=(f"{RESOLVER}proxy_pass http://api:80;",),
    in_a_variable=(f"{RESOLVER}set $to http://api:80;\nproxy_pass $to;", NO_HOST),
    host_in_a_variable=(f"{RESOLVER}set $to api.shop.svc;\nproxy_pass http://$to:80;", NO_HOST),
    variable_path=(f"{RESOLVER}proxy_pass http://api.shop$request_uri;", NO_HOST),
    whole=(f"{RESOLVER}set $to api.shop.svc.cluster.local;\nproxy_pass http://$to:80;",),
    pod_port=(
        f"{RESOLVER}set $to api.shop.svc.cluster.local;\nproxy_pass http://$to:8080;",
        NO_PORT,
    ),
    an_upstream=(f"{RESOLVER}upstream api {{}}\nproxy_pass http://api/$1;",),
    also_fixed=(f"{RESOLVER}proxy_pass http://api;\nproxy_pass http://api/$1;",),
    for_envsubst=(f"{RESOLVER}proxy_pass http://api:80/${{PREFIX}};",),
    resolver_in_the_pod=("resolver 127.0.0.1;\nproxy_pass http://api/$1;",),
    outside=(f"{RESOLVER}proxy_pass https://example.com/$1;",),
)
def test_what_nginx_looks_up_itself(check, given, expected):
    run = check(*API, mounting("app"), config_map("app", {"app.conf": given}), flags=ONLY)
    assert run.verdicts == expected


def behind_login(url, **more):
    annotations = {"auth-url": url} | {f"auth-{key}": value for key, value in more.items()}
    prefixed = {f"nginx.ingress.kubernetes.io/{key}": value for key, value in annotations.items()}
    return ingress("api", annotations=prefixed)


def forwarding(url):
    spec = {"forwardAuth": {"address": url}}
    return resource("traefik.io/v1alpha1", "Middleware", "login", spec=spec)


@cases(
    whole=(behind_login("http://api.shop.svc.cluster.local/auth"),),
    short=(behind_login("http://api/auth"), NO_HOST),
    no_domain=(behind_login("http://api.shop.svc/auth"), NO_HOST),
    kept_alive=(behind_login("http://api.shop.svc/auth", keepalive="8"),),
    misspelt=(behind_login("http://apis.shop.svc.cluster.local/auth"), NO_HOST),
    pod_port=(behind_login("http://api.shop.svc.cluster.local:8080/auth"), NO_PORT),
    own_host=(behind_login("https://$host/oauth2/auth"),),
    public=(behind_login("https://login.example.com/auth?rd=http://api"),),
    traefik_searches=(forwarding("http://api.shop/auth"),),
    in_traefiks_namespace=(forwarding("http://apis:80/auth"),),
    traefik_pod_port=(forwarding("http://api.shop:8080/auth"), NO_PORT),
)
def test_the_address_of_a_login_service(check, given, expected):
    assert check(*API, given, flags=ONLY).verdicts == expected


def test_the_pods_namespace_is_no_host(check):
    own = {"name": "BACKUP_HOST", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}
    for variable, found in ((own, []), ({"name": "BACKUP_HOST", "value": "shop"}, [PORT])):
        caller = workload(
            "job", container={"env": [variable, {"name": "BACKUP_PORT", "value": "1"}]}
        )
        run = check(workload("shop"), service("shop"), caller, flags=ONLY)
        assert [each["rule"] for each in run.findings] == found
