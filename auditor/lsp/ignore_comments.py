"""The comment that ignores a rule on one line, in a form that leaves the file's meaning alone."""

import re
from pathlib import Path

from auditor.documents.parsing import JSON_START
from auditor.documents.source import Location

_YAML = (".yaml", ".yml")
_HASH_COMMENTS = (*_YAML, ".ini", ".conf", ".cfg", ".toml")
_INI_SECTION = re.compile(r"^\[[\w:.-]+\]\s*$", re.MULTILINE)
_OPENS_BLOCK_SCALAR = re.compile(r"(?:^|[:-])\s+(?:[!&]\S+\s+)*[|>][\d+-]*\s*(?:#.*)?$")


def ignore_comment(file: Path, location: Location, rule_id: str) -> str | None:
    """The line to put above `location`; `None` where no comment can stand."""
    text, line = location.source.text, location.line_text
    above = location.source.lines[: location.line - 1]
    indent = line[: _depth(line)]
    words = f"cluster-auditor: ignore[{rule_id}]"
    if _is_chart_template(file):
        before = "\n".join(above).rstrip()
        if before.rfind("{{") > before.rfind("}}"):
            return None
        # It swallows its own line break; after `-}}`, also the one that used to be swallowed.
        closing = " -}}" if before.endswith("-}}") else "}}"
        return f"{indent}{{{{- /* {words} */{closing}"
    suffix = file.suffix.lower()
    if JSON_START.match(text) or not (suffix in _HASH_COMMENTS or _INI_SECTION.search(text)):
        return None
    if suffix in _YAML and _is_in_block_scalar(above, line):
        return None
    return f"{indent}# {words}"


def _is_chart_template(file: Path) -> bool:
    return any(
        folder.name == "templates" and (folder.parent / "Chart.yaml").is_file()
        for folder in file.parents
    )


def _is_in_block_scalar(above: list[str], line: str) -> bool:
    """There a comment would become part of the value."""
    depth = _depth(line)
    for earlier in reversed(above):
        if earlier.strip() and _depth(earlier) < depth:
            if _OPENS_BLOCK_SCALAR.search(earlier):
                # In `- key: |`, the key's siblings are deeper than the dash.
                key = re.match(r"[\s-]*(?=\S.*:)", earlier)
                if depth > (key.end() if key else 0):
                    return True
            depth = _depth(earlier)
    return False


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
