"""Looks for a field by reading the templates, without the markers of a render."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from auditor.api import Field, Location, Precision
from auditor.documents.fields import FieldPath
from auditor_plugins.sources.helm.blame.markers import Templates
from auditor_plugins.sources.helm.blame.spans import Written, find_entry
from auditor_plugins.sources.helm.syntax import HOLE, Statement

_REWRITES = re.compile(r"\b(from(Yaml|Json)|tpl|merge)")


def only_writer(templates: Templates, roots: list[Statement], field: Field) -> Statement | None:
    """The one statement that can have written a key, if it is of `roots` or of a whole object."""
    key, kind = field.key.locate(), field.document.root["kind"].text
    wanted, name = _keys_above(field.path), key.text.strip("\"'")
    writers = (
        (body, statement)
        for body in (roots, *templates.defines.values())
        for index, statement in enumerate(body)
        if name in statement.shape and _may_stand_below(body, index, key, wanted)
        if _may_write(body, kind)
    )
    if len(found := list(islice(writers, 2))) != 1:
        return None
    body, statement = found[0]
    is_whole = _kind_lines(body) and _is_written_out(templates, roots, body)
    return statement if body is roots or is_whole else None


def _is_written_out(templates: Templates, roots: list[Statement], body: list[Statement]) -> bool:
    """Whether its text reaches the output as it is. A name that is computed may be any."""
    bodies = _reachable(templates, roots, _keeps_text)
    callers = (statement for each in bodies for statement in each if _keeps_text(statement))
    return body in bodies or any("" in statement.calls for statement in callers)


def _keeps_text(statement: Statement) -> bool:
    return not _REWRITES.search(statement.text)


def _kind_lines(body: list[Statement]) -> list[str]:
    return [it.shape for it in body if it.shape.startswith("kind:") and _key_column(it) == 1]


def _may_write(body: list[Statement], kind: str) -> bool:
    return any(kind in line or HOLE in line for line in _kind_lines(body) or [kind])


def _may_stand_below(body: list[Statement], index: int, key: Location, wanted: list[str]) -> bool:
    parents = list(_parent_keys(body, index)) if find_entry(body[index], key, None) else None
    return (
        parents is not None
        and len(parents) <= len(wanted)
        and all(own == theirs or HOLE in own for own, theirs in zip(parents, wanted, strict=False))
    )


def search(
    templates: Templates,
    roots: list[Statement],
    path: FieldPath,
    key: Location,
    value: Location | None,
) -> Written | None:
    """The best place in `roots` and what they include, where `fromYaml` has shed the markers."""
    wanted = _keys_above(path)
    scored = []
    for body in _reachable(templates, roots):
        for index, statement in enumerate(body):
            written = find_entry(statement, key, value)
            if written is None:
                continue
            parents = list(_parent_keys(body, index))
            literal = bool(value and written.value and _unquoted(written.value) == _unquoted(value))
            agrees = all(own == theirs for own, theirs in zip(parents, wanted, strict=False))
            if agrees and (literal or written.computed or value is None):
                scored.append(((literal, len(parents)), written))
    scored.sort(key=lambda item: item[0], reverse=True)
    if not scored or (len(scored) > 1 and scored[0][0] == scored[1][0]):
        return None
    return scored[0][1]


def literal_in_helper(templates: Templates, statement: Statement, text: str) -> Location | None:
    """The line of a named template that consists of the value which `statement` includes."""
    for body in _reachable(templates, [statement]):
        for line in body:
            if line.shape.strip("\"'") == text and templates.is_editable(line):
                return line.source.span(line.start, line.end, Precision.BLOCK)
    return None


def _reachable(
    templates: Templates, roots: list[Statement], follows: Callable[[Statement], bool] = bool
) -> list[list[Statement]]:
    bodies, seen = [roots], set()
    for body in bodies:  # it grows as it is read
        for name in (name for statement in filter(follows, body) for name in statement.calls):
            if name not in seen:
                seen.add(name)
                bodies.append(templates.defines.get(name, []))
    return bodies


def _keys_above(path: FieldPath) -> list[str]:
    return [step for step in reversed(path[:-1]) if isinstance(step, str)]


def _parent_keys(body: list[Statement], index: int) -> Iterator[str]:
    """The keys above a statement as its indentation shows them, nearest first."""
    column = _key_column(body[index])
    for statement in reversed(body[:index]):
        if column == 1:
            return
        if statement.shape.endswith(":") and _key_column(statement) < column:
            column = _key_column(statement)
            yield statement.shape.lstrip("- ").removesuffix(":").strip("\"'")


def _key_column(statement: Statement) -> int:
    dashes = len(statement.shape) - len(statement.shape.lstrip("- "))
    return statement.source.span(statement.start, statement.start).column + dashes


def _unquoted(location: Location) -> str:
    return location.text.strip("\"'")
