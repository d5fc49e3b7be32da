"""What differs between releases of kubespray, beyond the defaults and assertions in releases.json.

It also holds what kubespray's variables depend on in the releases of MetalLB, Cilium and etcd.
"""

from auditor.model.versions import Product
from auditor.model.versions.kubernetes import KUBERNETES

KUBESPRAY = Product("kubespray")

EVERY_KNOWN_RELEASE = KUBESPRAY.since("2.16")
VERSIONS_START_WITH_V = KUBESPRAY.before("2.28")
LEADING_V_ASSERTED = KUBESPRAY.since("2.28", until="2.29")

# The form of variables
ADMISSION_PLUGINS_ASSERTED = KUBESPRAY.since("2.21", until="2.28")
INSECURE_REGISTRIES_MAPPED = KUBESPRAY.since("2.18.2", until="2.23")
CRIO_REGISTRIES_DESCRIBED = KUBESPRAY.since("2.19")
EXTERNAL_PROVIDER_ASSERTED = KUBESPRAY.since("2.27")
REGISTRY_MIRRORS_LISTED = KUBESPRAY.since("2.23")
KUBEADM_PATCHES_INLINE = KUBESPRAY.since("2.27")
KUBELET_FLAGS_ARE_LIST = KUBESPRAY.since("2.27")

# Hosts
ANSIBLE_HOST_REQUIRED = KUBESPRAY.since("2.20", until="2.21")  # of the control plane
DOCKER_THROUGH_CRI = KUBESPRAY.since("2.20")
RESERVATIONS_NEED_SWITCH = KUBESPRAY.since("2.21", until="2.26")
OPEN_FILES_LIMITED = KUBESPRAY.since("2.21")
CRIO_RUNS_CRUN = KUBESPRAY.since("2.27")
NO_NODE_TOKENS = KUBESPRAY.since("2.27")
CRIO_DROPS_CAPABILITIES = KUBESPRAY.since("2.28")
HOSTS_FILE_LEFT_ALONE = KUBESPRAY.since("2.29")
BALANCER_NAME_DROPPED = KUBESPRAY.since("2.30")
UNPACKED_LAYERS_KEPT = KUBESPRAY.since("2.30")  # with its containerd, 2.1 or later
ETCD_STEP_ASSERTED = KUBESPRAY.since("2.31")
BRINGS_ETCD_3_6 = KUBERNETES.since("1.35")
# The oldest Python that a release's Ansible runs on the hosts.
HOST_PYTHONS = {"3.7": KUBESPRAY.since("2.29"), "3.8": KUBESPRAY.since("2.31")}

# Groups
WORKERS_REQUIRED = KUBESPRAY.before("2.25.1")
CLUSTER_GROUP_FILLED = KUBESPRAY.since("2.27")  # from the node groups, by their new names only
CONTROL_PLANE_COUNTS_AS_ETCD = KUBESPRAY.since("2.28")  # if kubeadm runs etcd, without that group

# Network plugins
CALICO_NODE_BLOCKS_ASSERTED = KUBESPRAY.before("2.13")
CALICO_BPF_REPLACES_PROXY = KUBESPRAY.since("2.18")
CALICO_SETTINGS_ASSERTED = KUBESPRAY.since("2.19")
CALICO_PEERS_KEEP_NAT = KUBESPRAY.since("2.20")
CALICO_HOST_LOCAL_IS_BOOLEAN = KUBESPRAY.since("2.23.2")
CALICO_CLUSTER_ID_ASSERTED = KUBESPRAY.since("2.25")
CILIUM_SETTINGS_ASSERTED = KUBESPRAY.since("2.19")
CILIUM_WITHOUT_PROBE = KUBESPRAY.since("2.22")  # Cilium 1.13
CILIUM_HUBBLE_BUFFER_ASSERTED = KUBESPRAY.since("2.26")
CILIUM_REPLACEMENT_MAY_BE_BOOLEAN = KUBESPRAY.since("2.27")
CILIUM_FROM_CHART = KUBESPRAY.since("2.28")
CILIUM_GIVEN_API_SERVER = KUBESPRAY.since("2.30")
CILIUM_LIMITS_APPLIED = KUBESPRAY.since("2.31")
CUSTOM_CNI = KUBESPRAY.since("2.22")
ADDRESS_FAMILY_SWITCHES = KUBESPRAY.since("2.28")  # `ipv4_stack` and `ipv6_stack`

# Load balancers
KUBE_VIP_ASSERTS_STRICT_ARP = KUBESPRAY.since("2.20")
METALLB_FROM_IP_RANGE = KUBESPRAY.before("2.22")  # written to MetalLB's ConfigMap
METALLB_FROM_CONFIG = KUBESPRAY.since("2.22")  # `metallb_config`, written as custom resources
METALLB_ALWAYS_AVOIDS_BUGGY_IPS = KUBESPRAY.since("2.22", until="2.24")

# What it installs
REGISTRY_WITHOUT_PROXY = KUBESPRAY.since("2.18")
CERT_MANAGER_SERVES_ONLY_V1 = KUBESPRAY.since("2.19")  # 1.8
VOLUME_PROVISIONER_ON_WORKERS = KUBESPRAY.since("2.19")
DNS_CACHE_LABEL_HAS_DASHES = KUBESPRAY.since("2.22")
INGRESS_NEEDS_CLASS = KUBESPRAY.since("2.17")  # ingress-nginx 1.0
INGRESS_SNIPPETS_OFF = KUBESPRAY.since("2.24")  # 1.9
INGRESS_VALIDATES_STRICTLY = KUBESPRAY.since("2.27")  # 1.12
COREDNS_RUNS_ANYWHERE = KUBESPRAY.since("2.29")
ETCD_READY_FOR_3_6 = Product("etcd").since("3.5.26")
ETCD_WITHOUT_V2_STORE = Product("etcd").since("3.6")
METALLB_READS_RESOURCES = Product("MetalLB").since("0.13")
CILIUM_REPLACEMENT_MUST_BE_BOOLEAN = Product("Cilium").since("1.16")
