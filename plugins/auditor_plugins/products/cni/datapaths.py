"""What the common network plugins do on a node, and how their rules and devices are named."""

from msgspec.structs import replace

from auditor.model.datapaths import Datapath

# flannel masquerades what its network sends to anything but multicast addresses.
_NOT_MULTICAST = "! -d 224.0.0.0/4"
_FLANNEL = Datapath(
    "flannel",
    opens_tunnel_port=False,
    shares_bridge=True,
    passes_forward=True,
    appends_accepts=True,
    uses_pod_cidrs=True,
    chains=("FLANNEL-FWD", "FLANNEL-POSTRTG"),
    device_prefix="flannel",
    backend_annotation="flannel.alpha.coreos.com/backend-type",
    pod_interface="cni0",
    limiting_devices=("flannel.1", "flannel-v6.1", "flannel-wg"),
    vxlan_devices={4: "flannel.1", 6: "flannel-v6.1"},
    pod_range_rules={
        "FLANNEL-POSTRTG": _NOT_MULTICAST,
        "POSTROUTING": _NOT_MULTICAST,
        "FLANNEL-FWD": "",
    },
)

DATAPATHS = (
    # Its programs set marks, on which its rules in FORWARD then rely.
    Datapath("Calico in eBPF mode", passes_forward=False, comment="BPF"),
    Datapath(
        "cilium",
        goes_first=True,
        passes_forward=False,
        chains=("CILIUM_FORWARD",),
        pod_interface="lxc0",
        tunnel_device="cilium_host",
        held_ports=(4240,),
    ),
    Datapath(
        "calico",
        passes_forward=True,
        appends_accepts=True,
        chains=("cali-FORWARD",),
        pod_interface="cali*",
        limiting_devices=("vxlan.calico", "vxlan-v6.calico", "tunl0", "wireguard.cali"),
        held_ports=(9099,),
        calls_api_service=True,
        policy_chains=("cali-",),
        policy_tables=("calico",),
    ),
    _FLANNEL,
    replace(
        _FLANNEL,
        name="canal",
        opens_tunnel_port=True,
        parts=("calico", "flannel"),
        shares_bridge=False,
        pod_interface="cali*",
        calls_api_service=True,
    ),
    Datapath("bridge", shares_bridge=True, passes_forward=True),
    Datapath("ptp", passes_forward=True),
    Datapath(
        "kube-router",
        shares_bridge=True,
        proxy_mode="ipvs",
        policy_chains=("KUBE-POD-FW-", "KUBE-NWPLCY-"),
    ),
    Datapath("weave", shares_bridge=True, policy_chains=("WEAVE-NPC",)),
    Datapath("azure-vnet", policy_chains=("AZURE-NPM",)),
    Datapath("kindnet", policy_tables=("kube-network-policies", "kindnet-network-policies")),
    *(
        Datapath(name, passes_forward=False)
        for name in ("antrea", "kube-ovn", "ovn", "ovn-k8s-cni-overlay")
    ),
)
