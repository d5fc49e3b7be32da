"""Finds built-in and installed plugins, and calls their hooks one plugin at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pluggy

from auditor import hooks
from auditor.engine.errors import Failures, suggestion
from auditor.findings.report import Format
from auditor.findings.rule import InfrastructureRules, Rule
from auditor.model.load_balancer import Balancer
from auditor.model.operators import Operator
from auditor.packages import hooks_of, installed_plugins, modules_in, rules_in
from auditor.sources.deployers import Deployer
from auditor.sources.units import Source

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Registry:
    """`built_ins` are plugins that live above the engine, such as the report formats."""

    def __init__(self, *built_ins: object) -> None:
        self.failures = Failures()
        self._manager = pluggy.PluginManager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        self.installed: set[str] = set()
        for plugin in built_ins:
            self._manager.register(plugin)
        plugins = [name for kind in modules_in("auditor_plugins") for name in modules_in(kind)]
        for name in ("auditor_rules", *sorted(plugins, key=lambda name: name.rpartition(".")[2])):
            with self.failures.guard(f"plugin {name}"):
                self._manager.register(hooks_of(name), name)
        for entry_point in installed_plugins():
            self._install(entry_point)

    def _install(self, entry_point: "EntryPoint") -> None:
        with self.failures.guard(f"plugin {entry_point.name}"):
            plugin = entry_point.load()
            try:
                self._manager.register(plugin, entry_point.name)
                self._manager.check_pending()
            except pluggy.PluginValidationError:
                self._manager.unregister(plugin)
                raise
            self.installed.add(entry_point.name)

    def collect(self, hook: str, **arguments: Any) -> list[Any]:
        """What all plugins return for a hook. One that raises is recorded and passed over."""
        return [item for _, items in self._answers(hook, arguments) for item in items]

    def first(self, hook: str, **arguments: Any) -> list[Any] | None:
        """The first answer that is not `None`. Exceptions are the caller's."""
        answer = getattr(self._manager.hook, hook)(**arguments)
        return None if answer is None else list(answer)

    def _answers(self, hook: str, arguments: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
        # As in pluggy's own calls, the plugin registered last comes first.
        for implementation in reversed(getattr(self._manager.hook, hook).get_hookimpls()):
            items: list[Any] = []
            with self.failures.guard(f"plugin {implementation.plugin_name}"):
                wanted = [arguments[name] for name in implementation.argnames]
                items.extend(implementation.function(*wanted) or ())
            yield implementation.plugin_name, items

    def _offered(self, hook: str, kind: type, *others: type) -> Iterator[tuple[str, Any]]:
        for plugin, items in self._answers(hook, {}):
            for item in items:
                if isinstance(item, (kind, *others)):
                    yield plugin, item
                else:
                    self.failures.add(f"plugin {plugin}", f"{hook} must give {kind.__name__}s")

    @cached_property
    def sources(self) -> list[Source]:
        offered = (source for _, source in self._offered("cluster_auditor_sources", Source))
        return sorted(offered, key=lambda source: (source.order, source.name))

    @cached_property
    def deployers(self) -> list[Deployer]:
        offered = (each for _, each in self._offered("cluster_auditor_deployers", Deployer))
        return sorted(offered, key=lambda deployer: deployer.name)

    @cached_property
    def balancers(self) -> list[Balancer]:
        return [each for _, each in self._offered("cluster_auditor_balancers", Balancer)]

    @cached_property
    def operators(self) -> list[Operator]:
        return self.collect("cluster_auditor_operators")

    @cached_property
    def formats(self) -> dict[str, Format]:
        return {form.name: form for _, form in self._offered("cluster_auditor_formats", Format)}

    @cached_property
    def rules(self) -> dict[str, Rule]:
        rules = dict(self.application_rules)
        for plugin, offer in self._rule_offers:
            if isinstance(offer, InfrastructureRules):
                with self.failures.guard(f"plugin {plugin}"):
                    for rule in rules_in(offer.package):
                        self._enter(rule, plugin, rules)
        return _by_family(rules)

    @cached_property
    def application_rules(self) -> dict[str, Rule]:
        rules: dict[str, Rule] = {}
        for plugin, offer in self._rule_offers:
            if isinstance(offer, Rule):
                self._enter(offer, plugin, rules)
        return _by_family(rules)

    def objection_to(self, name: str) -> str:
        """Empty for a rule's id or family. Only another name imports the infrastructure rules."""
        if name in _names(self.application_rules) or name in (known := _names(self.rules)):
            return ""
        return f"unknown rule or family `{name}`{suggestion(name, known)}"

    @cached_property
    def _rule_offers(self) -> list[tuple[str, Rule | InfrastructureRules]]:
        return list(self._offered("cluster_auditor_rules", Rule, InfrastructureRules))

    def _enter(self, rule: Rule, plugin: str, rules: dict[str, Rule]) -> None:
        if rule.id in rules:
            self.failures.add(f"plugin {plugin}", f"the rule id `{rule.id}` is taken")
        elif plugin in self.installed and "/" not in rule.id:
            self.failures.add(f"plugin {plugin}", f"`{rule.id}` must be named `vendor/name`")
        else:
            rules[rule.id] = rule


def _names(rules: dict[str, Rule]) -> set[str]:
    return {name for rule in rules.values() for name in (rule.id, rule.family)}


def _by_family(rules: dict[str, Rule]) -> dict[str, Rule]:
    return dict(sorted(rules.items(), key=lambda item: (item[1].family, item[0])))
