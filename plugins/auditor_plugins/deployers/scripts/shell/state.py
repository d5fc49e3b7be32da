"""What a shell knows at one point, and the commands that it hands on."""

from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from auditor_plugins.deployers.scripts.shell.paths import Place
from auditor_plugins.deployers.scripts.shell.syntax import Block
from auditor_plugins.deployers.scripts.shell.words import (
    UNKNOWN,
    Script,
    Word,
    unknown,
    without_secret,
)

Fork = list[dict[str, Word]]


class State(Struct):
    """`labels` name the file, job, target and function, from the outside in.

    `forks` are the values that the branches of a condition left in variables, where they differ.
    A `trial` deploys to a cluster that is thrown away. Copies share all but `variables`, so the
    rest is replaced and never changed.
    """

    place: Place
    labels: tuple[str, ...] = ()
    variables: dict[str, Word] = field(default_factory=dict)
    exported: frozenset[str] = frozenset()
    functions: dict[str, tuple[Block, Script]] = field(default_factory=dict)
    forks: tuple[Fork, ...] = ()
    pushed: tuple[Place, ...] = ()
    environment: str = ""
    namespace: Word | None = None
    trial: bool = False
    takes_any_chart: bool = False  # so nothing says that the command is run with this one

    def copy(self, *labels: str) -> "State":
        return replace(self, labels=self.labels + labels, variables=self.variables.copy())

    def set(self, name: str, value: Word, *, export: bool = False) -> None:
        shown = without_secret(name, value.text)
        self.variables[name] = value if shown == value.text else value.reading(shown)
        if export:
            self.exported |= {name}

    def set_arguments(self, arguments: Sequence[Word], at: Word) -> dict[str, Word]:
        """Gives those that it replaces."""
        values = {"@": replace(at, text="", items=tuple(arguments))}
        if all(word.text != unknown("ARGUMENTS") for word in arguments):
            given = [*arguments, *[at.reading("")] * (9 - len(arguments))]
            values |= {str(number): word for number, word in enumerate(given, 1)}
        return self.swap_arguments(values)

    def swap_arguments(self, values: dict[str, Word]) -> dict[str, Word]:
        names = ["@", *filter(str.isdigit, self.variables)]
        old = {n: self.variables.pop(n) for n in names if n != "0" and n in self.variables}
        self.variables |= values
        return old

    def join(self, branches: Sequence["State"]) -> None:
        """Go on after one of these. A value that only one branch knows is taken as the default."""
        differing, first = [], branches[0].variables
        self.variables |= first
        others = (branch.variables for branch in branches[1:] if branch.variables != first)
        for name in sorted({n for other in others for n, _ in other.items() ^ first.items()}):
            values = [branch.variables[name] for branch in branches if name in branch.variables]
            if all(value is values[0] for value in values):
                self.variables[name] = values[0]
                continue
            known = {value.text: value for value in values if value.is_known}
            options = known if any(known) else {value.text: value for value in values}
            self.variables[name] = next(iter(options.values()))
            if len(options) > 1:
                self.variables[name] = values[0].reading(unknown(name))
                differing += [] if all(map(UNKNOWN.fullmatch, options)) else [name]
        for branch in branches:
            if branch.exported is not self.exported:
                self.exported |= branch.exported
            if branch.functions is not self.functions:
                self.functions = self.functions | branch.functions
            self.trial |= branch.trial
        places = dict.fromkeys(folder for branch in branches for folder in branch.place.folders)
        self.place = replace(self.place, folders=tuple(places))
        is_agreed = all(branch.namespace is branches[0].namespace for branch in branches)
        self.namespace = branches[0].namespace if is_agreed else None
        if differing:
            fork = [{n: b.variables[n] for n in differing if n in b.variables} for b in branches]
            self.forks += ([values for values in fork if values],)


class Command(Struct, frozen=True):
    """A program with its arguments. `stdin` is whatever the program before it gave."""

    words: Sequence[Word]
    state: State
    stdin: object = None

    @property
    def program(self) -> str:
        return self.words[0].text.rpartition("/")[2]
