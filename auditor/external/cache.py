"""A private cache on disk. Losing it, or failing to write it, never changes a result."""

import os
from contextlib import suppress
from pathlib import Path

_CHECKSUM_BYTES = 32


def digest(*parts: str | bytes) -> str:
    """A key that differs whenever any part, or the split between parts, does."""
    import hashlib  # it loads OpenSSL, which an audit with nothing to report can do without

    state = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        state.update(len(data).to_bytes(8) + data)
    return state.hexdigest()


def _checksum(value: bytes) -> bytes:
    return bytes.fromhex(digest(value))


class Cache:
    """Byte strings by section and key, readable by the owner alone since renders hold Secrets."""

    def __init__(self, folder: Path | None = None) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        # A user may have no home, and a folder named `~` must not appear among the audited files.
        self.folder = folder or Path(os.devnull if home[0] == "~" else home, "cluster-auditor")

    def get(self, section: str, key: str) -> bytes | None:
        try:
            stored = (self.folder / section / digest(key)).read_bytes()
        except OSError:
            return None
        checksum, value = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return value if _checksum(value) == checksum else None

    def put(self, section: str, key: str, value: bytes) -> None:
        import tempfile

        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            folder = self.folder / section
            folder.mkdir(mode=0o700, exist_ok=True)
            # Renamed into place, so that a concurrent run never reads half an entry.
            handle, scratch = tempfile.mkstemp(dir=folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(_checksum(value) + value)
                Path(scratch).replace(folder / digest(key))
            finally:
                Path(scratch).unlink(missing_ok=True)
