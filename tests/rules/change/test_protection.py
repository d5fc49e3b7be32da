from tests.builders import resource, service, workload
from tests.route_builders import gateway, ingress_class, route, site, traefik
from tests.tables import cases

OFFICE = {"nginx.ingress.kubernetes.io/whitelist-source-range": "192.0.2.0/24"}
LOGIN = {"nginx.ingress.kubernetes.io/auth-url": "https://login.example.com/check"}
EVERYONE = {"nginx.ingress.kubernetes.io/whitelist-source-range": "0.0.0.0/0"}
NAMED = {"traefik.ingress.kubernetes.io/router.middlewares": "shop-extra@kubernetescrd"}
CLASSES = [
    ingress_class(),
    ingress_class("inner"),
    ingress_class("traefik", "traefik.io/ingress-controller"),
    ingress_class("other", "example.com/controller"),
]
ENDS = "warning route-protection-ends"


def of_class(name, annotations=OFFICE):
    return site(annotations=annotations, ingressClassName=name)


def middleware(**spec):
    return resource("traefik.io/v1alpha1", "Middleware", "extra", spec=spec)


def as_http_route():
    made = route()
    made["metadata"]["annotations"] = OFFICE
    return [made, gateway()]


@cases(
    allowlist=(([of_class("nginx")], [of_class("traefik")]), ENDS),
    login=(([of_class("nginx", LOGIN)], [of_class("traefik", LOGIN)]), ENDS),
    copied_to_an_http_route=(([of_class("nginx")], as_http_route()), ENDS),
    middleware_that_only_compresses=(
        ([of_class("nginx")], [of_class("traefik", OFFICE | NAMED), middleware(compress={})]),
        ENDS,
    ),
    middleware_takes_over=(
        ([of_class("nginx")], [of_class("traefik", OFFICE | NAMED), middleware(ipAllowList={})]),
    ),
    from_an_unknown_controller=(([of_class("other")], [of_class("traefik")]), ENDS),
    another_class_of_the_same_product=(([of_class("nginx")], [of_class("inner")]),),
    unknown_controller=(([of_class("nginx")], [of_class("other")]),),
    ignored_before_too=(([of_class("traefik")], [of_class("traefik")]),),
    open_to_all=(([of_class("nginx", EVERYONE)], [of_class("traefik", EVERYONE)]),),
    provider_for_nginx_annotations=(
        (
            [of_class("nginx")],
            [of_class("traefik"), traefik("--providers.kubernetesingressnginx", tag="v3.6")],
        ),
    ),
)
def test_move_to_another_controller(diff, given, expected):
    old, new = ([workload(), service(), *CLASSES, *side] for side in given)
    assert diff(old, new, "--select", "route-protection-ends").verdicts == expected


def test_class_that_is_known_only_by_name_is_an_assumption(diff):
    run = diff([of_class("nginx")], [of_class("traefik")], "--select", "route-protection-ends")
    assert [found["assumption"] for found in run.findings] == [
        "the class `traefik` is that of Traefik"
    ]


def database(name):
    return resource("postgresql.cnpg.io/v1", "Cluster", name, spec={"instances": 2})


@cases(
    left_on_the_old_name=((["v17"], "v16"), "warning service-loses-pods"),
    moved_along=((["v17"], "v17"),),
    both_run=((["v16", "v17"], "v16"),),
)
def test_service_for_the_pods_of_an_operator(diff, given, expected):
    def selecting(name):
        return service("orders", {"cnpg.io/cluster": name}, target=5432)

    names, selected = given
    old, new = [database("v16"), selecting("v16")], [*map(database, names), selecting(selected)]
    assert diff(old, new, "--select", "service-loses-pods").verdicts == expected
