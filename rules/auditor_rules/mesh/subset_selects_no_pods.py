"""A subset that gets requests matches none of its Service's pods.

Those requests get 503 with "no healthy upstream", while the Service itself has endpoints.

Make the subset's `labels` equal to labels of the pod template, or deploy that version before
routing to it. Subsets that no route uses, or only with a weight of zero, are not reported.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.subsets import EmptySubset, subset_paths
from auditor_rules.phrases import difference, pod_label


@rule("subset-selects-no-pods", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in subset_paths(cluster):
        if isinstance(found.verdict, EmptySubset):
            closest = found.verdict.closest
            proven = found.verdict.near_miss or cluster.complete
            yield Finding(
                f"subset `{found.name.text}` of {found.service} has no pods: {difference(closest)}",
                at=Label(closest.selector_side, "matches no pod of the Service"),
                related=[pod_label(closest), Label(found.name, f"{found.path.route} routes to it")],
                help="select labels that the pods carry, or deploy such pods",
                level=Level.ERROR if proven else Level.WARNING,
                assumption="" if proven else "nothing outside these files makes such pods",
            )
