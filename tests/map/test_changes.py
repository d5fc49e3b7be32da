"""What `diff` says of the network."""

import pytest

from auditor.engine.mapping import connections
from tests.builders import resource, service, text, workload
from tests.route_builders import gateway, ingress_route, path, remote_chart, route, site

WEB = [workload(), service()]
OFFICE = {"nginx.ingress.kubernetes.io/whitelist-source-range": "192.0.2.0/24"}


def changes(run):
    return [f"{c['effect']} {c['summary']}" for c in run.report["comparison"]["network"]]


def balanced(**spec):
    return service(type="LoadBalancer", **spec)


def limited_by_annotation():
    """It counts even beside an empty field."""
    made = balanced(loadBalancerSourceRanges=[])
    key = "service.beta.kubernetes.io/load-balancer-source-ranges"
    made["metadata"]["annotations"] = {key: "192.0.2.0/24"}
    return made


def admitting(*names):
    peers = [{"podSelector": {"matchLabels": {"app": name}}} for name in names]
    spec = {"podSelector": {"matchLabels": {"app": "web"}}, "ingress": [{"from": peers}]}
    return resource("networking.k8s.io/v1", "NetworkPolicy", "web", spec=spec)


def behind_allowlist(block):
    spec = {"ipAllowList": {"sourceRange": [block]}}
    middleware = resource("traefik.io/v1alpha1", "Middleware", "office", spec=spec)
    return middleware, ingress_route(middlewares=[{"name": "office"}])


def calling(url):
    return workload("job", container={"env": [{"name": "API_URL", "value": url}]})


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([service()], [balanced()], ["exposed `<load balancer>:80/TCP` of Service shop/web"]),
        ([balanced()], [service()], ["withdrawn `<load balancer>:80/TCP` of Service shop/web"]),
        ([service()], [service(), site()], ["exposed `shop.example.com/` of Ingress shop/site"]),
        ([service(), site()], [service()], ["withdrawn `shop.example.com/`"]),
        ([balanced()], [balanced(clusterIP="10.96.0.15")], ["cluster IP none -> `10.96.0.15`"]),
        (
            [service(), *behind_allowlist("192.0.2.0/24")],
            [service(), *behind_allowlist("0.0.0.0/0")],
            ["allowed addresses `192.0.2.0/24` -> `0.0.0.0/0`"],
        ),
        ([], [service()], ["added `web.shop:80/TCP`"]),
        ([service()], [service(target=8080)], ["target port `http` -> `8080`"]),
        (
            [balanced(loadBalancerIP="192.0.2.1")],
            [balanced(loadBalancerIP="192.0.2.2")],
            ["address `192.0.2.1` -> `192.0.2.2`"],
        ),
        (
            [balanced(loadBalancerSourceRanges=["192.0.2.0/24"])],
            [balanced()],
            ["no longer limited by 192.0.2.0/24"],
        ),
        (
            [limited_by_annotation()],
            [balanced()],
            ["no longer limited by 192.0.2.0/24"],
        ),
        (
            [service(), site(annotations=OFFICE)],
            [service(), site()],
            ["no longer limited by whitelist-source-range 192.0.2.0/24"],
        ),
        (
            [service(), site(), gateway()],
            [service(), route(hostnames=["shop.example.com"]), gateway()],
            ["`no class` -> `Gateway shop/public`; replaces Ingress shop/site"],
        ),
        (
            [service(), site()],
            [service(), site(path(port=81))],
            [
                "broken `shop.example.com/`",
                "backend `Service shop/web:80` -> `Service shop/web:81`",
            ],
        ),
        (
            [service(), calling("http://example.com")],
            [service(), calling("http://web")],
            ["Deployment shop/job now calls 80/TCP of Service shop/web"],
        ),
        (
            [service(), site(path("/a"), path("/b"))],
            [site(path("/b"), path("/a")), service(), workload("other")],
            [],
        ),
    ],
)
def test_change(diff, old, new, expected):
    found = changes(diff([workload(), *old], [workload(), *new]))
    assert len(found) == len(expected), found
    assert all(words in line for words, line in zip(expected, found, strict=True)), found


def test_policy_opens_one_connection_and_closes_another(diff):
    rest = [*WEB, workload("cart"), workload("mail")]
    opened, closed, edit = changes(diff([*rest, admitting("cart")], [*rest, admitting("mail")]))
    assert edit == "changed the rules of NetworkPolicy shop/web"
    assert opened.startswith("opened `web.shop:80/TCP` for Deployment shop/mail:")
    assert closed.startswith("closed `web.shop:80/TCP` for Deployment shop/cart:")


def test_new_label_opens_a_connection(diff):
    rest = [*WEB, admitting("cart"), workload("cart")]
    (found,) = changes(diff([*rest, workload("mail")], [*rest, workload("mail", {"app": "cart"})]))
    assert found.startswith("opened `web.shop:80/TCP` for Deployment shop/mail:")


def test_removed_policy_is_the_cause_on_the_old_side(diff):
    rest = [*WEB, workload("cart")]
    found = diff([*rest, admitting("web")], rest).report["comparison"]["network"]
    assert [(c["effect"], c["old"]) for c in found] == [("opened", True), ("removed", True)]


def test_connections_that_are_not_compared_are_said_to_be(diff, monkeypatch):
    monkeypatch.setattr(connections, "_MAX_PAIRS", 1)
    rest = [*WEB, workload("cart")]
    assert changes(diff(rest, [*rest, admitting("web")]))[0].startswith("unknown too many")


def test_path_narrows_the_changes(diff):
    old, new = (
        {"web.yaml": text(workload(), make()), "db.yaml": text(workload("db"), make(name="db"))}
        for make in (service, balanced)
    )
    (found,) = changes(diff(old, new, "--path", "db.yaml"))
    assert "shop/db" in found


@pytest.mark.parametrize(("replicas", "is_listed"), [(1, False), (2, True)])
def test_only_gaps_that_the_change_touches_are_listed(write, cli, replicas, is_listed):
    for side, web, number in (("old", service(), 1), ("new", balanced(), replicas)):
        chart = text(remote_chart(replicas=number))
        write({f"{side}/web.yaml": text(workload(), web), f"{side}/chart.yaml": chart})
    shown = cli("diff", "old", "new", "--format", "markdown").stdout
    assert "**Exposed:**" in shown
    assert ("edge/platform" in shown) is is_listed
    for flag in ("--show-gaps", "--strict"):
        assert "edge/platform" in cli("diff", "old", "new", flag).stdout


def test_value_of_a_chart_is_the_cause(diff):
    template = text(workload(), service(type="TYPE")).replace("TYPE", "{{ .Values.type }}")
    chart = {
        "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        "templates/all.yaml": template,
    }
    old, new = (chart | {"values.yaml": f"type: {kind}\n"} for kind in ("ClusterIP", "NodePort"))
    (found,) = diff(old, new, "--no-vary").report["comparison"]["network"]
    assert (found["effect"], found["location"]["path"]) == ("exposed", "new/values.yaml")
