"""The `explain` command."""

from argparse import ArgumentParser, Namespace

from auditor.cli.streams import emit
from auditor.engine.registry import Registry
from auditor.report.rule_pages import rule_list, rule_page
from auditor.sources.units import UsageError

SUMMARY = "describe a rule, or list them all"


def add_arguments(parser: ArgumentParser, _registry: Registry) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule id or a family")


def run(flags: Namespace, registry: Registry) -> int:
    rules, name = registry.rules, flags.rule
    if name in rules:
        emit(rule_page(rules[name]))
    elif members := [rule for rule in rules.values() if name in (None, rule.family)]:
        emit(rule_list(members))
    else:
        raise UsageError(registry.objection_to(name))
    return 0
