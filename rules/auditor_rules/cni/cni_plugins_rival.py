"""Two network plugins are installed, and neither is chained to the other.

Each writes its own file to `net.d`, and each node uses whichever sorts first. Pods that started
under one cannot reach those of the other, and their tunnels may claim the same port.

Remove one, with its file on each node. Manifests that merely lie side by side may be a choice, and
give a note.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.cni.choice import rival_networks


@rule("cni-plugins-rival", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    if found := rival_networks(cluster):
        one, other = found.one, found.other
        yield Finding(
            f"both {one.name} and {other.name} set up pods' networks,"
            " so pods of the one cannot reach those of the other",
            at=Label(other.at, f"installs {other.name}"),
            related=[Label(one.at, f"installs {one.name}")],
            help="remove one of them, or chain it to the other",
            level=None if found.together else Level.NOTE,
            assumption="both are applied, and no migration is under way",
        )
