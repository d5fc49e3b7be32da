"""Works out what is plain in an expression. Everything else is unknown."""

import operator
from collections.abc import Sequence
from typing import Protocol

from auditor_plugins.deployers.terraform.syntax import Expression
from auditor_plugins.deployers.terraform.templates import Names, loop_names, render
from auditor_plugins.deployers.terraform.values import Missing, Value

_ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_MAX_NUMBER = 2**63
_WRAPPERS = (
    "expression",
    "literal_value",
    "collection_value",
    "template_expr",
    "operation",
    "for_expr",
)


class Scope(Protocol):
    def look_up(self, first: str, second: str, at: Value) -> Value:
        """What `first.second` stands for, such as `var.name`."""

    def call(self, function: str, arguments: list[Value], at: Value) -> Value: ...

    def spend(self) -> None:
        """Raises `TooComplexError` in the end."""


class TooComplexError(Exception):
    pass


class Evaluator:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __call__(self, expression: Expression, names: Names) -> Value:
        self._scope.spend()
        at, kind = Value(Missing.UNKNOWN, expression.locate), expression.type
        if kind in _WRAPPERS:
            return self._term(expression.children, names)
        match kind:
            case "string_lit" | "quoted_template" | "heredoc_template":
                return render(expression, names, self)
            case "numeric_lit":
                text = expression.text
                return (
                    at.new(int(text)) if text.isdecimal() and len(text) < 19 else _number(text, at)
                )
            case "bool_lit" | "null_lit":
                return at.new({"true": True, "false": False}.get(expression.text))
            case "tuple":
                return at.new([self(item, names) for item in expression.all("expression")])
            case "object":
                pairs = [item.all("expression") for item in expression.all("object_elem")]
                return _object([(self._key(k, names), self(v, names)) for k, v in pairs], at)
            case "function_call":
                return self._call(expression, names, at)
            case "conditional":
                condition, yes, no = expression.all("expression")
                truth = self(condition, names).truth
                return at if truth is None else self(yes if truth else no, names)
            case "unary_operation":
                sign, *rest = expression.children
                value = self._term(rest, names)
                if sign.text == "-":
                    return _binary("-", at.new(0), value, at)
                return at if value.truth is None else at.new(not value.truth)
            case "binary_operation":
                parts = expression.children
                signs = (p for p in parts if not p.node.is_named and p.text not in "()")
                index = parts.index(next(signs))
                left, right = (
                    self._term(parts[:index], names),
                    self._term(parts[index + 1 :], names),
                )
                return _binary(parts[index].text, left, right, at)
            case "for_tuple_expr" | "for_object_expr":
                return self._loop(expression, names, at)
        return at

    def _term(self, parts: Sequence[Expression], names: Names) -> Value:
        """The grammar lists `a.b[0]` as siblings."""
        first, *steps = (part for part in parts if part.node.is_named)
        at = Value(Missing.UNKNOWN, first.locate)
        if first.type != "variable_expr":
            value = self(first, names)
        elif first.text in names:
            value = names[first.text]
        elif steps and steps[0].type == "get_attr":
            value = self._scope.look_up(first.text, steps.pop(0).children[-1].text, at)
        else:
            value = at
        value = self._follow(value, steps, names)
        # The use is the line to look at, and the definition may hold a secret.
        return at.new(value.data) if isinstance(value.data, Missing) else value

    def _follow(self, value: Value, steps: Sequence[Expression], names: Names) -> Value:
        for step in steps:
            inner = step.children[-1]
            if step.type == "get_attr":
                value = value.get(inner.text)
            elif inner.type == "legacy_index":
                value = value.get(inner.text[1:])
            elif inner.type == "new_index":
                key = self(inner.all("expression")[0], names)
                value = value.get(key.text) if key.is_known else key.unknown()
            elif step.type == "splat" and isinstance(value.data, list):
                further = inner.all("get_attr", "index")
                value = value.new([self._follow(item, further, names) for item in value.data])
            else:
                value = value.unknown()
        return value

    def _key(self, key: Expression, names: Names) -> Value:
        is_word = [child.type for child in key.children] == ["variable_expr"]
        return Value(key.text, key.locate) if is_word else self(key, names)

    def _call(self, call: Expression, names: Names, at: Value) -> Value:
        written = [part for each in call.all("function_arguments") for part in each.children]
        arguments = [self(part, names) for part in written if part.type == "expression"]
        if written and written[-1].type == "ellipsis":
            if not isinstance(arguments[-1].data, list):
                return at
            arguments += arguments.pop().data
        return self._scope.call(call.children[0].text, arguments, at)

    def _loop(self, loop: Expression, names: Names, at: Value) -> Value:
        turns = loop_names(loop.all("for_intro")[0], names, self)
        conditions = [each.all("expression")[0] for each in loop.all("for_cond")]
        if turns is None or loop.all("ellipsis"):
            return at
        truths = [self(conditions[0], turn).truth if conditions else True for turn in turns]
        if None in truths:
            return at
        kept = (turn for turn, truth in zip(turns, truths, strict=True) if truth)
        rows = [[self(part, turn) for part in loop.all("expression")] for turn in kept]
        if loop.type == "for_tuple_expr":
            return at.new([item for (item,) in rows])
        return _object([(key, value) for key, value in rows], at)


def _number(text: str, at: Value) -> Value:
    try:
        return at.new(float(text)) if abs(float(text)) < _MAX_NUMBER else at
    except ValueError:
        return at


def _object(pairs: Sequence[tuple[Value, Value]], at: Value) -> Value:
    return at.new({key.text: value for key, value in pairs})


def _binary(sign: str, left: Value, right: Value, at: Value) -> Value:
    if sign in ("&&", "||"):
        deciding, truths = sign == "||", (left.truth, right.truth)
        if deciding in truths:
            return at.new(deciding)
        return at if None in truths else at.new(not deciding)
    if not (left.is_whole and right.is_whole):
        return at
    if sign in ("==", "!="):
        return at.new((left.plain == right.plain) == (sign == "=="))
    is_small = all(
        type(v.data) in (int, float) and abs(v.data) < _MAX_NUMBER for v in (left, right)
    )
    return (
        at.new(_ARITHMETIC[sign](left.data, right.data)) if is_small and sign in _ARITHMETIC else at
    )
