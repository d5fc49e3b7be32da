"""A CNI configuration states no `cniVersion`.

With Docker, the kubelet of Kubernetes 1.16 to 1.18 refuses it: nodes stay NotReady with "cni config
uninitialized". Elsewhere it counts as version 0.1.0, which predates chains of plugins, so a chain
without it is a note.

Add `"cniVersion": "0.3.1"`, or a later version that all the plugins support.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.cni import UnversionedChain
from auditor.network.cni.choice import insists_on_version


@rule("cni-version-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for chain in cluster.facts(UnversionedChain):
        strict = insists_on_version(cluster)
        if not strict and chain.length == 1:
            continue
        kubelet = f"Kubernetes {strict.value.series if strict else '1.16 to 1.18'}"
        yield Finding(
            f"{kubelet} refuses the CNI configuration in {chain.name}: it has no `cniVersion`",
            at=Label(chain.at, "states no version"),
            related=[Label(strict.at, kubelet)] if strict else [],
            help='add `"cniVersion": "0.3.1"`',
            level=Level.WARNING if strict else Level.NOTE,
            assumption="the nodes run Docker" if strict else "the cluster runs such a release",
        )
