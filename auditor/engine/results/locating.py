"""Finds lines ahead of time where another program must run for them, as Helm does."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

from auditor.documents.fields import Field
from auditor.engine.loading.loader import Loaded
from auditor.external.programs import WORKERS

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

T = TypeVar("T")


def located(
    items: Iterable[T], wanted: Callable[[T], Mapping[Loaded, Sequence[Field]]]
) -> Iterator[T]:
    """The items in order, each once threads have located its `wanted` fields, unit by unit.

    Locators keep what they learn, so asking them again is quick.
    """
    waiting: deque[tuple[T, list[Future[None]]]] = deque()
    with ExitStack() as stack:
        pool: Executor | None = None
        for item in items:
            jobs = []
            for fields in wanted(item).values():
                pool = pool or _open_pool(stack)
                jobs.append(pool.submit(_locate, fields))
            waiting.append((item, jobs))
            while waiting and (len(waiting) > 2 * WORKERS or not waiting[0][1]):
                yield _finished(*waiting.popleft())
        while waiting:
            yield _finished(*waiting.popleft())


def _open_pool(stack: ExitStack) -> "Executor":
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(WORKERS)
    stack.callback(pool.shutdown, wait=False, cancel_futures=True)
    return pool


def _finished(item: T, jobs: "list[Future[None]]") -> T:
    for job in jobs:
        job.result()
    return item


def _locate(fields: Sequence[Field]) -> None:
    for field in fields:
        # It fails again when the finding is recorded, and is reported there.
        with suppress(Exception):
            field.locate()
