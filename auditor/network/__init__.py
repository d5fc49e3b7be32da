"""Verdicts on how traffic moves through a cluster. Rules only put them into words."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.network.backends import BackendPath, NoService, NoServicePort, backend_paths
    from auditor.network.balancing import (
        AddressRange,
        AddressRequest,
        InvalidEntry,
        PoolContents,
        address_requests,
        is_pinned,
        overlaps,
        pool_contents,
        refusal,
    )
    from auditor.network.coverage import Uncovered
    from auditor.network.dns import (
        DeadPort,
        DnsCache,
        NoServer,
        NotAnAddress,
        OutsideServiceRange,
        Resolver,
        dead_ports,
        dns_caches,
        dns_services,
        resolvers,
        service_range_without,
    )
    from auditor.network.forwarding import (
        Dropped,
        drop_policy,
        forward_verdict,
        forwarding_switched_off,
    )
    from auditor.network.labels import Mismatch, Slip, misses_of_own_template, pair_text
    from auditor.network.listening import mentions
    from auditor.network.local_policy import Exposure, LocalPath, external_exposure, local_paths
    from auditor.network.placement import Barrier, barrier
    from auditor.network.ports import (
        Missing,
        OnInitContainer,
        OnSomePods,
        PortPath,
        Reaches,
        Undeclared,
        WrongProtocol,
        port_paths,
        runs_for_good,
    )
    from auditor.network.selectors import NoPods, selected_workloads, selections
    from auditor.network.spelling import is_typo

__all__ = [
    "AddressRange",
    "AddressRequest",
    "BackendPath",
    "Barrier",
    "DeadPort",
    "DnsCache",
    "Dropped",
    "Exposure",
    "InvalidEntry",
    "LocalPath",
    "Mismatch",
    "Missing",
    "NoPods",
    "NoServer",
    "NoService",
    "NoServicePort",
    "NotAnAddress",
    "OnInitContainer",
    "OnSomePods",
    "OutsideServiceRange",
    "PoolContents",
    "PortPath",
    "Reaches",
    "Resolver",
    "Slip",
    "Uncovered",
    "Undeclared",
    "WrongProtocol",
    "address_requests",
    "backend_paths",
    "barrier",
    "dead_ports",
    "dns_caches",
    "dns_services",
    "drop_policy",
    "external_exposure",
    "forward_verdict",
    "forwarding_switched_off",
    "is_pinned",
    "is_typo",
    "local_paths",
    "mentions",
    "misses_of_own_template",
    "overlaps",
    "pair_text",
    "pool_contents",
    "port_paths",
    "refusal",
    "resolvers",
    "runs_for_good",
    "selected_workloads",
    "selections",
    "service_range_without",
]

export_lazily(__name__)
