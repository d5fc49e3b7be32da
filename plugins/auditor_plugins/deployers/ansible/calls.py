"""One run of a module, with its arguments evaluated on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from auditor.api import Field, Gap, Includes, LoadContext, Resource, Unit, install
from auditor.documents.fields import Document, Opaque
from auditor.model.gaps import PODS_AND_SERVICES
from auditor.sources.ansible.jinja.budget import PastLimit
from auditor.sources.ansible.jinja.files import UNKNOWN
from auditor.sources.ansible.literals import has_jinja
from auditor.sources.ansible.output import render
from auditor.sources.ansible.tasks import Task, Turn
from auditor.sources.deployers import Changes, Facts
from auditor.sources.references import Reference
from auditor_plugins.deployers.ansible.inventories import OMIT
from auditor_plugins.deployers.ansible.lookups import Files

KIND = "Ansible task"


@dataclass
class Playthrough:
    """One playbook with one inventory. `repositories` are Helm's, by name."""

    path: str
    environment: str
    context: LoadContext
    repositories: dict[str, str] = field(default_factory=dict)

    def install(
        self, what: Reference | Facts | Gap, name: str, changes: Changes | None = None
    ) -> Unit:
        return install(KIND, self.path, name, what, environment=self.environment, changes=changes)


@dataclass
class Call:
    """`key` is the module's name as it is written."""

    playthrough: Playthrough
    task: Task
    turn: Turn
    key: str
    files: Files

    @property
    def module(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def at(self) -> Field:
        return self.task.written[self.key].key

    def written(self, *names: str) -> Field:
        """The first of an argument's names that is given."""
        own, more = self.task.written[self.key], self.task.written["args"]
        for name in names:
            if found := own[name] or more[name] or self._whole[name]:
                return found
            if name in (words := self.task.arguments(self.key)):
                return own.with_value(words[name])
        return own[names[0]]

    def argument(self, *names: str) -> Field:
        """With `Opaque` for each part that is unknown."""
        found = self.turn.scope.field(self.written(*names))
        return found.with_value(None) if found.value == OMIT else found

    def text(self, *names: str) -> Field:
        """With a placeholder for each part that is unknown, and on the argument's own line."""
        written = self.written(*names)
        return written.with_value(self.spelt(written))

    def spelt(self, written: Field) -> str | None:
        if not has_jinja(written.text):
            return UNKNOWN if isinstance(written.value, Opaque) else written.text or None
        output = render(written, self.turn.scope)
        text = UNKNOWN if isinstance(output, Opaque) else output.source.text
        return None if text == OMIT else text

    @cached_property
    def _whole(self) -> Field:
        """All the arguments may be one variable."""
        own = self.task.written[self.key]
        return self.turn.scope.field(own) if own.text.startswith("{{") else own

    @cached_property
    def name(self) -> str:
        """That of the task as written, since its variables may be secrets."""
        return self.task.written["name"].text or self.module

    def install(
        self, what: Reference | Gap | Iterable[object], name: str = "", used: Sequence[str] = ()
    ) -> Unit:
        """`used` are the files that went into it."""
        given = what if isinstance(what, Reference | Gap) else tuple(what)

        def changes(facts: Sequence[object], _: LoadContext) -> list[object]:
            return [*map(self.marked, facts), *[Includes(frozenset(used))] * bool(used)]

        return self.playthrough.install(given, name or self.name, changes)

    def marked(self, fact: object) -> object:
        if self.turn.doubt and isinstance(fact, Resource):
            return replace(fact, condition=str(sorted(self.task.scope.layers.conditions)))
        return fact

    def gap(
        self, cause: Opaque, namespace: str | None = None, kinds: Iterable[str] = PODS_AND_SERVICES
    ) -> Gap:
        subject, reason = f"Task/{self.name}", f"what it deploys is not known: {cause.reason}"
        remedy = "give what it needs with --extra-vars, or add what it deploys to the input"
        failed = isinstance(cause, PastLimit)
        remedy = cause.remedy if isinstance(cause, PastLimit) else remedy
        return Gap(subject, reason, remedy, self.at, frozenset(kinds), namespace, failed=failed)


def known_text(value: Field) -> str | None:
    return None if value.unresolved else value.text or None


def with_placeholders(value: Field) -> Field:
    """A document of its own, as the module gets it."""

    def copy(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: copy(item) for key, item in data.items() if item != OMIT}
        if isinstance(data, Sequence) and not isinstance(data, str):
            return list(map(copy, data))
        return UNKNOWN if isinstance(data, Opaque) else data

    return Document(copy(value.value), value.as_document().locator).root
