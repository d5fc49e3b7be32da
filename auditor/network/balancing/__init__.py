"""How a LoadBalancer Service gets its address, and which nodes announce it."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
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
    )
    from auditor.network.balancing.allocation import is_pinned, refusal, without_pools
    from auditor.network.balancing.annotations import ignored_annotations
    from auditor.network.balancing.announcing import Announcers, announcers
    from auditor.network.balancing.arp import lax_arp
    from auditor.network.balancing.capacity import shortages
    from auditor.network.balancing.classes import contested, unserved
    from auditor.network.balancing.matching import selects
    from auditor.network.balancing.pools import (
        AddressRange,
        InvalidEntry,
        PoolContents,
        PoolFault,
        overlaps,
        pool_contents,
        pool_faults,
    )
    from auditor.network.balancing.reading import (
        block_entries,
        has_all_values,
        kube_vip_services,
        legacy_selectors,
        names_a_balancer,
        restated,
        stock_daemon,
    )
    from auditor.network.balancing.references import dangling_references
    from auditor.network.balancing.serving import AddressRequest, address_requests
    from auditor.network.balancing.sharing import conflicts
    from auditor.network.balancing.silent_pools import silent_pools
    from auditor.network.balancing.silent_services import silent_services
    from auditor.network.balancing.vendors import CILIUM, KUBE_VIP, METALLB, VENDORS
    from auditor.network.labels import labels_in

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
    "PoolFault",
    "Protocol",
    "Speaker",
    "address_requests",
    "announcers",
    "block_entries",
    "conflicts",
    "contested",
    "dangling_references",
    "has_all_values",
    "ignored_annotations",
    "is_pinned",
    "kube_vip_services",
    "labels_in",
    "lax_arp",
    "legacy_selectors",
    "names_a_balancer",
    "overlaps",
    "pool_contents",
    "pool_faults",
    "refusal",
    "restated",
    "selects",
    "shortages",
    "silent_pools",
    "silent_services",
    "stock_daemon",
    "unserved",
    "without_pools",
]

export_lazily(__name__)
