"""MetalLB: its pools, as custom resources or in the legacy ConfigMap, and its version."""

from collections.abc import Iterator

from auditor.api import Cluster, Rule, hookimpl
from auditor_plugins.metallb import config_ignored
from auditor_plugins.metallb.installation import installation
from auditor_plugins.metallb.pools import pools


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    yield from installation(cluster)
    yield from pools(cluster)


@hookimpl
def cluster_auditor_rules() -> Iterator[Rule]:
    yield config_ignored.check
