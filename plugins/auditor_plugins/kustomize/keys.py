"""Finds the mapping keys that kustomize refuses, of which parsed data keeps no trace."""

import re

from auditor.api import Field, SourceFile

_KEY = re.compile(r"""( *(?:- +)*)(["']?)([^\s"'#][^"'#]*?)\2 *:(?:\s|$)""")
_BLOCK_SCALAR = re.compile(r":\s+[|>][-+\d]*\s*(#.*)?$")
_NOT_A_STRING = re.compile(r"[-+]?\d[\d_.]*|true|false|null")


def find_refused_key(source: SourceFile) -> Field | None:
    """The first key that is repeated or is no string. Only block style is searched."""
    seen: dict[int, set[str]] = {}
    scalar_indent = None
    for number, line in enumerate(source.lines, 1):
        indent = len(line) - len(line.lstrip())
        if scalar_indent is not None and (indent > scalar_indent or not line.strip()):
            continue
        scalar_indent = None
        if line.startswith("---"):
            seen = {}
        elif line.strip() == "-":
            seen = {column: keys for column, keys in seen.items() if column <= indent}
        elif match := _KEY.match(line):
            lead, quote, key = match.groups()
            # A dash starts a new mapping.
            last_open = indent if "-" in lead else len(lead)
            seen = {column: keys for column, keys in seen.items() if column <= last_open}
            siblings = seen.setdefault(len(lead), set())
            if key in siblings or (not quote and _NOT_A_STRING.fullmatch(key)):
                start = sum(len(earlier) + 1 for earlier in source.lines[: number - 1])
                return Field.at(source.span(start + match.start(3), start + match.end(3)), key, key)
            siblings.add(key)
            scalar_indent = len(lead) if _BLOCK_SCALAR.search(line) else None
    return None
