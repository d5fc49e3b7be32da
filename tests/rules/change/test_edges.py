"""Changes that are harmless, or harmful, for one reason."""

from tests.builders import resource, service, workload
from tests.route_builders import ingress_class
from tests.rules.change.inventories import kubeadm
from tests.rules.change.test_protection import CLASSES, NAMED, OFFICE, middleware, of_class
from tests.tables import cases, changed

ENDS = "warning route-protection-ends"
NGINX = "nginx.ingress.kubernetes.io/"
OTHER = changed(middleware(ipAllowList={}), "metadata.name", "other")


def moved(annotations, *more):
    return [of_class("nginx", annotations)], [of_class("traefik", annotations), *more]


@cases(
    an_annotation_that_guards_nothing=(moved({f"{NGINX}proxy-body-size": "1m"}),),
    a_list_of_everyone=(moved({f"{NGINX}whitelist-source-range": "::/0, 0.0.0.0/0"}),),
    a_login_that_is_off=(moved({f"{NGINX}auth-type": "none"}),),
    a_middleware_that_is_not_shown=(([of_class("nginx")], [of_class("traefik", OFFICE | NAMED)]),),
    one_that_only_compresses_beside_a_guard=(
        (
            [of_class("nginx")],
            [of_class("traefik", OFFICE | NAMED), middleware(compress={}), OTHER],
        ),
        ENDS,
    ),
)
def test_a_route_moves(diff, given, expected):
    old, new = ([*CLASSES, *side] for side in given)
    assert diff(old, new, "--select", "route-protection-ends").verdicts == expected


def test_a_class_that_comes_into_view_ends_no_protection(diff):
    routed, shown = of_class("edge"), ingress_class("edge", "traefik.io/ingress-controller")
    assert diff([routed], [routed, shown], "--select", "route-protection-ends").verdicts == []


def database(name):
    return resource("postgresql.cnpg.io/v1", "Cluster", name, spec={})


FRONT, LOSES = service("front", {"cnpg.io/cluster": "db"}), "service-loses-pods"


@cases(
    its_operators_resource=(([database("db"), FRONT], [FRONT]), LOSES),
    another_of_that_kind=(([database("db"), database("old"), FRONT], [database("db"), FRONT]),),
    pods_take_over=(([database("db"), FRONT], [workload("db", {"cnpg.io/cluster": "db"}), FRONT]),),
    the_selector_goes=(
        ([workload(), service()], [workload(), changed(service(), "spec.selector", None)]),
    ),
    the_labels_come_later=(
        ([workload(), service()], [workload(labels={"app": "${APP}"}), service()]),
    ),
    another_workload_takes_over=(
        ([workload(), service()], [workload("new", {"app": "web"}), service()]),
    ),
)
def test_what_made_the_pods_goes(diff, given, expected):
    assert [each["rule"] for each in diff(*given, "--select", LOSES).findings] == expected


def proxy(mode):
    return {
        "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
        "kind": "KubeProxyConfiguration",
        "mode": mode,
    }


@cases(
    ipvs=("ipvs", "note proxy-mode-deprecated"),
    nftables=("nftables",),
)
def test_the_release_that_deprecates_a_mode(diff, given, expected):
    old, new = ([kubeadm(version), proxy(given)] for version in ("1.34.1", "1.35.0"))
    assert diff(old, new, "--select", "proxy-mode-deprecated").verdicts == expected


def test_a_setting_that_is_no_longer_shown_has_not_changed(diff):
    run = diff([proxy("ipvs"), service()], [service()], "--select", "cluster-setting-changes")
    assert run.verdicts == []
