"""What a Kustomization that Flux syncs does not inherit: variables, and a namespace."""

from tests.builders import config_map, resource, service, text, workload
from tests.deployers.gitops import kustomization
from tests.tables import cases

SETS = {"postBuild": {"substitute": {"DOMAIN": "example.com"}}}
ROOT = kustomization("flux-system", "cluster", **SETS)
LEFT, UNPLACED = "warning flux-variable-unset", "warning flux-namespace-missing"
OFF = {"kustomize.toolkit.fluxcd.io/substitute": "disabled"}
SKIPPED = {"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}
ONCE = {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}
LOCAL = {"config.kubernetes.io/local-config": "true"}


def named(value, **annotations):
    return service(annotations={"hostname": value} | annotations)


@cases(
    not_inherited=((named("a.${DOMAIN}"), {}), LEFT),
    its_own=((named("a.${DOMAIN}"), SETS),),
    nobody_sets_it=((named("a.${ZONE}"), {}),),
    switched_off=((named("a.${DOMAIN}", **OFF), {}),),
    for_a_shell=((workload(container={"args": ["echo ${DOMAIN}"]}), {}),),
    for_a_program=((config_map("a", {"a": "${DOMAIN}"}), {}),),
    no_namespace=((workload(namespace=None), {}), UNPLACED),
    target_namespace=((workload(namespace=None), {"targetNamespace": "shop"}),),
    not_applied=((service(namespace=None, annotations=SKIPPED), {}),),
    applied_once=((service(namespace=None, annotations=ONCE), {}), UNPLACED),
    for_kustomize_alone=((service(namespace=None, annotations=LOCAL), {}),),
    suspended=((workload(namespace=None), {"suspend": True}),),
    cluster_wide=((resource("v1", "Namespace", "shop", None), {}),),
    unknown_kind=((resource("example.com/v1", "Service", "a", None), {}),),
)
def test_omissions(audit, given, expected):
    applied, spec = given
    flux = text(ROOT, kustomization("web", "web", **spec))
    run = audit({"cluster/a.yaml": flux, "web/a.yaml": text(applied)}, "--select", "gitops")
    assert run.verdicts == expected


def test_the_first_flux_ran_kubectl(audit):
    old = kustomization("web", "web") | {"apiVersion": "kustomize.toolkit.fluxcd.io/v1beta1"}
    files = {"cluster/a.yaml": text(ROOT, old), "web/a.yaml": text(workload(namespace=None))}
    assert audit(files, "--select", "flux-namespace-missing").verdicts == []


def test_an_unseen_parent_may_patch_it(audit):
    files = {
        "a.yaml": text(kustomization("web", "web")),
        "web/a.yaml": text(workload(namespace=None)),
    }
    assert audit(files, "--select", "gitops").verdicts == []
