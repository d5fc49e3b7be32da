"""A subset that gets requests matches none of its Service's pods.

Those requests get 503 with "no healthy upstream", while the Service itself has endpoints.

Make the subset's `labels` equal to labels of the pod template, or deploy that version before
routing to it. Subsets that no route uses, or only with a weight of zero, are not reported.

It is an error when the pods would match after one small change, a warning when they are applied
with the DestinationRule or have its name, and otherwise a note.
"""

from collections.abc import Iterator

from auditor.api import (
    Breaks,
    Cluster,
    Field,
    Finding,
    Found,
    Label,
    Level,
    NotChecked,
    Unknown,
    rule,
)
from auditor.model.label_index import LabelIndex, pod_index
from auditor.model.labels import Mismatch, carries, compare
from auditor.model.lookup import Miss, Selected, resolve
from auditor.network import selected_workloads
from auditor_rules.mesh.subsets import SubsetUse, subset_uses
from auditor_rules.phrases import difference, fix_for, pod_label


@rule("subset-selects-no-pods", level=Level.ERROR, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for use in subset_uses(cluster):
        named = [pair for pair in use.entries if pair[1]["name"].text == use.name.text]
        if not named or use.path.backend.idle or not selected_workloads(cluster, use.service):
            continue
        # A canary that is kept in another folder is selected too, once it is applied.
        namespace, pairs = use.service.namespace, use.service.selected_labels
        pods = LabelIndex("Pod", pod_index(cluster).matching(pairs, namespace))
        labels = [(owner, dict(entry["labels"].items())) for owner, entry in named]
        verdicts = [
            resolve(cluster, by, Selected(pods, each, namespace, wide=True)) for by, each in labels
        ]
        if any(isinstance(verdict, Found) for verdict in verdicts):
            continue
        if isinstance(verdict := verdicts[0], Unknown):
            yield use.not_checked(verdict.gap)
        elif isinstance(verdict, Miss):
            yield _finding(use, verdict, verdict.mismatch or _closest(cluster, use, labels[0][1]))


def _closest(cluster: Cluster, use: SubsetUse, labels: dict[str, Field]) -> Mismatch:
    mismatches = (
        compare(workload, labels, key)
        for workload in selected_workloads(cluster, use.service)
        for key in [key for key, value in labels.items() if not carries(workload, key, value.text)][
            :1
        ]
    )
    return min(mismatches, key=lambda mismatch: mismatch.difference)


def _finding(use: SubsetUse, miss: Miss, closest: Mismatch) -> Finding:
    return Finding(
        f"subset `{use.name.text}` of {use.service} has no pods: {difference(closest)}",
        at=Label(closest.selector_side, "matches no pod of the Service"),
        related=[pod_label(closest), Label(use.name, f"{use.path.route} routes to it")],
        help="select labels that the pods carry, or deploy such pods",
        fix=fix_for(miss),
        unless=miss.doubts,
        breaks=[Breaks(use.path.backend)],
    )
