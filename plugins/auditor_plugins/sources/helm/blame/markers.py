"""Finds the template line behind each line of output, by rendering again with markers.

A marker is a YAML comment at the end of a template line, so it survives indenting and does no
harm in `fromYaml`. An output line without one, such as those of `toYaml`, was written by the
line of the next marker. The marked render is only lined up with the true one, never audited.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from auditor_plugins.sources.helm.files import ChartFile
from auditor_plugins.sources.helm.release import Release
from auditor_plugins.sources.helm.syntax import HOLE, SILENT, Statement, statements

_MARKER = re.compile(r" ?#@(\d+)@")
_YAML_LINE = re.compile(rf"(- +)?[\w{HOLE}][\w{HOLE}{SILENT}./-]*:(\s|{HOLE}{{4,}}$|$)|- ")
_WRITES_LINES = re.compile(r"\bn?indent\b")
_LONG_DOCUMENT = 2000  # lines; above it, an exact alignment takes too long

_Line = tuple[str, list[Statement]]


class Templates:
    """The statements of a release's templates, and where their output went."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._renders: dict[bool, dict[str, list[_Line]]] = {}
        self._alignments: dict[tuple[str, str], tuple[list[_Line], dict[int, int]]] = {}

    def is_editable(self, statement: Statement) -> bool:
        return statement.source in self._editable_sources

    def of_file(self, file: ChartFile) -> list[Statement]:
        return [item for item in self._statements.get(file, ()) if item.define is None]

    def writers(self, label: str, text: str, line: int) -> list[Statement]:
        """The statements that may have written a line of `text`, which template `label` wrote.

        The innermost comes first, and those that include it come last.
        """
        if (label, text) not in self._alignments:
            self._alignments[label, text] = self._align(label, text)
        marked, positions = self._alignments[label, text]
        if line - 1 not in positions:
            return []
        rest = marked[positions[line - 1] :]
        following = [statement for _, markers in rest for statement in markers]
        if not following:
            return []
        own = rest[0][1] or following[:1]
        return list(dict.fromkeys([*own, *_callers(following[0], following[1:])]))

    @cached_property
    def _files(self) -> dict[str, ChartFile]:
        emitted = self._release.emitted_files.items()
        return self._release.layout.templates | {n: f for n, f in emitted if b"{{" in f.data}

    @cached_property
    def _statements(self) -> dict[ChartFile, list[Statement]]:
        return {
            file: statements(file.source)
            for name, file in self._files.items()
            if file not in self._release.skipped and not name.endswith("NOTES.txt")
        }

    @cached_property
    def _numbered(self) -> list[Statement]:
        return [statement for found in self._statements.values() for statement in found]

    @cached_property
    def _editable_sources(self) -> set[object]:
        return {file.source for file in self._statements if file.editable}

    @cached_property
    def defines(self) -> dict[str, list[Statement]]:
        defines = defaultdict(list)
        for statement in self._numbered:
            if statement.define is not None:
                defines[statement.define].append(statement)
        return dict(defines)

    def _align(self, label: str, text: str) -> tuple[list[_Line], dict[int, int]]:
        """Markers in named templates can upset a chart that computes with their text."""
        lines = [line.rstrip() for line in text.rstrip().split("\n")]
        best: tuple[list[_Line], dict[int, int]] = ([], {})
        for in_defines in (True, False):
            if in_defines not in self._renders:
                self._renders[in_defines] = self._render(in_defines)
            marked = self._renders[in_defines].get(label, [])
            positions = _line_up(lines, [line for line, _ in marked])
            if len(positions) > len(best[1]):
                best = marked, positions
            if len(positions) >= 0.9 * len(lines):
                break
        return best

    def _render(self, in_defines: bool) -> dict[str, list[_Line]]:
        yaml_defines = {
            name
            for name, body in self.defines.items()
            if in_defines and any(_YAML_LINE.match(statement.shape) for statement in body)
        }
        numbers = {
            statement: number
            for number, statement in enumerate(self._numbered)
            if _takes_marker(statement, yaml_defines)
        }
        files = {
            name: _marked(file.source.text, self._statements[file], numbers).encode()
            for name, file in self._files.items()
            if file in self._statements
        }
        output = self._release.job.with_files(files).raw().run()
        return {label: list(map(self._unmark, text.split("\n"))) for label, text in output.parts}

    def _unmark(self, line: str) -> _Line:
        numbers = [int(number) for number in _MARKER.findall(line)]
        known = [self._numbered[number] for number in numbers if number < len(self._numbered)]
        return _MARKER.sub("", line).rstrip(), known


def _takes_marker(statement: Statement, yaml_defines: set[str]) -> bool:
    if statement.shape.startswith(("---", "#")):
        return False
    if statement.define is None:
        return True
    # After `-}}` the next text joins the line, where a comment would hide it from `fromYaml`.
    joins_next = statement.text.endswith("-}}") and not (
        _YAML_LINE.match(statement.shape) or _WRITES_LINES.search(statement.text)
    )
    return statement.define in yaml_defines and not joins_next


def _marked(text: str, found: list[Statement], numbers: dict[Statement, int]) -> str:
    pieces, offset = [], 0
    for statement in found:
        if statement in numbers:
            keep_trimming = '{{ "" -}}' if statement.text.endswith("-}}") else ""
            pieces += [text[offset : statement.end], f" #@{numbers[statement]}@", keep_trimming]
            offset = statement.end
    return "".join(pieces) + text[offset:]


def _callers(statement: Statement, following: list[Statement]) -> Iterator[Statement]:
    """An `include` line's marker comes after those of the lines that it includes."""
    for later in following:
        if statement.define is None:
            return
        calls = later.calls
        # A call from outside any named template ends the search, whatever lies between.
        direct = statement.define in calls or ("" in calls and later.define != statement.define)
        if direct or (later.define is None and HOLE in later.shape):
            statement = later
            yield later


def _line_up(lines: list[str], marked: list[str]) -> dict[int, int]:
    """For each line of one document, its index in a template's whole output."""
    if not marked:
        return {}
    whole = "\n" + "\n".join(marked) + "\n"
    if (offset := whole.find("\n" + "\n".join(lines) + "\n")) >= 0:
        first = whole.count("\n", 0, offset)
        return {index: first + index for index in range(len(lines))}
    cuts = [0, *(index for index, line in enumerate(marked) if line[:3] == "---"), len(marked)]
    wanted = set(lines)
    start, end = max(pairwise(cuts), key=lambda cut: len(wanted & set(marked[cut[0] : cut[1]])))
    matcher = SequenceMatcher(None, lines, marked[start:end], len(lines) > _LONG_DOCUMENT)
    return {
        own + step: start + other + step
        for tag, own, own_end, other, other_end in matcher.get_opcodes()
        if tag == "equal" or own_end - own == other_end - other
        for step in range(own_end - own)
    }
