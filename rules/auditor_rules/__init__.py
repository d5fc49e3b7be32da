"""The built-in rules: one package for each family, one module for each rule."""

from collections.abc import Iterator

from auditor.api import Rule, hookimpl
from auditor.findings.rule import InfrastructureRules
from auditor.packages import modules_in, rules_in

_INFRASTRUCTURE = (
    "addressing",
    "change",
    "cni",
    "forward",
    "gateway",
    "kube_proxy",
    "load_balancer",
    "mesh",
    "monitoring",
    "node_dump",
)


@hookimpl
def cluster_auditor_rules() -> Iterator[Rule | InfrastructureRules]:
    for family in modules_in(__name__):
        if family.rpartition(".")[2] in _INFRASTRUCTURE:
            yield InfrastructureRules(family)
        else:
            yield from rules_in(family)
