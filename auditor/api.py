"""What rules and plugins import, besides `auditor.network`. All else is private."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.documents.derived import combine, merge, rewrite
    from auditor.documents.dialects import ANSIBLE, KUBECTL, KUSTOMIZE, Dialect
    from auditor.documents.embedded import parse_embedded
    from auditor.documents.fields import Document, Field, FieldPath, Locator, Opaque, is_unresolved
    from auditor.documents.parsing import parse, parse_one
    from auditor.documents.source import (
        InputError,
        LimitError,
        Location,
        Precision,
        SourceFile,
        decode,
    )
    from auditor.documents.workspace import Workspace, is_within, join, parent
    from auditor.external.allowance import Allowance
    from auditor.external.cache import Cache, digest
    from auditor.external.errors import MissingProgramError
    from auditor.external.programs import Outcome, Program
    from auditor.findings.finding import Edit, Finding, Label, Level, NotChecked, UnusedIgnore
    from auditor.findings.report import Format, Report
    from auditor.findings.rule import OldLabel, Rule, change_rule, rule
    from auditor.hooks import hookimpl
    from auditor.index.deferred import rules_in
    from auditor.model import schemas, settings
    from auditor.model.addresses import (
        Address,
        AddressPool,
        Balancer,
        Network,
        parse_address,
        parse_network,
    )
    from auditor.model.appliers import HELM, Applier
    from auditor.model.cluster import Cluster, grouped, per_cluster
    from auditor.model.gaps import PODS_AND_SERVICES, Absent, Found, Gap, Unknown, Unreadable
    from auditor.model.nodes import Node, Taint
    from auditor.model.operators import Operator
    from auditor.model.releases import Release
    from auditor.model.resources import Resource, may_share_namespace, resources_in
    from auditor.model.schemas import Schema
    from auditor.model.services import Backend, Route, Service, ServiceOutline, ServicePort
    from auditor.model.settings import Claim, Setting, Strength
    from auditor.model.versions import NEWEST_KUBERNETES, NEWEST_METALLB, Version
    from auditor.model.workloads import Container, ContainerPort, Spread, Workload
    from auditor.records import record
    from auditor.sources.manifests import read_manifests, unreadable
    from auditor.sources.paths import misspelt_path
    from auditor.sources.references import (
        KUSTOMIZATION_FILES,
        ChartReference,
        FolderReference,
        OverlayReference,
        Reference,
        RemoteChart,
        content_key,
    )
    from auditor.sources.repositories import OwnRepository
    from auditor.sources.units import (
        Includes,
        LoadContext,
        Options,
        ReadsCapabilities,
        Role,
        Source,
        Tree,
        Unit,
        UsageError,
    )

__all__ = [
    "ANSIBLE",
    "HELM",
    "KUBECTL",
    "KUSTOMIZATION_FILES",
    "KUSTOMIZE",
    "NEWEST_KUBERNETES",
    "NEWEST_METALLB",
    "PODS_AND_SERVICES",
    "Absent",
    "Address",
    "AddressPool",
    "Allowance",
    "Applier",
    "Backend",
    "Balancer",
    "Cache",
    "ChartReference",
    "Claim",
    "Cluster",
    "Container",
    "ContainerPort",
    "Dialect",
    "Document",
    "Edit",
    "Field",
    "FieldPath",
    "Finding",
    "FolderReference",
    "Format",
    "Found",
    "Gap",
    "Includes",
    "InputError",
    "Label",
    "Level",
    "LimitError",
    "LoadContext",
    "Location",
    "Locator",
    "MissingProgramError",
    "Network",
    "Node",
    "NotChecked",
    "OldLabel",
    "Opaque",
    "Operator",
    "Options",
    "Outcome",
    "OverlayReference",
    "OwnRepository",
    "Precision",
    "Program",
    "ReadsCapabilities",
    "Reference",
    "Release",
    "RemoteChart",
    "Report",
    "Resource",
    "Role",
    "Route",
    "Rule",
    "Schema",
    "Service",
    "ServiceOutline",
    "ServicePort",
    "Setting",
    "Source",
    "SourceFile",
    "Spread",
    "Strength",
    "Taint",
    "Tree",
    "Unit",
    "Unknown",
    "Unreadable",
    "UnusedIgnore",
    "UsageError",
    "Version",
    "Workload",
    "Workspace",
    "change_rule",
    "combine",
    "content_key",
    "decode",
    "digest",
    "grouped",
    "hookimpl",
    "is_unresolved",
    "is_within",
    "join",
    "may_share_namespace",
    "merge",
    "misspelt_path",
    "parent",
    "parse",
    "parse_address",
    "parse_embedded",
    "parse_network",
    "parse_one",
    "per_cluster",
    "read_manifests",
    "record",
    "resources_in",
    "rewrite",
    "rule",
    "rules_in",
    "schemas",
    "settings",
    "unreadable",
]

export_lazily(__name__)
