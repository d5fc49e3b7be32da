"""The name by which the API server calls a webhook, against the webhook's Certificate."""

from tests.builders import resource, service, workload
from tests.tables import cases, changed

MISMATCH = "warning tls-host-mismatch"


def certificate(*names, name="serving"):
    spec = {"secretName": name, "dnsNames": list(names)}
    return resource("cert-manager.io/v1", "Certificate", name, spec=spec)


@cases(
    right=([certificate("web.shop.svc")],),
    wildcard=([certificate("*.shop.svc")],),
    variable=([certificate("$(SERVICE).$(NAMESPACE).svc")],),
    other_namespace=([certificate("web.system.svc")], MISMATCH),
    only_with_the_domain=([certificate("web.shop.svc.cluster.local")], MISMATCH),
    an_authority=([certificate()],),
    in_a_second_one=([certificate("ca"), certificate("web.shop.svc", name="second")],),
    not_the_trusted_one=([certificate("metrics.shop.svc", name="second")],),
)
def test_names(check, given, expected):
    hook = resource(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "guard",
        None,
        annotations={"cert-manager.io/inject-ca-from": "shop/serving"},
        webhooks=[{"clientConfig": {"service": {"name": "web", "namespace": "shop", "port": 80}}}],
    )
    volumes = [{"name": name, "secret": {"secretName": name}} for name in ("serving", "second")]
    objects = workload(volumes=volumes), service(), hook, *given
    assert check(*objects, flags=["--select", "tls-host-mismatch"]).verdicts == expected


def guard(*names, namespace="shop"):
    called = {"service": {"name": "web", "namespace": namespace, "port": 80}}
    return resource(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "guard",
        None,
        annotations={"cert-manager.io/inject-ca-from": "shop/serving"},
        webhooks=[{"name": name, "clientConfig": called} for name in names],
    )


WRONG = certificate("web.system.svc")
MOUNTING = workload(volumes=[{"name": "tls", "secret": {"secretName": "serving"}}])
PROJECTING = workload(
    volumes=[{"name": "tls", "projected": {"sources": [{"secret": {"name": "serving"}}]}}]
)


@cases(
    two_webhooks_are_one_fault=([MOUNTING, service(), guard("a", "b"), WRONG], MISMATCH),
    in_a_projected_volume=([PROJECTING, service(), guard("a"), WRONG], MISMATCH),
    not_mounted=([workload(), service(), guard("a"), WRONG],),
    of_another_namespace=(
        [MOUNTING, service(), guard("a"), changed(WRONG, "metadata.namespace", "edge")],
    ),
    without_the_service=([MOUNTING, guard("a"), WRONG],),
)
def test_which_certificate_is_served(ask, given, expected):
    assert ask("tls-host-mismatch", *given).verdicts == expected


@cases(
    in_any_namespace=(["other.shop.svc", "web.system.svc"],),
    of_another_service=(["other.shop.svc"], MISMATCH),
    without_svc=(["web.shop"], MISMATCH),
)
def test_a_webhook_whose_namespace_is_not_known(ask, given, expected):
    objects = (
        changed(each, "metadata.namespace", None)
        for each in (MOUNTING, service(), certificate(*given))
    )
    assert ask("tls-host-mismatch", *objects, guard("a", namespace=None)).verdicts == expected
