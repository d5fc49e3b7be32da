"""Decides when a server is asked: once in an audit, and again only if it was busy."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

from auditor.documents.limits import RAISE_LIMITS, scaled
from auditor.documents.observations import observed
from auditor.external.cache import Cache, digest
from auditor.external.errors import MissingProgramError, UnavailableError
from auditor.external.fetch_errors import FetchError
from auditor.external.mirrors import Mirror
from auditor.external.programs import Outcome, Program
from auditor.external.signals import interrupted

T = TypeVar("T")

PROGRAM_SECONDS = 120
PAUSE_SECONDS = (1.0, 2.0, 4.0)
_MAX_PAUSE_SECONDS = 30.0


class _Pull:
    def __init__(self) -> None:
        self.lock = Lock()
        self.result: bytes | FetchError | UnavailableError | None = None


# Each audit has a `Cache` object of its own.
_pulls: WeakKeyDictionary[Cache, dict[tuple[str, str], _Pull]] = WeakKeyDictionary()
_pulls_lock = Lock()


def cache_key(address: str, mirrors: Sequence[Mirror]) -> str:
    """What a config file's mirrors serve is kept apart, lest it pass for the original elsewhere."""
    pairs = sorted((mirror.prefix, mirror.target) for mirror in mirrors if mirror.configured)
    return digest(address, repr(pairs)) if pairs else address


@observed
def fetched_earlier(section: str, key: str) -> bytes | None:
    """Unlike the rest of the cache, this is input."""
    return Cache().get(section, key)


def fetch(
    cache: Cache, section: str, key: str, download: Callable[[], bytes], *, pinned: bool
) -> bytes:
    """Download into the cache, unless it has what is `pinned`.

    An older copy of anything else is no answer: what is deployed may have moved on.
    """
    if pinned and (stored := cache.get(section, key)):
        return stored

    def keep() -> bytes:
        content = download()
        cache.put(section, key, content)
        return content

    return once(cache, (section, key), keep)


def once(audit: Cache, key: tuple[str, str], download: Callable[[], bytes]) -> bytes:
    """All units of an audit share one result, or one failure."""
    with _pulls_lock:
        pull = _pulls.setdefault(audit, {}).setdefault(key, _Pull())
    with pull.lock:
        if pull.result is None:
            try:
                pull.result = download()
            except (FetchError, UnavailableError) as error:
                pull.result = error
    if isinstance(pull.result, Exception):
        raise pull.result
    return pull.result


def with_retries(attempt: Callable[[], T]) -> T:
    """Raises the last `FetchError`."""
    for seconds in PAUSE_SECONDS:
        try:
            return attempt()
        except FetchError as error:
            if not error.transient:
                raise
            if interrupted.wait(min(max(seconds, error.wait), _MAX_PAUSE_SECONDS)):
                raise KeyboardInterrupt from error
    return attempt()


def run_online(
    name: str, arguments: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> Outcome:
    """Run helm or git with the user's proxies and logins. Raises `FetchError`."""
    try:
        outcome = Program.find(name).run(
            arguments, folder, online=True, environment=environment, seconds=scaled(PROGRAM_SECONDS)
        )
    except MissingProgramError as error:
        raise FetchError(error.reason, error.remedy) from error
    except OSError as error:
        raise FetchError(f"`{name}` cannot be run: {error.strerror}", f"repair {name}") from error
    if outcome.stopped:
        raise FetchError(f"`{name}` gave {outcome.stderr}", f"check the network, or {RAISE_LIMITS}")
    return outcome
