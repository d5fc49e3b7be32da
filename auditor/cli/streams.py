"""Standard output and standard error."""

import os
import sys

from auditor.report.terminal import printable

_BAR_WIDTH = 24


def wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    on_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return on_terminal or os.environ.get("FORCE_COLOR", "0") not in ("", "0")


def emit(text: str) -> None:
    """Print a report. A reader that stops early, such as `head`, is no error."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def complain(message: str) -> None:
    print(f"cluster-auditor: {printable(message)}", file=sys.stderr)


def progress_bar(done: int, total: int) -> None:
    bar = "#" * (_BAR_WIDTH * done // total)
    text = f"rendering [{bar:<{_BAR_WIDTH}}] {done}/{total}" if done < total else ""
    print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
