"""The FORWARD chain's policy is DROP, and nothing accepts pod traffic.

A NodePort then answers only on the node that runs the pod, and pods cannot reach other nodes.
Docker sets this policy when it is the one to turn on `ip_forward`; ufw sets it by default. ufw lets
ping through, so ping proves nothing. ufw's REJECT is a rule, and comes before flannel's accepts.

Let the network plugin add its accept rules, or accept the pod range as both source and destination.
Accepting only `-o flannel.1` is not enough. An accept in another nftables table does not override
the policy.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule, settings
from auditor.network.forwarding import Dropped, drop_policy, forward_verdict


@rule("forward-policy-drop", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    policy = drop_policy(cluster)
    verdict = policy and forward_verdict(cluster, policy)
    if policy and isinstance(verdict, Unknown):
        what = "whether FORWARD lets pod traffic through"
        yield NotChecked("Setting/FORWARD", what, verdict.gap, policy.at)
    elif isinstance(verdict, Dropped):
        yield _finding(cluster, verdict)


def _finding(cluster: Cluster, verdict: Dropped) -> Finding:
    policy, accepts = verdict.policy, verdict.accepts
    sets = f"{policy.by} sets the FORWARD policy to DROP"
    if policy.by == "ufw":
        sets = f"ufw's DEFAULT_FORWARD_POLICY is {policy.at.text}"
    dropper = Label(policy.at, sets)
    acceptor = Label(
        accepts.at, "accepts only pods' own traffic" if verdict.proxy else "accepts nothing"
    )
    if verdict.proxy:
        outcome = "node ports fail for pods on other nodes"
        cause = "kube-proxy's nftables mode adds no iptables rule to accept them"
        at, related = dropper, [acceptor, Label(verdict.proxy.at, "nftables mode")]
    elif verdict.too_late:
        outcome = "pod traffic between nodes is rejected"
        cause = f"{accepts.by} appends its accepts behind that rule"
        at, related = dropper, [Label(accepts.at, "appends its rules")]
    else:
        outcome, cause = (
            "pod traffic between nodes is dropped",
            f"with {accepts.by} nothing accepts it",
        )
        at, related = (dropper, [acceptor]) if verdict.blames_policy else (acceptor, [dropper])
    ranges = cluster.setting(settings.POD_RANGES)
    pods = ranges.value[0] if ranges and ranges.value else "POD_RANGE"
    rules = " and ".join(f"`iptables -A FORWARD -{side} {pods} -j ACCEPT`" for side in "sd")
    if policy.by == "ufw":
        rules += ', or set `DEFAULT_FORWARD_POLICY="ACCEPT"`'
    remedy = f"let the network plugin add its rules, or add {rules}"
    return Finding(
        f"{outcome}: {sets}, and {cause}",
        at=at,
        related=related,
        help='set it to "ACCEPT" or "DROP"' if verdict.too_late else remedy,
        assumption=(
            "ip_forward is still 0 when Docker starts on the nodes"
            if verdict.by_docker
            else "no rule outside these files accepts the pod range"
        ),
    )
