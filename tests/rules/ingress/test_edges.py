"""Who issues or shares a certificate, and which annotations change what a route does."""

import pytest

from tests.builders import resource, service, text, workload
from tests.route_builders import (
    APP,
    ingress_class,
    ingress_route,
    nginx,
    path,
    site,
    traefik,
    virtual_service,
)
from tests.rules.ingress.test_tls_secrets import secret, secured
from tests.tables import cases, changed, told

MISSING = "tls-secret-missing"
NEAR = secret("shop-crt")


@pytest.mark.parametrize(
    "key",
    [
        "cert-manager.io/cluster-issuer",
        "certmanager.k8s.io/issuer",
        "kubernetes.io/tls-acme",
        "cert.gardener.cloud/purpose",
    ],
)
def test_an_annotation_that_has_the_certificate_issued(ask, key):
    assert told(ask(MISSING, *APP, NEAR, secured("shop-cert", annotations={key: "true"}))) == []


def made_by(kind, **spec):
    return resource("example.com/v1", kind, "other", spec=spec)


TARGET = {"name": "shop-cert"}


@cases(
    an_external_secret=(made_by("ExternalSecret", target=TARGET),),
    a_cluster_external_secret=(
        made_by("ClusterExternalSecret", externalSecretSpec={"target": TARGET}),
    ),
    vault=(made_by("VaultStaticSecret", destination=TARGET),),
    the_csi_driver=(made_by("SecretProviderClass", secretObjects=[{"secretName": "shop-cert"}]),),
    one_for_another_name=(made_by("ExternalSecret", target={"name": "db"}), f"error {MISSING}"),
)
def test_a_secret_that_an_operator_makes(ask, given, expected):
    assert ask(MISSING, *APP, NEAR, given, secured("shop-cert")).verdicts == expected


def test_a_secret_of_another_type_is_no_near_miss(ask):
    assert ask(MISSING, *APP, NEAR | {"type": "Opaque"}, secured("shop-cert")).verdicts == []


ELSEWHERE = changed(secret("shop-cert"), "metadata.namespace", "edge")
ISSUED = resource(
    "cert-manager.io/v1", "Certificate", "shop", "edge", spec={"secretName": "shop-cert"}
)
COPYING = (
    "reflector.v1.k8s.emberstack.com/reflection-allowed",
    "replicator.v1.mittwald.de/replicate-to",
    "kubed.appscode.com/origin",
    "example.com/sync",
)
SHARING = {
    "ClusterPolicy": "kyverno.io/v1",
    "TLSStore": "traefik.io/v1alpha1",
    "TLSCertificateDelegation": "projectcontour.io/v1",
}


@cases(
    alone=([ELSEWHERE], f"warning {MISSING}"),
    issued_there=([ISSUED], f"warning {MISSING}"),
    issued_to_be_copied=(
        [changed(ISSUED, "spec.secretTemplate.annotations", {COPYING[0]: "true"})],
    ),
    **{key: ([changed(ELSEWHERE, "metadata.annotations", {key: "true"})],) for key in COPYING},
    **{
        kind: ([ELSEWHERE, resource(api, kind, "default", spec={})],)
        for kind, api in SHARING.items()
    },
)
def test_a_secret_in_another_namespace(ask, given, expected):
    assert ask(MISSING, *APP, *given, secured("shop-cert")).verdicts == expected


SECURE = workload(container={"readinessProbe": {"httpGet": {"port": "http", "scheme": "HTTPS"}}})


@pytest.mark.parametrize(
    ("name", "value", "is_wrong"),
    [
        ("backend-protocol", "HTTP", True),
        ("backend-protocol", "GRPC", True),
        ("backend-protocol", "HTTPS", False),
        ("backend-protocol", "GRPCS", False),
        ("ssl-passthrough", "true", False),
        ("configuration-snippet", "proxy_pass https://upstream_balancer;", False),
        ("server-snippet", "return 404;", False),
        ("canary", "true", False),
        ("ssl-redirect", "true", True),
    ],
)
def test_what_nginx_speaks_to_a_port_for_tls(ask, name, value, is_wrong):
    routed = site(
        annotations={f"nginx.ingress.kubernetes.io/{name}": value}, ingressClassName="nginx"
    )
    run = ask("backend-scheme-mismatch", SECURE, service(), routed)
    assert run.verdicts == ["warning backend-scheme-mismatch"] * is_wrong


def on_entry_point(name, backend):
    annotations = {"traefik.ingress.kubernetes.io/router.entrypoints": name}
    return site(path(backend=backend), name=backend, annotations=annotations)


@cases(
    the_same=("web", "warning route-path-duplicate"),
    another=("websecure",),
)
def test_one_path_on_two_entry_points(ask, given, expected):
    routes = on_entry_point("web", "web"), on_entry_point(given, "other")
    assert ask("route-path-duplicate", *APP, service("other"), *routes).verdicts == expected


def test_a_route_without_a_namespace_is_told_so_once(ask):
    routed = changed(site(path("/a"), path("/b")), "metadata.namespace", None)
    assert ask("route-namespace-omitted", *APP, routed).verdicts == ["note route-namespace-omitted"]


ALIAS = resource(
    "v1", "Service", "alias", spec={"type": "ExternalName", "externalName": "a.example"}
)
WITH_CRDS = traefik("--providers.kubernetescrd")
REFUSED = "error backend-alias-refused"


@cases(
    to_the_alias=([ingress_route({"name": "alias"})], REFUSED),
    to_another_service=([ingress_route()],),
    beside_another_product=([ingress_route({"name": "alias"}), nginx()], REFUSED),
)
def test_traefik_and_an_alias(ask, given, expected):
    assert ask("backend-alias-refused", *APP, ALIAS, WITH_CRDS, *given).verdicts == expected


NO_SERVICE = "error backend-service-missing"


@cases(
    without_svc=("web.shop", NO_SERVICE),
    without_the_domain=("web.shop.svc", NO_SERVICE),
    in_full=("web.shop.svc.cluster.local",),
    a_public_name=("web.com",),
    with_a_variable=("web.${NAMESPACE}.svc",),
)
def test_a_mesh_takes_a_host_as_it_stands(ask, given, expected):
    assert ask("backend-service-missing", *APP, virtual_service(given)).verdicts == expected


CLASSED = site(ingressClassName="nginx")


@cases(
    another=(["--watch-namespace=edge"], "route-unwatched"),
    its_own=(["--watch-namespace=shop"],),
    one_that_comes_later=(["--watch-namespace=${NAMESPACE}"],),
)
def test_the_namespace_that_a_controller_watches(ask, given, expected):
    found = ask("route-unwatched", *APP, ingress_class(), nginx(*given), CLASSED).findings
    assert [each["rule"] for each in found] == expected


def by_annotation(name):
    return site(annotations={"kubernetes.io/ingress.class": name})


OTHER_ID = ingress_class(controller="k8s.io/internal")


@cases(
    a_class_of_the_same_maker_beside_it=([nginx(), OTHER_ID, CLASSED], "route-unwatched"),
    the_same_from_another_folder=([{"a/all.yaml": text(nginx())}, OTHER_ID, CLASSED],),
    an_annotation_that_no_controller_answers_to=(
        [nginx(), ingress_class(), by_annotation("edge")],
        "ingress-class-missing",
    ),
    an_annotation_and_no_controller=([by_annotation("edge")],),
)
def test_a_class_and_its_controller(ask, given, expected):
    found = ask("route-unwatched,ingress-class-missing", *APP, *given).findings
    assert [each["rule"] for each in found] == expected


def test_a_gateway_class_is_no_class_for_an_ingress(ask):
    own = resource(
        "gateway.networking.k8s.io/v1",
        "GatewayClass",
        "envoy",
        None,
        spec={"controllerName": "a/b"},
    )
    (entry,) = ask("ingress-class-missing", *APP, own, site()).not_checked
    assert "IngressClass" in entry["reason"]
