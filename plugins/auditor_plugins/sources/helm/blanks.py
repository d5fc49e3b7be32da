"""Finds what a chart's defaults leave blank for whoever installs it to fill in."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

from auditor.api import ChartReference, Field, Gap, InputError, LoadContext, Resource
from auditor.documents.fields import descend
from auditor.documents.parsing import parse_one
from auditor.documents.workspace import join
from auditor.model.resources import object_id
from auditor_plugins.sources.helm.values import DEFAULTS

_REMEDY = "pass its values with `--values`, or name them in the config file"


class Filling:
    """`audited` are the chart's own sets of values. The `likely` files only seem to be its."""

    def __init__(
        self,
        folder: str,
        audited: Sequence[tuple[str, ...]],
        likely: Sequence[str],
        context: LoadContext,
    ) -> None:
        self._folder, self._audited, self._context = folder, audited, context
        self._sets = [*audited, *((path,) for path in likely)]

    def gap_at(self, field: Field) -> Gap | None:
        own = descend(field.document.root, field.path)  # A key stands for its value.
        return self._filled_by_file(field, own) or self._placeholder(field, own)

    def _placeholder(self, field: Field, own: Field) -> Gap | None:
        """Such as `port: 0`, or `name: ""` in a template that adds a suffix to it."""
        is_stump = re.search(r"^[-.]|[-.]$|-\.", own.text)
        if not (_is_placeholder(own) or is_stump) or "{{" not in (line := own.locate().line_text):
            return None
        blank = (key for key in re.findall(r"\.(\w+)", line) if key in self._placeholders)
        # Whoever installs several charts gives them their global values.
        shared = re.findall(r"\.Values\.(global\.[\w.]+)", line) if is_stump else ()
        if (key := next(chain(blank, shared), None)) is None:
            return None
        return Gap(
            f"Chart/{self._folder}",
            f"its defaults have only a placeholder for `{key}`",
            _REMEDY,
            field,
            frozenset(),
            cause="a chart's defaults have only a placeholder for a value",
        )

    @cached_property
    def _placeholders(self) -> set[str]:
        with suppress(InputError):
            values = parse_one(self._context.workspace.read(join(self._folder, DEFAULTS)))
            return set(_placeholder_keys(values.root))
        return set()

    def _filled_by_file(self, field: Field, own: Field) -> Gap | None:
        if not any(map(_is_blank, _with_children(own, own))):
            return None
        for paths, root in self._objects.get(_id(field), ()):
            filled = descend(root, field.path)
            pairs = zip(_with_children(own, own), _with_children(filled, own), strict=True)
            if any(_is_blank(before) and not _is_blank(after) for before, after in pairs):
                return Gap(
                    f"Chart/{self._folder}",
                    f"its defaults lack a value that {paths[-1]} gives",
                    _REMEDY,
                    field,
                    frozenset(),
                    advisory=paths in self._audited,
                    cause="a chart's defaults lack a value that a values file gives",
                )
        return None

    @cached_property
    def _objects(self) -> dict[str, list[tuple[tuple[str, ...], Field]]]:
        """Rendered only once a finding asks."""
        found: dict[str, list[tuple[tuple[str, ...], Field]]] = {}
        for paths in self._sets:
            for root in self._rendered(paths):
                found.setdefault(_id(root), []).append((paths, root.document.root))
        return found

    def _rendered(self, paths: tuple[str, ...]) -> Iterator[Field]:
        facts = self._context.load(ChartReference(self._folder, values=paths))
        return (fact.root for fact in facts if isinstance(fact, Resource))


def _id(field: Field) -> str:
    return object_id(field.document.root)


def _is_placeholder(field: Field) -> bool:
    return field.value in ("", 0) and field.value is not False


def _placeholder_keys(values: Field) -> Iterator[str]:
    for key, value in values.items():
        is_open = value.value is None or _is_placeholder(value)
        yield from [key] if is_open else _placeholder_keys(value)


def _is_blank(field: Field) -> bool:
    return field.value in (None, "", [], {})


def _with_children(field: Field, like: Field) -> list[Field]:
    return [field, *(field[key] for key, _ in like.items())]
