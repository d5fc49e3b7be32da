"""Looks at the disk, without waiting on a pipe or filling the memory. Each look is observed."""

import errno
import os
import stat
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from auditor.documents.limits import MAX_FILE_BYTES, MAX_LINES, scaled
from auditor.documents.observations import note_unrepeatable, observed

# What a shell puts in the place of `<(command)`. Any other pipe may never be written to.
_SHELL_PIPES = ("/dev/fd/", "/dev/stdin", "/proc/self/fd/")


class TooLargeError(OSError):
    """`strerror` names the limit."""


def read_file(path: Path | str, *, first: int | None = None) -> bytes:
    """A file's content, or only its `first` bytes. Raises `OSError`."""
    return _content(os.fspath(path), first)


@observed
def names_in(folder: str) -> list[str]:
    """Sorted. Raises `OSError`."""
    return sorted(os.listdir(folder))  # noqa: PTH208 - pathlib makes a path of each name


@observed
def file_type(path: str) -> int:
    """Of a link itself, not of its target; 0 if there is no such file."""
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except (OSError, ValueError):
        return 0


@observed
def without_links(path: str) -> str:
    return os.path.realpath(path)


@observed
def _content(path: str, first: int | None) -> bytes:
    try:
        status = os.stat(path)  # noqa: PTH116 - pathlib doubles the cost of reading a small file
    except ValueError as error:
        raise OSError(errno.EINVAL, "no file can have this name") from error
    if path.startswith(_SHELL_PIPES):
        note_unrepeatable()
    elif not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "not a regular file")
    _check_bytes(status.st_size if first is None else 0)
    is_whole = first is None and stat.S_ISREG(status.st_mode)
    with open(path, "rb", buffering=0 if is_whole else -1) as file:  # noqa: PTH123
        if first is not None:
            return file.read(first)
        data = file.read() if is_whole else read_stream(file)
    check_size(data)
    return data


def read_stream(stream: BufferedIOBase | BinaryIO) -> bytes:
    """All of a stream of unknown length. Raises `TooLargeError`."""
    parts, size = [], 0
    # Asking for the most that is allowed would reserve that much.
    while part := stream.read(2**20):
        parts.append(part)
        _check_bytes(size := size + len(part))
    return b"".join(parts)


def check_size(data: bytes) -> None:
    """Raises `TooLargeError`."""
    _check_bytes(len(data))
    lines = scaled(MAX_LINES)
    if len(data) > lines and any(data.count(end) > lines for end in b"\n\r" if end in data):
        raise TooLargeError(errno.EFBIG, f"it has more than {lines:,} lines")


def _check_bytes(size: int) -> None:
    if size > (allowed := scaled(MAX_FILE_BYTES)):
        raise TooLargeError(errno.EFBIG, f"it is larger than {allowed / 2**20:g} MiB")
