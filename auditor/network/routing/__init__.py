"""From a URL, the API server or Prometheus to a Service: routes, gateways and monitors."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.model.monitors import Monitor, ScrapedPort, Scraper
    from auditor.model.routing import (
        Controller,
        Dependency,
        Gateway,
        Grant,
        Listener,
        Parent,
        Reference,
        Refusal,
        RouteClass,
        Subsets,
        namespace_in,
        part_of,
    )
    from auditor.model.services import Match, PathType, PortNaming, Prerequisite, RouteApi, Stream
    from auditor.network.routing.attachment import (
        Attached,
        Attachment,
        Detached,
        Obstacle,
        attached,
        attachments,
        obstacle_text,
        uncovered_hosts,
    )
    from auditor.network.routing.certificates import missed_secrets
    from auditor.network.routing.classes import (
        NoClass,
        SeveralDefaults,
        Unwatched,
        gateway_classes,
        route_classes,
    )
    from auditor.network.routing.conflicts import double_claims, listener_conflicts, stray_tls_hosts
    from auditor.network.routing.controllers import accepts_target_port, controller_of, missed_proxy
    from auditor.network.routing.dependencies import (
        joined_name,
        unmet_dependencies,
        unmet_prerequisites,
    )
    from auditor.network.routing.exposure import refusing_alias, unexposed_streams
    from auditor.network.routing.hops import Followed, follow_url, route_hops
    from auditor.network.routing.hostnames import covers
    from auditor.network.routing.lookup import NotFound
    from auditor.network.routing.monitors import NoTargets, labels_at, monitor_targets
    from auditor.network.routing.permissions import Confined, Crossing, NoGrant, refused_crossings
    from auditor.network.routing.refusals import refusals
    from auditor.network.routing.scraping import (
        DeadEndpoint,
        Skipped,
        dead_endpoints,
        skipped_monitors,
    )
    from auditor.network.routing.subsets import EmptySubset, NoSubset, needs_port, subset_paths

__all__ = [
    "Attached",
    "Attachment",
    "Confined",
    "Controller",
    "Crossing",
    "DeadEndpoint",
    "Dependency",
    "Detached",
    "EmptySubset",
    "Followed",
    "Gateway",
    "Grant",
    "Listener",
    "Match",
    "Monitor",
    "NoClass",
    "NoGrant",
    "NoSubset",
    "NoTargets",
    "NotFound",
    "Obstacle",
    "Parent",
    "PathType",
    "PortNaming",
    "Prerequisite",
    "Reference",
    "Refusal",
    "RouteApi",
    "RouteClass",
    "ScrapedPort",
    "Scraper",
    "SeveralDefaults",
    "Skipped",
    "Stream",
    "Subsets",
    "Unwatched",
    "accepts_target_port",
    "attached",
    "attachments",
    "controller_of",
    "covers",
    "dead_endpoints",
    "double_claims",
    "follow_url",
    "gateway_classes",
    "joined_name",
    "labels_at",
    "listener_conflicts",
    "missed_proxy",
    "missed_secrets",
    "monitor_targets",
    "namespace_in",
    "needs_port",
    "obstacle_text",
    "part_of",
    "refusals",
    "refused_crossings",
    "refusing_alias",
    "route_classes",
    "route_hops",
    "skipped_monitors",
    "stray_tls_hosts",
    "subset_paths",
    "uncovered_hosts",
    "unexposed_streams",
    "unmet_dependencies",
    "unmet_prerequisites",
]

export_lazily(__name__)
