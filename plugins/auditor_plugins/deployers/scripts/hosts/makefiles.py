"""GNU Make: variables, exports, includes and recipes."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from auditor.api import InputError, SourceFile
from auditor.documents.workspace import join, parent
from auditor_plugins.deployers.scripts.shell.expansion import MAX_LENGTH, closing
from auditor_plugins.deployers.scripts.shell.interpreter import Shell, TooLongError
from auditor_plugins.deployers.scripts.shell.paths import absolute
from auditor_plugins.deployers.scripts.shell.state import State
from auditor_plugins.deployers.scripts.shell.words import Script, Word, unknown, without_secret

_LINE = re.compile(r"(?:.*\\\n)*.*\n?")
_ASSIGNMENT = re.compile(
    r"((?:(?:export|override)\s+)*)([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)", re.DOTALL
)
_RULE = re.compile(r"((?:\$[({][^)}]*[)}]|[^:=#$])+)::?(?!=)(.*)", re.DOTALL)
_CONDITIONAL = re.compile(r"ifn?eq(\(.*)?|ifn?def|else|endif")
_MAX_EXPANSIONS = 200_000


@dataclass
class _Rule:
    """`settings` are the target's own variables."""

    prerequisites: list[str] = field(default_factory=list)
    recipe: list[tuple[str, Script]] = field(default_factory=list)
    settings: list[tuple[re.Match[str], Script]] = field(default_factory=list)


def read(path: str, shell: Shell, state: State) -> None:
    if not path.endswith(".mk"):
        state.place = replace(state.place, folders=state.place.folders[:1])
    make = _Make(path, shell, state)
    make.read(state.place.workspace.read(path))
    needed = {name for rule in make.rules.values() if rule.settings for name in rule.prerequisites}
    for target in make.rules:
        if target not in needed:
            make.run(target, make.variables, state.copy(target), set())


class _Make:
    def __init__(self, path: str, shell: Shell, state: State) -> None:
        self._shell, self._state, self._folder = shell, state, parent(path)
        self._read, self._expansions, self._is_one_shell = {path}, 0, False
        self.rules: dict[str, _Rule] = {}
        start = Script.of(state.place.workspace.read(path))
        known = {"CURDIR": absolute(self._folder), "MAKEFILE_LIST": absolute(path), "MAKE": "make"}
        self.variables = {
            n: Word(text, start) for n, text in (known | {"PWD": known["CURDIR"]}).items()
        }

    def read(self, source: SourceFile) -> None:
        current: list[_Rule] = []
        lines, depth = _lines(source), 0
        for text, script in lines:
            if text.startswith("\t") and current:
                for rule in current:
                    rule.recipe.append((text[1:].rstrip("\n"), script))
                continue
            text = re.sub(r"\s*\\\n\s*", " ", re.sub(r"(?s)(?<!\\)#.*", "", text)).strip()
            word, *rest = text.split() or [""]
            if _CONDITIONAL.fullmatch(word):
                depth += (word[:2] == "if") - (word == "endif")
            elif word == "define" and rest:
                body = "".join(iter(lambda: _unless_end(next(lines, ("endef",))[0]), None))
                self.variables[rest[0]] = Word(body.strip(), script)
            elif found := _ASSIGNMENT.fullmatch(text):
                self._assign(found, script, self.variables, self._state, is_conditional=depth > 0)
                current = []
            elif word == "export" or word.startswith(".EXPORT_ALL_VARIABLES"):
                self._state.exported |= set(rest if word == "export" and rest else ["*"])
            elif word in ("include", "-include", "sinclude"):
                self._include(self._expand(" ".join(rest), self.variables).split())
            elif found := _RULE.fullmatch(text):
                current = self._rule(found, script)

    def _rule(self, found: re.Match[str], script: Script) -> list[_Rule]:
        names = self._expand(found[1], self.variables).split()
        self._is_one_shell |= ".ONESHELL" in names
        rules = [self.rules.setdefault(name, _Rule()) for name in names if name != ".PHONY"]
        setting = _ASSIGNMENT.fullmatch(found[2].strip())
        needs, _, recipe = found[2].partition(";")
        for rule in rules:
            if setting:
                rule.settings.append((setting, script))
            else:
                rule.prerequisites += self._expand(needs, self.variables).split()
                rule.recipe += [(recipe, script)] if recipe else []
        return rules

    def _include(self, names: list[str]) -> None:
        place = self._state.place
        for path in (path for name in names for path in place.matches(place.find(name) or name)):
            if path not in self._read:
                self._read.add(path)
                try:
                    self.read(place.workspace.read(path))
                except InputError:
                    continue  # Its variables stay unknown.
                self._shell.programs.calls(path, self._state)

    def _assign(
        self,
        found: re.Match[str],
        script: Script,
        variables: dict[str, Word],
        state: State,
        *,
        is_conditional: bool = False,
    ) -> None:
        keywords, name, operator, text = found.groups()
        state.exported |= {name} if "export" in keywords else set()
        old = variables.get(name)
        if operator == "?" and old:
            return
        if operator.startswith(":"):
            text = self._expand(text, variables).replace("$", "$$")
        text = f"$(shell {text})" if operator == "!" else text
        if is_conditional and (operator == "+" or (old and old.text != text)):
            text = f"${unknown(name)}"
        text = f"{old.text} {text}" if operator == "+" and old else text
        variables[name] = Word(text[:MAX_LENGTH], script, 0, found[4])

    def run(self, target: str, outer: dict[str, Word], state: State, done: set[str]) -> None:
        """Prerequisites inherit a target's own variables, so only then are they run with it."""
        rule, variables = self.rules[target], dict(outer)
        done.add(target)
        for setting, script in rule.settings:
            self._assign(setting, script, variables, state)
        for name in rule.prerequisites if rule.settings or outer is not self.variables else ():
            if name in self.rules and name not in done:
                self.run(name, variables, state.copy(), done)
        if not rule.recipe:
            return
        start, stem = rule.recipe[0][1], f"${unknown('STEM')}"
        automatic = {
            "@": target,
            "*": "%",
            "<": "".join(rule.prerequisites[:1]),
            "^": " ".join(rule.prerequisites),
        }
        variables |= {n: Word(text.replace("%", stem), start) for n, text in automatic.items()}
        for name in [n for n in variables if {n, "*"} & state.exported and n.isidentifier()]:
            text = self._expand(f"$({name})", variables)
            state.set(
                name, variables[name].reading(unknown(name) if "$(" in text else text), export=True
            )
        for text, script in rule.recipe:
            commands = re.sub(r"(?m)(?<!\\\n)^[ \t]*[@+-]+", "", self._expand(text, variables))
            self._shell.run(commands, script, state if self._is_one_shell else state.copy())

    def _expand(self, text: str, variables: dict[str, Word], inside: tuple[str, ...] = ()) -> str:
        parts, index = [], 0
        while (start := text.find("$", index)) >= 0:
            self._expansions += 1
            if self._expansions > _MAX_EXPANSIONS:
                raise TooLongError
            is_long = text[start + 1 : start + 2] in ("(", "{")
            end = closing(text, start + 1) if is_long else start + 1
            self._expansions += (end - start) // 100  # nested ones are scanned again
            inner = text[start + 2 : end] if is_long else text[end : end + 1]
            value = "$" if inner in ("$", "") else self._reference(inner, variables, inside)
            parts += [text[index:start], value]
            index = end + 1
        return "".join([*parts, text[index:]])[:MAX_LENGTH]

    def _reference(self, inner: str, variables: dict[str, Word], inside: tuple[str, ...]) -> str:
        name, space, rest = self._expand(inner, variables, inside).partition(" ")
        if not space:
            if name not in variables or name in inside:
                return unknown(name)
            value = self._expand(variables[name].text, variables, (*inside, name))
            return value if "\n" in value else without_secret(name, value)
        first, *others = rest.split(",")
        words = rest.split()
        if name == "call" and first.strip() in variables:
            macro = variables[first.strip()]
            given = {str(n): macro.reading(t.replace("$", "$$")) for n, t in enumerate(others, 1)}
            return self._reference(first.strip(), variables | given, inside)
        match name:
            case "shell":
                return f"$({rest})"
            case "strip" | "wildcard":
                return " ".join(words)
            case "firstword" | "lastword":
                return "".join(words[:1] if name == "firstword" else words[-1:])
            case "abspath" | "realpath" if len(words) == 1:
                return join(absolute(self._folder), words[0])
            case "dir" if len(words) == 1:
                return f"{posixpath.dirname(words[0]) or '.'}/"
            case "notdir":
                return " ".join(map(posixpath.basename, words))
            case "or":
                return next((text for text in (first, *others) if text.strip()), "")
            case "if" if others and "$" not in first:
                return others[0] if first.strip() else ",".join(others[1:])
            case "info" | "warning" | "error" | "eval":
                return ""
        return unknown(name)


def _lines(source: SourceFile) -> Iterator[tuple[str, Script]]:
    """With their continuations."""
    number = 1
    for text in _LINE.findall(source.text):
        if text.strip():
            yield text, Script.of(source, number)
        number += text.count("\n")


def _unless_end(line: str) -> str | None:
    return None if line.strip() == "endef" else line
