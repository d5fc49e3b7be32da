"""A Service selects the pods of a workload that has a Service of its own.

It has endpoints and every pod is healthy, but requests reach the wrong application. Either the
selector was copied from the other Service, and the workload that this one is named after gets no
traffic. Or two instances share a namespace, their selectors leave out the instance label, and each
answers some of the other's requests.

Select on a label that tells the two workloads apart.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.mixups.pods import wrong_pods


@rule("service-selects-wrong-pods", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in wrong_pods(cluster):
        service, own, other = found.service, found.own, found.other
        if found.key:
            outcome = f"also sends traffic to {other}, which is another instance"
            remedy = f"add `{found.key}: {own.labels[found.key]}` to the selector"
        else:
            outcome = f"sends its traffic to {other}, and none to {own}"
            remedy = f"select the labels of {own}"
        yield Finding(
            f"{service} {outcome}",
            at=Label(service.spec["selector"], f"matches {other}"),
            related=[
                Label(own.labels_at, f"the labels of {own}"),
                Label(other.labels_at, f"served by {found.rival}"),
            ],
            help=remedy,
            assumption="each Service is meant for the workload of its name",
        )
