"""Cluster settings, and the claims that sources make about them.

Rules read settings and never an installer's variables, so one rule serves every installer.
"""

from enum import Enum, IntEnum, auto
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.addresses import Network
from auditor.model.versions import Version

T = TypeVar("T")


class Strength(IntEnum):
    """Of several claims, the strongest is believed."""

    DEFAULT = auto()
    EXPLICIT = auto()
    OBSERVED = auto()
    FORCED = auto()  # by a flag or the config file


class Setting(Struct, Generic[T], frozen=True):
    name: str

    def claim(
        self,
        value: T,
        at: Field,
        by: str,
        strength: Strength = Strength.EXPLICIT,
        node: str | None = None,
    ) -> "Claim[T]":
        return Claim(self, value, at, by, strength, node)


class Claim(Struct, Generic[T], frozen=True, eq=False):
    """`by` names what states the value, in the user's words: `enable_nodelocaldns`.

    For a default, `at` is the nearest line: where the user would write it, or what implies it.
    `overrides` are lines of the same source that say otherwise, and lose.
    """

    setting: Setting[T]
    value: T
    at: Field
    by: str
    strength: Strength = Strength.EXPLICIT
    node: str | None = None
    overrides: tuple[Field, ...] = ()


class Accepts(Enum):
    """Which forwarded packets a component adds ACCEPT rules for."""

    NOTHING = auto()
    POD_INTERFACES = auto()
    POD_RANGE = auto()


KUBERNETES_VERSION = Setting[Version]("Kubernetes")
KUBESPRAY_VERSION = Setting[Version]("kubespray")
METALLB_VERSION = Setting[Version]("MetalLB")

POD_RANGES = Setting[tuple[Network, ...]]("pod range")
SERVICE_RANGES = Setting[tuple[Network, ...]]("service range")
NETWORK_PLUGIN = Setting[str]("network plugin")  # lower case: calico, canal, flannel, cilium
PROXY_MODE = Setting[str]("kube-proxy mode")  # iptables, ipvs, nftables, or none
STRICT_ARP = Setting[bool]("strict ARP")

CLUSTER_DOMAIN = Setting[str]("cluster domain")
# The resolvers that the kubelet hands to pods, in order, each with its own position.
CLUSTER_DNS = Setting[tuple[Field, ...]]("clusterDNS")
# Addresses at which an installer creates a DNS Service; empty if it creates none.
DNS_SERVICE_ADDRESSES = Setting[tuple[str, ...]]("DNS Service address")
# Resolvers outside the cluster that the user chose on purpose.
EXTERNAL_DNS_ADDRESSES = Setting[tuple[str, ...]]("external DNS address")
# Addresses on which an installer runs the node-local cache; empty if it is switched off.
DNS_CACHE_ADDRESSES = Setting[tuple[str, ...]]("node-local DNS cache")
# The address of a resolver on each node, to which the cluster's DNS forwards.
HOST_RESOLVER = Setting[str]("the nodes' own resolver")

# The level that is enforced in a namespace without a label, and the namespaces that are exempt.
POD_SECURITY = Setting[str]("default Pod Security level")
POD_SECURITY_EXEMPT = Setting[tuple[str, ...]]("exemptions from Pod Security")

STRICT_RP_FILTER = Setting[bool]("net.ipv4.conf.all.rp_filter")
IP_FORWARD = Setting[bool]("net.ipv4.ip_forward")
IPV6_FORWARD = Setting[bool]("net.ipv6.conf.all.forwarding")
BRIDGE_NETFILTER = Setting[bool]("net.bridge.bridge-nf-call-iptables")
# Whether br_netfilter, without which the setting above does not exist, is loaded at boot.
BRIDGE_MODULE = Setting[bool]("br_netfilter")
# Whether Docker sets the FORWARD policy to DROP, should it be the one to turn forwarding on.
DOCKER_DROPS_FORWARD = Setting[bool]("Docker's FORWARD policy")
FIREWALL_DROPS_FORWARD = Setting[bool]("the host firewall's FORWARD policy")
FORWARD_ACCEPTS = Setting[Accepts]("accept rules for pod traffic")
