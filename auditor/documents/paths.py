"""Paths of the operating system: how they are shown, and what lies above them."""

from collections.abc import Callable
from os import PathLike
from os import path as system
from pathlib import Path


def relative_path(path: str | PathLike[str], start: str | PathLike[str] = ".") -> str:
    """With `/` between its parts. It is absolute if it lies on another Windows drive."""
    try:
        relative = system.relpath(path, start)
    except ValueError:
        relative = system.abspath(path)  # noqa: PTH100 - links stay as they are
    return relative.replace(system.sep, "/")


def nearest_with(name: str, folder: Path, exists: Callable[[str], bool]) -> Path | None:
    """The first of an absolute folder and those above it that holds a name."""
    top = str(folder)
    while not exists(f"{top.rstrip(system.sep)}{system.sep}{name}"):
        if top == (top := system.dirname(top)):  # noqa: PTH120 - pathlib is several times slower
            return None
    return Path(top)
