"""Reads Acme's list of machines, and finds workloads that one rack can take down."""

from acme_auditor import racks, single_rack
from auditor.api import Rule, Source, hookimpl


@hookimpl
def cluster_auditor_sources() -> list[Source]:
    return [Source("racks", racks.discover)]


@hookimpl
def cluster_auditor_rules() -> list[Rule]:
    return [single_rack.check]
