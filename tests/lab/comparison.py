"""Puts what the model predicts and what the controllers did into the same statements."""

from typing import NamedTuple

from auditor.api import Spread, Unknown
from auditor.network import OnSomePods, Reaches, barrier, port_paths, selected_workloads
from tests.lab.scenarios import OWNER


class Comparison(NamedTuple):
    topic: str
    subject: str
    predicted: object
    observed: object


def compare(cluster, outcome):
    return [*_placement(cluster, outcome), *_selection(cluster, outcome), *_ports(cluster, outcome)]


def _nodes_used(outcome, workload):
    return {pod["spec"].get("nodeName") for pod in outcome.pods[workload.resource.name]} - {None}


def _running(outcome, workloads):
    return {workload.resource.name for workload in workloads if _nodes_used(outcome, workload)}


def _placement(cluster, outcome):
    for workload in cluster.workloads:
        allowed = {node.name for node in cluster.nodes if barrier(workload, node) is None}
        used = _nodes_used(outcome, workload)
        if workload.spread is Spread.EVERY_NODE:
            yield Comparison("DaemonSet placements", str(workload), allowed, used)
        else:
            # The scheduler takes any of the allowed nodes, and none only if there is none.
            predicted = used if used and used <= allowed else allowed
            yield Comparison("placements by the scheduler", str(workload), predicted, used)


def _owners(outcome, endpoint_slice):
    pods = {p["metadata"]["name"]: p["metadata"] for some in outcome.pods.values() for p in some}
    endpoints = endpoint_slice["endpoints"] or ()
    return {pods[endpoint["targetRef"]["name"]]["labels"][OWNER] for endpoint in endpoints}


def _selection(cluster, outcome):
    for service in cluster.services:
        predicted = _running(outcome, selected_workloads(cluster, service))
        slices = outcome.slices.get(service.name, ())
        listed = {owner for item in slices for owner in _owners(outcome, item)}
        yield Comparison("Services' sets of workloads", str(service), predicted, listed)


def _ports(cluster, outcome):
    for path in port_paths(cluster):
        subject, target = f"{path.port} of {path.service}", path.target
        assert not isinstance(target, Unknown), subject
        published = {
            owner: port["port"]
            for item in outcome.slices.get(path.service.name, ())
            for port in item["ports"] or ()
            if (port["name"], port["protocol"]) == (path.port.name, path.port.protocol)
            for owner in _owners(outcome, item)
        }
        lacking = target.lacking if path.named and isinstance(target, OnSomePods) else ()
        serving = [] if path.has_no_endpoints else [w for w in path.workloads if w not in lacking]
        predicted = _running(outcome, serving)
        yield Comparison("Service ports' sets of workloads", subject, predicted, set(published))
        for workload in serving:
            number = published.get(workload.resource.name)
            if number and not path.named:
                yield Comparison("port numbers", subject, path.port.target.value, number)
            elif number and isinstance(target, Reaches | OnSomePods):
                # The verdict holds the port of one workload only.
                declared = [port.number for port in workload.ports if port is target.declared]
                yield from (Comparison("port numbers", subject, n, number) for n in declared)
