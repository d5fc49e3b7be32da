"""The references between Flux's own objects."""

import pytest

from tests.builders import config_map, resource, text, workload
from tests.deployers.gitops import CHART, REMOTE, REPOSITORY, kustomization, release

ROOT = kustomization("flux-system", "cluster")
FOREIGN = kustomization("team", "k8s", sourceRef={"kind": "GitRepository", "name": "team"})
SOURCES, OPERATOR = "source.toolkit.fluxcd.io/v1", "fluxcd.controlplane.io/v1"
TEAM = resource(
    SOURCES, "GitRepository", "team", "flux-system", spec={"url": "https://x.example/a/b"}
)
INSTANCE = resource(
    OPERATOR, "FluxInstance", "flux", "flux-system", spec={"sync": {"path": "cluster"}}
)
TEMPLATES = {"resourcesTemplate": "kind: Kustomization\nmetadata:\n  name: << inputs.name >>\n"}
RESOURCE_SET = resource(OPERATOR, "ResourceSet", "all", "flux-system", spec=TEMPLATES)


@pytest.fixture
def verdicts(audit):
    files = CHART | {
        "web/a.yaml": text(workload("api")),
        "empty/kustomization.yaml": "resources: []",
    }
    return lambda *objects: audit(files | {"cluster/a.yaml": text(*objects)}).verdicts


def waiting(name, *others, **entry):
    return kustomization(name, "empty", dependsOn=[{"name": other} | entry for other in others])


@pytest.mark.parametrize(
    ("objects", "level"),
    [
        ([waiting("web", "storage"), waiting("storage")], None),
        ([waiting("web", "storgae"), waiting("storage")], "error"),
        ([waiting("web", "storage", namespace="data"), waiting("storage")], "warning"),
        ([waiting("web", "storage"), ROOT], "warning"),
        ([waiting("web", "storage"), INSTANCE], "warning"),
        ([waiting("web", "storage")], None),
        ([waiting("web", "storage"), INSTANCE | {"spec": {"sync": {"path": "other"}}}], None),
        ([waiting("web", "storage"), ROOT, FOREIGN, TEAM], None),
        ([waiting("web", "storage"), ROOT, RESOURCE_SET], None),
        ([waiting("web", "flux-system"), INSTANCE], None),
        ([waiting("web", "${FIRST}"), ROOT], None),
        ([kustomization("web", "web", dependsOn=[{"name": "gone"}], suspend=True), ROOT], None),
        ([release(dependsOn=[{"name": "storage"}]), waiting("storage"), ROOT], "warning"),
    ],
)
def test_dependencies(verdicts, objects, level):
    assert verdicts(*objects) == ([f"{level} flux-dependency-missing"] if level else [])


@pytest.mark.parametrize(
    ("objects", "circles"),
    [
        ([waiting("a", "a")], 1),
        ([waiting("a", "b"), waiting("b", "c"), waiting("c", "a"), waiting("d", "a")], 1),
        ([waiting("a", "b"), waiting("b", "a"), waiting("c", "d"), waiting("d", "c")], 2),
        ([waiting("a", "b", "c"), waiting("b", "c"), waiting("c")], 0),
        ([waiting("a", "b"), waiting("b", "a", readyExpr="true")], 0),
    ],
)
def test_circles(verdicts, objects, circles):
    assert verdicts(*objects) == ["error flux-dependency-circle"] * circles


@pytest.mark.parametrize(
    ("source", "others", "level"),
    [
        (REMOTE, [], None),
        (REMOTE | {"name": "chrats"}, [], "error"),
        (REMOTE | {"namespace": "flux-system"}, [], "warning"),
        (REMOTE | {"name": "other"}, [ROOT], "warning"),
        (REMOTE | {"name": "other"}, [], "note"),
    ],
)
def test_sources(verdicts, source, others, level):
    found = verdicts(release("web", source), REPOSITORY, *others)
    assert found == ([f"{level} flux-source-missing"] if level else [])


def values(name="values", namespace="shop", annotations=None):
    data = {"values.yaml": "{}"}
    return resource("v1", "ConfigMap", name, namespace, annotations=annotations, data=data)


@pytest.mark.parametrize(
    ("entry", "holder", "level"),
    [
        ({}, values(), None),
        ({"valuesKey": "prod.yaml"}, values(), "error"),
        ({}, values("values-8f2kd9b7tm"), "warning"),
        ({}, values(namespace="data"), "warning"),
        ({}, values(namespace="data", annotations={"replicator.v1.mittwald.de/x": "all"}), None),
        ({}, values("other"), "note"),
        ({"optional": True}, values(namespace="data"), None),
        ({"kind": "Secret"}, values(namespace="data"), None),
    ],
)
def test_config_maps(verdicts, entry, holder, level):
    owner = release(valuesFrom=[{"kind": "ConfigMap", "name": "values"} | entry])
    assert verdicts(owner, holder) == ([f"{level} flux-config-map-missing"] if level else [])


@pytest.mark.parametrize(
    ("ref", "found"),
    [
        ({"branch": "main"}, ["warning flux-path-missing"]),
        ({"branch": "next"}, ["note flux-path-missing"]),
        ({"tag": "v1"}, []),
    ],
)
def test_a_path_may_be_in_another_revision(verdicts, ref, found):
    source = resource(
        SOURCES, "GitRepository", "team", "flux-system", spec=TEAM["spec"] | {"ref": ref}
    )
    own = [
        kustomization(p, p, sourceRef=FOREIGN["spec"]["sourceRef"].copy()) for p in ("web", "gone")
    ]
    assert verdicts(ROOT, source, *own) == found


SEALED = resource(
    "v1", "Secret", "s", "flux-system", stringData={"TOKEN": "ENC[AES256_GCM,data:a]"}
)


@pytest.mark.parametrize(
    ("written", "secret", "level"),
    [
        ("${TOKEN}", SEALED, None),
        ("${TOKNE}", SEALED, "error"),
        ("${OTHER}", SEALED, "warning"),
        ("$${OTHER} $OTHER ${OTHER:=}", SEALED, None),
        ("${OTHER}", SEALED | {"stringData": {}}, None),
        ("${OTHER}", config_map("unrelated", {}), None),
        ("set -e\nfor n in a b; do\n  echo ${n}\ndone\n", SEALED, "warning"),
        ('{\n"datasource": "${DS_PROMETHEUS}"\n}', SEALED, "note"),
        ("# ${OTHER} is not used\nexit\n", SEALED, None),
    ],
)
def test_variables_that_nothing_sets(audit, written, secret, level):
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "s"}], "substitute": {"A": "b"}}
    user = resource("example.com/v1", "Task", "t", spec={"run": written})
    flux = text(kustomization("a", "web", postBuild=post_build), secret)
    run = audit({"a.yaml": flux, "web/a.yaml": text(user)})
    assert run.verdicts == ([f"{level} flux-variable-unset"] if level else [])


@pytest.mark.parametrize(("names", "count"), [("BCD", 3), ("BCDE", 1)])
def test_many_unset_variables_are_one_missing_source(audit, names, count):
    user = resource("example.com/v1", "Task", "t", spec={n: f"${{{n * 5}}}" for n in names})
    flux = text(kustomization("a", "web", postBuild={"substitute": {"A": "b"}}))
    run = audit({"a.yaml": flux, "web/a.yaml": text(user)})
    assert run.verdicts == ["warning flux-variable-unset"] * count


@pytest.mark.parametrize(("name", "count"), [("DOMAIN", 0), ("OTHER", 1)])
def test_a_parent_patches_the_variables_of_its_children(audit, name, count):
    patch = f"- op: add\n  path: /spec/postBuild\n  value: {{substitute: {{{name}: a}}}}"
    patches = [{"target": {"kind": "Kustomization"}, "patch": patch}]
    files = {
        "root.yaml": text(kustomization("all", "children", patches=patches)),
        "children/web.yaml": text(kustomization("web", "web")),
        "web/a.yaml": text(resource("example.com/v1", "Site", "s", spec={"host": "${DOMAIN}"})),
    }
    assert audit(files).verdicts == ["warning flux-variable-unset"] * count


@pytest.mark.parametrize(("keys", "count"), [("TOKEN", 0), ("OTHER", 1)])
def test_a_generated_secret_shows_its_keys(audit, keys, count):
    post_build = {"substituteFrom": [{"kind": "Secret", "name": "s"}]}
    generator = (
        "{name: s, namespace: flux-system, envs: [s.env], options: {disableNameSuffixHash: true}}"
    )
    files = {
        "cluster/kustomization.yaml": f"resources: [a.yaml]\nsecretGenerator: [{generator}]",
        "cluster/s.env": f"{keys}=ENC[AES256_GCM,data:a]\nsops_version=3.9.0\n",
        "cluster/a.yaml": text(ROOT, kustomization("web", "web", postBuild=post_build)),
        "web/a.yaml": text(resource("example.com/v1", "Site", "s", spec={"key": "${TOKEN}"})),
    }
    assert audit(files).verdicts == ["warning flux-variable-unset"] * count


@pytest.mark.parametrize(("folder", "count"), [("web/app", 1), ("web/base", 0)])
def test_an_overlay_may_add_the_hash_to_a_base(audit, folder, count):
    asking = release("web", REMOTE, valuesFrom=[{"kind": "ConfigMap", "name": "values"}])
    generator = "{name: values, namespace: shop, literals: [values.yaml=a]}"
    files = {
        f"{folder}/kustomization.yaml": f"resources: [a.yaml]\nconfigMapGenerator: [{generator}]",
        f"{folder}/a.yaml": text(asking, REPOSITORY),
    }
    assert audit(files).verdicts == ["warning flux-config-map-missing"] * count
