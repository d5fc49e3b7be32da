"""Each field that the API server refuses to update, and each default that it fills in."""

import pytest

from tests.builders import resource, service, workload
from tests.rules.change.test_appliers import deployed
from tests.rules.change.test_conditions import job
from tests.tables import changed, expression

RBAC, GATEWAY = "rbac.authorization.k8s.io/v1", "gateway.networking.k8s.io/v1"
SET, CLAIM = workload(kind="StatefulSet"), resource("v1", "PersistentVolumeClaim", "data", spec={})
STORAGE = resource("storage.k8s.io/v1", "StorageClass", "fast", None)
PRIORITY = resource("scheduling.k8s.io/v1", "PriorityClass", "high", None)
POOL = resource("projectcalico.org/v3", "IPPool", "pods", None, spec={})
POD = "spec.template.spec"
WITH_INIT = changed(job(), f"{POD}.initContainers", [{"name": "first", "image": "example.com/a:1"}])
WITH_CLAIM = changed(SET, "spec.volumeClaimTemplates", [{"metadata": {"name": "data"}, "spec": {}}])
ROLE = {"kind": "ClusterRole", "name": "view"}


def named(value):
    return value["kind"] if isinstance(value, dict) and "apiVersion" in value else None


@pytest.fixture
def is_refused(diff):
    def run(before, after):
        return diff([before], [after], "--select", "immutable-field-changes").verdicts != []

    return run


@pytest.mark.parametrize(
    ("made", "path", "old", "new"),
    [
        *(
            (
                workload(kind=kind),
                "spec.selector.matchExpressions",
                None,
                [expression("app", "Exists")],
            )
            for kind in ("Deployment", "DaemonSet", "ReplicaSet", "StatefulSet")
        ),
        (SET, "spec.serviceName", "a", "b"),
        (SET, "spec.podManagementPolicy", None, "Parallel"),
        (WITH_CLAIM, "spec.volumeClaimTemplates.0.spec.volumeMode", None, "Block"),
        (job(), "spec.completionMode", None, "Indexed"),
        (WITH_INIT, f"{POD}.initContainers.0.image", "a:1", "a:2"),
        (CLAIM, "spec.storageClassName", "a", "b"),
        (CLAIM, "spec.accessModes", ["ReadWriteOnce"], ["ReadWriteMany"]),
        (CLAIM, "spec.volumeName", "a", "b"),
        (CLAIM, "spec.volumeMode", None, "Block"),
        (resource("v1", "Secret", "key"), "type", None, "kubernetes.io/tls"),
        (STORAGE, "provisioner", "a", "b"),
        (STORAGE, "parameters.type", "a", "b"),
        (STORAGE, "reclaimPolicy", None, "Retain"),
        (STORAGE, "volumeBindingMode", None, "WaitForFirstConsumer"),
        (resource(RBAC, "RoleBinding", "web", roleRef=ROLE), "roleRef.kind", "ClusterRole", "Role"),
        (resource(RBAC, "ClusterRoleBinding", "web", None, roleRef=ROLE), "roleRef.name", "a", "b"),
        (PRIORITY, "value", 1, 2),
        (PRIORITY, "preemptionPolicy", None, "Never"),
        (resource("discovery.k8s.io/v1", "EndpointSlice", "web"), "addressType", "IPv4", "IPv6"),
        (
            resource("networking.k8s.io/v1", "IngressClass", "a", None),
            "spec.controller",
            "a/a",
            "a/b",
        ),
        (resource(GATEWAY, "GatewayClass", "a", None), "spec.controllerName", "a/a", "a/b"),
        (POOL, "spec.cidr", "10.1.0.0/16", "10.2.0.0/16"),
        (POOL, "spec.blockSize", 26, 24),
    ],
    ids=named,
)
def test_an_edit_is_refused(is_refused, made, path, old, new):
    assert is_refused(changed(made, path, old), changed(made, path, new))


@pytest.mark.parametrize(
    ("made", "path", "default"),
    [
        (SET, "spec.podManagementPolicy", "OrderedReady"),
        (WITH_CLAIM, "spec.volumeClaimTemplates.0.apiVersion", "v1"),
        (WITH_CLAIM, "spec.volumeClaimTemplates.0.kind", "PersistentVolumeClaim"),
        (WITH_CLAIM, "spec.volumeClaimTemplates.0.spec.volumeMode", "Filesystem"),
        (WITH_CLAIM, "spec.volumeClaimTemplates.0.status.phase", "Pending"),
        (job(), "spec.completionMode", "NonIndexed"),
        (job(), f"{POD}.containers.0.imagePullPolicy", "IfNotPresent"),
        (job(), f"{POD}.containers.0.ports.0.protocol", "TCP"),
        (job(), f"{POD}.containers.0.terminationMessagePath", "/dev/termination-log"),
        (WITH_INIT, f"{POD}.initContainers.0.terminationMessagePolicy", "File"),
        (CLAIM, "spec.volumeMode", "Filesystem"),
        (resource("v1", "Secret", "key"), "type", "Opaque"),
        (STORAGE, "reclaimPolicy", "Delete"),
        (STORAGE, "volumeBindingMode", "Immediate"),
        (PRIORITY, "preemptionPolicy", "PreemptLowerPriority"),
    ],
    ids=named,
)
def test_writing_a_default_out_is_no_edit(is_refused, made, path, default):
    assert not is_refused(made, changed(made, path, default))


ACTIVE = {
    "apps/v1": ["DaemonSet", "Deployment", "StatefulSet"],
    "batch/v1": ["CronJob"],
    "networking.k8s.io/v1": ["Ingress", "IngressClass", "NetworkPolicy"],
    GATEWAY: ["Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute"],
    "cilium.io/v2": ["CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy"],
    "metallb.io/v1beta1": ["IPAddressPool", "L2Advertisement", "BGPAdvertisement", "BGPPeer"],
    "projectcalico.org/v3": ["IPPool"],
    "admissionregistration.k8s.io/v1": ["ValidatingWebhookConfiguration"],
}


@pytest.mark.parametrize(
    ("made", "count"),
    [
        *((resource(api, kind, "one"), 1) for api, kinds in ACTIVE.items() for kind in kinds),
        (resource("v1", "ConfigMap", "one"), 0),
        (service("kept", annotations={"helm.sh/resource-policy": "keep"}), 0),
    ],
    ids=named,
)
def test_what_goes_on_acting_is_left_behind(diff, made, count):
    run = diff(deployed(None, made), deployed(None), "--select", "object-left-behind")
    assert run.verdicts == ["note object-left-behind"] * count


def test_ports_of_a_shared_number_after_one_that_is_alone(diff):
    def dns(target):
        ports = [{"name": "metrics", "port": 9153}, {"name": "udp", "port": 53, "protocol": "UDP"}]
        return [service(ports=[*ports, {"name": "tcp", "port": 53, "targetPort": target}])]

    run = diff(dns(53), dns(1053), "--select", "shared-port-number-edited")
    assert run.verdicts == ["warning shared-port-number-edited"]
