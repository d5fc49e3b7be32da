"""A host firewall, as its configuration files describe it."""

from auditor.documents.fields import Field
from auditor.model.addresses import Network
from auditor.model.addressing import PortRange
from auditor.records import record


@record(eq=False)
class ZoneFirewall:
    """One that rejects forwarded packets in a table of its own, unless they come from `trusted`."""

    by: str
    at: Field
    trusted: tuple[Network, ...]


@record(eq=False)
class OpenUdpPorts:
    """The only UDP ports on which a node takes packets from anyone."""

    by: str
    at: Field
    ports: tuple[PortRange, ...]
    trusted: tuple[Network, ...] = ()
