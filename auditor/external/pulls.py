"""Asks a server once in an audit, however many units need what it has."""

from collections.abc import Callable
from threading import Lock
from weakref import WeakKeyDictionary

from auditor.external.cache import Cache
from auditor.external.errors import UnavailableError


class _Pull:
    def __init__(self) -> None:
        self.lock = Lock()
        self.result: bytes | UnavailableError | None = None


# Each audit has a `Cache` object of its own.
_pulls: WeakKeyDictionary[Cache, dict[tuple[str, str], _Pull]] = WeakKeyDictionary()
_pulls_lock = Lock()


def refresh(cache: Cache, section: str, key: str, download: Callable[[], bytes]) -> bytes:
    """Download into the cache. An earlier copy spares the caller an `UnavailableError`."""
    with _pulls_lock:
        pull = _pulls.setdefault(cache, {}).setdefault((section, key), _Pull())
    with pull.lock:
        if pull.result is None:
            try:
                pull.result = download()
                cache.put(section, key, pull.result)
            except UnavailableError as error:
                pull.result = cache.get(section, key) or error
    if isinstance(pull.result, UnavailableError):
        raise UnavailableError(pull.result.reason, pull.result.remedy)
    return pull.result
