"""References, grants and listeners that differ from a faulty one in a single field."""

import pytest

from tests.builders import config_map, resource, service, text, workload
from tests.route_builders import (
    ANYWHERE,
    APP,
    GATEWAY_API,
    GATEWAY_GROUP,
    gateway,
    grant,
    istio,
    listener,
    remote_chart,
    route,
    site,
)
from tests.rules.gateway.test_conditions import PEM, TRUST, policy, trusting
from tests.tables import cases, changed, evidence, said, told


def listener_set(*listeners, name="more", **parent):
    spec = {"parentRef": {"name": "public", **parent}, "listeners": list(listeners)}
    return resource(GATEWAY_API, "ListenerSet", name, spec=spec)


def admitting(setting, *listeners):
    return changed(gateway(*listeners), "spec.allowedListeners", {"namespaces": setting})


MORE, OPEN = listener("more", 81), {"from": "All"}


@cases(
    none=(admitting({"from": "None"}), "admits no ListenerSet at all"),
    by_default=(gateway(), "admits no ListenerSet at all"),
    of_its_own=(
        changed(admitting({"from": "Same"}), "metadata.namespace", "edge"),
        "admits no ListenerSet of namespace shop",
    ),
    as_a_variable_says=(admitting("${NAMESPACES}"),),
)
def test_the_sets_that_a_gateway_admits(ask, given, expected):
    own = listener_set(MORE, namespace=given["metadata"]["namespace"])
    found = ask("listener-set-not-allowed", given, own).findings
    assert [each["message"].partition("/public ")[2] for each in found] == expected


@cases(
    a_set_and_its_gateway=([admitting(OPEN), listener_set(listener("same"))], "error"),
    two_definitions_of_one_set=([admitting(OPEN), listener_set(MORE), listener_set(MORE)],),
)
def test_listeners_on_one_port(ask, given, expected):
    assert [each["level"] for each in ask("listener-conflict", *given).findings] == expected


@pytest.mark.parametrize("kind", ["GatewayClass", "HTTPRoute", "ReferenceGrant"])
def test_a_parent_of_a_kind_that_has_no_listeners(ask, kind):
    other = resource(GATEWAY_API, kind, "public", spec={})
    run = ask(
        "route-not-attached", *APP, other, route({"kind": kind}), listener_set(MORE, kind=kind)
    )
    assert run.verdicts == []


def test_istios_gateway_of_that_name_takes_no_route(ask):
    files = {"a.yaml": text(gateway()), "b.yaml": text(istio("Gateway", "public", servers=[]))}
    files = {f"edge/{name}": body for name, body in files.items()}
    run = ask("route-not-attached", files, *APP, route({"sectionName": "other"}))
    assert said(run) == ["error route-not-attached: sectionName: other"]


def for_kinds(name, number, *kinds):
    return listener(name, number, allowedRoutes={"kinds": list(kinds)})


@cases(
    by_its_protocol=(listener(protocol="TCP"), "protocol: TCP"),
    by_its_list=(for_kinds("http", 80, {"kind": "GRPCRoute"}), "kinds:"),
)
def test_the_line_that_leaves_a_kind_out(ask, given, expected):
    (found,) = ask("route-not-attached", *APP, gateway(given), route()).findings
    assert list(evidence(found)) == expected


INVALID = "listener-invalid"


@cases(
    tls_from_a_variable=([gateway(listener(protocol="HTTPS", tls={"TLS": None}))],),
    an_entry_without_a_kind=([gateway(for_kinds("http", 80, {"group": GATEWAY_GROUP}))],),
    a_wrong_kind_beside_a_route_that_another_listener_refuses=(
        [
            gateway(for_kinds("a", 80, {"kind": "UDPRoute"}), listener("b", 81, "TCP")),
            route({"sectionName": "b"}),
        ],
        INVALID,
    ),
)
def test_a_listener(ask, given, expected):
    assert [each["rule"] for each in ask(INVALID, *APP, *given).findings] == expected


FROM_EDGE = (
    gateway(listener(**ANYWHERE)),
    route({"namespace": "shop"}, {"namespace": "data"}, namespace="edge"),
)
NOT_PERMITTED = "reference-not-permitted"


def in_data(kind, api_version="v1", **fields):
    return resource(api_version, kind, "other", "data", **fields)


@cases(
    nothing=([], "open"),
    a_config_map=([in_data("ConfigMap")], "open"),
    a_service=([service(namespace="data")], "warning"),
    a_secret=([in_data("Secret")], "warning"),
    a_certificate=([in_data("Certificate", "cert-manager.io/v1", spec={})], "warning"),
    a_release=([remote_chart("data")], "warning", "open"),
    a_grant_for_another_kind_of_route=([grant("data", source="GRPCRoute")], "error"),
    a_grant_for_another_kind_of_target=([grant("data", kind="Secret")], "error"),
    a_grant_for_others_altogether=([grant("data", "Gateway", "Secret")], "warning"),
    a_grant_on_the_wrong_side=([grant("edge")], "error"),
    a_grant_for_secrets_on_the_wrong_side=([grant("edge", kind="Secret")], "open"),
)
def test_what_the_targets_namespace_holds(ask, given, expected):
    assert [line.split()[0] for line in told(ask(NOT_PERMITTED, *FROM_EDGE, *given))] == expected


ROUTED = *APP, gateway(), route()


@pytest.mark.parametrize(
    "name", ["kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"]
)
def test_an_authority_that_every_namespace_is_given(ask, name):
    elsewhere = config_map(name, PEM, "edge")
    assert told(ask("gateway-reference-missing", *ROUTED, elsewhere, policy(authority=name))) == []


@pytest.mark.parametrize(
    ("group", "kind"), [("trust.cert-manager.io", "Bundle"), ("trust-manager.io", "ClusterBundle")]
)
def test_an_authority_that_trust_manager_publishes(ask, group, kind):
    bundle = resource(f"{group}/v1alpha1", kind, "trust", None, spec={})
    objects = config_map("trust", PEM, "edge"), bundle, policy()
    assert told(ask("gateway-reference-missing", *ROUTED, *objects)) == []


def secret(**data):
    return resource("v1", "Secret", "trust", data=data)


def with_parameters(**reference):
    parameters = {"group": "", "kind": "ConfigMap", "name": "tuning", **reference}
    spec = {"controllerName": "example.com/gateway", "parametersRef": parameters}
    return resource(GATEWAY_API, "GatewayClass", "envoy", "shop", spec=spec)


TUNING = config_map("tuning", {"a": "b"}, "edge")


@cases(
    a_value_that_does_not_decode=(
        [secret(**{"ca.crt": "abcde"}), trusting(group="", kind="Secret")],
    ),
    a_value_that_is_no_pem=(
        [secret(**{"ca.crt": "dGV4dA=="}), trusting(group="", kind="Secret")],
        "warning certificate-unusable",
    ),
    no_validation_is_for_the_schema=([changed(policy(), "spec.validation", None)],),
    a_config_map_of_a_custom_group=([TRUST, trusting(group="example.com", kind="ConfigMap")],),
    parameters_of_a_class_in_any_namespace=([TUNING, with_parameters()],),
    parameters_of_a_class_in_the_wrong_one=(
        [TUNING, with_parameters(namespace="shop")],
        "warning gateway-reference-missing",
    ),
)
def test_references(ask, given, expected):
    assert ask("gateway", *ROUTED, *given).verdicts == expected


def probed(**more):
    probe = {"readinessProbe": {"httpGet": {"port": "http", **more}}}
    return workload(container=probe), service()


WHOLE_SERVICE = changed(
    policy(), "spec.targetRefs", [{"group": "", "kind": "Service", "name": "web"}]
)
INJECTED = changed(
    probed()[0], "spec.template.metadata.annotations", {"sidecar.istio.io/inject": "true"}
)
MISMATCH = "warning backend-scheme-mismatch: "


@cases(
    for_a_port=([*probed(), route(), policy()], MISMATCH + "sectionName: http"),
    for_the_service=([*probed(), route(), WHOLE_SERVICE], MISMATCH + "name: web"),
    probed_on_another_host=([*probed(host="192.0.2.1"), route(), policy()],),
    behind_a_sidecar=([INJECTED, service(), route(), policy()],),
    only_an_ingress_leads_there=([*probed(), site(), policy()],),
)
def test_tls_to_pods_that_speak_http(ask, given, expected):
    assert said(ask("backend-scheme-mismatch", gateway(), TRUST, *given)) == expected


def test_a_set_whose_parent_is_of_another_group_does_not_join_this_gateway(ask):
    assert (
        ask("listener-set-not-allowed", gateway(), listener_set(MORE, group="example.com")).verdicts
        == []
    )
