"""What differs between releases of Kubernetes."""

from auditor.model.versions import Product, Version

KUBERNETES = Product("Kubernetes")

# The API server
MIXED_PROTOCOL_LOAD_BALANCERS = KUBERNETES.since("1.24")  # KEP-1435
AFFINITY_VALUES_VALIDATED = KUBERNETES.since("1.33")
SERVICE_RANGE_BITMAP = KUBERNETES.before("1.34")  # KEP-1880 replaces this allocator
TOLERATIONS_MAY_COMPARE = KUBERNETES.since("1.35")  # KEP-5471, behind a feature gate
SERVICE_NAMES_START_WITH_LETTER = KUBERNETES.before("1.36")  # KEP-5311

# By API version, or by that and a kind: those that were gone before the oldest schema.
REMOVED_APIS = {
    **dict.fromkeys(
        ("apps/v1beta1", "apps/v1beta2", "extensions/v1beta1"), KUBERNETES.since("1.16")
    ),
    "batch/v2alpha1": KUBERNETES.since("1.21"),
    "extensions/v1beta1 Ingress": KUBERNETES.since("1.22"),
    **{
        f"{group}.k8s.io/v1beta1": KUBERNETES.since("1.22")
        for group in (
            *("admissionregistration", "apiextensions", "apiregistration", "certificates"),
            *("coordination", "networking", "rbac.authorization", "scheduling", "storage"),
        )
    },
    **{
        f"{group}/v1beta1": KUBERNETES.since("1.25")
        for group in ("batch", "policy", "discovery.k8s.io", "events.k8s.io", "node.k8s.io")
    },
    "autoscaling/v2beta1": KUBERNETES.since("1.25"),
    "autoscaling/v2beta2": KUBERNETES.since("1.26"),
}

# Controllers
UNREADY_ANNOTATION_IGNORED = KUBERNETES.since("1.21")
SIDECAR_PORTS = KUBERNETES.since("1.33")  # KEP-753

# The kubelet and kube-proxy
CNI_VERSION_REQUIRED = KUBERNETES.since("1.16", until="1.19")
IPVS_LOCAL_BINDS_PODS = KUBERNETES.before("1.22")  # to their own node's endpoints
USERSPACE_MODE_REMOVED = KUBERNETES.since("1.26")
LOAD_BALANCER_IP_MODE = KUBERNETES.since("1.30")  # KEP-1860
NFTABLES_MODE = KUBERNETES.since("1.29")  # KEP-3866
NFTABLES_MODE_GATED = KUBERNETES.since("1.29", until="1.31")
KERNEL_4_19_REQUIRED = KUBERNETES.since("1.32")  # by kubeadm's preflight check
OLDEST_KERNEL = Version(4, 19)
IPVS_MODE_DEPRECATED = KUBERNETES.since("1.35")  # KEP-5495

# The labels and taints that kubeadm gives the control plane (KEP-2067)
CONTROL_PLANE_LABEL = KUBERNETES.since("1.20")
CONTROL_PLANE_EXCLUDED_FROM_BALANCERS = KUBERNETES.since("1.21")
MASTER_ROLE_RENAMED = KUBERNETES.since("1.24")
