"""Inputs in which one condition of a rule decides."""

from tests.builders import port, resource, service, text, workload
from tests.tables import cases, said

WRONG_PODS = "warning service-selects-wrong-pods: selector:"


def pair(name, selector, target="http", **labels):
    pods = workload(name, {"app": "store", **labels}, ports=[port(target, 8080)])
    return pods, service(name, selector, target=target)


WIDE = {"app": "store"}


@cases(
    another_release=(
        [*pair("one", WIDE, release="a"), *pair("two", WIDE, release="b")],
        WRONG_PODS,
        WRONG_PODS,
    ),
    two_parts_of_one_release=(
        [*pair("one", WIDE, release="a", part="x"), *pair("two", WIDE, release="a", part="y")],
    ),
    only_one_has_a_release=([*pair("one", WIDE, release="a"), *pair("two", WIDE)],),
    twins=([*pair("one", WIDE), *pair("two", WIDE)], WRONG_PODS, WRONG_PODS),
    twins_whose_labels_come_later=(
        [*pair("one", WIDE, part="${PART}"), *pair("two", WIDE, part="${PART}")],
    ),
    twins_with_ports_of_their_own=([*pair("one", WIDE), *pair("two", WIDE, "grpc")],),
)
def test_pods_of_another_service(check, given, expected):
    assert said(check(*given, flags=["--select", "selector"])) == expected


def home(name):
    return resource("v1", "Namespace", name, None)


LOOSE = service(namespace=None)


@cases(
    in_one_file=({"all.yaml": text(home("shop"), workload(), LOOSE)}, "warning"),
    namespace_in_another_file=(
        {"all.yaml": text(workload(), LOOSE), "home.yaml": text(home("shop"))},
        "note",
    ),
    namespace_in_another_folder=(
        {"app/all.yaml": text(workload(), LOOSE), "homes/shop.yaml": text(home("shop"))},
    ),
    pods_in_another_folder=(
        {"app/all.yaml": text(home("shop"), LOOSE), "pods/web.yaml": text(workload())},
    ),
    the_pods_are_in_default=(
        {"all.yaml": text(home("default"), workload(namespace="default"), LOOSE)},
    ),
)
def test_a_service_without_a_namespace(audit, given, expected):
    assert audit(given).verdicts == [f"{level} service-selects-no-pods" for level in expected]


@cases(
    another_instance_that_lacks_the_label=([*pair("one", WIDE, release="a"), *pair("two", WIDE)],),
    a_workload_whose_labels_come_later=(
        [
            workload("one", {"app": "${APP}"}),
            service("one", {"app": "two"}),
            workload("two"),
            service("two"),
        ],
    ),
    one_instance_of_two_programs=(
        [*pair("one", WIDE, release="a", part="x"), *pair("two", WIDE, release="a", part="y")],
    ),
)
def test_pods_that_may_share_a_service(ask, given, expected):
    assert said(ask("service-selects-wrong-pods", *given)) == expected
