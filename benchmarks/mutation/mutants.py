"""Lists the small edits of a source file that a test ought to notice."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import libcst as cst
from libcst import matchers
from libcst.metadata import MetadataWrapper, PositionProvider, WhitespaceInclusivePositionProvider
from mutmut.mutation.mutators import mutation_operators

from benchmarks.mutation.sources import Mutant, Span

# These put `None` where mypy allows none, or repeat `string.wrap`, and so only raise the score.
_EASY = {"assignment", "argument.removal", "lambda", "string.lower", "string.upper"}
# `_guards` does the work of this one without moving indented lines.
_BORROWED = [entry for entry in mutation_operators if entry[1] not in {*_EASY, "match"}]
_NO_BEHAVIOUR = (cst.Annotation, cst.Import, cst.ImportFrom)
_OTHER_LEVEL = {
    ("Level", "ERROR"): "WARNING",
    ("Level", "WARNING"): "NOTE",
    ("Level", "NOTE"): "WARNING",
    ("State", "BROKEN"): "UNKNOWN",
    ("State", "UNKNOWN"): "OK",
    ("State", "OK"): "UNKNOWN",
    ("Grade", "PROVEN"): "LIKELY",
    ("Grade", "LIKELY"): "PROVEN",
}
_PROSE_KEYWORDS = {"help", "assumption", "cause", "remedy", "message", "summary"}


@dataclass(frozen=True)
class _Edit:
    """It makes a difference only to a test that runs `felt_at`, by default the old node."""

    operator: str
    old: Any
    new: Any
    felt_at: Any = None
    dropped: Any = None
    drops_condition: bool = False


def mutants_of(path: str) -> Iterator[Mutant]:
    wrapper = MetadataWrapper(cst.parse_module(Path(path).read_text()), unsafe_skip_copy=True)
    bare = wrapper.resolve(PositionProvider)
    padded = wrapper.resolve(WhitespaceInclusivePositionProvider)
    for node, in_prose in _walk(wrapper.module, path.endswith(("wording.py", "phrases.py"))):
        for edit in (*_borrowed(node), *_guards(node), *_levels(node), *_omissions(node)):
            yield Mutant(
                path,
                edit.operator,
                _span(padded[edit.old]),
                wrapper.module.code_for_node(edit.new),
                _span(bare[edit.felt_at or edit.old]),
                wording=edit.operator != "level" and (in_prose or _is_prose(edit.dropped)),
                drops_condition=edit.drops_condition,
            )


def _span(place: Any) -> Span:
    return place.start.line, place.start.column, place.end.line, place.end.column


def _walk(node: Any, in_prose: bool) -> Iterator[tuple[Any, bool]]:
    if not isinstance(node, _NO_BEHAVIOUR):
        in_prose = in_prose or _is_prose(node)
        yield node, in_prose
        for child in node.children:
            yield from _walk(child, in_prose)


def _is_prose(node: Any) -> bool:
    """Whether an expression is text for people: it has a space, or is made of such text."""
    match node:
        case cst.SimpleString(value=text) | cst.FormattedStringText(value=text):
            return " " in text
        case cst.FormattedString(parts=parts):
            return any(map(_is_prose, parts))
        case cst.ConcatenatedString() | cst.BinaryOperation():
            return _is_prose(node.left) or _is_prose(node.right)
        case cst.IfExp():
            return _is_prose(node.body) or _is_prose(node.orelse)
        case cst.Arg(keyword=keyword, value=value):
            return bool(keyword and keyword.value in _PROSE_KEYWORDS) or _is_prose(value)
    return False


def _borrowed(node: Any) -> Iterator[_Edit]:
    for kind, name, operator in _BORROWED:
        if isinstance(node, kind):
            yield from (_Edit(name, node, new) for new in operator(node))


def _guards(node: Any) -> Iterator[_Edit]:
    """Takes away one condition at a time. Swapping `and` for `or` shows only that some matters."""
    match node:
        case cst.BooleanOperation():
            for kept, lost in ((node.left, node.right), (node.right, node.left)):
                # Without a name that it binds, the rest fails wherever it runs.
                binds = bool(matchers.findall(lost, matchers.NamedExpr()))
                felt_at = node if binds else lost
                yield _Edit("guard", node, _bracketed(kept), felt_at, drops_condition=not binds)
        case cst.If():
            never = cst.BooleanOperation(_bracketed(node.test), cst.And(), cst.Name("False"))
            yield _Edit("guard", node.test, never, node.body.body[0])
        case cst.CompIf():
            always = cst.BooleanOperation(_bracketed(node.test), cst.Or(), cst.Name("True"))
            yield _Edit("guard", node.test, always, drops_condition=True)
        case cst.MatchCase():
            yield _Edit("guard", node.pattern, cst.SimpleString('"XX"'), node.body.body[0])


def _bracketed(node: Any) -> Any:
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _levels(node: Any) -> Iterator[_Edit]:
    match node:
        case cst.Attribute(value=cst.Name(value=kind), attr=cst.Name(value=member)):
            if other := _OTHER_LEVEL.get((kind, member)):
                yield _Edit("level", node.attr, cst.Name(other))


def _omissions(node: Any) -> Iterator[_Edit]:
    """Leaves out an argument that may have a default: a fix, an assumption, the evidence."""
    if isinstance(node, cst.Call):
        for argument in node.args:
            if argument.keyword or argument.star:
                kept = [other for other in node.args if other is not argument]
                yield _Edit("argument", node, node.with_changes(args=kept), dropped=argument)
