"""Rules and their documentation."""

import inspect
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from auditor.findings.finding import Finding, Level, NotChecked
from auditor.model.cluster import Cluster

Check = Callable[[Cluster], Iterable[Finding | NotChecked]]


@dataclass(frozen=True, slots=True)
class Rule:
    """`covers` names rules that see less of the same fault.

    Where both blame one field, only this rule's finding is reported.
    """

    id: str
    family: str
    level: Level
    summary: str
    description: str
    check: Check
    covers: tuple[str, ...] = ()


def rule(
    rule_id: str, *, level: Level, family: str = "", covers: tuple[str, ...] = ()
) -> Callable[[Check], Rule]:
    """Make a function a rule.

    Its docstring, else its module's, is the rule's page: one line of summary, then what breaks,
    how it shows and how to mend it. The family is by default the name of the module's package.
    """

    def decorate(check: Check) -> Rule:
        text = inspect.cleandoc(check.__doc__ or sys.modules[check.__module__].__doc__ or rule_id)
        summary, _, description = text.partition("\n\n")
        package = check.__module__.split(".")[-2:][0].replace("_", "-")
        summary = " ".join(summary.split())
        return Rule(rule_id, family or package, level, summary, description, check, covers)

    return decorate
