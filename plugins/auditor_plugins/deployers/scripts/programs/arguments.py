"""A command's options and operands, and what its unknown paths may be."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile

from msgspec.structs import replace

from auditor.sources.environments import environment_in
from auditor_plugins.deployers.scripts.shell.paths import bindings
from auditor_plugins.deployers.scripts.shell.state import Command
from auditor_plugins.deployers.scripts.shell.words import UNKNOWN, Word

_NAMES_ENVIRONMENT = re.compile(r"(?i)env|stage|cluster|overlay|tier")
_NO_CHOICE = re.compile(r"^(base|common|shared|kustomization)$|secret|example|sample|\.md$")
_MAX_CHOICES = 40


class Arguments:
    """Options are as in Go's pflag. Those that are `valued` take the next word."""

    def __init__(self, words: Sequence[Word], valued: Collection[str]) -> None:
        self.options: list[tuple[str, Word]] = []
        self.operands: list[Word] = []
        rest = iter(words)
        for word in rest:
            text = word.text
            name, equals, value = text.partition("=")
            if text == "--":
                break
            if not text.startswith("-") or text == "-":
                self.operands.append(word)
            elif text in valued:
                self.options.append((text, next(rest, word.reading(""))))
            elif not text.startswith("--") and text[:2] in valued:
                self.options.append((text[:2], word.reading(text[2:].removeprefix("="))))
            elif re.fullmatch(r"-[A-Za-z]{2,}", text) and f"-{text[-1]}" in valued:
                self.options += [(f"-{letter}", word.reading("true")) for letter in text[1:-1]]
                self.options.append((f"-{text[-1]}", next(rest, word.reading(""))))
            else:
                self.options.append((name, word.reading(value if equals else "true")))

    @property
    def subcommand(self) -> list[Word]:
        """The operands from the verb on. Unknown words before it are taken for options."""
        return list(dropwhile(lambda word: UNKNOWN.fullmatch(word.text), self.operands))

    def all(self, *names: str) -> list[Word]:
        return [value for name, value in self.options if name in names]

    def text(self, *names: str) -> str:
        return "".join(word.text for word in self.all(*names)[-1:])

    def has(self, *names: str) -> bool:
        return self.text(*names) not in ("", "false", "none")


def choices(command: Command, path: Word, *, are_environments: bool = False) -> Iterator[Command]:
    """The command once for each file that fits a path with unknowns, with those filled in."""
    place = command.state.place
    pattern = place.find(path.text) if not path.is_known else None
    if not pattern or not UNKNOWN.search(pattern):
        return
    found = list(filter(None, (bindings(pattern, each) for each in place.matches(pattern))))
    naming = list(filter(_NAMES_ENVIRONMENT.search, UNKNOWN.findall(pattern)))
    for values in found if len(found) <= _MAX_CHOICES else ():
        name = values[(naming or list(values))[-1]]
        if not _NO_CHOICE.search(name):
            state = command.state.copy()
            if are_environments or naming or environment_in(name):
                state.environment = name
            yield replace(command, words=[_bound(w, values) for w in command.words], state=state)


def _bound(word: Word, values: dict[str, str]) -> Word:
    return word.reading(UNKNOWN.sub(lambda found: values.get(found[0], found[0]), word.text))
