"""Configuration that lies outside the one namespace which MetalLB reads."""

from collections.abc import Iterator

from auditor.api import Cluster
from auditor.network.balancing import ConfigError, Fault, Grade, Outcome
from auditor_plugins.metallb.custom_resources import CONFIG_KINDS
from auditor_plugins.metallb.installation import homes, legacy_config_maps, resources
from auditor_plugins.metallb.legacy import is_in_use
from auditor_plugins.metallb.webhook import config_error

_USUAL = "metallb-system"


def misplaced(cluster: Cluster) -> Iterator[ConfigError]:
    objects = resources(cluster, *CONFIG_KINDS, "AddressPool")
    objects += legacy_config_maps(cluster) if is_in_use(cluster) else []
    shown = homes(cluster)
    usual = [item.metadata["namespace"] for item in objects if item.namespace == _USUAL]
    known = shown or ({_USUAL: usual[0]} if usual else {})
    if not known or None in known:
        return
    home, at = next(iter(known.items()))
    for item in objects:
        if item.namespace and item.namespace not in known:
            written = item.metadata["namespace"]
            fault = Fault(
                f"it reads only namespace {home}, where it runs",
                written or item.at,
                f"move it to namespace {home}",
                [(at, f"in namespace {home}")],
                Grade.PROVEN if shown else Grade.LIKELY,
                "" if shown else f"MetalLB runs in {home}, where its other objects are",
            )
            yield config_error(Outcome.MISPLACED, item, fault)
