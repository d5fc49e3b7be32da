import pytest

from auditor.api import Level, Rule, hookimpl
from auditor.engine.check import check
from auditor.engine.project.request import Request
from auditor.engine.registry import Registry
from auditor.network.path.hops import Hop, State
from auditor.network.path.route import follow_url
from auditor.network.routing.controllers import controller_of
from tests.builders import resource, service, text, workload
from tests.route_builders import (
    APP,
    gateway,
    ingress_class,
    ingress_route,
    istio,
    listener,
    nginx,
    path,
    route,
    site,
    traefik,
    virtual_service,
)
from tests.tables import worst_hop

OTHERS = [service(name, {"app": "web"}) for name in ("api", "exact", "rest")]


def cluster_in(folder):
    clusters = []

    class Spy:
        @hookimpl
        def cluster_auditor_rules(self):
            return [Rule("spy", "spy", Level.NOTE, "", "", lambda c: clusters.append(c) or ())]

    check(Request(paths=[folder], root=folder), Registry(Spy()))
    return clusters[0]


@pytest.fixture
def build(write, tmp_path):
    def cluster_of(*objects):
        write({"all.yaml": text(*APP, *OTHERS, *objects)})
        return cluster_in(tmp_path)

    return cluster_of


def spoken(followed):
    return [hop for hop in followed.hops if isinstance(hop, Hop)]


def reached(cluster, url):
    return [journey.service.name for journey in follow_url(cluster, url).journeys]


def test_a_gateways_own_faults_show_in_its_routes(write, cli):
    write({"all.yaml": text(*APP, gateway(listener(), listener("tcp", 80, "TCP")), route())})
    assert worst_hop(cli, "route", "http://a.b") == "broken listener-conflict"


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("http://shop.example.com", ["web"]),
        ("http://SHOP.example.com/api/v1?a=b", ["api"]),
        ("http://shop.example.com/apis", ["web"]),
        ("http://shop.example.com/api", ["exact"]),
        ("http://blog.example.com/api", ["rest"]),
        ("http://a.blog.example.com", []),
    ],
)
def test_ingress_precedence(build, url, names):
    own = site(path(), path("/api/", "api"), path("/api", "exact", "Exact"))
    cluster = build(own, site(path("/api", "rest"), name="rest", host="*.example.com"))
    assert reached(cluster, url) == names


def test_the_default_backend_takes_the_rest(build):
    cluster = build(site(path("/api", "api"), defaultBackend=path(backend="rest")["backend"]))
    assert reached(cluster, "http://shop.example.com/api") == ["api"]
    assert reached(cluster, "http://shop.example.com/other") == ["rest"]


def test_the_way_in_and_on_through_the_controller(build):
    front = service("nginx", namespace="edge", type="LoadBalancer")
    cluster = build(site(ingressClassName="nginx"), ingress_class(), nginx(), front)
    followed = follow_url(cluster, "http://shop.example.com")
    (entrance,), (journey,) = followed.entrances, followed.journeys
    assert (entrance.service.name, entrance.from_outside) == ("nginx", True)
    assert (str(journey.origin), journey.proxied) == ("Deployment edge/nginx", True)
    assert {hop.state for hop in spoken(followed)} == {State.OK}


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("https://shop.example.com", ["web"]),
        ("https://a.b.example.com", ["rest"]),
        ("http://shop.example.com", []),
        ("https://shop.example.com:8443", []),
    ],
)
def test_listeners(build, url, names):
    exact = listener("shop", 443, "HTTPS", hostname="shop.example.com")
    wild = listener("wild", 443, "HTTPS", hostname="*.example.com")
    rest = route({"sectionName": "wild"}, {"name": "rest"}, name="rest")
    cluster = build(gateway(exact, wild, listener()), rest, route({"sectionName": "shop"}))
    assert reached(cluster, url) == names


def test_a_header_match_is_mentioned_and_not_followed(build):
    rules = [{"matches": [{"headers": [{"name": "a"}]}], "backendRefs": [{"name": "api"}]}]
    cluster = build(gateway(), route(), route(name="beta", rules=rules))
    followed = follow_url(cluster, "http://shop.example.com")
    assert "HTTPRoute shop/beta takes it instead" in spoken(followed)[0].summary
    assert [journey.service.name for journey in followed.journeys] == ["web"]


def test_traefik_prefers_the_longer_rule(build):
    api = ingress_route({"name": "api"}, match="Host(`shop.example.com`) && PathPrefix(`/api`)")
    api["metadata"]["name"] = "api"
    cluster = build(ingress_route(), api, traefik("--providers.kubernetescrd"))
    assert reached(cluster, "http://shop.example.com/apis") == ["api"]
    assert reached(cluster, "http://shop.example.com/") == ["web"]
    assert str(controller_of(cluster, cluster.routes[0])) == "Deployment edge/traefik"


def test_istio_takes_the_first_rule_by_way_of_its_gateways_pods(build):
    mesh = virtual_service(gateways=["public"])
    late = {"match": [{"uri": {"prefix": "/api"}}], "route": [{"destination": {"host": "api"}}]}
    mesh["spec"]["http"].append(late)
    servers = [{"port": {"number": 8080, "protocol": "HTTP"}, "hosts": ["*"]}]
    entry = istio("Gateway", "public", selector={"app": "proxy"}, servers=servers)
    cluster = build(mesh, entry, workload("proxy", namespace="edge"))
    assert reached(cluster, "http://shop.example.com/api") == ["web"]
    assert str(controller_of(cluster, cluster.routes[0])) == "Deployment edge/proxy"


@pytest.mark.parametrize("slow", ["(a+)+$", f"{'(a|.)' * 60}c"])
@pytest.mark.parametrize("lookahead", ["", "(?!x)"])
def test_no_expression_hangs(build, slow, lookahead):
    regex = {"nginx.ingress.kubernetes.io/use-regex": "true"}
    written = path(f"/{lookahead}{slow}", kind="ImplementationSpecific")
    url = f"http://shop.example.com/{'a' * 80}b"
    hops = spoken(follow_url(build(site(written, annotations=regex)), url))
    is_untried = any("if its other conditions hold" in hop.summary for hop in hops)
    assert is_untried == bool(lookahead)


def test_a_url_that_nothing_takes(build):
    cluster = build(site())
    (hop,) = follow_url(cluster, "http://other.test").hops
    assert (hop.state, hop.summary) == (
        State.UNKNOWN,
        "no route in the input takes http://other.test/",
    )
    with pytest.raises(ValueError, match="needs `http://`"):
        follow_url(cluster, "ftp://shop.example.com")


@pytest.mark.parametrize(("ignores", "names"), [(True, ["web"]), (False, [])])
def test_istio_may_ignore_the_case_of_a_path(build, ignores, names):
    mesh = virtual_service()
    mesh["spec"]["http"][0]["match"] = [{"uri": {"prefix": "/api"}, "ignoreUriCase": ignores}]
    assert reached(build(mesh), "http://shop.example.com/API/v1") == names


@pytest.mark.parametrize(
    ("spec", "url", "is_taken"),
    [
        ({"wildcardPolicy": "Subdomain"}, "http://blog.example.com", True),
        ({"wildcardPolicy": "Subdomain"}, "http://a.blog.example.com", False),
        ({}, "http://blog.example.com", False),
        ({"path": "/api"}, "http://shop.example.com/api", True),
        ({"path": "/api/"}, "http://shop.example.com/api", False),
        ({}, "https://shop.example.com", False),
        ({"tls": {"termination": "edge"}}, "https://shop.example.com", True),
        ({"tls": {"termination": "edge"}}, "http://shop.example.com", False),
        (
            {"tls": {"termination": "edge", "insecureEdgeTerminationPolicy": "Allow"}},
            "http://shop.example.com",
            True,
        ),
    ],
)
def test_what_an_openshift_route_takes(build, spec, url, is_taken):
    spec = {"host": "shop.example.com", "to": {"name": "web"}} | spec
    cluster = build(resource("route.openshift.io/v1", "Route", "site", spec=spec))
    assert reached(cluster, url) == ["web"] * is_taken


@pytest.mark.parametrize(("path", "is_doubtful"), [("/blog/a", True), ("/cart", False)])
def test_an_included_proxy_may_take_what_is_under_its_prefix(build, path, is_doubtful):
    spec = {
        "virtualhost": {"fqdn": "shop.example.com"},
        "routes": [{"services": [{"name": "web", "port": 80}]}],
        "includes": [{"name": "blog", "conditions": [{"prefix": "/blog"}]}],
    }
    cluster = build(resource("projectcontour.io/v1", "HTTPProxy", "site", spec=spec))
    first = spoken(follow_url(cluster, f"http://shop.example.com{path}"))[0]
    assert ("takes it instead" in first.summary) == is_doubtful


def test_ingress_nginx_takes_even_an_exact_path_for_an_expression(build):
    regex = {"nginx.ingress.kubernetes.io/use-regex": "true"}
    cluster = build(site(path("/api", kind="Exact"), annotations=regex))
    assert reached(cluster, "http://shop.example.com/API/v1") == ["web"]
