"""None of a Service's pods is ready.

A pod that fails its readiness probe, or has not started, gets no traffic. With none ready,
connections to the Service are refused, and an Ingress in front of it answers 503. Only saved or
pasted `kubectl` output shows this.

`kubectl describe pod` names the failing probe or container. Pods that still serve while they
terminate count as ready, since kube-proxy falls back on them.
"""

from collections.abc import Iterator
from operator import attrgetter

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, Service, Stage, rule
from auditor.findings.wording import listing
from auditor.model.endpoints import endpoint_lists
from auditor.model.workloads import Workload
from auditor.network.selectors import running_pods

_IS_UNREADY = attrgetter("is_unready")


@rule("service-pods-unready", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services:
        if not service.selector or service.spec["publishNotReadyAddresses"].value is True:
            continue
        pods = running_pods(cluster, service)
        unready = pods.where(_IS_UNREADY)
        lists = [found for found in endpoint_lists(cluster, service) if found.observed]
        endpoints = [endpoint for found in lists for endpoint in found.endpoints]
        if any(each.ready or (each.serving and each.terminating) for each in endpoints):
            continue
        if endpoints or (pods and unready is pods):
            labels = [Label(pod.readiness, f"{pod} is not ready") for pod in unready]
            labels += [Label(each.address, "not ready") for each in endpoints]
            names = [pod.resource.name for pod in unready] or list(map(str, endpoints))
            yield Finding(
                f"{service} has no ready endpoint: {listing(names)} "
                f"{'is' if len(set(names)) == 1 else 'are'} not ready",
                at=labels[0],
                related=labels[1:3],
                help=f"run `{_next_command(service, unready)}`, and read the events",
                unless=[] if lists else [Assumes("the input lists all of its pods")],
                breaks=[Breaks(service, Stage.POD_PORT)],
            )


def _next_command(service: Service, unready: list[Workload]) -> str:
    selector = ",".join(f"{key}={value.text}" for key, value in service.selector.items())
    which = unready[0].resource.name if unready else f"-l {selector}"
    return f"kubectl describe pod {which}" + f" -n {service.namespace}" * bool(service.namespace)
