"""justfiles, Jenkinsfiles, and the code blocks of a README."""

import re
import textwrap

from msgspec.structs import replace

from auditor.api import SourceFile
from auditor_plugins.deployers.scripts.shell.interpreter import Shell
from auditor_plugins.deployers.scripts.shell.paths import absolute
from auditor_plugins.deployers.scripts.shell.state import State
from auditor_plugins.deployers.scripts.shell.words import Script, Word, unknown, without_secret

_CODE_BLOCK = re.compile(r"(?ms)^[ \t]*```[ \t]*(\w*)[^\n]*\n(.*?)^[ \t]*```")
_SHELL_LANGUAGES = ("", "sh", "bash", "shell", "console", "zsh")
_JUST_VARIABLE = re.compile(r"(?m)^(export +)?([\w-]+) *:= *(.*)")
_JUST_RECIPE = re.compile(r"(?m)^@?([\w-]+)([^:\n]*):(?!=).*\n((?:[ \t]+.*\n?|\n)*)")
_JUST_TERM = re.compile(r""" *(?:"([^"]*)"|'([^']*)'|([\w-]+(?:\(\))?)) *([+/]|#.*|$)""")
_JUST_DEFAULT = re.compile(r"""env(?:_var_or_default)?\([^,()]*,([^()]*)\)""")
_GROOVY = re.compile(
    r"""(?m)^[ \t]*//.*|\bstage *\( *["'](?P<stage>[^"'\n]*)"""
    r"""|\bdir *\( *["'](?P<dir>[^"'\n]*)["'] *\) *\{"""
    r"""|^[ \t]*(?:def +|env\.)?(?P<name>\w+) *= *(?P<mark>["'])(?P<value>[^"'\n]*)(?P=mark) *$"""
    r"""|\bsh *+\(? *(?:script *: *)?(?P<quote>'{3}|"{3}|'|")"""
    r"(?P<text>(?s:\\.|[^\\])*?)(?P=quote)"
    r"|[{}]"
)


def read_readme(path: str, shell: Shell, state: State) -> None:
    source = state.place.workspace.read(path)
    for block in _CODE_BLOCK.finditer(source.text):
        if block[1] in _SHELL_LANGUAGES:
            text = re.sub(r"(?m)^\$ ", "", textwrap.dedent(block[2]))
            shell.run(
                re.sub(r"<([\w-]+)>", r"${\1}", text), _at(source, block.start(2)), state.copy()
            )


def read_justfile(path: str, shell: Shell, state: State) -> None:
    source = state.place.workspace.read(path)
    folder = state.place.folders[0]
    state.place = replace(state.place, folders=(folder,))
    values = {
        "justfile_directory()": folder,
        "justfile_dir()": folder,
        "source_directory()": folder,
    }
    for found in _JUST_VARIABLE.finditer(source.text):
        name = found[2]
        values[name] = without_secret(name, _just_value(found[3], values) or unknown(name))
        if found[1]:
            state.set(name, Word(values[name], _at(source, found.start())), export=True)
    for recipe in _JUST_RECIPE.finditer(source.text):
        own, inner = dict(values), state.copy(recipe[1])
        for name, default in re.findall(r"""([\w-]+)(?:=("[^"]*"|'[^']*'|\S+))?""", recipe[2]):
            own[name] = without_secret(name, _just_value(default, values) or unknown(name))
        pieces = re.split(r"\{\{(.*?)\}\}", textwrap.dedent(recipe[3]))
        pieces[1::2] = [_just_value(each, own) or unknown(each) for each in pieces[1::2]]
        text, first = "".join(pieces), source.text.count("\n", 0, recipe.start(3)) + 1
        if text.startswith("#!"):
            shell.run(
                text if "sh" in text.partition("\n")[0] else "", Script.of(source, first), inner
            )
            continue
        for line in re.finditer(r"(?:.*\\\n)*.+", text):
            script = Script.of(source, first + text.count("\n", 0, line.start()))
            shell.run(line[0].lstrip("@-"), script, inner.copy())


def _just_value(expression: str, values: dict[str, str]) -> str | None:
    expression, text, index = _JUST_DEFAULT.sub(r"\1", expression), "", 0
    while index < len(expression):
        term = _JUST_TERM.match(expression, index)
        if not term or (term[3] and term[3] not in values):
            return None
        text += (values[term[3]] if term[3] else term[1] or term[2] or "") + "/" * (term[4] == "/")
        index = term.end()
    return text[:1000]


def read_jenkinsfile(path: str, shell: Shell, state: State) -> None:
    source = state.place.workspace.read(path)
    root = absolute(state.place.workspace.from_boundary("."))
    state.place = replace(state.place, folders=(root, *state.place.folders))
    state.set("WORKSPACE", Word(root, Script.of(source)), export=True)
    places, stage = [], ""
    for found in _GROOVY.finditer(source.text):
        if found["dir"] or found[0] == "{":
            places.append(state.place)
            state.place = state.place.entering(found["dir"]) if found["dir"] else state.place
        elif found[0] == "}" and places:
            state.place = places.pop()
        elif found["name"]:
            word = Word(_groovy(found["value"]), _at(source, found.start("value")))
            state.set(
                found["name"],
                word.reading(unknown(found["name"])) if "$" in word.text else word,
                export=True,
            )
        elif found["text"]:
            text = _groovy(found["text"]) if found["quote"][0] == '"' else found["text"]
            text = re.sub(r"""\\([\\$"'])""", r"\1", text)
            shell.run(text, _at(source, found.start("text")), state.copy(stage))
        stage = found["stage"] or stage


def _groovy(text: str) -> str:
    return re.sub(r"\$(\{?)(?:env|params)\.", r"$\1", text)


def _at(source: SourceFile, offset: int) -> Script:
    return Script(source.span(offset, offset))
