"""The commands whose result the shell's own course depends on."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from auditor_plugins.deployers.scripts.shell.paths import absolute
from auditor_plugins.deployers.scripts.shell.state import State
from auditor_plugins.deployers.scripts.shell.words import Word

# Programs that run the rest of their line, with those of their options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("command", "exec", "time", "nohup", "microk8s", "retry", "eval"), ()),
    "sudo": ("-u", "-g"),
    "env": ("-u",),
    "timeout": ("-s", "-k"),
}
_BUNDLING = ("k3s", "k0s", "minikube")
_BY_VARIABLE = re.compile(r"(?i)\$\{\w*?(kubectl|helm|kustomize|envsubst)(_?(bin|cmd|cli|path))?\}")


def unwrapped(words: Sequence[Word]) -> list[Word]:
    """Without `sudo` and its like. `$KUBECTL` is taken for kubectl."""
    rest = list(words)
    while rest:
        name = rest[0].text.rpartition("/")[2]
        if found := _BY_VARIABLE.fullmatch(name):
            return [rest[0].reading(found[1].lower()), *rest[1:]]
        if name in _BUNDLING and rest[1:] and rest[1].text == "kubectl":
            return [word for word in rest[1:] if word.text != "--"]
        if name not in _WRAPPERS and name != "${SUDO}":
            break
        rest.pop(0)
        while rest and re.match(r"-|\d|\w+=", rest[0].text):
            del rest[: 1 + (rest[0].text in _WRAPPERS.get(name, ()))]
    return rest


def printed(words: Sequence[Word], state: State) -> str | None:
    """The output of a command that gives a path or repeats its arguments."""
    name, *texts = (word.text for word in words)
    operands = [text for text in texts if not text.startswith("-")]
    if name == "pwd":
        return state.place.folders[0] if len(state.place.folders) == 1 else "."
    if name == "echo":
        return " ".join(text for text in texts if text not in ("-n", "-e"))
    if name == "git" and "--show-toplevel" in texts:
        return absolute(state.place.workspace.from_boundary("."))
    if name in ("which", "type") and operands:
        return operands[0]
    if not operands or operands[0].endswith("}"):
        return None
    if name == "dirname":
        return posixpath.dirname(operands[0].rstrip("/")) or "."
    if name == "basename":
        return posixpath.basename(operands[0].rstrip("/")).removesuffix("".join(operands[1:2]))
    if name in ("realpath", "readlink", "greadlink"):
        return state.place.spelt(operands[0])
    return None


def holds(words: Sequence[Word], state: State) -> bool | None:
    """Whether a test is true; `None` if that is not plain."""
    name, *texts = (word.text for word in words)
    if name in ("true", "false"):
        return name == "true"
    if name not in ("[", "[[", "test") or not all(word.is_known for word in words):
        return None
    texts = texts if name == "test" else texts[:-1]
    is_negated = texts[:1] == ["!"]
    match texts[is_negated:]:
        case ["-z" | "-n" as test, text]:
            return (bool(text) == (test == "-n")) != is_negated
        case ["-f" | "-d" | "-e", path] if state.place.find(path):
            return not is_negated
        case [left, "=" | "==" | "!=" as test, right]:
            is_equal = fnmatchcase(left, right) if name == "[[" else left == right
            return (is_equal == (test != "!=")) != is_negated
    return None


def change_state(words: Sequence[Word], state: State) -> bool:
    """Whether it is a command that only changes the folder or the variables."""
    name, operands = words[0].text, [word for word in words[1:] if not word.text.startswith("-")]
    if name in ("cd", "pushd") and operands:
        state.pushed += (state.place,) if name == "pushd" or not state.pushed else ()
        state.place = state.place.entering(operands[0].text)
    elif name in ("cd", "popd") and state.pushed:
        state.place, state.pushed = state.pushed[-1], state.pushed[:-1]
    elif name in ("read", "unset", "getopts", "mapfile", "readarray"):
        for word in operands:
            state.variables.pop(word.text, None)
    elif name == "shift" and (given := state.variables.get("@")):
        count = int(operands[0].text) if operands and operands[0].text.isdecimal() else 1
        state.set_arguments((given.items or ())[count:], given)
    elif name == "set" and any(re.fullmatch(r"-\w*a\w*|allexport", word.text) for word in words):
        state.exported |= {"*"}
    else:
        return False
    return True
