"""Completion, references, and what a hover says of values and variables."""

import pytest

from tests.builders import ingress, port, resource, service, text, workload
from tests.lsp.test_values import CHART, HOSTS, VALUES, release

pytestmark = pytest.mark.asyncio

PORTS = port("http", 8080), port("metrics", 9090), port("dns", 53, "UDP")
PROBE = {"readinessProbe": {"httpGet": {"port": "http"}}}
CALLS = {"env": [{"name": "WEB_URL", "value": "http://web.shop.svc:80/"}]}
POLICY = {
    "podSelector": {"matchLabels": {"app": "web"}},
    "ingress": [{"ports": [{"port": "http"}]}],
}
MONITOR = {"selector": {"matchLabels": {"team": "a"}}, "endpoints": [{"port": "http"}]}
LABELLED = service()
LABELLED["metadata"]["labels"] = {"team": "a"}
FILES = {
    "pods.yaml": text(workload("web", {"app": "web", "v": "2"}, ports=PORTS, container=PROBE)),
    "others.yaml": text(
        workload("db", ports=[port("sql", 5432)], container=CALLS),
        service("db", target="sql"),
        workload("far", namespace="other"),
        service("far", namespace="other"),
    ),
    "service.yaml": text(LABELLED),
    "route.yaml": text(ingress(port="http")),
    "policy.yaml": text(resource("networking.k8s.io/v1", "NetworkPolicy", "web", spec=POLICY)),
    "monitor.yaml": text(resource("monitoring.coreos.com/v1", "ServiceMonitor", "a", spec=MONITOR)),
}
COMPLETIONS = [
    ("service.yaml", "targetPort: http", "targetPort: |", ["http", "metrics"]),
    ("service.yaml", "targetPort: http", "targetPort: m|e", ["http", "metrics"]),
    ("pods.yaml", "port: http", "port: |", ["http", "metrics", "dns"]),
    ("policy.yaml", "port: http", "port: |", ["http", "metrics"]),
    ("monitor.yaml", "port: http", "port: |", ["http"]),
    ("route.yaml", "name: web", "name: |", ["db", "web"]),
    ("route.yaml", "name: http", "name: |", ["http"]),
    ("route.yaml", "name: http", "number: |", ["80"]),
    ("service.yaml", "app: web", "app: |", ["db", "web"]),
    ("policy.yaml", "app: web", "v: |", ['"2"']),
    ("monitor.yaml", "team: a", "|", ["team: a"]),
    ("service.yaml", "app: web", "a|", ["app: db", "app: web", 'v: "2"']),
    ("service.yaml", "app: web", "app: web\n    |", ['v: "2"']),
    ("service.yaml", "app: web", "|: web", ["app: web", "v: web"]),
    ("service.yaml", "\n    app: web", " {app: web, |}", ['v: "2"}']),
    ("service.yaml", "name: http", "name: |", []),
    ("service.yaml", "targetPort: http", "targetPort: http # port: |", []),
    ("service.yaml", "  ports:", "  |\n  ports:", []),
    ("service.yaml", "targetPort: http", "targetPort: [: |", []),
]


async def test_what_is_offered_at_the_cursor(start):
    async with start(FILES) as editor:
        for name, old, new, endings in COMPLETIONS:
            lines = await editor.completions(name, old, new)
            assert len(lines) == len(endings), (new, lines)
            assert all(map(str.endswith, lines, endings)), (new, lines)


async def test_completion_follows_values_into_templates(start):
    files = CHART | {"release.yaml": release(service={"target": "http"})}
    async with start(files) as editor:
        made = await editor.completions("release.yaml", "target: http", "target: |")
        assert made == ["target: http"]
        assert await editor.completions(VALUES, "target: http", "target: |") == []  # overridden
    async with start({"release.yaml": ""}) as editor:
        assert await editor.completions(VALUES, "target: http", "target: |") == ["target: http"]
        template = "chart/templates/route.yaml"
        assert await editor.completions(template, "name: web", "name: |") == ["name: web"]


async def test_a_base_is_offered_the_names_that_it_writes(start):
    files = {f"base/{name}": FILES[name] for name in ("pods.yaml", "service.yaml", "route.yaml")}
    files["base/kustomization.yaml"] = "resources: [pods.yaml, service.yaml, route.yaml]\n"
    files["prod/kustomization.yaml"] = "resources: [../base]\nnamePrefix: prod-\n"
    files["prod/kustomization.yaml"] += "patches: [{path: port.yaml}]\n"
    files["prod/port.yaml"] = text(service(target="metrics"))
    async with start(files) as editor:
        made = await editor.completions("prod/port.yaml", "Port: metrics", "Port: |")
        assert made == ["targetPort: http", "targetPort: metrics"]
        assert await editor.completions("base/route.yaml", "name: web", "name: |") == ["name: web"]
        assert await editor.references("base/service.yaml", "web\n  namespace") == [
            ("base/route.yaml", "name: web")
        ]


async def test_references_to_ports_labels_and_services(start):
    async with start(FILES) as editor:
        to_port = [
            ("pods.yaml", "port: http"),
            ("policy.yaml", "- port: http"),
            ("service.yaml", "targetPort: http"),
        ]
        assert await editor.references("pods.yaml", "name: http") == to_port
        assert await editor.references("pods.yaml", "8080") == to_port
        assert await editor.references("service.yaml", "targetPort") == to_port
        with_own = await editor.references("service.yaml", "targetPort", with_definition=True)
        assert with_own == [("pods.yaml", "- name: http"), *to_port]
        assert await editor.references("pods.yaml", "metrics") == []
        assert await editor.references("service.yaml", "name: http") == [
            ("monitor.yaml", "- port: http"),
            ("route.yaml", "name: http"),
        ]
        assert await editor.references("service.yaml", "name: web") == [
            ("others.yaml", "value: http://web.shop.svc:80/"),
            ("route.yaml", "name: web"),
        ]
        selecting = [name for name, _ in await editor.references("pods.yaml", "app: web")]
        assert selecting == ["pods.yaml", "policy.yaml", "service.yaml"]


async def test_a_line_of_the_values_leads_where_its_field_does(start):
    async with start(CHART) as editor:
        assert "leads to port http (8080/TCP)" in await editor.hover(VALUES, "target")
        assert (VALUES, "target: http") in await editor.references(VALUES, "port: http")
        assert await editor.hover(VALUES, "service") is None


ALL, CLUSTER = "group_vars/all.yml", "group_vars/k8s_cluster.yml"
INVENTORY = {
    "hosts.ini": HOSTS.replace("[kube_node]\n", "[kube_node]\nb ip=192.168.0.2\n"),
    ALL: "kube_proxy_mode: nftables\nours: 10.8.0.0/16\n# skydns_server: 10.0.0.3\n",
    CLUSTER: 'kube_proxy_mode: iptables\nkube_service_addresses: "{{ ours }}"\n'
    "kubelet_max_pods: 50\nmetallb_config:\n  ip: 1\n",
    "host_vars/b.yml": "kubelet_max_pods: 90\n",
}


async def test_hover_gives_the_default_the_value_in_force_and_its_origin(start):
    async with start(INVENTORY) as editor:
        said = await editor.hover(ALL, "kube_proxy_mode")
        assert "(assumed): ipvs\nin force: iptables\n" in said
        assert f"set at {CLUSTER}:1\n  overrides {ALL}:1\n" in said
        said = await editor.hover(CLUSTER, "kubelet_max_pods")
        assert f"in force on a: 50\n  set at {CLUSTER}:3\n" in said
        assert "in force on b: 90\n  set at host_vars/b.yml:1\n" in said
        assert "in force: 90\n" in await editor.hover("host_vars/b.yml", "kubelet_max_pods")
        said = await editor.hover(ALL, "skydns_server")
        assert f"in force: 10.8.0.3\n  the default, which follows from {CLUSTER}:2" in said
        assert "not a variable of kubespray" in await editor.hover(CLUSTER, "ours")
        assert "in force: 192.168.0.2\n" in await editor.hover("hosts.ini", "ip=")
        assert await editor.hover(CLUSTER, "ip: 1") is None
        assert await editor.hover(CLUSTER, "iptables") is None
        assert await editor.definitions(CLUSTER, "ours") == [(ALL, "ours: 10.8.0.0/16")]
        assert [name for name, _ in await editor.references(ALL, "ours")] == [ALL, CLUSTER]


SECRETS = {
    "ansible_become_pass": "hunter2",
    "kubeadm_certificate_key": "hunter2",
    "vsphere_password": "2718281",
    "door_code": "hunter2",
    "db_pwd": "hunter2",
    "alias": '"{{ db_pwd }}"',
    "cluster_name": '"{{ alias }}"',
    "http_proxy": "http://bob:hunter2@proxy:3128",
    "kube_vip_bgppeers": '["192.168.0.9:65000:hunter2:false"]',
    "containerd_registry_auth": "[{registry: example.com, username: bob, password: hunter2}]",
    "kube_kubeadm_apiserver_extra_args": "{oidc-client: hunter2, pin: 2718281}",
    "cilium_agent_extra_env_vars": "[{name: OURS, value: 2718281}]",
}


async def test_no_hover_shows_a_secret(start):
    written = "".join(f"{name}: {value}\n" for name, value in SECRETS.items())
    async with start(INVENTORY | {ALL: written}) as editor:
        for name in SECRETS:
            said = await editor.hover(ALL, f"{name}:")
            assert f"set at {ALL}:" in said
            assert "hunter2" not in said
            assert "2718281" not in said


async def test_a_vault_leaves_the_value_open(start):
    vault = "$ANSIBLE_VAULT;1.1;AES256\n6162\n"
    async with start(INVENTORY | {"host_vars/b.yml": vault}) as editor:
        said = await editor.hover(CLUSTER, "kubelet_max_pods")
        assert "in force on b: not known (host_vars/b.yml may set it)" in said
