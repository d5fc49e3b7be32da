"""Only some of the pods that a Service selects declare its targetPort.

With a name, the other pods silently get no traffic on this port: a canary that serves nothing, or
an outage once the old pods are gone. With a number, they do get their share of the connections,
and refuse it unless they listen there. That holds for a Job's pods too, which are ready while they
run unless a readiness probe keeps them out.

Declare the port alike in every selected workload, or narrow the selector to the pods that serve it.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Finding,
    Label,
    Level,
    Spread,
    Stage,
    Workload,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.conventions import HELM_HOOK, OWN_HOOKS, TEST_HOOKS
from auditor.network import OnSomePods, PortPath, port_paths
from auditor.network.listening import mentions
from auditor.network.ports import runs_for_good
from auditor_rules.phrases import port_of

# These run before the release serves or after, or only when someone asks for a test.
_IDLE_HOOKS = TEST_HOOKS | {"pre-install", "post-install", "post-delete", "PostDelete", "Skip"}
_MEANT_TO_SERVE = Assumes("all selected pods are meant to serve this port")
_NOT_LISTENING = Assumes("those pods do not listen on it")


@rule("target-port-partial", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    reported: dict[tuple[object, ...], bool] = {}
    for path in port_paths(cluster):
        if not isinstance(path.target, OnSomePods):
            continue
        target, lacking = path.port.target, path.target.lacking
        harmed = any(_is_harmed(cluster, path, path.target, workload) for workload in lacking)
        # Leaving out a Job is just what a named port is good for.
        if path.named and not any(map(runs_for_good, lacking)):
            continue
        # Pods that the selector should not catch are one fault, however many ports they lack.
        cause = (path.service, *(lacking if path.named else ()))
        if path.target.renamed is None and reported.get(cause) in (True, harmed):
            continue
        reported[cause] = harmed
        outcome = "skips" if path.named else "also sends traffic to"
        declared, renamed = path.target.declared, path.target.renamed
        related = [Label(declared.root["name" if path.named else "containerPort"], "declared here")]
        related += [Label(workload.labels_at, f"selects {workload} too") for workload in lacking]
        if renamed:
            related.append(Label(renamed.root["name"] or renamed.root, f"declares {renamed}"))
        yield Finding(
            f"{port_of(path)} {outcome} {listing(lacking)}, where `{target.text}` is not declared",
            at=Label(target, "declared by only some of the selected pods"),
            related=related,
            help="declare the port there too, or narrow the selector",
            level=Level.WARNING if harmed else Level.NOTE,
            unless=[_MEANT_TO_SERVE if path.named else _NOT_LISTENING],
            breaks=[Breaks(path.port, Stage.POD_PORT)] if harmed else [],
        )


def _is_harmed(cluster: Cluster, path: PortPath, found: OnSomePods, workload: Workload) -> bool:
    if not (runs_for_good(workload) or (_joins_endpoints(workload) and not path.named)):
        return False
    if not path.named:
        # Clients of a headless Service pick pods by name.
        return not path.service.headless and not mentions(cluster, workload, path.port.target.value)
    targets = {port.target.text for port in path.service.ports}
    serves_another = any(targets & {port.name, str(port.number)} for port in workload.ports)
    # The name rightly keeps out the pods of another program, such as the application's database.
    is_same = any(
        each.image_name == found.declared.container.image_name for each in workload.containers
    )
    return found.renamed in workload.ports or (
        is_same and bool(workload.ports) and not serves_another
    )


def _joins_endpoints(workload: Workload) -> bool:
    """A running pod is ready, and so gets traffic, unless a probe or a gate says otherwise."""
    resource = workload.resource
    if workload.spread is not Spread.UNTIL_DONE or resource.spec["suspend"].value is True:
        return False
    if resource.root["status"]["completionTime"]:
        return False
    written = ",".join(resource.annotation(key).text for key in (HELM_HOOK, *OWN_HOOKS))
    hooks = {hook.strip() for hook in written.split(",")} - {""}
    if hooks and hooks <= _IDLE_HOOKS:
        return False
    probed = any(container.root["readinessProbe"] for container in workload.containers)
    return not (probed or workload.pod_spec["readinessGates"].value)
