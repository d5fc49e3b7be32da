"""Asks the model of a node's rules about one connection."""

from auditor.api import Cluster, Service
from auditor.network.node_dump.delivery import Delivery
from auditor.network.node_dump.flows import Fate, Flow, Leg, Passage, worst
from auditor.network.node_dump.forwarding import node_forwarding
from auditor.network.node_dump.frontends import Frontend, frontends
from auditor.network.node_dump.staleness import service_proxies
from auditor_rules.forward.forward_chain_drops import accept_commands

# The order of flows in the tables of expected fates.
COLUMNS = (
    Flow.NODE_PORT_SAME_NODE,
    Flow.NODE_PORT_OTHER_NODE,
    Flow.NODE_PORT_LOCAL,
    Flow.POD_TO_SAME_NODE,
    Flow.POD_TO_OTHER_NODE,
    Flow.POD_TO_OUTSIDE,
)


def flow_fate(
    cluster: Cluster, flow: Flow, entry: str, pod_node: str | None = None, version: int = 4
) -> Passage:
    """What becomes of a flow that enters or starts at one node, for a pod on `pod_node`."""
    legs = [(entry, Leg(flow))]
    if flow.crosses_nodes:
        legs.append((pod_node or "", Leg(flow, arriving=True)))
    passages = []
    for name, leg in legs:
        families = node_forwarding(cluster).get(name, ())
        shown = (n.passages.get(leg) for n in families if n.forwarder.wiring.version == version)
        passages.append(next(shown, None) or Passage(Fate.UNKNOWN))
    return worst(passages)


def fix_commands(cluster: Cluster, node: str) -> list[str]:
    """What to run on a node, as root, so that it drops none of the flows."""
    families = node_forwarding(cluster).get(node, ())
    return [command for family in families for command in accept_commands(family.forwarder)]


def deliveries(cluster: Cluster, service: Service, node: str) -> dict[Frontend, Delivery]:
    """What a node does with a client from outside at each of a Service's addresses and ports."""
    proxy = service_proxies(cluster).get(node)
    return (
        {frontend: proxy.deliver(frontend) for frontend in frontends(cluster).get(service, ())}
        if proxy
        else {}
    )
