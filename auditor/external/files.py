"""Writes the user's own files, so that none is ever left half-written."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes) -> None:
    """Keeps the file's mode and owner, and writes through a link. Raises `OSError`."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(0, "permission denied")
    # Until it has the file's own mode, nobody else may read it.
    handle = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if exists else 0o666)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if exists:
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
            with suppress(OSError, AttributeError):
                os.chown(scratch, target.stat().st_uid, target.stat().st_gid)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
