"""The pods, Services and classes that installers and clouds put into a cluster."""

from collections.abc import Iterator

from auditor.api import Cluster, Gap, hookimpl

_REASON = "the cluster's installer makes them"
_REMEDY = "add `kubectl get pods,services -n kube-system -o yaml`"
_CLASSES = {
    "IngressClass": ("gce", "gce-*", "openshift-default", "webapprouting.kubernetes.azure.com"),
    "GatewayClass": ("gke-l7-*", "istio", "istio-*", "azure-alb-*"),
}
_LABEL_KEYS = ("component", "k8s-app")
_DNS_LABELS = ("k8s-app=kube-dns", "k8s-app=coredns")
_SYSTEM_LABELS = (
    *_DNS_LABELS,
    *(f"k8s-app={name}" for name in ("kube-proxy", "metrics-server")),
    *(
        f"{key}={name}"
        for key in _LABEL_KEYS
        for name in ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
    ),
)


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Gap]:
    shown = {f"{key}={w.labels.get(key)}" for w in cluster.workloads for key in _LABEL_KEYS}
    # Installers give the DNS pods one label or the other.
    if has_dns := shown.intersection(_DNS_LABELS):
        shown.update(_DNS_LABELS)
    yield Gap(
        "Namespace/kube-system",
        _REASON,
        _REMEDY,
        namespace="kube-system",
        names=("kube-dns", "metrics-server", *(() if has_dns else ("coredns",))),
        labels=tuple(label for label in _SYSTEM_LABELS if label not in shown),
        listed=False,
        usual=True,
    )
    yield Gap(
        "Service/default/kubernetes",
        _REASON,
        kinds=frozenset({"Service"}),
        namespace="default",
        names=("kubernetes",),
        listed=False,
    )
    for kind, names in _CLASSES.items():
        reason = "its platform or controller registers the class"
        kinds = frozenset({kind})
        yield Gap(f"Missing/{kind}", reason, kinds=kinds, names=names, listed=False, advisory=True)
