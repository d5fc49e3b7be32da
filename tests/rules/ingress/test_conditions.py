"""Inputs in which one condition of a rule decides."""

from tests.builders import resource, service, text, workload
from tests.route_builders import APP, gateway, ingress_route, listener, nginx, path, site, traefik
from tests.tables import cases, changed, said

OTHER = workload("other"), service("other")


def elsewhere(made):
    return changed(made, "metadata.namespace", None)


ONE, TWO = site(), site(path(backend="other"), name="more")


@cases(
    in_two_files=((ONE, TWO), "warning route-path-duplicate"),
    the_first_names_no_namespace=((elsewhere(ONE), TWO),),
    the_second_names_no_namespace=((ONE, elsewhere(TWO)),),
    a_host_from_a_variable=(
        [changed(each, "spec.rules.0.host", "${HOST}") for each in (ONE, TWO)],
    ),
)
def test_one_path_twice(audit, given, expected):
    files = {"app.yaml": text(*APP, *OTHER), "a.yaml": text(given[0]), "b.yaml": text(given[1])}
    assert audit(files, "--select", "route-path-duplicate").verdicts == expected


def certificate(name):
    return resource("cert-manager.io/v1", "Certificate", name, spec={"secretName": name})


def ending(mode):
    tls = {"mode": mode, "certificateRefs": [{"name": "shop-tsl"}]}
    return gateway(listener("tls", 443, "TLS", tls=tls))


SECURED = site(tls=[{"secretName": "shop-tsl"}])
SYNCED = resource(
    "secrets-store.csi.x-k8s.io/v1",
    "SecretProviderClass",
    "vault",
    spec={"secretObjects": [{"secretName": "shop-tsl"}]},
)


@cases(
    of_an_ingress=([SECURED], "error tls-secret-missing: - secretName: shop-tsl"),
    synced_from_a_store=([SECURED, SYNCED],),
    of_a_listener=([ending("Terminate")], "error tls-secret-missing: - name: shop-tsl"),
    of_a_listener_that_passes_through=([ending("Passthrough")],),
)
def test_a_misspelt_secret(check, given, expected):
    run = check(*APP, certificate("shop-tls"), *given, flags=["--select", "tls-secret-missing"])
    assert said(run) == expected


def entering(name):
    return changed(ingress_route(), "spec.entryPoints", [name])


TRAEFIK = traefik("--entrypoints.web.address=:8000", "--providers.kubernetescrd")
UNWATCHED = "warning route-unwatched"


@cases(
    an_entry_point=([TRAEFIK, entering("web")],),
    no_such_entry_point=([TRAEFIK, entering("public")], UNWATCHED),
    an_entry_point_from_a_variable=([TRAEFIK, entering("${POINT}")],),
    another_products_namespace=([nginx("--watch-namespace=edge"), ingress_route()],),
)
def test_who_serves_a_route(check, given, expected):
    assert check(*APP, *given, flags=["--select", "ingress"]).verdicts == expected


def test_a_secret_of_another_type_is_no_sign_that_certificates_are_kept_here(check):
    other = resource("v1", "Secret", "shop-tls", type="Opaque")
    assert check(*APP, SECURED, other, flags=["--select", "tls-secret-missing"]).summary == []
