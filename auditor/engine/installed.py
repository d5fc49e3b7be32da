"""The plugins that other packages offer through entry points."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


def entry_points(group: str) -> "list[EntryPoint]":
    """By name. `importlib.metadata` is slow to import and to ask, so a quick look comes first."""
    finders = [finder for finder in sys.meta_path if hasattr(finder, "find_distributions")]
    if len(finders) == 1 and not any(_may_offer(Path(entry), group) for entry in sys.path):
        return []
    from importlib import metadata

    return sorted(metadata.entry_points(group=group), key=lambda entry_point: entry_point.name)


def _may_offer(folder: Path, group: str) -> bool:
    try:
        names = os.listdir(folder)  # noqa: PTH208 - quicker than iterdir
    except NotADirectoryError:
        return True  # An archive, which importlib can look into.
    except OSError:
        return False
    for name in names:
        if name.lower().endswith(("dist-info", "egg-info")):
            with suppress(OSError):
                if group.encode() in (folder / name / "entry_points.txt").read_bytes():
                    return True
    return False
