"""A network policy names a port that none of its pods declares.

A name in a policy is that of a container port, with the same protocol; never that of a Service's
port. One that no selected pod declares admits nothing, so connections to the port that was meant
time out. It is a warning if a declared port is spelt nearly the same or differs only in protocol.
It is also one if the policy opens nothing else and so closes a port that the pods do declare,
unless an injected proxy may have the name. Otherwise it is a note.

Use the container port's name, or its number.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Workload, per_cluster, rule
from auditor.findings.wording import listing
from auditor.model.candidates import Candidates
from auditor.model.cluster import grouped
from auditor.model.conventions import PROXY_PORTS
from auditor.model.labels import LabelSelector
from auditor.model.near_miss import is_typo
from auditor.model.policies import Direction, Policy, PolicyPort, PolicyRule
from auditor.model.relation import unit_of
from auditor.model.workloads import ContainerPort
from auditor.network.injection import may_get_proxy
from auditor.network.network_policy.selection import Selecting, policy_index, selected_pods
from auditor.network.ports import ports_of


@rule("policy-port-undeclared", level=Level.WARNING, broken_reference=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    for policy, pods in selected_pods(cluster).items():
        rules = policy.admitting(Direction.INGRESS)
        entries = [entry for each in rules for entry in each.ports]
        dead = [entry for entry in entries if pods and _is_undeclared(entry, pods)]
        if dead and not _may_select_more(cluster, policy, pods):
            opens_nothing = len(dead) == len(entries) and all(each.ports for each in rules)
            closes = opens_nothing and pods.once(_closes_a_port, cluster)
            yield from (_finding(policy, entry, pods, closes) for entry in dead)


def _closes_a_port(pods: list[Workload], cluster: Cluster) -> bool:
    """Whether a pod declares a port that no policy opens to anyone."""
    if any(may_get_proxy(cluster, pod) for pod in pods):
        return False
    selecting = policy_index(cluster).selecting
    return any(
        not _is_opened(cluster, selecting(pod), port.name, port.number)
        for pod in pods
        for port in pod.ports
    )


@per_cluster
def _is_opened(cluster: Cluster, selecting: Selecting, name: str, number: int | None) -> bool:
    own = (each for each in (*selecting.certain, *selecting.possible) if isinstance(each, Policy))
    rules = (r for p in own if Direction.INGRESS in p.isolates for r in p.rules[Direction.INGRESS])
    return any(_may_open(each, name, number) for each in rules)


def _may_open(admitting: PolicyRule, name: str, number: int | None) -> bool:
    return not admitting.ports or any(
        entry.undecided or entry.end or entry.port.text in ("", name, str(number))
        for entry in admitting.ports
    )


def _finding(
    policy: Policy, entry: PolicyPort, pods: Candidates[Workload], closes: bool
) -> Finding:
    name, declared = entry.port.text, pods.gathered(ports_of)
    # Beside `http`, `https` is a spare and no typo.
    listed = {e.port.text for each in policy.admitting(Direction.INGRESS) for e in each.ports}
    alike = declared.where(_is_named_like, name)
    similar = [port for port in alike if port.name == name or port.name not in listed]
    return Finding(
        f"port `{name}` of {policy} admits nothing: "
        f"no {entry.protocol or 'container'} port of {listing(pods)} has that name",
        at=Label(entry.port, "no container port has this name"),
        related=[Label(port.root, f"declares {port}") for port in (similar or declared)[:4]],
        help="use the name and protocol of a container port, or its number",
        # An entry that is meant for none of the pods' ports cuts nothing.
        level=Level.WARNING if similar or closes else Level.NOTE,
    )


def _is_named_like(port: ContainerPort, name: str) -> bool:
    return port.name == name or is_typo(name, port.name)


def _is_undeclared(entry: PolicyPort, pods: Candidates[Workload]) -> bool:
    name = entry.port.text
    is_name = isinstance(entry.port.value, str) and not (name.isdecimal() or entry.undecided)
    return is_name and not any(_may_declare(pod, entry) for pod in pods.once(_one_for_each_ports))


def _one_for_each_ports(pods: list[Workload]) -> list[Workload]:
    def names(pod: Workload) -> object:
        return (*((port.name, port.protocol, port.root["name"].unresolved) for port in pod.ports),)

    return [alike[0] for alike in grouped(pods, names).values()]


def _may_select_more(cluster: Cluster, policy: Policy, pods: Candidates[Workload]) -> bool:
    namespace, pairs = policy.namespace, LabelSelector(policy.pods).pairs
    gaps = (gap for gap in cluster.gaps_in(namespace) if not gap.at_run_time)
    if pods.having(unit_of, policy.resource.unit) is pods:
        # It comes with its pods, so it is not meant for those of a source that may hold anything.
        gaps = (gap for gap in gaps if gap.install or not gap.is_open)
    return not pairs or any(gap.may_supply_pods(namespace, pairs) for gap in gaps)


def _may_declare(workload: Workload, entry: PolicyPort) -> bool:
    name = entry.port.text
    return name in PROXY_PORTS or any(
        (port.name == name and entry.carries(port.protocol)) or port.root["name"].unresolved
        for port in workload.ports
    )
