"""Tells a file that is in the middle of an edit from one that says something new."""

from collections.abc import Iterator

from auditor.documents.fields import Document, Field, descend
from auditor.documents.parsing import parse
from auditor.documents.source import SourceFile

_LABELS = frozenset({"labels", "matchLabels"})


def is_half_typed(text: str, saved: str) -> bool:
    """Whether it has loose ends that the `saved` text has not. A template never parses."""
    now, before = (parse(SourceFile("", each)) for each in (text, saved))
    roots, old_roots = ([d.root for d in side if isinstance(d, Document)] for side in (now, before))
    if len(now) - len(roots) > len(before) - len(old_roots) or (old_roots and not roots):
        return True
    if sum(map(_loose_ends, roots)) > sum(map(_loose_ends, old_roots)):
        return True
    by_name = {(root["kind"].text, _name(root)): root for root in roots}
    return any(_is_cut_short(old, by_name) for old in old_roots if old["kind"].text)


def _name(root: Field) -> str:
    return root["metadata"]["name"].text


def _loose_ends(root: Field) -> int:
    """Keys without a value, and what an object lacks to be one."""
    essentials = root["apiVersion"].text, root["kind"].text, _name(root)
    return essentials.count("") + sum(not field for field in _fields(root))


def _is_cut_short(old: Field, now: dict[tuple[str, str], Field]) -> bool:
    kind, name = old["kind"].text, _name(old)
    root = now.get((kind, name))
    if root is None:
        return any((kind[:length], name) in now for length in range(len(kind)))
    # A key that still lacks its colon turns the mapping around it into a string.
    return any(
        descend(root, field.path).text
        or (field.path[-1] in _LABELS and not descend(root, field.path))
        for field in _fields(old)
        if isinstance(field.value, dict) and field.path
    )


def _fields(root: Field) -> Iterator[Field]:
    pending = [root]
    while pending:
        yield (field := pending.pop())
        pending += field.children()
