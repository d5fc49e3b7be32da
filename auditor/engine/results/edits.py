"""Finds the very characters that a rule's edit would replace."""

import re

from msgspec.structs import replace

from auditor.documents.editing import Replacement
from auditor.documents.source import Location, Precision, SourceFile
from auditor.documents.workspace import STDIN, is_within
from auditor.findings.finding import Edit

# Means the same bare, in quotes, inside braces and in a template.
_PLAIN = re.compile(r"[\w./][\w./:+=-]*(?<!:)", re.ASCII)
# As SOPS writes them in YAML, JSON, INI and dotenv files.
_SOPS_MAC = r"""(?:\b|_)mac["']?\s*[:=]\s*["']?ENC\["""
_ONLY_ENCRYPTED = r"""(?m)^[^#\n]*mac_only_encrypted["']?\s*[:=]\s*["']?true"""


def place_edit(edit: Edit) -> Replacement | None:
    """`None` unless the value stands, as it is, at exactly one known place."""
    old = edit.field.text
    if not old or old == edit.replacement or not _PLAIN.fullmatch(edit.replacement):
        return None
    own = _spelling(edit.field.locate(), old)
    feeds = [found for step, _ in edit.field.trail() if (found := _spelling(step, old))]
    location = own or (feeds[0] if len(feeds) == 1 and not edit.field.on_key else None)
    # A base above the root also serves units that this audit does not see.
    if location is None or not is_within(location.path, "."):
        return None
    if _is_signed(location.source, on_key=edit.field.on_key):
        return None
    return Replacement(location, edit.replacement)


def _is_signed(source: SourceFile, *, on_key: bool) -> bool:
    """SOPS signs readable values too, unless told not to. Keys are part of each encryption."""
    signatures = len(re.findall(_SOPS_MAC, source.text)) if source.has_encrypted else 0
    return signatures > 0 and (on_key or len(re.findall(_ONLY_ENCRYPTED, source.text)) < signatures)


def _spelling(location: Location, text: str) -> Location | None:
    """The place without its quotes, if it spells the text."""
    if location.precision is not Precision.EXACT or location.path in ("", STDIN):
        return None
    if location.text in (f'"{text}"', f"'{text}'"):
        return replace(location, column=location.column + 1, end_column=location.end_column - 1)
    return location if location.text == text else None
