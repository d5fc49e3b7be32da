"""Another CNI configuration file sorts before that of the network plugin.

The container runtime loads only the first file of `net.d` by name. A file left over from an earlier
plugin, or the runtime's own bridge, then sets up every pod: pods stay in ContainerCreating, or get
addresses that no other node can reach.

Delete the earlier file on each node, and recreate the pods that started under it.
"""

from collections.abc import Iterator, Sequence

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, rule
from auditor.model.cni import CniFile, CniFolder, PodNetwork
from auditor.model.conventions import DELEGATING_PLUGINS
from auditor.model.datapaths import datapath_of
from auditor.network.forwarding import Dataplane

# Canal is flannel's overlay behind Calico's CNI binary.
_BINARIES = {"canal": ("calico", "flannel"), "kube-router": ("bridge",)}
_NO_NETWORK = ("loopback", "")
# What a runtime ships so that containers have some network.
_STOCK = ("bridge", "ptp")


@rule("cni-config-shadowed", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    networks = cluster.facts(PodNetwork)
    for folder in cluster.facts(CniFolder):
        winner, *others = folder.files
        loser = _shadowed(cluster, winner, others)
        if loser is None:
            continue
        installed = _installer(loser, networks)
        related = [Label(loser.at, "never loaded")]
        if installed:
            related.append(Label(installed.at, f"the cluster runs {installed.name}"))
        yield Finding(
            f"pods are set up by {winner.network}, not {loser.network}: {winner.name} sorts"
            f" before {loser.name}, and the runtime loads only the first",
            at=Label(winner.at, "this file wins"),
            related=related,
            help=f"delete {winner.name}, or whichever is left over",
            unless=[] if installed else [Assumes(f"the cluster is meant to use {loser.plugin}")],
            breaks=[Breaks(Dataplane.POD_NETWORK)],
        )


def _shadowed(cluster: Cluster, winner: CniFile, others: list[CniFile]) -> CniFile | None:
    """The later file that the cluster seems meant to use."""
    if winner.fault or not winner.plugin or winner.plugin in DELEGATING_PLUGINS:
        return None
    # A cluster's own network may be a plain bridge too.
    own = (file for file in others if not file.shipped_with and file.plugin not in _NO_NETWORK)
    if winner.shipped_with and (bridge := next(own, None)) and bridge.plugin in _STOCK:
        return bridge
    networks, is_meant = cluster.facts(PodNetwork), datapath_of(cluster, winner.plugin).goes_first
    if _installer(winner, networks) or (is_meant and not networks):
        return None
    losers = (file for file in others if file.plugin not in (winner.plugin, *_NO_NETWORK))
    if networks:
        return next((file for file in losers if _installer(file, networks)), None)
    return next((file for file in losers if file.plugin not in _STOCK), None)


def _installer(file: CniFile, networks: Sequence[PodNetwork]) -> PodNetwork | None:
    return next((n for n in networks if file.plugin in _BINARIES.get(n.name, (n.name,))), None)
