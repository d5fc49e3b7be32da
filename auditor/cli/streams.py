"""Standard output, standard error and the exit code."""

import os
import sys
from typing import TextIO

from auditor.findings.redaction import redacted_text
from auditor.report.terminal import printable

INCOMPLETE = 2  # the exit code
_BAR_WIDTH = 24


def wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    on_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return on_terminal or os.environ.get("FORCE_COLOR", "0") not in ("", "0")


def emit(text: str) -> None:
    """Print a report."""
    _write(sys.stdout, text)


def complain(message: str) -> None:
    _write(sys.stderr, f"cluster-auditor: {printable(redacted_text(message))}\n")


def progress_bar(done: int, total: int) -> None:
    bar = "#" * (_BAR_WIDTH * done // total)
    text = f"rendering [{bar:<{_BAR_WIDTH}}] {done}/{total}" if done < total else ""
    _write(sys.stderr, f"\r\x1b[K{text}")


def _write(stream: TextIO, text: str) -> None:
    """A reader that stops early, such as `head`, is no error."""
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except BrokenPipeError:
        # Python flushes again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
