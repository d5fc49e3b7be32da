"""What differs between releases of kubespray, beyond what releases.json and actions.toml say.

It also holds what kubespray's variables depend on in the releases of MetalLB, Cilium and etcd.
"""

from auditor.model.versions import Product

KUBESPRAY = Product("kubespray")

EVERY_KNOWN_RELEASE = KUBESPRAY.since("2.16")
VERSIONS_START_WITH_V = KUBESPRAY.before("2.28")
LEADING_V_ASSERTED = KUBESPRAY.since("2.28", until="2.29")

# The form of variables
ADMISSION_PLUGINS_ASSERTED = KUBESPRAY.since("2.21", until="2.28")
INSECURE_REGISTRIES_MAPPED = KUBESPRAY.since("2.18.2", until="2.23")
CRIO_REGISTRIES_DESCRIBED = KUBESPRAY.since("2.19")
EXTERNAL_PROVIDER_ASSERTED = KUBESPRAY.since("2.27")
KUBEADM_PATCHES_INLINE = KUBESPRAY.since("2.27")
KUBELET_FLAGS_ARE_LIST = KUBESPRAY.since("2.27")

# Hosts
ANSIBLE_HOST_REQUIRED = KUBESPRAY.since("2.20", until="2.21")  # of the control plane
ETCD_STEP_ASSERTED = KUBESPRAY.since("2.31")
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
CALICO_CLUSTER_ID_ASSERTED = KUBESPRAY.since("2.25")
CILIUM_SETTINGS_ASSERTED = KUBESPRAY.since("2.19")
CILIUM_HUBBLE_BUFFER_ASSERTED = KUBESPRAY.since("2.26")
CILIUM_REPLACEMENT_MAY_BE_BOOLEAN = KUBESPRAY.since("2.27")
CILIUM_FROM_CHART = KUBESPRAY.since("2.28")
CUSTOM_CNI = KUBESPRAY.since("2.22")
ADDRESS_FAMILY_SWITCHES = KUBESPRAY.since("2.28")  # `ipv4_stack` and `ipv6_stack`

# Load balancers
KUBE_VIP_ASSERTS_STRICT_ARP = KUBESPRAY.since("2.20")
METALLB_FROM_IP_RANGE = KUBESPRAY.before("2.22")  # written to MetalLB's ConfigMap
METALLB_FROM_CONFIG = KUBESPRAY.since("2.22")  # `metallb_config`, written as custom resources
METALLB_ALWAYS_AVOIDS_BUGGY_IPS = KUBESPRAY.since("2.22", until="2.24")

# What it installs
DNS_CACHE_LABEL_HAS_DASHES = KUBESPRAY.since("2.22")
ETCD_READY_FOR_3_6 = Product("etcd").since("3.5.26")
ETCD_WITHOUT_V2_STORE = Product("etcd").since("3.6")
METALLB_READS_RESOURCES = Product("MetalLB").since("0.13")
CILIUM_REPLACEMENT_MUST_BE_BOOLEAN = Product("Cilium").since("1.16")
