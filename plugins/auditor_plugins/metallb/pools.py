"""Reads address pools."""

from collections.abc import Iterator

from auditor.api import (
    AddressPool,
    Cluster,
    Field,
    Gap,
    InputError,
    Resource,
    Unreadable,
    parse_embedded,
)
from auditor_plugins.metallb.installation import (
    NAME,
    known_version,
    legacy_config_maps,
    pool_resources,
)


def pools(cluster: Cluster) -> Iterator[object]:
    resources = pool_resources(cluster)
    for pool in resources:
        spec = pool.spec
        yield AddressPool(
            NAME,
            pool.name,
            pool.at,
            spec["addresses"],
            pool.source,
            auto_assign=spec["autoAssign"].value is not False,
            avoid_buggy_ips=spec["avoidBuggyIPs"].value is True,
        )
    version = known_version(cluster)
    reads_config_map = not version.value.at_least(0, 13) if version else not resources
    for config_map in legacy_config_maps(cluster):
        if reads_config_map:
            yield from _legacy_pools(config_map)
        elif not resources:
            yield _pools_unknown(config_map, "MetalLB no longer reads this ConfigMap")


def _legacy_pools(config_map: Resource) -> Iterator[object]:
    try:
        config = parse_embedded(config_map.root["data"]["config"])
    except InputError as error:
        message = f"MetalLB will ignore its whole configuration: {error.message}"
        yield Unreadable(message, Field.at(error.location, "config"))
        yield _pools_unknown(config_map, "MetalLB's configuration does not parse")
        return
    for pool in config["address-pools"]:
        yield AddressPool(
            NAME,
            pool["name"].text,
            pool["name"],
            pool["addresses"],
            config_map.source,
            auto_assign=pool["auto-assign"].value is not False,
            avoid_buggy_ips=pool["avoid-buggy-ips"].value is True,
        )


def _pools_unknown(config_map: Resource, reason: str) -> Gap:
    return Gap(config_map.id, reason, kinds=frozenset({"IPAddressPool"}), listed=False)
