"""Each keyword of a custom resource's schema, and limits that depend on a second field."""

import pytest

from tests.builders import port, resource, saved, service, text, with_sidecar, workload
from tests.rules.schema.test_conditions import BACKEND, site
from tests.tables import cases, changed

OBJECT, INTEGER = {"type": "object"}, {"type": "integer"}
FIELDS = OBJECT | {"properties": {"a": INTEGER, "b": INTEGER}}
NEEDS_A, NEEDS_B = {"required": ["a"]}, {"required": ["b"]}
BOTH = {"a": 1, "b": 2}
EMBEDDED = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        (INTEGER | {"minimum": 1}, 1, 0),
        (INTEGER | {"maximum": 1}, 1, 2),
        (INTEGER | {"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        (INTEGER | {"maximum": 1, "exclusiveMaximum": True}, 0, 1),
        ({"type": "string", "minLength": 2}, "ab", "a"),
        ({"type": "string", "maxLength": 2}, "ab", "abc"),
        ({"type": "array", "items": INTEGER, "minItems": 2}, [1, 2], [1]),
        ({"type": "array", "items": INTEGER, "maxItems": 1}, [1], [1, 2]),
        ({"type": "array", "items": INTEGER}, [1], ["a"]),
        (FIELDS | {"minProperties": 2}, BOTH, {"a": 1}),
        (FIELDS | {"maxProperties": 1}, {"a": 1}, BOTH),
        ({"type": "boolean"}, True, "yes"),
        ({"type": "number"}, 1.5, "a"),
        ({"type": "string", "enum": ["a"]}, "${CHOICE}", "b"),
        ({"x-kubernetes-int-or-string": True, "pattern": "^[a-z]+$"}, 80, "A"),
        (FIELDS | {"allOf": [NEEDS_A, NEEDS_B]}, BOTH, {"a": 1}),
        (FIELDS | {"anyOf": [NEEDS_A, NEEDS_B]}, BOTH, {}),
        (FIELDS | {"oneOf": [NEEDS_A, NEEDS_B]}, {"a": 1}, BOTH),
        (FIELDS | {"not": NEEDS_B}, {"a": 1}, BOTH),
        (FIELDS | {"anyOf": [{"properties": {"a": {"enum": [1]}}}]}, {"a": "${A}"}, {"a": 2}),
        (FIELDS | {"x-kubernetes-embedded-resource": True}, EMBEDDED, {"c": 1}),
        (OBJECT | {"additionalProperties": INTEGER}, {"c": 1}, {"c": "a"}),
        (OBJECT | {"properties": {"a": INTEGER, "b": 3}, "required": ["a", 3]}, {"a": 1}, {}),
    ],
)
def test_a_keyword(ask, schema, valid, invalid):
    version = {"name": "v1", "served": True, "storage": True}
    version["schema"] = {"openAPIV3Schema": OBJECT | {"properties": {"spec": schema}}}
    spec = {"group": "example.com", "names": {"kind": "Widget"}, "versions": [version]}
    definition = resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", "w", spec=spec)
    widgets = {
        f"{name}.yaml": text(resource("example.com/v1", "Widget", name, spec=value))
        for name, value in (("valid", valid), ("invalid", invalid))
    }
    blamed = {
        each["location"]["path"] for each in ask("schema-violation", definition, widgets).findings
    }
    assert blamed - {"all.yaml"} == {"invalid.yaml"}


TWO_CLASSES = changed(
    site(ingressClassName="a", defaultBackend=BACKEND),
    "metadata.annotations",
    {"kubernetes.io/ingress.class": "b"},
)
UNNAMED = changed(service(), "metadata.name", None)
BALANCED = {"type": "LoadBalancer", "healthCheckNodePort": 30080}
MAPPED = [port("setup", 81) | {"hostPort": 82}]


def elsewhere(made):
    return {"whole.yaml": text(made)}


def requiring(values):
    wanted = [{"key": "app", "operator": "In", "values": values}]
    return changed(workload(), "spec.selector.matchExpressions", wanted)


@cases(
    two_classes=([TWO_CLASSES], "ingress"),
    two_classes_of_an_ingress_that_exists=([saved(TWO_CLASSES)],),
    an_ingress_that_routes_nothing=([site(ingressClassName="a")], "ingress"),
    a_patch_for_an_ingress=([site(ingressClassName="a"), elsewhere(site(defaultBackend=BACKEND))],),
    no_ports=([service(ports=[])], "service"),
    a_patch_for_a_service=([service(ports=[]), elsewhere(service())],),
    no_name=([UNNAMED], "service"),
    a_generated_name=([changed(UNNAMED, "metadata.generateName", "web-")],),
    two_families_from_one_variable=(
        [service(ipFamilies=["${FAMILY}"] * 2, ipFamilyPolicy="PreferDualStack")],
    ),
    two_families_without_a_policy=([service(ipFamilies=["IPv4", "IPv6"])], "service"),
    the_same_when_headless_and_without_a_selector=(
        [changed(service(ipFamilies=["IPv4", "IPv6"], clusterIP="None"), "spec.selector", None)],
    ),
    a_health_check_without_the_local_policy=([service(**BALANCED)], "service"),
    a_health_check_and_a_policy_to_come=([service(**BALANCED, externalTrafficPolicy="${POLICY}")],),
    a_host_port_that_differs=([workload(ports=MAPPED, hostNetwork=True)], "workload"),
    the_same_in_an_init_container=(
        [with_sidecar(workload(hostNetwork=True), "initContainers", ports=MAPPED)],
    ),
    no_values=([requiring([])], "workload"),
    values_to_come=([requiring("${VALUES}")],),
)
def test_a_limit_that_has_a_condition(ask, given, expected):
    rules = ",".join(f"{kind}-value-invalid" for kind in ("ingress", "service", "workload"))
    found = ask(rules, *given).findings
    assert sorted({each["rule"].removesuffix("-value-invalid") for each in found}) == expected


def test_a_twin_excuses_only_what_is_missing(ask):
    mistyped = changed(workload(), "spec.replicas", "many")
    assert ask("schema-violation", mistyped, elsewhere(workload())).verdicts == [
        "error schema-violation"
    ]


def test_an_ingress_port_that_is_a_number_is_one_fault(check):
    backend = {"service": {"name": "web", "port": 80}}
    assert check(workload(), service(), site(defaultBackend=backend)).verdicts == [
        "error schema-violation"
    ]


def test_an_ingress_that_the_api_server_holds_is_not_refused(ask):
    made = site(rules=[{"host": "192.0.2.1"}])
    assert [len(ask("ingress-value-invalid", each).findings) for each in (made, saved(made))] == [
        1,
        0,
    ]


@pytest.mark.parametrize("effect", [None, "", "NoSchedule", "PreferNoSchedule", "NoExecute"])
def test_only_an_eviction_can_be_put_off(ask, effect):
    toleration = {"key": "a", "operator": "Exists", "effect": effect, "tolerationSeconds": 5}
    run = ask("workload-value-invalid", workload(tolerations=[toleration]))
    assert run.blamed == ["tolerationSeconds: 5"] * (effect != "NoExecute")
