"""A Service that had pods will have none.

Its endpoints empty, and connections to it are refused. `check` cannot always say so, as a remote
chart or an operator might make such pods; but the old state shows which workload did.

Remove the Service with its workload, or keep the labels that it selects. To change a selector
without a pause, roll out the new label first and select on it afterwards. It is a warning, and an
error in a cluster that is declared complete. Scaling to zero, and the pause during a rollout, are
notes.
"""

from collections.abc import Iterator

from auditor.api import (
    Cluster,
    Field,
    Finding,
    Found,
    Label,
    Level,
    OldLabel,
    Service,
    Unknown,
    Unseen,
    Workload,
    change_rule,
)
from auditor.model.label_index import pod_index
from auditor.network import NoPods, object_changes, selected_workloads, selections
from auditor.network.change.objects import kept_services
from auditor.network.ports import runs_for_good


@change_rule("service-loses-pods", level=Level.ERROR, covers=("service-selects-no-pods",))
def check(old: Cluster, new: Cluster) -> Iterator[Finding]:
    changes = object_changes(old, new)
    removed = set(changes.removed)
    successors = {changes.kept[w.resource]: w for w in new.workloads if w.resource in changes.kept}
    for earlier, service in kept_services(old, new):
        serving = list(filter(runs_for_good, selected_workloads(old, earlier)))
        if not serving:
            yield from _lost_operand(old, new, earlier, service)
        if not serving or any(workload.resource.observed for workload in serving):
            continue
        before, selection = serving[0], selections(new).get(service)
        after = successors.get(before.resource)
        if isinstance(selection, Found):
            if after and after in selection.value:
                yield from _pause(old, service, selection.value, before, after)
        elif selection and (at := _unmatched_selector(old, service, selection)):
            if all(workload.resource in removed for workload in serving):
                if earlier.selected_labels == service.selected_labels:
                    yield _loss(service, at, before, None)
            elif after and after not in pod_index(new).undecided:
                yield _loss(service, at, before, after)


def _lost_operand(
    old: Cluster, new: Cluster, earlier: Service, service: Service
) -> Iterator[Finding]:
    """An operator labels pods with the name of their resource, and that resource is removed."""
    selector, selection = service.selected_labels, selections(new).get(service)
    if selector != earlier.selected_labels or not selection or isinstance(selection, Found):
        return
    if isinstance(selection, Unknown) and _is_handed_over(old, service, selection):
        return
    staying = {gap.subject for gap in new.gaps_in(service.namespace)}
    for gap in (each for each in old.gaps_in(service.namespace) if each.subject not in staying):
        keys = [key for key, name in gap.labelled if selector.get(key) == name]
        if keys and gap.at:
            yield Finding(
                f"{service} loses its pods: {gap.subject.replace('/', ' ', 1)} is removed",
                at=Label(service.selector[keys[0]], "will match no pod"),
                related=[OldLabel(gap.at, "its operator made the pods")],
                help="select the pods of its successor, or remove the Service too",
                unless=[Unseen("makes such pods", expected=True)],
            )
            return


def _unmatched_selector(
    old: Cluster, service: Service, selection: NoPods | Unknown
) -> Field | None:
    """The line to blame, unless the new cluster alone shows that pods were meant to be here."""
    if isinstance(selection, NoPods):
        return selection.at if any(not d.expected for d in selection.miss.doubts) else None
    return None if _is_handed_over(old, service, selection) else service.spec["selector"]


def _loss(service: Service, at: Field, before: Workload, after: Workload | None) -> Finding:
    matched = OldLabel(before.labels_at, "these labels matched")
    cause = f"it no longer selects {after}" if after else f"{before} is removed"
    return Finding(
        f"{service} loses its pods: {cause}",
        at=Label(at, "will match no pod"),
        related=[matched, *([Label(after.labels_at, "the labels now")] if after else [])],
        help="make the selector and labels agree" if after else "remove the Service too",
        # No `kind`: the gaps that were there before the change did not supply these pods.
        unless=[Unseen("makes such pods", expected=True)],
    )


def _pause(
    old: Cluster, service: Service, selected: list[Workload], before: Workload, after: Workload
) -> Iterator[Finding]:
    selector = service.spec["selector"]
    if all(workload.replicas == 0 for workload in selected):
        yield Finding(
            f"{service} loses its pods: {after} is scaled to zero",
            at=Label(after.resource.spec["replicas"], "no pod runs"),
            related=[Label(selector, "selects only these pods")],
            level=Level.NOTE,
        )
    elif not pod_index(old).matching(service.selected_labels, service.namespace):
        yield Finding(
            f"{service} has no pods until {after} has rolled out: its selector misses the old ones",
            at=Label(selector, "takes effect at once"),
            related=[OldLabel(before.labels_at, "the running pods' labels")],
            help="roll out the new labels first, and select on them in a later change",
            level=Level.NOTE,
        )


def _is_handed_over(old: Cluster, service: Service, selection: Unknown) -> bool:
    """Whether a variable, an operator or something new that cannot be read may give it pods."""
    gap = selection.gap
    if any(value.unresolved or value.key.unresolved for value in service.selector.values()):
        return True
    if gap.is_known_to_label(service.namespace, service.selected_labels):
        return True
    is_old = any(other.subject == gap.subject for other in old.gaps_in(service.namespace))
    return not (is_old or gap.subject.startswith("Namespace/"))
