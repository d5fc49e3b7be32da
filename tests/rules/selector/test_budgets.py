"""The selector of a PodDisruptionBudget."""

from tests.builders import resource, workload
from tests.tables import cases

UNGUARDED = "warning workload-selector-mismatch"


def budget(name, **labels):
    spec = {"selector": {"matchLabels": labels}}
    return resource("policy/v1", "PodDisruptionBudget", name, spec=spec)


@cases(
    right=(budget("web", app="web"),),
    all_pods=(budget("web"),),
    one_label_more=(budget("web", app="web", tier="front"), UNGUARDED),
    misspelt=(budget("web-pdb", app="wbe"), UNGUARDED),
    of_a_part_that_is_off=(budget("web-worker", app="web", tier="worker"),),
    variable=(budget("web", app="${APP}"),),
)
def test_budgets(check, given, expected):
    assert check(workload(), given).verdicts == expected
