"""Holds `trace` and the rules to each other, over every sample."""

import pytest

from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from auditor.engine.results.examination import examine
from auditor.engine.tracing.questions import direct, ports_of, to_service
from auditor.engine.tracing.steps import Tracer
from auditor.findings.breaks import Journey
from auditor.findings.finding import Level
from tests.remembering import fresh_registry

RULES = {name: rule for name, rule in fresh_registry().rules.items() if not rule.compares}

OFF_PATH = {
    "chart-needs-newer-kubernetes",  # these three are about a product, and no one Service
    "chart-value-removed",
    "kind-unread-at-version",
    "flux-variable-unset",  # with the value unknown, so is the path
    "node-port-on-loopback",  # the client dials another address than the Service's
    "policy-selects-no-namespace",  # the client that it should admit is not in the input
    "policy-selects-no-pods",  # it leaves a path open
    "proxy-protocol-bypassed",  # a pod dials the balancer's address, not the cluster IP
    "repeated-key",  # what is dropped never reaches the cluster
}


def every_itinerary(cluster):
    for service in cluster.services:
        yield from to_service(cluster, service, ports_of(service))
        clients = [*cluster.workloads, *cluster.nodes, *[None] * service.is_exposed]
        for port in ports_of(service):
            yield from (direct(Journey(service, port, client)) for client in clients)


def traced(folder):
    """The warnings and errors of a folder, its broken steps, and whether it has a Service."""
    registry, request = fresh_registry(), Request(paths=[folder], root=folder)
    project = open_project(request, registry)
    findings, steps, has_service = set(), set(), False
    for assembled in assembled_clusters(project, request, registry):
        cluster = assembled.cluster
        raised, _ = examine(RULES.values(), cluster, None, registry.failures)
        grave = [
            (rule, found) for rule, found in raised if (found.level or rule.level) > Level.NOTE
        ]
        findings |= {(rule.id, found.at.field.locate()) for rule, found in grave}
        tracer = Tracer(cluster, raised)
        for itinerary in every_itinerary(cluster):
            steps |= {step for step in tracer.follow(itinerary)[0].steps if step.state == "broken"}
        has_service |= bool(cluster.services)
    assert registry.failures.sorted() == []
    return findings, steps, has_service


@pytest.mark.parametrize("rule", RULES)
def test_trace_and_rules_agree(samples, rule):
    for state in ("fixed", "broken"):
        findings, steps, has_service = traced(samples / rule / state)
        # A policy that denies some client is no fault until someone asks about that client.
        shown = {
            (step.rule, step.location) for step in steps if step.rule or step.stage != "policy"
        }
        assert shown <= findings, "a broken hop has no finding"
        if has_service and rule not in OFF_PATH:
            assert findings <= shown, "a finding about a path is missing from its trace"
