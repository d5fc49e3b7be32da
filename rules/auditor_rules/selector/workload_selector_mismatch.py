"""A workload's selector, or that of its disruption budget, does not match its pod template.

The API server refuses the object, so `kubectl apply` or the Helm release fails part-way, often
after the objects before it have been changed.

Give the template every label that the selector asks for. The selector of a running workload cannot
be changed, so the template is usually the side to edit.

A PodDisruptionBudget that selects no pod is accepted, and a drain then evicts all the pods at once.
That is a warning, where a workload of the budget's name is applied with it and misses one label.
"""

import re
from collections.abc import Iterator

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, Resource, Workload, rule
from auditor.model.label_index import pod_index
from auditor.model.labels import LabelSelector, Mismatch, misses_of_own_template, pair_text
from auditor.model.lookup import Miss, Selected, resolve
from auditor.model.relation import applied_together
from auditor.network import selections
from auditor_rules.phrases import difference, pod_label, selector_help


@rule("workload-selector-mismatch", level=Level.ERROR, broken_reference=True, admission=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    for workload in cluster.workloads:
        miss = next(iter(misses_of_own_template(workload)), None) if workload.template else None
        if isinstance(miss, Mismatch):
            yield _finding(cluster, workload, miss)
        elif miss is not None:
            yield Finding(
                f"{workload} will be refused: its pods fail the test on `{miss['key'].text}`",
                at=Label(miss["key"], "not met by the template"),
                related=[Label(workload.labels_at, "the template's labels")],
                help="make the template's labels meet the expression",
                breaks=[Breaks(workload)],
            )
    for budget in cluster.of_kind("PodDisruptionBudget", "policy"):
        yield from _of_budget(cluster, budget)


def _of_budget(cluster: Cluster, budget: Resource) -> Iterator[Finding]:
    selector = LabelSelector(budget.spec["selector"])
    wanted = Selected(pod_index(cluster), selector.entries, budget.namespace, selector.expressions)
    verdict = resolve(cluster, budget, wanted) if selector.entries else None
    if not (isinstance(verdict, Miss) and (miss := verdict.mismatch)):
        return
    owner = miss.holder.resource
    is_its_own = re.sub(r"^pdb-|-(pdb|budget)$", "", budget.name) == owner.name
    if is_its_own and applied_together(budget, owner):
        yield Finding(
            f"{budget} guards no pods: {difference(miss)}",
            at=Label(miss.selector_side, "matches no pod"),
            related=[pod_label(miss)],
            help=selector_help(miss),
            unless=[Assumes(f"it is meant for {owner}")],
        )


def _finding(cluster: Cluster, workload: Workload, miss: Mismatch) -> Finding:
    wanted = pair_text(miss.wanted)
    has = "lacks it" if miss.carried is None else f"has `{pair_text(miss.carried)}`"
    message = f"{workload} will be refused: it selects `{wanted}`, but its template {has}"
    selector = Label(miss.selector_side, f"selects `{wanted}`")
    # A Service that agrees with the selector shows that the template is the odd one out.
    if any(wanted in map(pair_text, service.selector.values()) for service in selections(cluster)):
        at, other, remedy = pod_label(miss), selector, f"label the pods `{wanted}`"
    else:
        at, other, remedy = selector, pod_label(miss), selector_help(miss)
    return Finding(message, at, [other], remedy, breaks=[Breaks(workload)])
