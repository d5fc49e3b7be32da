"""Tells a fault that its author shows on purpose, as lessons and puzzles do."""

import re
from collections.abc import Iterable, Iterator

from auditor.documents.source import Location
from auditor.sources.signs import Sign

_BAD = r"broken|wrong|invalid|incorrect|faulty|buggy|misconfigured|mismatch(ed)?"
_ADMITTED = (
    rf"(?i)\b(intentional|deliberate|purpose)(ly)? ({_BAD}|bad|bug|error|fail|mistake|typo)"
    rf"|\b({_BAD}) on purpose|❌|^\W*(?-i:BROKEN|WRONG)\b"
)
_FAILS = (
    r"(\b(will|should|must) (fail|be (rejected|refused))|\b(does ?n.t|does not|won.t|will not) work"
    r"|^\W*(?-i:BUG))\b"
)
_ON_LINE = rf"{_ADMITTED}|{_FAILS}"
# At the head of an object, a comment may as well be about anything else that fails.
_AT_HEAD = rf"{_ADMITTED}|(^\W*|\b(this|these|it)\b.*){_FAILS}"
# Such a comment warns of what would happen, or tells what was repaired.
_SUPPOSED = r"(?i)\b(if|unless|without|otherwise|when|or|else|because|since|so|until|instead)\b"
_BETWEEN_OBJECTS = ("---", "#")


def shown_on_purpose(places: Iterable[Location]) -> str:
    """Why, if a path says so, or a comment on one of the lines or at the head of its object."""
    for at in places:
        if Sign.PUZZLE.marks(at.path):
            return f"{at.path} is an exercise in finding faults"
        said = ((line.partition("#")[2], sign) for line, sign in _remarks(at))
        if any(re.search(sign, text) and not re.search(_SUPPOSED, text) for text, sign in said):
            return f"a comment in {at.path} says that it is meant to fail"
    return ""


def _remarks(at: Location) -> Iterator[tuple[str, str]]:
    lines = at.source.lines
    yield at.line_text, _ON_LINE
    if at.line > 1 and lines[at.line - 2].lstrip().startswith("#"):
        yield lines[at.line - 2], _ON_LINE
    start = next((n for n in range(at.line - 1, 0, -1) if lines[n].startswith("---")), 0)
    for line in lines[start : at.line]:
        if line.strip() and not line.startswith(_BETWEEN_OBJECTS):
            return
        yield line, _AT_HEAD
