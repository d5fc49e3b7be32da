"""What a Flux Kustomization deploys."""

import random

import pytest

from tests.builders import resource, service, text, workload
from tests.deployers.gitops import (
    CHART,
    FROM_MAP,
    MISSING,
    REMOTE,
    REPOSITORY,
    RETARGET,
    UNPLACED,
    kustomization,
    release,
)
from tests.inputs.mutations import retyped


def test_the_first_object_deploys_its_own_folder_and_the_rest(audit):
    run = audit(
        {
            "clusters/home/sync.yaml": text(kustomization("flux-system", "./clusters/home")),
            "clusters/home/apps.yaml": text(
                kustomization("apps", "./apps", targetNamespace="shop")
            ),
            "apps/web/all.yaml": UNPLACED.replace("targetPort: http", "targetPort: nope"),
        }
    )
    assert (run.verdicts, run.report["objects"]) == (MISSING, 4)
    assert "Service shop/web" in run.findings[0]["message"]


def test_kustomizations_that_deploy_each_other(audit):
    files = {"a/x.yaml": text(kustomization("b", "b")), "b/x.yaml": text(kustomization("a", "a"))}
    run = audit(files | {"b/y.yaml": text(workload(), service(target="nope"))})
    assert run.verdicts == MISSING


def test_a_patch_is_blamed_in_the_flux_object(audit):
    run = audit(
        {"apps/a.yaml": UNPLACED, "ks.yaml": text(kustomization("a", "apps", patches=[RETARGET]))}
    )
    assert (run.verdicts, run.findings[0]["location"]["path"]) == (MISSING, "ks.yaml")


def test_a_component_fixes_the_folder(audit):
    files = {
        "apps/a.yaml": text(workload(), service(target="nope")),
        "fix/kustomization.yaml": text(
            {
                "kind": "Component",
                "patches": [RETARGET | {"patch": RETARGET["patch"].replace("nope", "http")}],
            }
        ),
        "ks.yaml": text(kustomization("a", "apps", components=["../fix"])),
    }
    assert audit(files).verdicts == []


def test_another_repository_is_a_gap_even_if_its_path_exists_here(audit):
    foreign = kustomization("other", "./", sourceRef={"kind": "GitRepository", "name": "other"})
    run = audit({"ks.yaml": text(foreign, workload(), service("cache"))})
    assert (run.verdicts, run.gaps[0]) == ([], "Kustomization/flux-system/other")


def test_a_generated_artifact_leads_back_to_its_folder(audit):
    copy = {"from": "@repo/apps/prod/**", "to": "@artifact/live/"}
    spec = {
        "sources": [{"alias": "repo", "kind": "GitRepository", "name": "flux-system"}],
        "artifacts": [{"name": "apps", "copy": [copy]}],
    }
    generator = resource("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "a", spec=spec)
    source = {"kind": "ExternalArtifact", "name": "apps"}
    user = kustomization("a", "./live", sourceRef=source, patches=[RETARGET])
    assert (
        audit({"ks.yaml": text(generator, user), "apps/prod/a.yaml": UNPLACED}).verdicts == MISSING
    )


@pytest.mark.parametrize("seed", range(8))
def test_wrong_types_crash_nothing(audit, seed):
    rng = random.Random(seed)
    post_build = {"substitute": {"A": "b"}, "substituteFrom": FROM_MAP}
    originals = [
        kustomization("a", "apps", targetNamespace="x", postBuild=post_build, patches=[RETARGET]),
        release(valuesFrom=FROM_MAP, values={"port": "http"}),
        release("web", REMOTE, "1.0.0", values={"service": {"type": "NodePort"}}),
    ]
    objects = [retyped(item, rng) for item in originals * 5]
    run = audit(CHART | {"apps/a.yaml": UNPLACED, "flux.yaml": text(REPOSITORY, *objects)})
    assert run.report["failures"] == []


@pytest.mark.parametrize(
    ("section", "verdicts"), [("annotations", []), ("labels", ["error schema-violation"])]
)
def test_kustomize_makes_strings_of_annotations(audit, section, verdicts):
    settings = resource("v1", "ConfigMap", "settings")
    settings["metadata"][section] = {"backup": False}
    run = audit({"apps/a.yaml": text(settings), "ks.yaml": text(kustomization("a", "apps"))})
    assert run.verdicts == verdicts
