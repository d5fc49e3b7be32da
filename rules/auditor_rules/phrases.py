"""Wording that several rules share."""

from collections.abc import Iterable

from auditor.api import ContainerPort, Label
from auditor.network import NoPods, PortPath
from auditor.network.labels import Mismatch, Slip, pair_text

_MAX_LISTED = 8


def listing(things: Iterable[object]) -> str:
    """`a, b and c`, without repeats, cut short if there are many."""
    names = list(dict.fromkeys(map(str, things)))
    if len(names) > _MAX_LISTED:
        names[_MAX_LISTED - 1 :] = [f"{len(names) - _MAX_LISTED + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def difference(mismatch: Mismatch) -> str:
    """How a selector's entry differs from the pods' labels."""
    wanted = f"`{pair_text(mismatch.wanted)}`"
    if mismatch.carried is None:
        return f"it asks for {wanted}, which the pods of {mismatch.workload} lack"
    return f"it asks for {wanted}, but {mismatch.workload} has `{pair_text(mismatch.carried)}`"


def pod_label(mismatch: Mismatch) -> Label:
    if mismatch.carried is None:
        return Label(mismatch.pod_side, f"no `{pair_text(mismatch.wanted)}` among these labels")
    return Label(mismatch.pod_side, f"the pods carry `{pair_text(mismatch.carried)}`")


def selector_help(mismatch: Mismatch) -> str:
    if mismatch.carried is not None and mismatch.slip <= Slip.OTHER_KEY:
        return f"select on `{mismatch.carried.key.text}: {mismatch.carried.text}`"
    return "correct or drop this entry, or give the pods the label"


def no_pods_evidence(verdict: NoPods) -> list[Label]:
    if verdict.elsewhere:
        at = verdict.elsewhere.resource.metadata["namespace"]
        return [Label(at, f"{verdict.elsewhere} matches, but in this namespace")]
    return [pod_label(verdict.closest)] if verdict.closest else []


def port_of(path: PortPath) -> str:
    return f"{path.port} of {path.service}"


def declared_ports(path: PortPath) -> list[Label]:
    """The ports that the selected pods do declare."""
    ports: list[ContainerPort] = path.declared_ports[:4]
    if ports:
        return [Label(p.root["name"] or p.root["containerPort"], f"declares {p}") for p in ports]
    workload = path.workloads[0]
    return [Label(workload.pod_spec["containers"], f"{workload} declares no ports")]
