"""A network setting of the whole cluster changes under running pods.

The pod and service ranges, the DNS address and domain, the network plugin, its encapsulation and
kube-proxy's mode are each built into pods, Services or nodes when those are made. Applying a new
value leaves the cluster half on each, which shows as traffic that fails only between some pods.

Each needs a migration of its own; the finding names the main step. A range that only grows, and a
value that a dump shows to be running already, are not reported.
"""

from collections.abc import Callable, Iterator
from typing import Any

from auditor.api import (
    Assumes,
    Claim,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    OldLabel,
    Setting,
    Strength,
    change_rule,
    settings,
)
from auditor.model.addresses import Network
from auditor.model.addressing import ENCAPSULATION
from auditor.network.change.versions import configured

_RESTART_PODS = "keep the old one served until every pod has been recreated"
_EFFECTS: dict[Setting[Any], tuple[str, str]] = {
    settings.SERVICE_RANGES: (
        "existing Services keep addresses outside it",
        "recreate every Service, and reissue the API server's certificate",
    ),
    settings.POD_RANGES: (
        "nodes and pods keep addresses outside it",
        "drain and re-register each node, or migrate the network plugin's pools",
    ),
    settings.DNS_SERVICE_ADDRESSES: ("running pods keep asking the old one", _RESTART_PODS),
    settings.CLUSTER_DNS: ("running pods keep asking the old one", _RESTART_PODS),
    settings.CLUSTER_DOMAIN: ("running pods keep searching the old one", _RESTART_PODS),
    settings.NETWORK_PLUGIN: (
        "running pods stay on the old network",
        "migrate node by node, removing the old plugin's files and devices",
    ),
    ENCAPSULATION: (
        "traffic between nodes is cut until all agree",
        "let the new protocol through every firewall first, and migrate as the plugin advises",
    ),
    settings.PROXY_MODE: (
        "the old mode's rules stay on the nodes",
        "drain and reboot each node, or run `kube-proxy --cleanup` on it",
    ),
}


@change_rule("cluster-setting-changes", level=Level.WARNING)
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    releases = [side.setting(settings.KUBESPRAY_VERSION) for side in (old, new)]
    new_release = len({claim and claim.value for claim in releases}) > 1
    changed: set[Setting[Any]] = set()
    for setting, is_harmless, causes in _WATCHED:
        change = _change(old, new, setting, is_harmless)
        if change and changed.isdisjoint(causes):
            changed.add(setting)
            before, after = change
            # A default that moves with its installer's release is left to that installer's rules.
            if not (new_release and _is_default(old, before) and _is_default(new, after)):
                yield _finding(before, after)


def _finding(before: Claim[Any], after: Claim[Any]) -> Finding:
    effect, remedy = _EFFECTS[after.setting]
    is_written = before.strength is not Strength.DEFAULT
    return Finding(
        f"the {after.setting.name} changes from {_text(before)} to {_text(after)}: {effect}",
        at=Label(after.at, f"{after.by} gives {_text(after)}"),
        related=[OldLabel(before.at, f"{before.by} gave {_text(before)}")] * is_written,
        help=remedy,
        unless=[Assumes("the cluster is running, and is not built anew")],
    )


def _is_default(cluster: Cluster, claim: Claim[Any]) -> bool:
    """An object that was rendered from a default repeats it as if it were stated."""
    alike = (other for other in cluster.claims(claim.setting) if _same(other, claim))
    return any(other.strength is Strength.DEFAULT for other in alike)


def _change(
    old: Cluster, new: Cluster, setting: Setting[Any], is_harmless: Callable[[Any, Any], bool]
) -> tuple[Claim[Any], Claim[Any]] | None:
    earlier, later = configured(old, setting), configured(new, setting)
    if not (earlier and later):
        return None
    before = earlier[0]
    later = [claim for claim in later if claim.by == before.by] or later
    later = [claim for claim in later if claim.node == before.node] or later
    if any(is_harmless(before, claim) for claim in later):
        return None
    # The files may only be catching up with what a dump shows.
    running = [claim for claim in old.claims(setting) if claim.strength is Strength.OBSERVED]
    return None if any(_same(claim, later[0]) for claim in running) else (before, later[0])


def _text(claim: Claim[Any]) -> str:
    parts = claim.value if isinstance(claim.value, tuple) else (claim.value,)
    return ", ".join(p.text if isinstance(p, Field) else str(p) for p in parts) or "none"


def _same(before: Claim[Any], after: Claim[Any]) -> bool:
    return _text(before) == _text(after)


def _still_holds(before: Claim[tuple[Network, ...]], after: Claim[tuple[Network, ...]]) -> bool:
    def within(old: Network, new: Network) -> bool:
        ends = old.network_address, old.broadcast_address
        return all(end in new for end in ends)

    return all(any(within(old, new) for new in after.value) for old in before.value)


def _still_served(before: Claim[tuple[str, ...]], after: Claim[tuple[str, ...]]) -> bool:
    return set(before.value) <= set(after.value)


# With the test for a harmless difference, and the settings whose change explains this one's.
_WATCHED: tuple[tuple[Setting[Any], Callable[[Any, Any], bool], tuple[Setting[Any], ...]], ...] = (
    (settings.SERVICE_RANGES, _still_holds, ()),
    (settings.POD_RANGES, _still_holds, ()),
    (settings.DNS_SERVICE_ADDRESSES, _still_served, (settings.SERVICE_RANGES,)),
    (settings.CLUSTER_DNS, _same, (settings.SERVICE_RANGES, settings.DNS_SERVICE_ADDRESSES)),
    (settings.CLUSTER_DOMAIN, _same, ()),
    (settings.NETWORK_PLUGIN, _same, ()),
    (ENCAPSULATION, _same, (settings.NETWORK_PLUGIN,)),
    (settings.PROXY_MODE, _same, ()),
)
