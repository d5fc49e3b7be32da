"""`envsubst` and `sed`."""

import re
from collections.abc import Sequence

import re2

from auditor.api import Field
from auditor_plugins.deployers.scripts.programs.arguments import Arguments
from auditor_plugins.deployers.scripts.programs.streams import Edit
from auditor_plugins.deployers.scripts.shell.expansion import MAX_LENGTH
from auditor_plugins.deployers.scripts.shell.state import Command
from auditor_plugins.deployers.scripts.shell.words import UNKNOWN, Word, unknown

_VARIABLE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))")
_SUBSTITUTION = re.compile(
    r"\s*s([^\w\s\\])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1([gI]*)\s*(?:;|$)", re.DOTALL
)
_PIECE = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|.", re.DOTALL)


def envsubst(command: Command) -> Edit:
    """A variable that the script does not export may come from outside, so it stays unknown."""
    state = command.state
    listed = {
        "".join(names) for word in command.words[1:] for names in _VARIABLE.findall(word.text)
    }
    values = {
        name: word
        for name, word in sorted(state.variables.items())
        if {name, "*"} & state.exported and (not listed or name in listed)
    }

    def apply(line: str) -> tuple[str, Sequence[Field]]:
        used = []

        def value_of(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            if name not in values:
                return found[0] if listed and name not in listed else unknown(name)
            used.append(values[name].field(name))
            return values[name].text

        return _VARIABLE.sub(value_of, line), used

    return Edit("envsubst", repr({name: word.text for name, word in values.items()}), apply)


def sed(command: Command) -> tuple[list[Edit], list[Word], bool]:
    """Its edits, its files, and whether it writes them in place."""
    arguments = Arguments(command.words[1:], ("-e", "--expression", "-f"))
    operands = [word for word in arguments.operands if word.text]
    scripts = arguments.all("-e", "--expression") or operands[:1]
    files = operands if arguments.all("-e", "--expression", "-f") else operands[1:]
    flags = "".join(name for name, _ in arguments.options if not name.startswith("--"))
    is_extended = bool(re.search(r"-[a-z]?[Er]", flags)) or arguments.has("--regexp-extended")
    edits = [edit for word in scripts for edit in _substitutions(word, is_extended)]
    in_place = bool(re.search(r"-[Er]?i", flags)) or arguments.has("--in-place")
    return [Edit("sed")] if arguments.has("-n", "-f") else edits, files, in_place


def _substitutions(script: Word, is_extended: bool) -> list[Edit]:
    edits, index = list[Edit](), 0
    while index < len(script.text):
        found = _SUBSTITUTION.match(script.text, index)
        # In double quotes, the shell has put an unknown value in the pattern.
        if not found or (UNKNOWN.search(found[2]) and not re.search(r"^'|\\\$", script.written)):
            return [*edits, Edit("sed")]
        edits.append(_substitution(found[2], found[3], found[4], is_extended))
        index = found.end()
    return edits


def _substitution(pattern: str, replacement: str, flags: str, is_extended: bool) -> Edit:
    pieces = _PIECE.findall(pattern)
    for index, piece in enumerate(pieces):
        if not is_extended and piece[-1] in "(){}+?|":
            pieces[index] = piece[1] if len(piece) == 2 else f"\\{piece}"
        elif piece == "$" and index < len(pieces) - 1 and not is_extended:
            pieces[index] = r"\$"
    options = re2.Options()
    options.log_errors, options.longest_match = False, True
    options.case_sensitive = "I" not in flags
    try:
        compiled = re2.compile("".join(pieces), options)
    except (re2.error, UnicodeError):
        return Edit("sed")

    def replaced(found: re.Match[str]) -> str:
        groups = {str(n): text or "" for n, text in enumerate((found.group(0), *found.groups()))}
        escapes = groups | {"n": "\n"}
        return re.sub(r"&|\\(.)", lambda m: escapes.get(m[1] or "0", m[1]), replacement)

    def apply(line: str) -> tuple[str, Sequence[Field]]:
        # Each character may be replaced, and each `&` repeats what matched.
        is_long = len(line) > MAX_LENGTH or len(line) * len(replacement) > 100 * MAX_LENGTH
        return line if is_long else compiled.sub(replaced, line, count=int("g" not in flags)), ()

    return Edit("sed", repr((pattern, replacement, flags)), apply)
