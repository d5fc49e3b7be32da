"""kube-proxy and what replaces it; the metrics ports of the cluster's own components."""

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.services import ServicePort
from auditor.model.settings import Setting, Strength

# The feature gates for nftables mode, and for node ports on localhost in it.
MODE_GATES = ("NFTablesProxyMode", "KubeProxyNFTablesLocalhostNodePorts")


class RequestedMode(Struct, frozen=True, eq=False):
    """The mode that kube-proxy is started with, and whether each of `MODE_GATES` is set."""

    at: Field
    nftables_gate: bool = False
    localhost_gate: bool = False


class MetricsAddress(Struct, frozen=True, eq=False):
    """Where a component listens: kube-proxy, kube-controller-manager, kube-scheduler or etcd."""

    component: str
    host: str
    port: int
    at: Field
    by: str
    strength: Strength = Strength.EXPLICIT


class Scrape(Struct, frozen=True, eq=False):
    """Something that connects to a component on the nodes' addresses."""

    component: str
    port: int
    at: Field
    by: str
    through: ServicePort | None = None


# What may stand for a range in `nodePortAddresses`. All but `primary` came with Kubernetes 1.37.
NODE_PORT_KEYWORDS = ("primary", "localhost", "all")
# The ranges of node addresses that serve node ports, or keywords; empty for the mode's default.
NODE_PORT_ADDRESSES = Setting[tuple[str, ...]]("nodePortAddresses")
LOCALHOST_NODE_PORTS = Setting[bool]("localhostNodePorts")
# Whether kube-proxy gives pods' connections to cluster IPs the address of their node.
MASQUERADE_ALL = Setting[bool]("masqueradeAll")
# Whether the network plugin carries out Services itself.
REPLACES_PROXY = Setting[bool]("kube-proxy replacement")
# Whether that plugin is given an address of the API server that works without any Service.
KNOWS_API_SERVER = Setting[bool]("the network plugin's API server address")
# That address. It answers before the plugin runs, and so without any announcement of the plugin's.
API_SERVER_HOST = Setting[str]("the API server's host")
