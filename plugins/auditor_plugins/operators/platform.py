"""The pods and Services that every installer or cloud puts into a cluster."""

from collections.abc import Iterator

from auditor.api import Cluster, Gap

_REASON = "the cluster's installer makes them"
_REMEDY = "add `kubectl get pods,services -n kube-system -o yaml`"
_SYSTEM_LABELS = (
    *(f"k8s-app={name}" for name in ("kube-dns", "coredns", "kube-proxy", "metrics-server")),
    *(
        f"{key}={name}"
        for key in ("component", "k8s-app")
        for name in ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
    ),
)


def platform_gaps(cluster: Cluster) -> Iterator[Gap]:
    shown = {f"{key}={value}" for w in cluster.workloads for key, value in w.labels.items()}
    yield Gap(
        "Namespace/kube-system",
        _REASON,
        _REMEDY,
        namespace="kube-system",
        names=("kube-dns", "metrics-server"),
        labels=tuple(label for label in _SYSTEM_LABELS if label not in shown),
        listed=False,
    )
    yield Gap(
        "Service/default/kubernetes",
        _REASON,
        kinds=frozenset({"Service"}),
        namespace="default",
        names=("kubernetes",),
        listed=False,
    )
