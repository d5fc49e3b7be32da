"""The preview of `--fix`, as a unified diff."""

from auditor.documents.source import SourceFile, decode
from auditor.records import record
from auditor.report.secret_lines import redacted_line
from auditor.report.terminal import Paint, printable

_BOM = "\ufeff"


@record
class Patch:
    """One that `applies` quotes the file's own bytes, with nothing hidden, escaped or decoded."""

    text: str
    applies: bool


def patch(name: str, before: bytes, after: bytes, paint: Paint) -> Patch:
    """With no context, as the lines around a fix may hold secrets. A fix never adds a line."""
    old, new = (SourceFile(name, decode(data)) for data in (before, after))
    stored = before.split(b"\n")
    # A tab tells `patch` where a name with blanks ends.
    title = printable(name) + "\t" * (" " in name)
    lines = [paint(f"--- a/{title}", "strong"), paint(f"+++ b/{title}", "strong")]
    applies = True
    for number, (was, now) in enumerate(zip(old.lines, new.lines, strict=True), 1):
        if was == now:
            continue
        raw = stored[number - 1] if number <= len(stored) else b""
        start, end = _BOM * raw.startswith(_BOM.encode()), "\r" * raw.endswith(b"\r")
        removed, added = (start + _shown(source, number) + end for source in (old, new))
        applies &= removed.encode() == raw and added == start + now + end
        last = ["\\ No newline at end of file"] * (number == len(old.lines))
        lines.append(paint(f"@@ -{number} +{number} @@", "frame"))
        lines += [paint(f"-{removed}", "error"), *last, paint(f"+{added}", "good"), *last]
    return Patch("".join(f"{line}\n" for line in lines), applies)


def _shown(source: SourceFile, number: int) -> str:
    return "\t".join(map(printable, redacted_line(source.whole_line(number)).split("\t")))
