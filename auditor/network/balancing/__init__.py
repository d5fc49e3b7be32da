"""How a LoadBalancer Service gets its address, and which nodes announce it."""

from auditor.model.addresses import Audience
from auditor.model.balancing import (
    CILIUM_BGP,
    CILIUM_L2,
    Advertisement,
    ArpResponder,
    ConfigError,
    Fault,
    Grade,
    Outcome,
    Peer,
    Protocol,
    Speaker,
    legacy_selectors,
    stock_daemon,
)
from auditor.network.balancing.allocation import is_pinned, refusal, without_pools
from auditor.network.balancing.announcing import Announcers, announcers
from auditor.network.balancing.matching import labels_in, selects
from auditor.network.balancing.pools import (
    AddressRange,
    InvalidEntry,
    PoolContents,
    overlaps,
    pool_contents,
)
from auditor.network.balancing.serving import AddressRequest, address_requests
from auditor.network.balancing.vendors import CILIUM, KUBE_VIP, METALLB, VENDORS

__all__ = [
    "CILIUM",
    "CILIUM_BGP",
    "CILIUM_L2",
    "KUBE_VIP",
    "METALLB",
    "VENDORS",
    "AddressRange",
    "AddressRequest",
    "Advertisement",
    "Announcers",
    "ArpResponder",
    "Audience",
    "ConfigError",
    "Fault",
    "Grade",
    "InvalidEntry",
    "Outcome",
    "Peer",
    "PoolContents",
    "Protocol",
    "Speaker",
    "address_requests",
    "announcers",
    "is_pinned",
    "labels_in",
    "legacy_selectors",
    "overlaps",
    "pool_contents",
    "refusal",
    "selects",
    "stock_daemon",
    "without_pools",
]
