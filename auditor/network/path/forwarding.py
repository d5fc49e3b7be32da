"""The steps that the nodes' configuration decides: picking an endpoint, and reaching its pod."""

from collections.abc import Iterator

from auditor.findings.breaks import Journey, Stage
from auditor.model import settings
from auditor.model.cluster import Cluster
from auditor.model.proxy import NODE_PORT_ADDRESSES
from auditor.network.forwarding import Dataplane
from auditor.network.node_agents import proxy_mode, proxy_removal, proxy_replacement
from auditor.network.path.hops import Hop, NodeState, State, Through


def hops(cluster: Cluster, journey: Journey) -> Iterator[Hop | Through]:
    # Other clients connect to a pod's own address.
    if not (journey.proxied or journey.service.headless):
        yield Through(Stage.NODE, [Dataplane.SERVICE_PROXY])
        yield from _service_proxy(cluster, journey)
    yield Through(Stage.FORWARDING, [Dataplane.POD_NETWORK])
    if plugin := cluster.setting(settings.NETWORK_PLUGIN):
        summary = f"{plugin.value} carries it to the pod; no setting in the input drops it"
        yield Hop(Stage.FORWARDING, State.OK, summary, plugin.at, fallback=True)
    else:
        yield Hop(Stage.FORWARDING, State.UNKNOWN, "the input has no network plugin", fallback=True)


def _service_proxy(cluster: Cluster, journey: Journey) -> Iterator[Hop]:
    mode = proxy_mode(cluster)
    if replacement := proxy_replacement(cluster):
        yield Hop(Stage.NODE, State.OK, "the network plugin picks an endpoint", replacement.at)
    elif removal := proxy_removal(cluster):
        summary = "kube-proxy is left out, and the input does not show what replaces it"
        yield Hop(Stage.NODE, State.UNKNOWN, summary, removal.at, fallback=True)
    elif mode:
        is_node_port = journey.from_outside and journey.service.type == "NodePort"
        limited = cluster.nodes if is_node_port and cluster.setting(NODE_PORT_ADDRESSES) else ()
        nodes = {node.name: NodeState(State.OK, "serves node ports") for node in limited}
        summary = f"kube-proxy picks an endpoint, in {mode.value} mode"
        yield Hop(Stage.NODE, State.OK, summary, mode.at, nodes=nodes)
