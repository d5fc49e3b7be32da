"""Whether `trace` calls a route open, broken or unknown, and that the rules say the same."""

import pytest

from tests.builders import port, resource, service, text, workload
from tests.route_builders import (
    ANYWHERE,
    APP,
    gateway,
    grant,
    ingress_class,
    ingress_route,
    istio,
    labelled,
    listener,
    nginx,
    path,
    remote_chart,
    route,
    site,
    traefik,
    virtual_service,
)
from tests.tables import cases, changed, expressions, hops, said, worst_hop

URL = "http://shop.example.com"
ENVOY = resource(
    "gateway.networking.k8s.io/v1",
    "GatewayClass",
    "envoy",
    None,
    spec={"controllerName": "example.com/envoy"},
)
NGINX = (nginx(), ingress_class())
MONITORING = "monitoring.coreos.com/v1"
CHART = remote_chart("shop")
BY_TARGET = (workload(), service(target=8080))


@pytest.fixture
def state(check, cli):
    """The worst route hop. Only a broken one has a warning or an error, which is its rule's."""

    def run(objects, target="shop/web"):
        grave = {found["rule"] for found in check(*objects).findings if found["level"] != "note"}
        worst = worst_hop(cli, "route", target)
        assert grave == ({worst.split()[1]} if worst.startswith("broken") else set())
        return [worst]

    return run


def classed(*paths, name="nginx", **options):
    return site(*paths, ingressClassName=name, **options)


def annotated(name):
    return site(annotations={"kubernetes.io/ingress.class": name})


@cases(
    class_misspelt=([*APP, *NGINX, classed(name="ngnix")], "broken ingress-class-missing"),
    class_to_come=([*APP, *NGINX, classed(name="${CLASS}")], "unknown"),
    annotation_for_a_controller_that_is_not_shown=(
        [*APP, ingress_class(), annotated("edge")],
        "unknown",
    ),
    annotation_with_a_class_of_that_name=([*APP, ingress_class("edge"), annotated("edge")], "ok"),
    other_namespace_watched=(
        [*APP, nginx("--watch-namespace=edge"), ingress_class(), classed()],
        "broken route-unwatched",
    ),
    chart_that_may_watch_this_one=(
        [*APP, nginx("--watch-namespace=edge"), ingress_class(), classed(), remote_chart()],
        "unknown",
    ),
    target_port_under_ingress_nginx=(
        [*BY_TARGET, *NGINX, classed(path(port=8080))],
        "ok backend-port-missing",
    ),
    target_port_under_its_class=(
        [*BY_TARGET, ingress_class(), classed(path(port=8080))],
        "ok backend-port-missing",
    ),
    target_port_under_another_class=(
        [*BY_TARGET, ingress_class(controller="example.com/proxy"), classed(path(port=8080))],
        "broken backend-port-missing",
    ),
    target_port_under_traefik=(
        [
            *BY_TARGET,
            traefik("--providers.kubernetesingress"),
            ingress_class(controller="traefik.io/ingress-controller"),
            classed(path(port=8080)),
        ],
        "broken backend-port-missing",
    ),
)
def test_ingress(state, given, expected):
    assert state(given) == expected


def regex(pattern):
    match = {"path": {"type": "RegularExpression", "value": pattern}}
    return changed(route(hostnames=["shop.example.com"]), "spec.rules.0.matches", [match])


HOSTED = route(hostnames=["shop.example.com"])
REDIRECT = [{"filters": [{"type": "RequestRedirect", "requestRedirect": {"scheme": "https"}}]}]


@cases(
    plain=([gateway(), HOSTED], "ok"),
    only_on_tls=([gateway(listener(port=443, protocol="HTTPS")), HOSTED], "unknown"),
    gateway_that_is_not_shown=([HOSTED], "unknown"),
    gateway_without_listeners=([changed(gateway(), "spec.listeners", None), HOSTED], "unknown"),
    listener_for_another_kind=(
        [gateway(listener(allowedRoutes={"kinds": [{"kind": "GRPCRoute"}]})), HOSTED],
        "broken route-not-attached",
    ),
    redirect=([gateway(), changed(HOSTED, "spec.rules", REDIRECT)], "unknown"),
    backend_to_come=([gateway(), route(backend={"name": "${APP}"})], "unknown"),
    host_to_come=([gateway(), route(hostnames=["shop.${DOMAIN}"])], "unknown"),
    expression_that_matches=([gateway(), regex("/item/[0-9]+")], "ok"),
    expression_with_repeated_group=([gateway(), regex("(/[a-z0-9]+)+")], "ok"),
    expression_with_lookahead=([gateway(), regex("/(?!api|auth).*")], "ok"),
    expression_that_is_none=([gateway(), regex("/item/(")], "unknown"),
)
def test_url(state, given, expected):
    assert state([*APP, ENVOY, *given], f"{URL}/item/7") == expected


@pytest.mark.parametrize(
    "made", [regex("/item"), regex("/other/[0-9]+"), route(hostnames=["blog.${DOMAIN}"])]
)
def test_url_that_no_route_takes(write, cli, made):
    write({"all.yaml": text(*APP, ENVOY, gateway(), made)})
    run = cli("trace", f"{URL}/item/7")
    assert (run.code, "no route in the input takes" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    "hosts", [("*.example.com", "*.shop.example.com"), ("*.shop.example.com", "a.shop.example.com")]
)
def test_the_most_specific_host_takes_a_request(write, cli, hosts):
    wide, narrow = zip(hosts, ("web", "api"), strict=True)
    routes = [route(backend={"name": to}, name=to, hostnames=[host]) for host, to in (wide, narrow)]
    write({"all.yaml": text(*APP, workload("api"), service("api"), ENVOY, gateway(), *routes)})
    (hop,) = hops(cli, "Service port", "http://a.shop.example.com")
    assert hop["summary"].endswith("Deployment shop/api")


def tls(namespace):
    references = [{"name": "certificate", "namespace": namespace}]
    return gateway(listener(port=443, protocol="HTTPS", tls={"certificateRefs": references}))


def granting(kind):
    return changed(grant("vault", "Gateway", kind), "spec.from.0.namespace", "shop")


SECRET = resource("v1", "Secret", "certificate", "vault", type="kubernetes.io/tls")


@cases(
    certificate_at_hand=([tls("shop"), route()], "ok"),
    certificate_elsewhere=([tls("vault"), route(), SECRET], "broken reference-not-permitted"),
    certificate_in_a_namespace_that_is_not_shown=([tls("vault"), route()], "unknown"),
    gateway_for_all=(
        [gateway(listener(**ANYWHERE), namespace="edge"), route({"namespace": "edge"})],
        "ok",
    ),
    certificate_granted=([tls("vault"), route(), SECRET, granting("Secret")], "ok"),
    another_kind_granted=(
        [tls("vault"), route(), SECRET, granting("Service")],
        "broken reference-not-permitted",
    ),
)
def test_gateway(state, given, expected):
    assert state([*APP, ENVOY, *given]) == expected


def middleware(name="compress", namespace="shop", group="traefik.io"):
    return resource(f"{group}/v1alpha1", "Middleware", name, namespace, spec={"compress": {}})


def through(name):
    key = "traefik.ingress.kubernetes.io/router.middlewares"
    own = ingress_class("traefik", "traefik.io/ingress-controller")
    return [own, classed(name="traefik", annotations={key: f"{name}@kubernetescrd"})]


CRD = traefik("--providers.kubernetescrd")


@cases(
    joined_name=([*through("shop-compress"), middleware()], "ok"),
    joined_name_to_come=([*through("${NAMESPACE}-compress"), middleware()], "unknown"),
    joined_name_that_a_chart_may_make=(
        [*through("edge-auth"), middleware(), remote_chart()],
        "unknown",
    ),
    joined_name_like_none=([*through("edge-auth"), middleware()], "unknown"),
    middleware_of_another_namespace=(
        [
            CRD,
            ingress_route(middlewares=[{"name": "compress", "namespace": "edge"}]),
            middleware(namespace="edge"),
        ],
        "broken reference-not-permitted",
    ),
)
def test_middleware(state, given, expected):
    assert state([*APP, *given]) == expected


def subset(name="stable", **labels):
    return istio("DestinationRule", host="web", subsets=[{"name": name, "labels": labels}])


VERSIONED = (
    workload(labels={"app": "web", "version": "v1"}),
    service(),
    virtual_service(subset="stable"),
)


@cases(
    has_pods=([subset(version="v1")], "ok"),
    has_none=([subset(version="v2")], "broken subset-selects-no-pods"),
    name_to_come=([subset("${NAME}", version="v1")], "unknown"),
    label_to_come=([subset(version="${VERSION}")], "unknown"),
    chart_that_may_make_them=([subset(version="v2"), CHART], "unknown"),
    typo_beside_a_chart=([subset(verison="v1"), CHART], "broken subset-selects-no-pods"),
)
def test_subset(state, given, expected):
    assert state([*VERSIONED, *given]) == expected


def monitor(*ports, selector=None, **spec):
    endpoints = [{"port": name} for name in ports or ["http"]]
    spec |= {"selector": selector or {"matchLabels": {"team": "store"}}, "endpoints": endpoints}
    return resource(MONITORING, "ServiceMonitor", "metrics", spec=spec)


def pod_monitor(selector):
    spec = {"selector": selector, "podMetricsEndpoints": [{"port": "http"}]}
    return resource(MONITORING, "PodMonitor", "metrics", spec=spec)


WATCHED = (workload(), labelled(service(), team="store"))
CHOOSY = resource(
    MONITORING,
    "Prometheus",
    "main",
    spec={"serviceMonitorSelector": expressions("release", "Exists")},
)


@cases(
    by_expression=([monitor(selector=expressions("team", "In", "store"))], "ok"),
    pods_by_expression=([pod_monitor(expressions("app", "Exists"))], "ok"),
    key_misspelt=(
        [monitor(selector={"matchLabels": {"taem": "store"}})],
        "broken monitor-selects-nothing",
    ),
    key_with_a_prefix=(
        [monitor(selector={"matchLabels": {"example.com/team": "store"}})],
        "broken monitor-selects-nothing",
    ),
    spare_endpoint=([monitor("http", "admin")], "ok monitor-port-missing"),
    second_endpoint_misspelt=([monitor("http", "htpp")], "broken monitor-port-missing"),
    skipped=([monitor(), CHOOSY], "broken monitor-skipped"),
    chart_that_may_take_it=([monitor(), CHOOSY, remote_chart()], "unknown"),
)
def test_monitor(state, given, expected):
    assert state([*WATCHED, *given]) == expected


OTHERS = {"matchLabels": {"app": "cache"}}
NOTHING = "warning monitor-selects-nothing"


@cases(
    no_service_meets_it=([monitor(selector=expressions("team", "NotIn", "store"))], NOTHING),
    no_pod_meets_it=([pod_monitor(expressions("tier", "Exists"))], NOTHING),
    in_its_own_namespace=([monitor(selector=OTHERS)], NOTHING),
    in_every_namespace=([monitor(selector=OTHERS, namespaceSelector={"any": True})],),
    in_the_installers=(
        [monitor(selector=OTHERS, namespaceSelector={"matchNames": ["kube-system"]})],
    ),
)
def test_monitor_without_a_target(check, given, expected):
    assert check(*WATCHED, *given).verdicts == expected


def over_tls(*others, **annotations):
    probe = {"readinessProbe": {"httpGet": {"port": "https", "scheme": "HTTPS"}}}
    notes = {
        f"nginx.ingress.kubernetes.io/{k.replace('_', '-')}": v for k, v in annotations.items()
    }
    pods = workload(ports=[port("https", 8443)], container=probe)
    return [pods, service(target="https"), classed(annotations=notes), *others]


PLAIN = "warning backend-scheme-mismatch: number: 80"


@cases(
    by_its_controller=(over_tls(*NGINX), PLAIN),
    by_its_class=(over_tls(ingress_class()), PLAIN),
    class_of_another_maker=(over_tls(ingress_class(controller="nginx.org/ingress-controller")),),
    **{
        name: (over_tls(*NGINX, **{name: value}),)
        for name, value in (
            ("backend_protocol", "GRPCS"),
            ("ssl_passthrough", "true"),
            ("permanent_redirect", "https://example.com"),
            ("temporal_redirect", "https://example.com"),
        )
    },
)
def test_scheme(check, given, expected):
    assert said(check(*given, flags=("--select", "backend-scheme-mismatch"))) == expected
