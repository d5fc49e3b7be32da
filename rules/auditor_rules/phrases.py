"""Wording that several rules share."""

from auditor.api import ContainerPort, Edit, Field, Label
from auditor.documents.fields import descend
from auditor.model.labels import Difference, Mismatch, pair_text
from auditor.model.lookup import Absent, Miss, NearMiss
from auditor.network import PortPath


def difference(mismatch: Mismatch) -> str:
    """How a selector's entry differs from the pods' labels."""
    wanted = f"`{pair_text(mismatch.wanted)}`"
    if mismatch.carried is None:
        return f"it asks for {wanted}, which the pods of {mismatch.holder} lack"
    return f"it asks for {wanted}, but {mismatch.holder} has `{pair_text(mismatch.carried)}`"


def pod_label(mismatch: Mismatch) -> Label:
    if mismatch.carried is None:
        return Label(mismatch.holder_side, f"no `{pair_text(mismatch.wanted)}` among these labels")
    return Label(mismatch.holder_side, f"the pods carry `{pair_text(mismatch.carried)}`")


def selector_help(mismatch: Mismatch) -> str:
    if mismatch.carried is not None and mismatch.difference <= Difference.OTHER_KEY:
        return f"select on `{mismatch.carried.key.text}: {mismatch.carried.text}`"
    return "correct or drop this entry, or give the pods the label"


def no_pods_evidence(miss: Miss) -> list[Label]:
    if miss.mismatch:
        return [pod_label(miss.mismatch)]
    if similar := miss.similar:
        return [Label(similar.metadata["namespace"], f"{similar} matches, but in this namespace")]
    return sign_of(miss)


def sign_of(miss: Miss) -> list[Label]:
    """What shows that an absent object was meant to be in the input."""
    sign = miss.sign if isinstance(miss, Absent) else None
    return [Label(sign.at, f"{sign} may be meant")] if sign else []


def fix_for(miss: Miss) -> Edit | None:
    if isinstance(miss, NearMiss) and miss.correction and is_written(miss.at):
        return Edit(miss.at, miss.correction)
    return None


def is_written(field: Field) -> bool:
    """Whether the value is all that stands at its place, rather than a part of it or a default."""
    written = descend(field.document.root, field.path)
    return field.on_key or (bool(written.text) and written.text == field.text)


def port_of(path: PortPath) -> str:
    return f"{path.port} of {path.service}"


def declared_ports(path: PortPath) -> list[Label]:
    """The ports that the selected pods do declare."""
    ports: list[ContainerPort] = path.declared_ports[:4]
    if ports:
        return [Label(p.root["name"] or p.root["containerPort"], f"declares {p}") for p in ports]
    workload = path.workloads[0]
    return [Label(workload.pod_spec["containers"], f"{workload} declares no ports")]
