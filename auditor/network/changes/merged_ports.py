"""Edits to Service ports that a client-side patch cannot tell apart, as it knows only numbers."""

from collections.abc import Iterator, Sequence

from auditor.documents.fields import Field
from auditor.model.appliers import Applier
from auditor.model.cluster import Cluster, grouped
from auditor.model.services import Service, ServicePort
from auditor.network.changes.appliers import applier_of
from auditor.network.changes.objects import kept_services
from auditor.records import record

_KEYS = ("name", "protocol", "targetPort", "nodePort", "appProtocol")


@record
class MergedPorts:
    """`before` and `after` are the ports with this `number`; `at` is the last edit among them."""

    service: Service
    number: int
    before: Sequence[ServicePort]
    after: Sequence[ServicePort]
    at: Field
    applier: Applier


def merged_ports(old: Cluster, new: Cluster) -> Iterator[MergedPorts]:
    for earlier, service in kept_services(old, new):
        was = grouped(earlier.ports, lambda port: port.number)
        for number, after in grouped(service.ports, lambda port: port.number).items():
            before = was.get(number, [])
            # Ports of a new number are all added whole.
            if number is None or not before or len(before) == len(after) == 1:
                continue
            applier = applier_of(new, service.resource)
            if applier.client_side and sorted(map(_entry, before)) != sorted(map(_entry, after)):
                yield MergedPorts(service, number, before, after, _edit(before, after), applier)


def _entry(port: ServicePort) -> tuple[str, ...]:
    return tuple(port.protocol if key == "protocol" else port.root[key].text for key in _KEYS)


def _edit(before: Sequence[ServicePort], after: Sequence[ServicePort]) -> Field:
    earlier = {port.protocol: _entry(port) for port in before}
    for port in reversed(after):
        if port.protocol not in earlier:
            return port.root["port"]
        for key, was, now in zip(_KEYS, earlier[port.protocol], _entry(port), strict=True):
            if was != now:
                return port.root[key] or port.root["port"]
    return after[-1].root["port"]
