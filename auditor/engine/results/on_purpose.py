"""Tells a fault that its author shows on purpose, as lessons and puzzles do."""

import re
from collections.abc import Iterable, Iterator

from auditor.documents.source import Location

_BAD = r"broken|wrong|invalid|incorrect|faulty|buggy|misconfigured|mismatch(ed)?"
_NAMED = r"(?i)(^|[-_./\d])(troubleshoot(ing)?|break-?fix|fix-?me)([-_./\d]|$)"
_ADMITTED = (
    rf"(?i)\b(intentional|deliberate|purpose)(ly)? ({_BAD}|bad|bug|error|fail|mistake|typo)"
    rf"|\b({_BAD}) on purpose|\b(will|should|must) (fail|be (rejected|refused))\b"
    r"|\b(does ?n.t|does not|won.t|will not) work\b|❌|^\W*(?-i:BROKEN|WRONG|BUG)\b"
)
# Such a comment warns of what would happen, or tells what was repaired.
_SUPPOSED = r"(?i)\b(if|unless|without|otherwise|when|or|else|because|since|so|until|instead)\b"
_BETWEEN_OBJECTS = ("---", "#")


def shown_on_purpose(places: Iterable[Location]) -> str:
    """Why, if a path says so, or a comment on one of the lines or at the head of its object."""
    for at in places:
        if re.search(_NAMED, at.path):
            return f"{at.path} is an exercise in finding faults"
        said = (line.partition("#")[2] for line in _remarks(at))
        if any(re.search(_ADMITTED, text) and not re.search(_SUPPOSED, text) for text in said):
            return f"a comment in {at.path} says that it is meant to fail"
    return ""


def _remarks(at: Location) -> Iterator[str]:
    lines = at.source.lines
    yield at.line_text
    if lines[at.line - 2].lstrip().startswith("#"):
        yield lines[at.line - 2]
    start = next((n for n in range(at.line - 1, 0, -1) if lines[n].startswith("---")), 0)
    for line in lines[start : at.line]:
        if line.strip() and not line.startswith(_BETWEEN_OBJECTS):
            return
        yield line
