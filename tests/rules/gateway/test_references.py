"""Certificates, parameters, custom backends and BackendTLSPolicies."""

from base64 import b64encode

from tests.builders import config_map, resource, service, workload
from tests.route_builders import APP, GATEWAY_API, gateway, listener, remote_chart, route
from tests.tables import COMPLETE, cases, changed, said, worst_hop

PEM = "-----BEGIN CERTIFICATE-----\nZXhhbXBsZQ==\n-----END CERTIFICATE-----\n"
KIND, MISSING = "reference-kind-invalid", "gateway-reference-missing"
UNUSABLE, IGNORED = "warning certificate-unusable", "backend-tls-policy-ignored"
CLASS = resource(GATEWAY_API, "GatewayClass", "envoy", None, spec={"controllerName": "a.io/b"})
ENVOY = "gateway.envoyproxy.io"


def serving(**reference):
    tls = {"certificateRefs": [{"name": "site-tls"} | reference]}
    return gateway(listener(protocol="HTTPS", tls=tls))


def secret(text=PEM, keys=("tls.crt", "tls.key"), name="site-tls", **more):
    data = dict.fromkeys(keys, b64encode(text.encode()).decode())
    return resource("v1", "Secret", name, type="kubernetes.io/tls", data=data, **more)


def certificate(secret_name):
    return resource("cert-manager.io/v1", "Certificate", "site", spec={"secretName": secret_name})


@cases(
    whole=([serving(), secret()],),
    kept_elsewhere=([serving()],),
    misspelt=([serving(), secret(name="site-tsl")], "error tls-secret-missing"),
    the_certificate_itself=([serving(kind="Certificate")], f"error {KIND}"),
    with_its_group=([serving(kind="Certificate", group="cert-manager.io")], f"warning {KIND}"),
    version_for_a_group=([serving(group="v1")], f"warning {KIND}"),
    core_group_by_name=([serving(group="core")],),
    no_private_key=([serving(), secret(keys=["tls.crt"])], UNUSABLE),
    encoded_twice=([serving(), secret(b64encode(PEM.encode()).decode())], UNUSABLE),
    of_a_controllers_type=([serving(), secret(keys=["url"]) | {"type": "example.com/sds"}],),
    one_of_two_definitions_is_whole=([serving(), secret(keys=["tls.crt"]), secret()],),
    of_another_group=([serving(group="example.com"), secret(keys=["tls.crt"])], f"warning {KIND}"),
    encrypted=([serving(), secret(keys=["tls.crt"], sops={"version": "3"})],),
    issued=([serving(), secret(keys=["ca.crt"]), certificate("site-tls")],),
    beside_one_that_is_issued=([serving(), secret(keys=["ca.crt"]), certificate("b")], UNUSABLE),
    **{
        f"marked_{word}": ([serving(), secret(keys=[], annotations={f"{word}a/b": "c"})],)
        for word in ("inject", "reflect", "sync", "cert-manager.io", "avp.", "vault")
    },
    left_empty=([serving(), secret("")],),
    a_variable=([serving(), secret("${CERTIFICATE}")],),
    to_be_copied=([serving(), secret(keys=[], annotations={"replicator.example/from": "a/b"})],),
)
def test_certificates(check, given, expected):
    assert check(*given).verdicts == expected


def tuned(name="edge", **more):
    reference = {"group": ENVOY, "kind": "EnvoyProxy", "name": name} | more
    return changed(gateway(), "spec.infrastructure.parametersRef", reference)


def custom(kind="EnvoyProxy", name="edge", namespace="shop"):
    return resource(f"{ENVOY}/v1alpha1", kind, name, namespace, spec={})


def to(**backend):
    return [CLASS, gateway(), route(backend=backend)]


@cases(
    parameters=([tuned(), custom()],),
    misspelt=([tuned("egde"), custom()], f"error {MISSING}"),
    in_another_namespace=([tuned(), custom(namespace="system")], f"warning {MISSING}"),
    absent_beside_the_class=([tuned(), CLASS], f"note {MISSING}"),
    left_to_others=([tuned()],),
    from_a_chart=([tuned(), CLASS, remote_chart("shop", extra={"kind": "EnvoyProxy"})],),
    no_group=([tuned(group=""), custom()], f"error {KIND}"),
    custom_backend=([*to(group=ENVOY, kind="Backend"), custom("Backend", "web")],),
    custom_backend_absent=(to(group=ENVOY, kind="Backend"), f"note {MISSING}"),
    custom_backend_without_group=(to(kind="Backend"), f"error {KIND}"),
    lower_case=(to(kind="service"), f"error {KIND}"),
    service_with_a_version=(to(group="v1"), f"warning {KIND}"),
    made_at_run_time=(to(group="multicluster.x-k8s.io", kind="ServiceImport"),),
    of_no_object=(to(kind="TraefikService", name="api@internal"),),
    of_the_controller=(to(group="traefik.io", kind="TraefikService", name="api@internal"),),
)
def test_parameters_and_backends(check, given, expected):
    assert check(*APP, *given).verdicts == expected


def test_a_wrong_backend_breaks_its_url(check, cli):
    check(*APP, *to(kind="service"))
    assert worst_hop(cli, "route", "http://shop.example.com") == f"broken {KIND}"


def policy(name="web", ca=None, validation=None, **target):
    source = {"wellKnownCACertificates": "System"}
    if ca:
        source = {"caCertificateRefs": [{"group": "", "kind": "ConfigMap", "name": ca}]}
    targets = [{"group": "", "kind": "Service", "name": "web"} | target]
    spec = {"targetRefs": targets, "validation": {"hostname": name} | source | (validation or {})}
    return resource(GATEWAY_API, "BackendTLSPolicy", name, spec=spec)


BUNDLE = resource("trust.cert-manager.io/v1alpha1", "Bundle", "trust", None)
MISSPELT = changed(policy(), "spec.targetRefs.0.name", "wbe")


@cases(
    plain=([policy(sectionName="http")],),
    port_by_number=([policy(sectionName="80")], f"error {IGNORED}"),
    service_misspelt=([MISSPELT], f"error {MISSING}"),
    service_elsewhere=(
        [changed(policy(), "spec.targetRefs.0.name", "db"), service("spare", {"app": "web"})],
        f"note {MISSING}",
    ),
    two_for_one_target=([policy(), policy("other")], f"warning {IGNORED}"),
    for_a_port_and_for_all=([policy(), policy("other", sectionName="http")],),
    both_sources=(
        [policy(ca="trust", validation={"wellKnownCACertificates": "System"})],
        f"error {IGNORED}",
    ),
    authority=([policy(ca="trust"), config_map("trust", {"ca.crt": PEM})],),
    authority_misspelt=(
        [policy(ca="turst"), config_map("trust", {"ca.crt": PEM})],
        f"error {MISSING}",
    ),
    authority_kept_elsewhere=([policy(ca="trust"), config_map("settings", {})],),
    authority_from_a_bundle=([policy(ca="trust"), BUNDLE, config_map("trust", {}, "system")],),
    authority_is_empty=([policy(ca="trust"), config_map("trust", {})], UNUSABLE),
    authority_under_another_key=(
        [policy(ca="trust"), config_map("trust", {"root.pem": PEM})],
        "note certificate-unusable",
    ),
)
def test_backend_tls(check, given, expected):
    assert check(*APP, gateway(), route(), *given).verdicts == expected


def test_an_absent_authority_fails_a_complete_cluster(check, write):
    write(COMPLETE)
    assert said(check(*APP, policy(ca="trust"))) == [f"error {MISSING}: name: trust"]


@cases(plain=("HTTP", "warning backend-scheme-mismatch"), secure=("HTTPS",))
def test_a_policy_needs_a_port_that_serves_tls(check, given, expected):
    probe = {"readinessProbe": {"httpGet": {"port": "http", "scheme": given}}}
    objects = workload(container=probe), service(), gateway(), route(), policy()
    assert check(*objects).verdicts == expected
