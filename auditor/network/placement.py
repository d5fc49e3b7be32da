"""Which nodes may run a workload's pods."""

from collections.abc import Iterator
from itertools import product

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.conventions import AUTOMATIC_NODE_LABELS
from auditor.model.labels import LabelSelector, compares, pair_text, satisfies
from auditor.model.nodes import Node, Taint
from auditor.model.workloads import ContainerPort, Spread, Workload

_HOSTNAME = "kubernetes.io/hostname"
# The API server adds these, for five minutes, to a pod that does not speak of them.
_DEFAULT_TOLERATIONS = {
    ("node.kubernetes.io/not-ready", "NoExecute"),
    ("node.kubernetes.io/unreachable", "NoExecute"),
}
# The DaemonSet controller adds these tolerations to every pod.
_DAEMON_TOLERATIONS = {
    *_DEFAULT_TOLERATIONS,
    ("node.kubernetes.io/disk-pressure", "NoSchedule"),
    ("node.kubernetes.io/memory-pressure", "NoSchedule"),
    ("node.kubernetes.io/pid-pressure", "NoSchedule"),
    ("node.kubernetes.io/unschedulable", "NoSchedule"),
}
_HOST_NETWORK_TOLERATION = ("node.kubernetes.io/network-unavailable", "NoSchedule")


class Barrier(Struct, frozen=True):
    """What keeps a workload off a node. It is not `certain` if the node's labels are in doubt."""

    node: Node
    workload: Workload
    reason: str
    on_workload: Field
    on_node: Field
    certain: bool = True


def barrier(workload: Workload, node: Node) -> Barrier | None:
    """`None` if the pods may run on the node."""
    barriers = list(_barriers(workload, node))
    return next((found for found in barriers if found.certain), next(iter(barriers), None))


def label_in_doubt(node: Node, key: str) -> bool:
    """Whether the running node may have another value for this label than the input shows."""
    unseen = not node.observed and key.startswith(AUTOMATIC_NODE_LABELS) and key not in node.labels
    return unseen or bool(node.doubt)


def _barriers(workload: Workload, node: Node) -> Iterator[Barrier]:
    spec = workload.pod_spec

    def by_labels(reason: str, at: Field, keys: list[str], values: list[Field]) -> Barrier:
        unseen = any(label_in_doubt(node, key) for key in keys)
        in_doubt = node.doubt or unseen or any(value.unresolved for value in values)
        return Barrier(node, workload, reason, at, node.labels_at or node.at, not in_doubt)

    pinned = spec["nodeName"]
    if pinned.text and pinned.text != node.name:
        reason = f"it is bound to {pinned.text}"
        yield Barrier(node, workload, reason, pinned, node.at, not pinned.unresolved)
    for key, wanted in spec["nodeSelector"].items():
        if node.labels.get(key) != wanted.text:
            yield by_labels(f"no label {pair_text(wanted)}", wanted, [key], [wanted])
    required = _required_affinity(workload)
    terms = list(required["nodeSelectorTerms"])
    if terms and not any(_term_admits(term, node) for term in terms):
        expressions = [expression for term in terms for expression in term["matchExpressions"]]
        keys = [expression["key"].text for expression in expressions]
        values = [value for expression in expressions for value in expression["values"]]
        yield by_labels("outside the node affinity", required, keys, values)
    # Naming a node bypasses the scheduler, which alone enforces NoSchedule.
    bypasses = bool(pinned.text) and workload.spread is not Spread.EVERY_NODE
    effects = ("NoExecute",) if bypasses else ("NoSchedule", "NoExecute")
    for taint in node.taints:
        if taint.effect in effects and not _tolerates(workload, taint):
            at = spec["tolerations"] or workload.resource.root["kind"]
            yield Barrier(node, workload, f"taint {taint}", at, taint.at, not node.doubt)


def _required_affinity(workload: Workload) -> Field:
    affinity = workload.pod_spec["affinity"]["nodeAffinity"]
    return affinity["requiredDuringSchedulingIgnoredDuringExecution"]


def _term_admits(term: Field, node: Node) -> bool:
    verdicts = [
        *(satisfies(node.labels, expression) for expression in term["matchExpressions"]),
        *(satisfies({"metadata.name": node.name}, field) for field in term["matchFields"]),
    ]
    return bool(verdicts) and all(verdicts)


def _tolerates(workload: Workload, taint: Taint) -> bool:
    kind = taint.key, taint.effect
    is_for_host = workload.on_host_network and kind == _HOST_NETWORK_TOLERATION
    if workload.spread is Spread.EVERY_NODE and (kind in _DAEMON_TOLERATIONS or is_for_host):
        return True
    relevant = [
        toleration
        for toleration in workload.pod_spec["tolerations"]
        if toleration["effect"].text in ("", taint.effect)
        and toleration["key"].text in ("", taint.key)
    ]
    if not relevant:
        return kind in _DEFAULT_TOLERATIONS
    return any(_accepts_value(toleration, taint.value) for toleration in relevant)


def _accepts_value(toleration: Field, value: str) -> bool:
    operator, own = toleration["operator"].text, toleration["value"].text
    if operator in ("Gt", "Lt"):
        return compares(value, operator, own)
    return operator == "Exists" or own == value


def node_restriction(workload: Workload) -> Field | None:
    """The field that limits a workload to some nodes, other than to Linux ones."""
    selectors = [
        wanted
        for key, wanted in workload.pod_spec["nodeSelector"].items()
        if not key.endswith("kubernetes.io/os")
    ]
    return next(iter(selectors), _required_affinity(workload)) or None


def kept_apart(one: Workload, other: Workload) -> tuple[Field, Field] | None:
    """A line of each that no node can satisfy at once, whatever nodes there are."""
    for own, theirs in product(_demands(one), _demands(other)):
        if own.key == theirs.key and (own.rules_out(theirs) or theirs.rules_out(own)):
            return own.at, theirs.at
    return None


def dedicated_taint(one: Workload, other: Workload) -> Taint | None:
    """One that the nodes of `one` seem to have, and `other` does not tolerate.

    Pods that both select and tolerate `pool=gpu` show that those nodes are set aside by a taint.
    """
    demands = [demand for demand in _demands(one) if not demand.avoids]
    if other.pod_spec["tolerations"].unresolved or any(
        part.unresolved for each in other.pod_spec["tolerations"] for _, part in each.items()
    ):
        return None
    for each in one.pod_spec["tolerations"]:
        key, value = each["key"].text, each["value"].text
        taint = Taint(key, value, each["effect"].text or "NoSchedule", each)
        is_own = key and any(demand.values == {value} for demand in demands)
        if is_own and taint.effect != "PreferNoSchedule" and not _tolerates(other, taint):
            return taint
    return None


class _Demand(Struct, frozen=True):
    """A node's label must have one of the `values`, or if it `avoids` them, none."""

    key: str
    values: frozenset[str]
    at: Field
    avoids: bool = False

    def rules_out(self, other: "_Demand") -> bool:
        left = other.values - self.values if self.avoids else other.values & self.values
        return not (other.avoids or left)


def _demands(workload: Workload) -> Iterator[_Demand]:
    for key, wanted in workload.pod_spec["nodeSelector"].items():
        if not wanted.unresolved:
            yield _Demand(key, frozenset({wanted.text}), wanted)
    # Of several terms, any one will do.
    terms = list(_required_affinity(workload)["nodeSelectorTerms"])
    for each in terms[0]["matchExpressions"] if len(terms) == 1 else ():
        operator, values = each["operator"].text, each["values"]
        if operator in ("In", "NotIn") and values.texts and not any(v.unresolved for v in values):
            yield _Demand(each["key"].text, frozenset(values.texts), values, operator == "NotIn")


def spreads_over_nodes(workload: Workload) -> bool:
    """Whether the scheduler must use every node before it puts two of these pods on one."""
    spec = workload.pod_spec
    apart = spec["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    evenly = [
        constraint
        for constraint in spec["topologySpreadConstraints"]
        if constraint["whenUnsatisfiable"].text == "DoNotSchedule"
        and constraint["maxSkew"].value == 1
    ]
    return any(host_ports(workload)) or any(
        rule["topologyKey"].text == _HOSTNAME and _counts_own_pods(rule, workload)
        for rule in (*apart, *evenly)
    )


def _counts_own_pods(rule: Field, workload: Workload) -> bool:
    """A rule without a selector counts no pods."""
    selector = rule["labelSelector"]
    return bool(selector) and LabelSelector(selector).matches_pods(workload) is not False


def host_ports(workload: Workload) -> Iterator[tuple[ContainerPort, Field]]:
    """The ports that the scheduler reserves on a node for a pod, each with its number there."""
    key = "containerPort" if workload.on_host_network else "hostPort"
    for port in workload.ports:
        if port.root[key].integer and port.container.keeps_running:
            yield port, port.root[key]
