import pytest

from tests.builders import config_map, service, workload
from tests.rules.network_policy.objects import API, client, kubeadm, kubelet

ONLY = ("--select", "dns")
MISSING, PORT, DOMAIN = "hostname-unresolvable", "hostname-wrong-port", "hostname-wrong-domain"
SKIPS = "warning dns-policy-skips-cluster-dns"


def mounting(name, **pod):
    mounts = {"volumeMounts": [{"name": name, "mountPath": "/etc/app"}]}
    return workload(container=mounts, volumes=[{"name": name, "configMap": {"name": name}}], **pod)


@pytest.mark.parametrize(
    ("variable", "value", "verdicts"),
    [
        ("API_URL", "http://api/v1", []),
        ("API_URL", "api.shop:80", []),
        ("API_URL", "http://api.shop.svc.cluster.local.:80", []),
        ("API_URL", "http://api.$(NAMESPACE).svc:$(PORT)", []),
        ("API_URL", "http://${PREFIX}-api:8080", []),
        ("API_URL", "https://api.example.com:8443", []),
        ("API_URL", "http://localhost:9000", []),
        ("API_URL", "http://db.data.svc:5432", []),
        ("API_URL", "http://db.shop.svc.clusterset.local", []),
        ("API_URL", "https://kubernetes.default.svc", []),
        ("API_URL", "s3://apis/backup", []),
        ("WORKER_IMAGE", "api:2024", []),
        ("NO_PROXY", "apis.shop.svc,.svc.cluster.local", []),
        ("MODE", "apis", []),
        ("API_HOST", "apis", [f"error {MISSING}"]),
        ("API_URL", "http://apis.shop.svc", [f"error {MISSING}"]),
        ("API_URL", "http://api.shpo.svc", [f"error {MISSING}"]),
        ("API_URL", "http://api.default.svc", [f"warning {MISSING}"]),
        ("API_URL", "http://api.svc.cluster.local", [f"error {MISSING}"]),
        ("API_URL", "http://api.shop.cluster.local", [f"error {MISSING}"]),
        ("API_URL", "http://billing:8080", [f"note {MISSING}"]),
        ("API_URL", "http://billing.shop.svc:8080", [f"warning {MISSING}"]),
        ("API_URL", "http://api:8080", [f"warning {PORT}"]),
        ("API_URL", "https://api", [f"warning {PORT}"]),
        ("API_URL", "http://api.shop.svc.cluster.locl", [f"warning {DOMAIN}"]),
    ],
)
def test_names_in_a_variable(check, variable, value, verdicts):
    assert check(*API, client(value, variable=variable), flags=ONLY).verdicts == verdicts


def test_a_config_map_feeds_host_and_port(check):
    settings = config_map("settings", {"API_HOST": "api", "API_PORT": "8080"})
    source = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    assert check(*API, settings, workload(container=source)).blamed == ["API_PORT: '8080'"]
    overridden = source | {"env": [{"name": "API_PORT", "value": "80"}]}
    assert check(*API, settings, workload(container=overridden)).verdicts == []


def test_names_in_arguments(check):
    run = check(*API, workload(container={"args": ["--upstream", "http://api:81"]}))
    assert run.blamed == ["- http://api:81"]


@pytest.mark.parametrize(
    "value",
    [
        "postgres://app:hunter2@api:5432/db",
        "app:hunter2@tcp(api:5432)/db",
        "x://a:b/hunter2@api:81",
    ],
)
@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_passwords_are_never_printed(check, value, form):
    run = check(*API, client(value), flags=("--format", form))
    assert "hunter2" not in run.stdout
    assert run.code == 1 or not value.startswith("postgres")


@pytest.mark.parametrize(
    ("value", "verdicts"),
    [
        ("api-1.api:8080", []),
        ("api-0.api.shop.svc:9999", []),
        ("api-0.api:8080,api-1.api:8080,api-2.api:8080", []),
        ("api-2.api:8080", [f"warning {MISSING}"]),
        ("db-0.api.shop.svc:8080", [f"warning {MISSING}"]),
        ("api:80", [f"warning {PORT}"]),
    ],
)
def test_pods_behind_a_headless_service(check, value, verdicts):
    members = workload("api", kind="StatefulSet", replicas=2)
    members["spec"]["serviceName"] = "api"
    run = check(members, service("api", clusterIP="None"), client(value), flags=ONLY)
    assert run.verdicts == verdicts


@pytest.mark.parametrize(
    ("pod", "verdicts"),
    [
        ({"hostNetwork": True}, [SKIPS]),
        ({"hostNetwork": True, "dnsPolicy": "ClusterFirst"}, [SKIPS]),
        ({"hostNetwork": True, "dnsPolicy": "ClusterFirstWithHostNet"}, []),
        ({"hostNetwork": True, "url": "https://example.com"}, []),
        ({"dnsPolicy": "Default"}, [SKIPS]),
        ({"dnsPolicy": "None", "dnsConfig": {"nameservers": ["1.1.1.1"]}}, [SKIPS]),
        (
            {
                "dnsPolicy": "None",
                "dnsConfig": {"nameservers": ["10.96.0.10"], "searches": ["cluster.local"]},
            },
            [],
        ),
    ],
)
def test_dns_policy(check, pod, verdicts):
    assert check(*API, client(**pod), flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(("line", "verdicts"), [("url: http://api", [SKIPS]), ("# http://api", [])])
def test_a_mounted_file_shows_the_need_for_dns(check, line, verdicts):
    agent = mounting("agent", hostNetwork=True)
    assert (
        check(*API, agent, config_map("agent", {"a.conf": line}), flags=ONLY).verdicts == verdicts
    )


@pytest.mark.parametrize(
    ("url", "verdicts"),
    [
        ("api.shop.svc.east.internal", []),
        ("api.shop.svc.west.internal", []),
        ("api.$(NAMESPACE).svc.cluster.local", [f"warning {DOMAIN}"]),
        ("db.data.svc.cluster.local:5432", [f"warning {DOMAIN}"]),
    ],
)
def test_another_cluster_domain(check, url, verdicts):
    run = check(*API, client(url), kubelet(clusterDomain="east.internal."), flags=ONLY)
    assert run.verdicts == verdicts


@pytest.mark.parametrize(
    ("networking", "domain", "blamed"),
    [
        ({"dnsDomain": "east.internal"}, "east.internal", []),
        ({"dnsDomain": "east.internal"}, "cluster.local", ["clusterDomain: cluster.local"]),
        ({}, "east.internal", ["clusterDomain: east.internal"]),
        ({}, "cluster.local", []),
    ],
)
def test_kubeadm_and_the_kubelet_must_agree(check, networking, domain, blamed):
    run = check(kubeadm(networking=networking), kubelet(clusterDomain=domain), flags=ONLY)
    assert run.blamed == blamed


@pytest.mark.parametrize(
    ("script", "verdicts"),
    [
        ("until nc -z -w 2 apis 80; do sleep 1; done", [f"error {MISSING}"]),
        ("until nc -zv api 8080; do sleep 1; done", [f"warning {PORT}"]),
        ("until nslookup apis; do sleep 1; done", [f"error {MISSING}"]),
        ("pg_isready -U app -h apis", [f"error {MISSING}"]),
        ("until nc -z api 80; do sleep 1; done", []),
        ("nc -z apis$SUFFIX 80", []),
        ("nc -l apis 80", []),
        ("true # nslookup apis", []),
    ],
)
def test_hosts_that_a_script_waits_for(check, script, verdicts):
    waiter = workload(container={"command": ["sh", "-c", script]})
    assert check(workload("api"), service("api"), waiter, flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(
    ("directives", "verdicts"),
    [
        ("proxy_pass http://apis:80/;", [f"error {MISSING}"]),
        ("proxy_pass http://api:80/;", []),
        ("upstream apis { server api; }\nproxy_pass http://apis;", []),
        ("# proxy_pass http://apis;", []),
    ],
)
def test_hosts_that_nginx_passes_requests_to(check, directives, verdicts):
    front = mounting("site")
    site = config_map("site", {"site.conf": directives})
    assert check(workload("api"), service("api"), front, site, flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(
    ("host", "name", "verdicts"),
    [
        ("wiki-redis", "prod-wiki-redis", [f"warning {MISSING}"]),
        ("other-redis", "prod-wiki-redis", [f"warning {MISSING}"]),
        ("prod-server", "prod-wiki-server", [f"warning {MISSING}"]),
        ("prometheus-server", "prod-wiki-server", []),
        ("other-redis", "blog-redis", []),
    ],
)
def test_a_host_with_another_prefix_than_its_service(check, host, name, verdicts):
    caller = workload("prod-wiki-worker", container={"env": [{"name": "HOST", "value": host}]})
    assert check(workload(name), service(name), caller, flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(("number", "verdicts"), [(53, []), (8080, [SKIPS])])
def test_a_dns_server_may_probe_itself_with_a_service_name(check, number, verdicts):
    probe = {"args": ["--probe=dnsmasq,127.0.0.1:53,kubernetes.default.svc.cluster.local.,5,A"]}
    server = workload(ports=[{"containerPort": number}], container=probe, dnsPolicy="Default")
    assert check(server, flags=ONLY).verdicts == verdicts


@pytest.mark.parametrize(("name", "verdicts"), [("api-1", []), ("api", [f"warning {MISSING}"])])
def test_a_service_may_end_in_a_number_and_another_be_named_as_the_namespace(check, name, verdicts):
    servers = [part(each) for each in (name, "shop") for part in (workload, service)]
    assert check(*servers, client("http://api-1.shop"), flags=ONLY).verdicts == verdicts
