"""Rewrites a template of Helmfile's so that Helm's engine can evaluate it.

Helmfile's own functions become calls of functions.tpl. What is computed from a placeholder is a
placeholder, and a branch that one decides leaves `GUESS` in the output.
"""

import re
from collections.abc import Iterator
from itertools import count

from auditor.documents.go_templates import ACTION, STRING

UNKNOWN = "__UNKNOWN_VALUE__"
UNKNOWN_PREFIX = "__UNKNOWN_"
GUESS = "\ue000"
LINE_MARK = re.compile("\ue001(\\d+)\ue002")
ABOUT_FILES = ("readFile", "isFile", "isDir", "readDir", "readDirEntries")

_DEFINED = {"requiredEnv": "env"} | {
    name: name
    for name in ("env", "get", "getOrNil", "index", "setValueAtPath", "toYaml", "fromYaml", "tpl")
}
_NEVER_KNOWN = re.compile(
    r"exec|envExec|fetchSecretValue|expandenv|getHostByName|now|uuidv4|shuffle|bcrypt|htpasswd"
    r"|encryptAES|(rand|gen)[A-Z]\w*"
)
# A placeholder comes out of these as it went in.
_KEEPING = re.compile(
    r"or|default|coalesce|required|s?quote|n?indent|trim\w*|print\w*|cat|replace|include"
    r"|list|dict|set|append|prepend|to(String|\w*Json)"
)
_TOKEN = re.compile(rf"""{STRING}|'(?:\\.|[^'\\])+'|(?<=\))(?:\.\w+)+|[()|]|[^\s()|"`]+|\s+|.""")
_PARTS = re.compile(r"(\{\{(?:-\s)?)(.*?)((?:\s-)?\}\})", re.DOTALL)
_HEAD = re.compile(
    rf"\s*(?P<keyword>(?:else\s+)?(?:if|with)\b|range\b|(?:template|block)\s*(?:{STRING}))?"
    r"\s*(?P<variables>\$\w*(?:\s*,\s*\$\w*)?\s*:?=)?"
)
_BARE = re.compile(r"\s*(/\*|(define|end|break|continue)\b|else\s*$)")
_OPENER = re.compile(r"\s*(if|with|range|define|block)\b")
_LITERAL = re.compile(r"""["`'\d+-].*|true|false|nil""", re.DOTALL)
# Any other name that starts with a capital may be a method.
_KEYS = re.compile(r"(\$\w*)?((?:\.Environment)?\.(?:State)?Values(?:\.\w+)+|(?:\.[a-z_]\w*)+)")
_ALIAS = re.compile(r"(?m)(?<=[:-] )\*([\w-]+)[ \t]*$")
_LINE_START = re.compile(r"(?m)^[ \t]*(?=\S)")


def translate(text: str, *, marked: bool = False) -> str:
    """If `marked`, the output holds a `LINE_MARK` wherever a line of the template starts."""
    translator, pieces, position, line = _Translator(), [], 0, 0
    blocks: list[str] = []
    for action in (*ACTION.finditer(text), None):
        plain = text[position : action.start() if action else None]
        # What a named template writes may be piped on, so it stays as it is.
        marks = marked and "define" not in blocks and "block" not in blocks
        pieces.append(_with_marks(plain, line) if marks else plain)
        if action is None:
            break
        line += plain.count("\n")
        if parts := _PARTS.fullmatch(action[0]):
            if opener := _OPENER.match(parts[2]):
                blocks.append(opener[1])
            elif parts[2].strip() == "end":
                del blocks[-1:]
            pieces.append(translator.action(*parts.groups(), mark=_mark(line) if marks else ""))
        else:
            pieces.append(action[0])
        position, line = action.end(), line + action[0].count("\n")
    return "".join(pieces)


def without_actions(text: str) -> str:
    """What is plain in a template: its first branches, with placeholders, line for line."""
    pieces, position = [], 0
    shown: list[bool] = []
    for action in ACTION.finditer(text):
        plain, code = text[position : action.start()], action[0].strip("{}- \t\n")
        pieces.append(plain if all(shown) else "\n" * plain.count("\n"))
        head = _HEAD.match(code)
        if opener := _OPENER.match(code):
            shown.append(opener[1] != "define")
        elif code == "end":
            del shown[-1:]
        elif code.startswith("else"):
            shown[-1:] = [False]
        elif all(shown) and not (_BARE.match(code) or (head and head["variables"])):
            pieces.append(UNKNOWN)
        pieces.append("\n" * action[0].count("\n"))
        position = action.end()
    plain = re.sub(rf"(?m)^[ \t]*({UNKNOWN}[ \t]*)+$", "", "".join(pieces) + text[position:])
    # An action may have written the anchor.
    return _ALIAS.sub(lambda alias: alias[0] if f"&{alias[1]}" in plain else "{}", plain)


def _mark(line: int) -> str:
    return f"\ue001{line}\ue002"


def _with_marks(plain: str, first: int) -> str:
    """Marks go after the indentation, so that `{{-` and `-}}` trim what they did."""
    lines = enumerate(plain.split("\n"), first)
    return "\n".join(_LINE_START.sub(rf"\g<0>{_mark(number)}", line) for number, line in lines)


class _Translator:
    def __init__(self) -> None:
        self._numbers = count()

    def action(self, left: str, code: str, right: str, *, mark: str) -> str:
        head = _HEAD.match(code)
        if _BARE.match(code) or head is None:
            return f"{left}{code}{right}"
        keyword, variables = head["keyword"] or "", head["variables"] or ""
        try:
            value = self._pipeline(iter(_TOKEN.findall(code[head.end() :])))
        except RecursionError:
            value = f'"{UNKNOWN}"'
        right = "\n" * code.count("\n") + f" {right}"
        if keyword.startswith(("template", "block")) or (variables and not keyword):
            return f"{left} {keyword} {variables} {value}{right}"
        if not keyword:
            return f'{left} "{mark}" }}}}{{{{ {value}{right}'
        held = self._variable()
        guess = f"if {_unknown_among([held])} }}}}{GUESS}{{{{ end"
        if keyword == "range":
            items = f"ternary {held} (list) (not {_unknown_among([held])})"
            loop = f"range {variables} {items}"
            return f"{left} {held} := {value} }}}}{{{{ {guess} }}}}{{{{ {loop}{right}"
        return f"{left} {keyword} {variables} ({held} := {value}) }}}}{{{{ {guess}{right}"

    def _pipeline(self, tokens: Iterator[str]) -> str:
        """Up to the closing parenthesis, as one operand."""
        piped: list[str] = []
        words: list[str] = []
        previous = ""
        for token in tokens:
            if token == ")":
                break
            if token == "|":
                piped, words = [self._command(words, piped)], []
            elif token == "(":
                words.append(f"({self._pipeline(tokens)})")
            elif previous == "(" and token.startswith("."):
                words[-1] = self._field(words[-1], token)
            elif not token.isspace():
                words.append(token)
            previous = token
        return self._command(words, piped)

    def _command(self, words: list[str], piped: list[str]) -> str:
        if not words:
            return "".join(piped)
        arguments = [*map(self._operand, words[1:]), *piped]
        if _is_function(words[0]):
            return self._function(words[0], arguments)
        return f"({words[0]} {' '.join(arguments)})" if arguments else self._operand(words[0])

    def _operand(self, word: str) -> str:
        if _is_function(word):
            return self._function(word, [])
        if word.startswith("now."):
            return f'"{UNKNOWN}"'
        keys = _KEYS.fullmatch(word)
        return self._field(keys[1] or ".", keys[2]) if keys else word

    def _field(self, holder: str, keys: str) -> str:
        if not _KEYS.fullmatch(keys):
            return holder + keys
        return self._call("get", [f'"{keys}"', holder])

    def _function(self, name: str, arguments: list[str]) -> str:
        listed = " ".join(arguments)
        if _NEVER_KNOWN.fullmatch(name):
            return f'"{UNKNOWN}"'
        if name in _DEFINED:
            return self._call(_DEFINED[name], arguments)
        if name in ABOUT_FILES:
            return self._call("ask", [f'"{name}"', *arguments])
        if name == "fail":  # It may stand in a branch that was only guessed.
            return f'"{GUESS}"'
        if name == "expandSecretRefs":
            return listed
        if name == "keys":
            return f"(sortAlpha {self._unless_unknown(name, arguments)})"
        if _KEEPING.fullmatch(name):
            return f"({name} {listed})"
        return self._unless_unknown("get" if name == "sprigGet" else name, arguments)

    def _unless_unknown(self, name: str, arguments: list[str]) -> str:
        held = [each if _LITERAL.fullmatch(each) else self._variable() for each in arguments]
        given = [a if a == h else f"({h} := {a})" for h, a in zip(held, arguments, strict=True)]
        if name == "and" and held:  # It evaluates no further than the first that is false.
            return f"(and {' '.join(given)} (or {_unknown_among(held)} {held[-1]}))"
        return f"(or {_unknown_among(given)} ({name} {' '.join(held)}))"

    def _call(self, name: str, arguments: list[str]) -> str:
        call = self._variable()
        given = f'({call} := dict "args" (list {" ".join(arguments)}))'
        return f'(get (first (list {given} (include "helmfile.{name}" {call}))) "result")'

    def _variable(self) -> str:
        return f"$helmfile{next(self._numbers)}"


def _is_function(word: str) -> bool:
    return word.isidentifier() and not _LITERAL.fullmatch(word)


def _unknown_among(operands: list[str]) -> str:
    return f'(include "helmfile.unknown" (list {" ".join(operands)}))'
