"""An upgrade reaches the Kubernetes that deprecates kube-proxy's mode.

Kubernetes 1.35 deprecates `ipvs`, which is kubespray's default. It still works, but kube-proxy
warns of it on every node, and a later release will remove it.

Move to `nftables`, which needs Linux 5.13, or to `iptables`. Do so in a step of its own.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, change_rule, settings
from auditor.model.versions.kubernetes import IPVS_MODE_DEPRECATED
from auditor.network.change.versions import version_step
from auditor.network.node_agents import proxy_mode


@change_rule("proxy-mode-deprecated", level=Level.NOTE)
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    step = version_step(old, new, settings.KUBERNETES_VERSION)
    mode = proxy_mode(new)
    if step and step.brings(IPVS_MODE_DEPRECATED) and mode and mode.value == "ipvs":
        yield Finding(
            f"kube-proxy's mode `ipvs` is deprecated from Kubernetes {IPVS_MODE_DEPRECATED.first}",
            at=Label(mode.at, f"`{mode.by}` chooses it"),
            help="move to `nftables` or `iptables`, in a step of its own",
        )
