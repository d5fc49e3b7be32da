"""Another CNI configuration file sorts before that of the network plugin.

The container runtime loads only the first file of `net.d` by name. A file left over from an earlier
plugin, or the runtime's own bridge, then sets up every pod: pods stay in ContainerCreating, or get
addresses that no other node can reach.

Delete the earlier file on each node, and recreate the pods that started under it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.cni.choice import shadowed_files


@rule("cni-config-shadowed", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in shadowed_files(cluster):
        winner, loser, installed = found.winner, found.loser, found.installed
        related = [Label(loser.at, "never loaded")]
        if installed:
            related.append(Label(installed.at, f"the cluster runs {installed.name}"))
        yield Finding(
            f"pods are set up by {winner.network}, not {loser.network}: {winner.name} sorts"
            f" before {loser.name}, and the runtime loads only the first",
            at=Label(winner.at, "this file wins"),
            related=related,
            help=f"delete {winner.name}, or whichever is left over",
            level=None if installed else Level.WARNING,
            assumption="" if installed else f"the cluster is meant to use {loser.plugin}",
        )
