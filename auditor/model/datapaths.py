"""How each network plugin moves pods' packets through a node."""

from collections.abc import Mapping

from msgspec import Struct, field

from auditor.model.cluster import Cluster


class Datapath(Struct, frozen=True, eq=False):
    """A fact about a network plugin, whether or not the cluster runs it.

    `name` is as in the setting `NETWORK_PLUGIN`. Of several that a dump shows, the first counts.
    """

    name: str
    parts: tuple[str, ...] = ()  # the plugins that it combines

    shares_bridge: bool = False  # the others route each pod, and need no bridge netfilter
    passes_forward: bool | None = None  # not so if it can forward in eBPF or Open vSwitch
    appends_accepts: bool = False  # to iptables' FORWARD chain
    opens_tunnel_port: bool = True  # in INPUT, before the rules that are loaded at boot
    goes_first: bool = False  # its CNI file is named so as to go before whatever it replaces
    uses_pod_cidrs: bool = False  # pods have addresses of their Node's podCIDR
    proxy_mode: str = ""  # the mode of kube-proxy that its own Service proxy resembles

    # What shows it in a dump.
    chains: tuple[str, ...] = ()
    comment: str = ""  # part of a comment on a rule below FORWARD
    device_prefix: str = ""  # of its tunnel devices and nftables tables
    backend_annotation: str = ""  # on a Node, naming the kind of tunnel

    pod_interface: str = ""  # ends in `*` if each pod's is named in the rules
    tunnel_device: str = ""
    # Devices whose MTU bounds what a pod can send to another node.
    limiting_devices: tuple[str, ...] = ()
    held_ports: tuple[int, ...] = ()  # TCP ports on which its agent listens on each node
    calls_api_service: bool = False  # its CNI binary does, with the runtime's environment
    vxlan_devices: Mapping[int, str] = field(default_factory=dict)  # by IP version
    # In these chains, the source of a rule that has this text is the pod range.
    pod_range_rules: Mapping[str, str] = field(default_factory=dict)
    # Where it enforces network policies. Chains are given by how their names start.
    policy_chains: tuple[str, ...] = ()
    policy_tables: tuple[str, ...] = ()


def datapath_of(cluster: Cluster, plugin: str) -> Datapath:
    known = (datapath for datapath in cluster.facts(Datapath) if datapath.name == plugin)
    return next(known, None) or Datapath(plugin)
