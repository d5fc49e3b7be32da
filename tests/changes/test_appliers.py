import pytest

from tests.changes.test_services import TCP, UDP, balanced
from tests.objects import config_map, resource, service, text, workload

ANCHOR = config_map("anchor", {"a": "b"})


def flux(**spec):
    spec |= {"path": "./app", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    return resource(
        "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "app", "flux-system", spec=spec
    )


def argo(**policy):
    spec = {
        "source": {"repoURL": "https://example.com/team/site.git", "path": "app"},
        "destination": {"server": "https://kubernetes.default.svc"},
        "syncPolicy": policy,
    }
    return resource("argoproj.io/v1alpha1", "Application", "app", "argocd", spec=spec)


def deployed(applier, *objects):
    files = {"app/all.yaml": text(ANCHOR, *objects)}
    return files | ({"deploy.yaml": text(applier)} if applier else {})


@pytest.mark.parametrize(
    ("applier", "expected"),
    [
        (flux(prune=True), []),
        (flux(prune=False), ["warning object-left-behind"]),
        (argo(automated={"prune": True}), []),
        (argo(automated={}), ["warning object-left-behind"]),
        (argo(), ["note object-left-behind"]),
        (None, ["note object-left-behind"]),
    ],
)
def test_removed_workload(changes, applier, expected):
    run = changes(deployed(applier, workload()), deployed(applier))
    assert run.verdicts == expected
    assert all(found["location"]["path"] == "old/app/all.yaml" for found in run.findings)


def test_inert_kept_and_unreadable_objects_are_not_left_behind(changes):
    kept = service(annotations={"kustomize.toolkit.fluxcd.io/prune": "disabled"})
    applier = flux(prune=False)
    assert changes(deployed(applier, kept, config_map("x", {})), deployed(applier)).summary == []
    broken = deployed(applier) | {"app/all.yaml": text(workload()) + "  : [\n"}
    assert changes(deployed(applier, workload()), broken).summary == []


@pytest.mark.parametrize(
    ("applier", "expected"),
    [(flux(prune=True), 0), (argo(syncOptions=["ServerSideApply=true"]), 0), (argo(), 1)],
)
def test_only_client_side_apply_mixes_ports_up(changes, applier, expected):
    old, new = (deployed(applier, service(ports=ports)) for ports in ([UDP], [UDP, TCP]))
    assert changes(old, new).verdicts == ["warning shared-port-number-edited"] * expected


def test_forced_apply_recreates(changes):
    applier = flux(prune=True, force=True)
    run = changes(deployed(applier, workload()), deployed(applier, workload(labels={"a": "b"})))
    assert run.verdicts == ["warning immutable-field-changes"]
    old, new = (deployed(applier, balanced(clusterIP=f"10.96.0.{n}")) for n in (20, 21))
    assert changes(old, new).verdicts == ["warning service-address-changes"]


def stateful(size="1Gi", claim=None, **spec):
    made = workload(kind="StatefulSet")
    template = {
        "metadata": {"name": "data"},
        "spec": {"resources": {"requests": {"storage": size}}},
    }
    made["spec"] |= {"volumeClaimTemplates": [template | (claim or {})], **spec}
    return made


def frozen(value):
    return config_map("x", {"a": value}) | {"immutable": True}


@pytest.mark.parametrize(
    ("old", "new", "blamed"),
    [
        (stateful(), stateful("2Gi"), "storage: 2Gi"),
        (stateful(), stateful(podManagementPolicy="Parallel"), "podManagementPolicy: Parallel"),
        (service(), service(clusterIP="None"), "clusterIP: None"),
        (balanced(), balanced(loadBalancerClass="x/y"), "loadBalancerClass: x/y"),
        (frozen("b"), frozen("c"), "a: c"),
    ],
)
def test_immutable_field(changes, old, new, blamed):
    run = changes([old], [new])
    assert (run.verdicts, run.blamed) == (["error immutable-field-changes"], [blamed])


def job(image, **annotations):
    made = workload(kind="Job", container={"image": image})
    made["metadata"]["annotations"] = annotations
    return made


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (stateful(), stateful(podManagementPolicy="OrderedReady", replicas=3)),
        (stateful(), stateful(claim={"apiVersion": "v1", "kind": "PersistentVolumeClaim"})),
        (stateful(), stateful("${SIZE}")),
        (stateful("1Gi"), stateful("1024Mi")),
        (service(clusterIP="10.96.0.20"), service()),
        (service(), service(clusterIP="10.96.0.20")),
        (service(), balanced(loadBalancerClass="x/y")),
        (config_map("x", {"a": "b"}), frozen("c")),
        (
            job("a:1", **{"helm.sh/hook": "pre-upgrade"}),
            job("a:2", **{"helm.sh/hook": "pre-upgrade"}),
        ),
    ],
)
def test_edit_that_the_server_accepts(changes, old, new):
    assert changes([old], [new]).summary == []


def test_mending_a_refused_selector_is_no_update(changes):
    refused = workload()
    refused["spec"]["selector"]["matchLabels"]["app"] = "db"
    assert changes([refused], [workload()]).summary == []
