"""MetalLB is 0.13 or later, but its pools are still in the old ConfigMap.

From 0.13 MetalLB reads only custom resources and ignores the ConfigMap without a word. New
LoadBalancer Services stay pending, and existing addresses are no longer announced. The same holds
for the chart's `configInline`, on which the chart fails from 0.13.3.

Write an IPAddressPool for each pool, with an L2Advertisement or BGPAdvertisement, and delete the
ConfigMap. It is a note if such pools exist already, or if the input does not show the version.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule, settings
from auditor_plugins.metallb.installation import pool_resources
from auditor_plugins.metallb.legacy import written_configs


@rule("metallb-config-ignored", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    version = cluster.stated(settings.METALLB_VERSION)
    if version and not version.value.at_least(0, 13):
        return
    migrated = bool(pool_resources(cluster))
    for owner, config in written_configs(cluster):
        place = owner if owner.kind == "ConfigMap" else f"`configInline` of {owner}"
        yield Finding(
            f"MetalLB {version.value if version else 'from 0.13'} ignores pools in {place}",
            at=Label(config.key, "not read from 0.13 on"),
            related=[Label(version.at, f"MetalLB {version.value}")] if version else [],
            help="delete it" if migrated else "move the pools to IPAddressPool objects",
            level=Level.ERROR if version and not migrated else Level.NOTE,
        )
