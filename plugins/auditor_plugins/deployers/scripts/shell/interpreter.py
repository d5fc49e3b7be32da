"""Goes through a script as a shell would, taking every branch that it cannot rule out."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Protocol

from msgspec.structs import replace

from auditor.api import InputError
from auditor_plugins.deployers.scripts.shell import builtins
from auditor_plugins.deployers.scripts.shell.expansion import Expander
from auditor_plugins.deployers.scripts.shell.paths import ON_A_NODE, absolute
from auditor_plugins.deployers.scripts.shell.state import Command, State
from auditor_plugins.deployers.scripts.shell.syntax import (
    Block,
    Compound,
    Pipeline,
    Stage,
    Token,
    parse_shell,
)
from auditor_plugins.deployers.scripts.shell.words import Script, Word, unknown
from auditor_plugins.deployers.scripts.signs import DEPLOYS, is_script

_MAX_STEPS, _MAX_DEPTH, _MAX_FORKS = 20_000, 40, 8
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(.*)", re.DOTALL)
_ARRAY = re.compile(r'"?\$\{?(?:(\w+)\[@\]|@)\}?"?')
_LITERAL = re.compile(r"[\w./=:!\[\]-]+")
_DECLARING = ("export", "local", "readonly", "declare", "typeset")
_SHELLS = ("sh", "bash", "zsh", "dash")
_deploys = lru_cache(maxsize=2**12)(DEPLOYS.search)


class TooLongError(Exception):
    """The script's loops and calls go past what is followed."""


class Programs(Protocol):
    """What the commands do. The shell hands a program's output on without looking into it."""

    def run(self, command: Command) -> object: ...
    def read(self, path: Word, state: State) -> object: ...
    def literal(self, text: Word, written: str) -> object: ...
    def write(self, path: Word, output: object, state: State, *, appends: bool) -> None: ...
    def text_of(self, output: object) -> Word | None: ...
    def calls(self, path: str, state: State) -> None: ...
    def assigns(self, value: Word) -> None: ...
    def unparsed(self, word: Word) -> None: ...


class Shell:
    def __init__(self, programs: Programs) -> None:
        self.programs = programs
        self._steps = self._depth = 0
        self._open: list[str] = []
        self._called: set[str] = set()

    def run(self, text: str, script: Script, state: State) -> None:
        self._block(parse_shell(text), script, state)

    def run_file(self, path: str, state: State, *, whole: bool = False) -> None:
        """With `whole`, also the functions that it does not call itself. Raises `InputError`."""
        source = state.place.workspace.read(path)
        script = Script.of(source)
        own = Word(absolute(path), script)
        outer = state.variables.get("BASH_SOURCE")
        state.variables = {"0": own} | state.variables | {"BASH_SOURCE": own}
        self._open.append(path)
        self.run(source.text, script, state)
        for name, (body, home) in list(state.functions.items()) if whole else ():
            if home is script and name not in self._called:
                self._block(body, script, state.copy(name))
        self._open.pop()
        state.variables["BASH_SOURCE"] = outer or own

    def value_of(self, text: str, state: State) -> str:
        """Text with its variables filled in."""
        return Expander(state.variables, lambda _: unknown(""), lambda *_: None).here_document(text)

    def _block(self, block: Block, script: Script, state: State, stdin: object = None) -> object:
        """Gives the last command's output, or its truth if it is a test."""
        result: object = None
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise TooLongError
        for pipeline in block:
            if pipeline.after and result is (pipeline.after == "||"):
                continue
            is_certain = not pipeline.after or isinstance(result, bool)
            if is_certain or not _assigns(pipeline):
                result = self._forked(pipeline, script, state, stdin)
            else:
                self._forked(pipeline, script, taken := state.copy(), stdin)
                state.join([state.copy(), taken])
            result = None if isinstance(result, bool) and not is_certain else result
        self._depth -= 1
        return result

    def _forked(self, pipeline: Pipeline, script: Script, state: State, stdin: object) -> object:
        """A command that deploys is taken once for each branch that set its variables."""
        if not state.forks or not _deploys(pipeline.text):
            return self._pipeline(pipeline, script, state, stdin)
        used = {
            name
            for name in re.findall(r"\$\{?(\w+)", pipeline.text)
            if (value := state.variables.get(name)) and value.text == unknown(name)
        }
        fork = next((f for f in reversed(state.forks) if any(used & set(v) for v in f)), [])
        for values in fork[:_MAX_FORKS]:
            branch = state.copy()
            branch.variables |= values
            self._pipeline(pipeline, script, branch, stdin)
        return None if fork else self._pipeline(pipeline, script, state, stdin)

    def _pipeline(self, pipeline: Pipeline, script: Script, state: State, stream: object) -> object:
        for stage in pipeline.stages:
            self._steps += 1
            if self._steps > _MAX_STEPS:
                raise TooLongError
            stream = self._stage(stage, script, state, stream)
        return stream

    def _stage(self, stage: Stage, script: Script, state: State, stdin: object) -> object:
        programs, outputs = self.programs, []
        for operator, token in stage.redirects:
            expander = self._expander(token, script, state)
            if operator in ("<<", "<<'"):
                text = expander.here_document(token.text) if operator == "<<" else token.text
                stdin = programs.literal(Word(text, script, token.line), token.text)
                continue
            word = Word(expander.text(token.text), script, token.line, token.text)
            if operator in ("<", "<<<"):
                stdin = programs.read(word, state) if operator == "<" else None
            elif operator in (">", ">>", ">|", "&>"):
                outputs.append((word, operator == ">>"))
        if stage.compound:
            output = self._compound(stage.compound, script, state, stdin)
        else:
            output = self._simple(stage.words, script, state, stdin)
        for word, appends in outputs:
            programs.write(word, output, state, appends=appends)
        return None if outputs else output

    def _simple(self, tokens: list[Token], script: Script, state: State, stdin: object) -> object:
        if tokens and tokens[0].text in _DECLARING:
            for token in tokens[1:]:
                name = self._assign(token, script, state) or token.text
                if tokens[0].text == "export":
                    state.exported |= {name}
            return None
        count = next(
            (i for i, t in enumerate(tokens) if not _ASSIGNMENT.match(t.text)), len(tokens)
        )
        words = [word for token in tokens[count:] for word in self._words(token, script, state)]
        state = state.copy() if count and words else state
        for token in tokens[:count]:
            name = self._assign(token, script, state)
            if words:
                state.exported |= {name}
        if words and words[0].text not in state.functions:
            words = builtins.unwrapped(words)
        return self._command(words, state, stdin) if words else None

    def _command(self, words: list[Word], state: State, stdin: object) -> object:
        name = words[0].text
        if name in state.functions and name not in self._open:
            self._called.add(name)
            self._open.append(name)
            arguments, labels = state.set_arguments(words[1:], words[0]), state.labels
            state.labels += (name,)
            output = self._block(*state.functions[name], state, stdin)
            state.swap_arguments(arguments)
            state.labels = labels
            self._open.pop()
            return None if isinstance(output, bool) else output
        if (given := self._commands_given(words, stdin)) is not None:
            inner = state.copy()
            if name == "ssh":
                inner.place = replace(state.place, folders=(ON_A_NODE,))
            self.run(given.text, Script(given.script.locate(given.line, "")), inner)
            return None
        if builtins.change_state(words, state) or self._runs_script(words, state):
            return None
        if (truth := builtins.holds(words, state)) is not None:
            return truth
        text = builtins.printed(words, state)
        return (
            self.programs.run(Command(words, state, stdin))
            if text is None
            else words[0].reading(text)
        )

    def _commands_given(self, words: list[Word], stdin: object) -> Word | None:
        """What another shell is told to run, here or on another machine."""
        name = words[0].text.rpartition("/")[2]
        if name in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1].text):
            return words[2]
        if name == "ssh" and " " in words[-1].text:
            return words[-1]
        is_bare = name in _SHELLS and all(word.text.startswith("-") for word in words[1:])
        is_shell = is_bare or (name == "ssh" and not any(DEPLOYS.search(w.text) for w in words))
        return self.programs.text_of(stdin) if is_shell else None

    def _runs_script(self, words: list[Word], state: State) -> bool:
        name = words[0].text
        is_sourced, is_shell = name in (".", "source"), name.rpartition("/")[2] in _SHELLS
        if is_sourced or is_shell:
            words = words[next((i for i, w in enumerate(words) if i and w.text[:1] != "-"), 0) :]
        elif "/" not in name:
            return False
        workspace, path = state.place.workspace, state.place.find(words[0].text)
        if (
            not path
            or not workspace.is_file(path)
            or not (is_sourced or is_shell or is_script(path, workspace))
        ):
            return False
        if path in self._open:
            return True
        inner = state if is_sourced else state.copy(path)
        if not is_sourced:
            keeps_all = "*" in state.exported
            inner.variables = {
                n: w for n, w in state.variables.items() if keeps_all or n in state.exported
            }
            inner.variables.pop("0", None)
            inner.functions = {}
            inner.set_arguments(words[1:], words[0])
        try:
            self.run_file(path, inner)
        except InputError:
            return False
        self.programs.calls(path, inner)
        return True

    def _compound(self, compound: Compound, script: Script, state: State, stdin: object) -> object:
        kind, arms = compound.kind, compound.arms
        if kind == "function_definition":
            state.functions = state.functions | {compound.name: (arms[0].body, script)}
        elif kind in ("if_statement", "case_statement"):
            state.join(list(self._branches(compound, script, state)))
        elif kind == "for_statement":
            for word in self._loop_values(compound, script, state):
                state.set(compound.name, word)
                self._block(arms[0].body, script, state)
        else:
            if kind == "ERROR" and DEPLOYS.search(" ".join(token.text for token in compound.words)):
                self.programs.unparsed(Word("", script, compound.words[0].line))
            inner, output = state.copy() if kind == "subshell" else state, None
            for arm in arms:
                output = self._block([*arm.condition, *arm.body], script, inner, stdin)
            return not output if kind == "negated_command" and isinstance(output, bool) else output
        return None

    def _branches(self, compound: Compound, script: Script, state: State) -> Iterator[State]:
        subject = "".join(self._expander(t, script, state).text(t.text) for t in compound.words)
        for arm in compound.arms:
            truth = self._block(arm.condition, script, state) if arm.condition else True
            if arm.patterns and "*" not in arm.patterns:
                is_known = "$" not in subject + "".join(arm.patterns)
                truth = any(fnmatchcase(subject, p) for p in arm.patterns) if is_known else None
            if truth is not False:
                tested = [t.text.strip("\"'") for p in arm.condition for t in p.stages[0].words]
                equals = tested[3:4] if tested[2:3] in (["="], ["=="]) else []
                branch = state.copy(*(arm.patterns if len(arm.patterns) == 1 else equals))
                self._block(arm.body, script, branch)
                yield branch
            if truth is True:
                return
        yield state.copy()

    def _loop_values(self, loop: Compound, script: Script, state: State) -> Iterator[Word]:
        for token in loop.words or [Token('"$@"', 0)]:
            for word in self._words(token, script, state):
                pattern = state.place.find(word.text) if "*" in word.text else None
                if pattern and word.is_known:
                    yield from (word.reading(absolute(p)) for p in state.place.matches(pattern))
                else:
                    yield word

    def _assign(self, token: Token, script: Script, state: State) -> str:
        if not (found := _ASSIGNMENT.fullmatch(token.text)):
            return ""
        name, appends, written = found.groups()
        old = state.variables.get(name) if appends else None
        if written.startswith("("):
            stages = [stage for line in parse_shell(f": {written[1:-1]}") for stage in line.stages]
            tokens = [Token(t.text, token.line + t.line) for stage in stages for t in stage.words]
            items = [word for each in tokens[1:] for word in self._words(each, script, state)]
            items[:0] = (old.items if old.items is not None else [old]) if old else []
            value = Word(
                " ".join(w.text for w in items), script, token.line, items=tuple(items[:500])
            )
        else:
            text = (old.text if old else "") + self._expander(token, script, state).text(written)
            # What a command prints is known by the variable that takes it.
            value = Word(text.replace(unknown(""), unknown(name)), script, token.line, written)
        state.set(name, value)
        self.programs.assigns(state.variables[name])
        return name

    def _words(self, token: Token, script: Script, state: State) -> Sequence[Word]:
        word = Word(token.text, script, token.line, token.text)
        if _LITERAL.fullmatch(token.text):
            return [word]
        if token.text.startswith("<("):
            inner = Script(script.locate(token.line, ""))
            output = self._block(parse_shell(token.text[2:-1]), inner, state.copy())
            return [replace(word, text=unknown("OUTPUT"), output=output)]
        array = _ARRAY.fullmatch(token.text)
        if array and (given := state.variables.get(array[1] or "@")) and given.items is not None:
            return given.items
        return list(map(word.reading, self._expander(token, script, state).fields(token.text)))

    def _expander(self, token: Token, script: Script, state: State) -> Expander:
        def output(text: str) -> str:
            inner = Script(script.locate(token.line, "")) if _deploys(text) else script
            result = self._block(parse_shell(text), inner, state.copy())
            return result.text if isinstance(result, Word) else unknown("")

        def assign(name: str, value: str) -> None:
            state.set(name, Word(value, script, token.line))

        if "PWD" in token.text:
            assign("PWD", output("pwd"))
        return Expander(state.variables, output, assign)


def _assigns(pipeline: Pipeline) -> bool:
    words = pipeline.stages[0].words
    return bool(words) and all(_ASSIGNMENT.match(t.text) or t.text in _DECLARING for t in words)
