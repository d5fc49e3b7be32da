"""A pod, service or node port address range is not a valid CIDR.

The component that reads it exits at start, or `kubeadm init` fails. A range needs a prefix length,
and a dual-stack cluster takes one range of each family.

Write it as `10.244.0.0/16`, or as `10.244.0.0/16,fd00:10:244::/56`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.addressing import InvalidRange


@rule("range-invalid", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for invalid in cluster.facts(InvalidRange):
        yield Finding(
            f"{invalid.by} is refused: {invalid.cause}",
            at=Label(invalid.at, "cannot be used"),
            help="write an address and a prefix length, such as 10.244.0.0/16",
        )
