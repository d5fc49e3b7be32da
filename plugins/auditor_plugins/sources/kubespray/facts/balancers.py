"""MetalLB, kube-vip and Cilium's pools, as kubespray's variables configure them."""

from collections.abc import Iterator

from auditor.api import AddressPool, BalancerInstance, Field, Gap, settings
from auditor.network.load_balancer.reading import block_entries
from auditor.sources.ansible.literals import to_bool
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.facts import announcements
from auditor_plugins.sources.kubespray.facts.announcements import CILIUM, METALLB
from auditor_plugins.sources.kubespray.facts.network import version_claim
from auditor_plugins.sources.kubespray.facts.reading import Hidden, Reading, attempt
from auditor_plugins.sources.kubespray.inventory import uses_metallb_config

_ANNOUNCING_KINDS = frozenset({"L2Advertisement", "BGPAdvertisement", "BGPPeer", "Community"})


def metallb_facts(reading: Reading, rendered: bool) -> Iterator[object]:
    """Once it is `rendered`, its objects describe the pools, and the variables must not as well."""
    try:
        if (enabled := reading["metallb_enabled"]).value:
            yield from attempt(announcements.strict_arp_check, reading, METALLB, enabled.field)
            yield from attempt(version_claim, reading, "metallb_version", settings.METALLB_VERSION)
            if not rendered:
                yield from _metallb_configuration(reading, enabled.field)
    except Hidden:
        reason = "the inventory's MetalLB variables cannot be read"
        yield _gap(reading, reason, _ANNOUNCING_KINDS | {"IPAddressPool"})


def other_balancer_facts(reading: Reading) -> Iterator[object]:
    yield from attempt(announcements.kube_vip, reading)
    yield from attempt(_cilium_pools, reading)
    yield from announcements.by_network_plugin(reading)


def _metallb_configuration(reading: Reading, enabled: Field) -> Iterator[object]:
    name = "metallb_loadbalancer_class"
    served = reading[name].field if reading.inventory.may_read(name) else None
    class_at = served if served and served.text else None
    yield BalancerInstance(METALLB, enabled, "", served.text if served else "", True, class_at)
    if uses_metallb_config(reading.inventory):
        config = reading["metallb_config"].field
        yield from _configured_pools(reading, config)
        yield from announcements.configured_advertisements(reading, config)
        yield from attempt(announcements.metallb_speaker, reading, config)
    else:
        yield from _legacy_pools(reading)
        yield from announcements.legacy_peers(reading)
        yield from attempt(announcements.metallb_speaker, reading, None)


def _configured_pools(reading: Reading, config: Field) -> Iterator[AddressPool]:
    release, name = reading.inventory.release, "metallb_config"
    always_avoids = release.has(versions.METALLB_ALWAYS_AVOIDS_BUGGY_IPS)
    always_avoids &= not reading.inventory.choice.assumed
    for _, pool in reading.known(config["address_pools"], name).items():
        yield _pool(reading, name, pool, always_avoids or None)


def _legacy_pools(reading: Reading) -> Iterator[object]:
    def option(name: str) -> Field:
        return reading[name].field if reading.inventory.may_read(name) else ranges.field[name]

    ranges = reading["metallb_ip_range"]
    if ranges.field:
        name = option("metallb_pool_name").text or "loadbalanced"
        protocol = option("metallb_protocol")
        yield announcements.legacy_advertisement(ranges.field.with_value(name), protocol)
        yield AddressPool(
            METALLB,
            name,
            ranges.field.key,
            _entries(reading, ranges.name, ranges.field),
            reading.inventory.folder,
            option("metallb_auto_assign").value is not False,
            option("metallb_avoid_buggy_ips").value is True,
        )
    more = reading["metallb_additional_address_pools"]
    reads_avoid = reading.inventory.may_read("metallb_avoid_buggy_ips")
    for _, pool in more.field.items():
        yield _pool(reading, more.name, pool, None if reads_avoid else False)
        yield announcements.legacy_advertisement(pool.key, pool["protocol"])


def _pool(reading: Reading, variable: str, pool: Field, avoids: bool | None) -> AddressPool:
    """`avoids` is what the release writes whatever the pool says, if it does."""
    reading.known(pool, variable)
    auto_assign = reading.known(pool["auto_assign"], variable)
    if avoids is None:
        avoids = to_bool(reading.known(pool["avoid_buggy_ips"], variable).value)
    return AddressPool(
        METALLB,
        pool.key.text,
        pool.key,
        _entries(reading, variable, pool["ip_range"]),
        reading.inventory.folder,
        to_bool(auto_assign.value) if auto_assign else True,
        avoids,
    )


def _entries(reading: Reading, variable: str, entries: Field) -> Field:
    for entry in reading.known(entries, variable):
        reading.known(entry, variable)
    return entries


def _gap(reading: Reading, reason: str, kinds: frozenset[str]) -> Gap:
    at = reading.peek("metallb_enabled").field
    return Gap("Addon/metallb", reason, at=at, kinds=kinds, listed=False)


def _cilium_pools(reading: Reading) -> Iterator[object]:
    name, plugin = "cilium_loadbalancer_ip_pools", reading.peek("kube_network_plugin").field
    if plugin.text != "cilium" or not reading.stated(name):
        return
    for pool in reading[name].field:
        entries = [*_entries(reading, name, pool["cidrs"]), *block_entries(pool["ranges"])]
        listed = (pool["cidrs"] or pool["ranges"]).with_value([entry.value for entry in entries])
        yield BalancerInstance(CILIUM, plugin)
        yield AddressPool(CILIUM, pool["name"].text, pool["name"], listed, reading.inventory.folder)
