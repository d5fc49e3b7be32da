"""A flag or the config file names a Kubernetes that this kubespray release cannot install.

Each release has checksums for about three minor versions. With any other the run stops when it
looks for the binaries, or at its check of the minimum version.

Move kubespray and Kubernetes together, one minor release at a time.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Strength, Version, rule, settings
from auditor_plugins.sources.kubespray.inventory import Inventory
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Release


@rule("kubespray-kubernetes-unsupported", level=Level.ERROR, family="upgrade")
def check(cluster: Cluster) -> Iterator[Finding]:
    claim = cluster.setting(settings.KUBERNETES_VERSION)
    if claim is None or claim.strength is not Strength.FORCED:
        return
    wanted = claim.value.series
    for inventory in cluster.facts(Inventory):
        choice, variable = inventory.choice, inventory["kube_version"]
        own, listed = Version.parse(variable.field.text), _series(inventory.release)
        is_known = not choice.assumed and choice.is_known
        # The inventory's own version has a rule of its own.
        if is_known and listed and wanted not in listed and not (own and own.series == wanted):
            able = [each.version.series for each in table.releases() if wanted in _series(each)]
            yield Finding(
                f"kubespray {choice.version} cannot install Kubernetes {wanted}: "
                f"it has {listed[0]} to {listed[-1]}",
                at=Label(choice.at, f"kubespray {choice.version}"),
                related=[Label(variable.field, "installed now")] if variable.stated else [],
                help=f"use kubespray {able[0]} to {able[-1]}" if able else "",
            )


def _series(release: Release) -> list[str]:
    versions = sorted(filter(None, map(Version.parse, release.kubernetes)), key=table.order)
    return list(dict.fromkeys(version.series for version in versions))
