"""The FORWARD chain's policy is DROP, and nothing accepts pod traffic.

A NodePort then answers only on the node that runs the pod, and pods cannot reach other nodes.
Docker sets this policy when it is the one to turn on `ip_forward`; ufw sets it by default. ufw lets
ping through, so ping proves nothing. ufw's REJECT is a rule, and comes before flannel's accepts.

Let the network plugin add its accept rules, or accept the pod range as both source and destination.
Accepting only `-o flannel.1` is not enough. An accept in another nftables table does not override
the policy.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Claim,
    Clients,
    Cluster,
    Finding,
    Label,
    Level,
    NotChecked,
    Strength,
    rule,
    settings,
)
from auditor.model.cni import APPENDS_ACCEPTS
from auditor.model.lookup.gaps import nothing_of_kind
from auditor.model.settings import Accepts
from auditor.network.forwarding import Dataplane
from auditor.network.node_agents import proxy_mode
from auditor.network.node_dump.forwarding import shows_forwarding


@rule("forward-policy-drop", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    policy, claims = _drop_policy(cluster), cluster.claims(settings.FORWARD_ACCEPTS)
    if policy is None:
        return
    if not claims:
        remedy = "add its manifest or the kubespray inventory"
        gap = nothing_of_kind("CNI", "network plugin whose rules are known", remedy)
        what = "whether FORWARD lets pod traffic through"
        yield NotChecked("Setting/FORWARD", what, gap, policy.at, [Breaks(Dataplane.POD_NETWORK)])
    elif whole := _first(_current(claims), Accepts.POD_RANGE):
        # REJECT is no policy, so ufw makes it a rule, before the network plugin has started.
        appended = cluster.setting(APPENDS_ACCEPTS)
        if policy.at.text == "REJECT" and appended and appended.value:
            yield _accepted_too_late(policy, whole)
    elif partial := _first(claims, Accepts.POD_INTERFACES):
        # From the uplink into the tunnel, only kube-proxy's own iptables rules accept a packet.
        mode = proxy_mode(cluster)
        if mode and mode.value == "nftables":
            yield _node_ports_dropped(cluster, policy, partial, mode)
    elif nothing := _first(claims, Accepts.NOTHING):
        yield _all_dropped(cluster, policy, nothing)


def _first(claims: list[Claim[Accepts]], accepts: Accepts) -> Claim[Accepts] | None:
    return next((claim for claim in claims if claim.value is accepts), None)


def _drop_policy(cluster: Cluster) -> Claim[bool] | None:
    firewalls = cluster.claims(settings.FIREWALL_DROPS_FORWARD)
    # Docker leaves the policy alone if forwarding is on when it starts.
    switches = cluster.claims(settings.IP_FORWARD)
    on_at_boot = any(claim.value and claim.strength is not Strength.OBSERVED for claim in switches)
    dockers = [] if on_at_boot else cluster.claims(settings.DOCKER_DROPS_FORWARD)
    # What a dump shows outweighs what the configuration suggests.
    dropping = (claim for claim in (*firewalls, *dockers) if claim.value)
    return next((claim for claim in dropping if not shows_forwarding(cluster, claim.node)), None)


def _current(claims: list[Claim[Accepts]]) -> list[Claim[Accepts]]:
    """An installer's default gives way to a manifest that switches the rules off."""
    switched_off = any(c.value is Accepts.NOTHING and c.strength > Strength.DEFAULT for c in claims)
    return [claim for claim in claims if claim.strength > Strength.DEFAULT or not switched_off]


def _accepted_too_late(policy: Claim[bool], accepts: Claim[Accepts]) -> Finding:
    return Finding(
        f"pod traffic between nodes is rejected: {_sets(policy)},"
        f" and {accepts.by} appends its accepts behind that rule",
        at=Label(policy.at, _sets(policy)),
        related=[Label(accepts.at, "appends its rules")],
        help='set it to "ACCEPT" or "DROP"',
        unless=[_doubt(policy)],
        breaks=[Breaks(Dataplane.POD_NETWORK)],
    )


def _node_ports_dropped(
    cluster: Cluster, policy: Claim[bool], accepts: Claim[Accepts], mode: Claim[str]
) -> Finding:
    return Finding(
        f"node ports fail for pods on other nodes: {_sets(policy)},"
        " and kube-proxy's nftables mode adds no iptables rule to accept them",
        at=Label(policy.at, _sets(policy)),
        related=[
            Label(accepts.at, "accepts only pods' own traffic"),
            Label(mode.at, "nftables mode"),
        ],
        help=_remedy(cluster, policy),
        unless=[_doubt(policy)],
        breaks=[Breaks(Dataplane.POD_NETWORK, clients=Clients.OUTSIDE)],
    )


def _all_dropped(cluster: Cluster, policy: Claim[bool], accepts: Claim[Accepts]) -> Finding:
    labels = [Label(policy.at, _sets(policy)), Label(accepts.at, "accepts nothing")]
    # A firewall is fixed in its own file, unless someone switched the plugin's rules off.
    blames_policy = accepts.strength is Strength.DEFAULT and not _is_dockers(policy)
    at, other = labels if blames_policy else reversed(labels)
    return Finding(
        f"pod traffic between nodes is dropped: {_sets(policy)},"
        f" and with {accepts.by} nothing accepts it",
        at=at,
        related=[other],
        help=_remedy(cluster, policy),
        unless=[_doubt(policy)],
        breaks=[Breaks(Dataplane.POD_NETWORK)],
    )


def _is_dockers(policy: Claim[bool]) -> bool:
    return policy.setting is settings.DOCKER_DROPS_FORWARD


def _sets(policy: Claim[bool]) -> str:
    verdict = "REJECT" if policy.at.text == "REJECT" else "DROP"
    return f"{policy.by} sets the FORWARD policy to {verdict}"


def _remedy(cluster: Cluster, policy: Claim[bool]) -> str:
    ranges = cluster.setting(settings.POD_RANGES)
    pods = ranges.value[0] if ranges and ranges.value else "POD_RANGE"
    rules = " and ".join(f"`iptables -A FORWARD -{side} {pods} -j ACCEPT`" for side in "sd")
    if not _is_dockers(policy):
        rules += ", or set the policy to ACCEPT"
    return f"let the network plugin add its rules, or add {rules}"


def _doubt(policy: Claim[bool]) -> Assumes:
    if _is_dockers(policy):
        return Assumes("ip_forward is still 0 when Docker starts on the nodes")
    return Assumes("no other rule on the nodes accepts the pod range")
