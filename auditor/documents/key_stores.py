"""Recognises the folder in which kubespray keeps the keys that it generates.

That is `credentials`, beside an inventory's hosts file. Nothing in it is opened to find out.
"""

import re
import stat
from pathlib import Path

from auditor.documents.disk import file_type, names_in, read_file
from auditor.documents.encodings import decode

KEY_STORE = "credentials"

_KEY_FILE = r"kube\w*\.creds|kube_user"
_HOSTS_NAME = r"(?i)hosts|inventory"
_HOSTS_SUFFIXES = ("", ".ini", ".yml", ".yaml", ".json", ".cfg", ".hosts", ".inv")
_GROUP = r"""(?m)(?:^|[{,])[ \t]*["'\[]?kube(?:_control_plane|[-_]master|[-_]node)["']? *[\]:]"""
_SNIFFED_BYTES = 2**20


def is_key_store(folder: Path) -> bool:
    """Whether a folder called `credentials` holds kubespray's keys, or lies where it would."""
    home = folder.parent
    names = _names(home)
    return (
        any(re.fullmatch(_KEY_FILE, name) for name in _names(folder))
        or "group_vars" in names
        or "host_vars" in names
        or any(_lists_hosts(home / name) for name in names)
        or any(_is_inventory(home / name) for name in names if name != KEY_STORE)
    )


def _is_inventory(folder: Path) -> bool:
    groups = _names(folder / "group_vars")
    return any(name.startswith(("k8s_cluster", "k8s-cluster")) for name in groups) or any(
        _lists_hosts(folder / name) for name in _names(folder) if re.search(_HOSTS_NAME, name)
    )


def _lists_hosts(path: Path) -> bool:
    # A link may lead to a key, or out of the repository.
    if path.suffix.lower() not in _HOSTS_SUFFIXES or _is_link(path):
        return False
    try:
        return re.search(_GROUP, decode(read_file(path, first=_SNIFFED_BYTES))) is not None
    except OSError:
        return False


def _names(folder: Path) -> list[str]:
    try:
        return [] if _is_link(folder) else names_in(str(folder))
    except (OSError, ValueError):
        return []


def _is_link(path: Path) -> bool:
    return file_type(str(path)) == stat.S_IFLNK
