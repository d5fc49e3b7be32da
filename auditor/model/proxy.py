"""kube-proxy and what replaces it; the metrics ports of the cluster's own components."""

from auditor.documents.fields import Field
from auditor.model.settings import Setting, Strength
from auditor.records import record


@record(eq=False)
class RequestedMode:
    """The mode that kube-proxy is started with, and whether the `NFTablesProxyMode` gate is set."""

    at: Field
    nftables_gate: bool = False


@record(eq=False)
class MetricsAddress:
    """Where a component listens: kube-proxy, kube-controller-manager, kube-scheduler or etcd."""

    component: str
    host: str
    port: int
    at: Field
    by: str
    strength: Strength = Strength.EXPLICIT


@record(eq=False)
class Scrape:
    """Something that connects to a component on the nodes' addresses."""

    component: str
    port: int
    at: Field
    by: str


# The ranges of node addresses that serve node ports, or `primary`; empty for the mode's default.
NODE_PORT_ADDRESSES = Setting[tuple[str, ...]]("nodePortAddresses")
LOCALHOST_NODE_PORTS = Setting[bool]("localhostNodePorts")
# Whether kube-proxy gives pods' connections to cluster IPs the address of their node.
MASQUERADE_ALL = Setting[bool]("masqueradeAll")
# Whether the network plugin carries out Services itself.
REPLACES_PROXY = Setting[bool]("kube-proxy replacement")
# Whether that plugin is given an address of the API server that works without any Service.
KNOWS_API_SERVER = Setting[bool]("the network plugin's API server address")
