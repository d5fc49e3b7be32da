"""Inputs in which one condition of a rule decides."""

from tests.builders import config_map, resource, saved
from tests.route_builders import APP, GATEWAY_API, GATEWAY_GROUP, gateway, grant, listener, route
from tests.tables import cases, changed, said

ONLY = ["--select", "gateway"]
PEM = {"ca.crt": "-----BEGIN CERTIFICATE-----"}


def policy(name="tls", authority="trust", **validation):
    trusted = {"caCertificateRefs": [{"group": "", "kind": "ConfigMap", "name": authority}]}
    targets = [{"group": "", "kind": "Service", "name": "web", "sectionName": "http"}]
    spec = {"targetRefs": targets, "validation": {"hostname": "web"} | trusted | validation}
    return resource(GATEWAY_API, "BackendTLSPolicy", name, spec=spec)


def trusting(**entry):
    return changed(policy(), "spec.validation.caCertificateRefs", [{"name": "trust", **entry}])


TRUST = config_map("trust", PEM)
ELSEWHERE = config_map("trust", PEM, "edge")
COPIED = changed(ELSEWHERE, "metadata.annotations", {"replicator.v1.mittwald.de/replicate-to": "*"})
NO_PEM = config_map("trust", {"ca.crt": "text"})


@cases(
    two_that_agree=([TRUST, policy(), policy("same")], "note backend-tls-policy-ignored"),
    one_defined_twice=([TRUST, policy(), policy(hostname="other")],),
    validation_from_a_variable=([changed(policy(), "spec.validation", "${VALIDATION}")],),
    no_pem=([NO_PEM, policy()], "warning certificate-unusable"),
    saved_without_its_content=([saved(NO_PEM), policy()],),
    data_from_a_variable=([config_map("trust", "${DATA}"), policy()],),
    in_another_namespace=([ELSEWHERE, policy()], "warning gateway-reference-missing"),
    copied_from_there=([COPIED, policy()],),
    published_in_each_namespace=(
        [config_map("kube-root-ca.crt", PEM, "edge"), policy(authority="kube-root-ca.crt")],
    ),
    kind_from_a_variable=([TRUST, trusting(group="", kind="${KIND}")],),
    the_gateways_group=(
        [TRUST, trusting(group=GATEWAY_GROUP, kind="ConfigMap")],
        "warning reference-kind-invalid",
    ),
    a_cluster_trust_bundle=([trusting(group="certificates.k8s.io", kind="ClusterTrustBundle")],),
)
def test_backend_tls(check, given, expected):
    assert check(*APP, gateway(), route(), *given, flags=ONLY).verdicts == expected


def allowing(*kinds, **more):
    return listener(**more, allowedRoutes={"kinds": [{"kind": kind} for kind in kinds]})


INVALID = "error listener-invalid: - kind: TCPRoute"


@cases(
    one_gateway_defined_twice=([gateway(), gateway()],),
    a_hostname_from_a_variable=([gateway(listener("db", 5432, "TCP", hostname="${HOST}"))],),
    a_kind_from_a_variable=([gateway(allowing("${KIND}"))],),
    a_kind_that_it_cannot_carry=([gateway(allowing("TCPRoute"))], INVALID),
    beside_a_route_that_another_listener_takes=(
        [*APP, gateway(listener(), allowing("TCPRoute", name="more", port=81)), route()],
        INVALID,
    ),
    beside_a_route_that_names_no_listener=(
        [*APP, gateway(allowing("TCPRoute")), route({"sectionName": "other"})],
        INVALID,
        "error route-not-attached: sectionName: other",
    ),
    a_listener_whose_name_comes_later=(
        [*APP, gateway(listener("${NAME}")), route({"sectionName": "web"})],
    ),
    a_parent_with_its_group=([*APP, gateway(), route({"group": GATEWAY_GROUP})],),
    shut_out_by_namespace=(
        [*APP, gateway(namespace="edge"), route({"namespace": "edge", "sectionName": "http"})],
        "error route-not-attached: - name: public",
    ),
)
def test_listeners(check, given, expected):
    assert said(check(*given, flags=ONLY)) == expected


def test_no_fix_chooses_between_two_listeners(check):
    def fix(*names):
        listeners = (listener(name, 80 + number) for number, name in enumerate(names))
        (found,) = check(*APP, gateway(*listeners), route({"sectionName": "https"})).findings
        return found["fix"] and found["fix"]["replacement"]

    assert (fix("htps", "other"), fix("htps", "httpss")) == ("htps", None)


def crossing(name="web"):
    return route(backend={"name": name, "namespace": "shop"}, namespace="edge")


DENIED = "error reference-not-permitted: namespace: shop"


@cases(
    for_another_name=([crossing(), grant(name="other")], DENIED),
    for_a_name_that_comes_later=([crossing(), grant(name="${NAME}")],),
    to_a_name_that_comes_later=([crossing("${NAME}"), grant(name="other")],),
)
def test_grants(check, given, expected):
    assert said(check(*APP, gateway(namespace="edge"), *given, flags=ONLY)) == expected
