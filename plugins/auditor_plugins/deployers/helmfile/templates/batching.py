"""Lets Helmfiles share runs of Helm, which takes far longer to start than to evaluate."""

from collections.abc import Generator
from contextlib import suppress
from functools import cache
from pathlib import Path
from weakref import WeakKeyDictionary

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.api import LoadContext
from auditor.external.cache import Cache
from auditor.external.errors import IncompleteError
from auditor.sources.references import Evaluated, Template, TemplatesReference
from auditor.sources.units import Pause

_MAX_REQUESTS = 50  # in one run, since a failure has it repeated


class _Request(Struct, eq=False):
    templates: list[Template]
    results: list[Evaluated] = field(default_factory=list)


# Each audit has a `Cache` of its own.
_waiting: WeakKeyDictionary[Cache, list[_Request]] = WeakKeyDictionary()


def evaluated(
    templates: list[Template], context: LoadContext
) -> Generator[Pause, None, list[Evaluated]]:
    """What a run of these alone would give. Raises `IncompleteError`."""
    own, waiting = _Request(templates), _waiting.setdefault(context.cache, [])
    waiting.append(own)
    yield Pause()
    while own in waiting:
        batch, waiting[:] = waiting[:_MAX_REQUESTS], waiting[_MAX_REQUESTS:]
        _share(batch, context)
    return own.results or _run(templates, context)


def _share(batch: list[_Request], context: LoadContext) -> None:
    """If it is unclear whose fault a failure is, they get no results, and each runs alone."""
    if len(batch) < 2:
        return
    places = [(request, index) for request in batch for index in range(len(request.templates))]
    with suppress(IncompleteError):
        for result in _run([request.templates[index] for request, index in places], context):
            if result.error and not result.index:  # The first is also blamed for want of a line.
                return
            request, index = places[result.index]
            request.results.append(replace(result, index=index))
            if result.error:
                _share(batch[: batch.index(request)], context)
                _share(batch[batch.index(request) + 1 :], context)


def _run(templates: list[Template], context: LoadContext) -> list[Evaluated]:
    facts = context.load(TemplatesReference(tuple(templates), _functions()))
    return [fact for fact in facts if isinstance(fact, Evaluated)]


@cache
def _functions() -> str:
    return Path(__file__).with_name("functions.tpl").read_text(encoding="utf-8")
