"""Quick fixes, and "ignore here"."""

from collections.abc import Callable, Iterator
from pathlib import Path

from lsprotocol import types

from auditor.documents.source import Location
from auditor.findings.report import Result
from auditor.lsp.diagnostics import of_result
from auditor.lsp.ignore_comments import ignore_comment
from auditor.lsp.places import Places
from auditor.report.redaction import is_secret
from auditor.report.terminal import printable

# The first is mended by deleting a comment; the second stands where comments may not parse.
_NOT_IGNORABLE = ("unused-ignore", "unreadable-input")


def actions_for(
    result: Result, file: Path, root: Path, places: Places, is_current: Callable[[Location], bool]
) -> Iterator[types.CodeAction]:
    """None is offered for a text that has changed since the audit."""

    def action(title: str, uri: str, edit: types.TextEdit, preferred: bool) -> types.CodeAction:
        return types.CodeAction(
            printable(title),
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[of_result(result, root, places)],
            is_preferred=preferred,
            edit=types.WorkspaceEdit(changes={uri: [edit]}),
        )

    at, fix = result.at.location, result.fix
    if fix and is_current(fix.location) and (target := places.location(root, fix.location)):
        change = "the value" if is_secret(fix.location) else f"{fix.location.text} to {fix.text}"
        where = "" if fix.location.path == at.path else f" in {fix.location.path}"
        edit = types.TextEdit(target.range, fix.text)
        yield action(f"Change {change}{where}", target.uri, edit, preferred=True)
    if result.rule.id in _NOT_IGNORABLE or not is_current(at):
        return
    if comment := ignore_comment(file, at, result.rule.id):
        start = types.Position(at.line - 1, 0)
        edit = types.TextEdit(types.Range(start, start), f"{comment}\n")
        yield action(f"Ignore {result.rule.id} here", places.uri(file), edit, preferred=False)
