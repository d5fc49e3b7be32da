"""Whether a Job's pods stand among a Service's endpoints while it serves."""

from auditor.model.workloads import Spread, Workload

_HOOK_KEYS = ("helm.sh/hook", "argocd.argoproj.io/hook")
# These run while the release has no Service, or only when someone asks for a test.
_IDLE_HOOKS = frozenset(
    {"pre-install", "post-delete", "test", "test-success", "test-failure", "PostDelete", "Skip"}
)


def joins_endpoints(workload: Workload) -> bool:
    """A running pod is ready, and so gets traffic, unless a probe or a gate says otherwise."""
    resource = workload.resource
    if workload.spread is not Spread.UNTIL_DONE or resource.spec["suspend"].value is True:
        return False
    if resource.root["status"]["completionTime"]:
        return False
    written = ",".join(resource.annotation(key).text for key in _HOOK_KEYS)
    hooks = {hook.strip() for hook in written.split(",")} - {""}
    if hooks and hooks <= _IDLE_HOOKS:
        return False
    probed = any(container.root["readinessProbe"] for container in workload.containers)
    return not (probed or workload.pod_spec["readinessGates"].value)
