"""Gives the files behind an address: from the cache, or with `--fetch` from the network."""

import json
import re
from base64 import b64decode, b64encode

from auditor.api import Field, InputError, LoadContext, SourceFile, Workspace, parse
from auditor.documents.fields import Document
from auditor.documents.source import decode
from auditor.documents.workspace import is_within
from auditor.external.errors import UnavailableError
from auditor.external.pulls import refresh
from auditor_plugins.kustomize.files import Files
from auditor_plugins.kustomize.remote.addresses import parse_git_address, shown

_SECTION = "kustomize-remotes"
_SINGLE_FILE = "download"
_COMMIT = re.compile(r"[?&](ref|version)=[0-9a-f]{40}\b")


class _Snapshot(Workspace):
    """Fetched files. Unlike a workspace with buffers, it has no disk behind it."""

    def __init__(self, host: Workspace, contents: dict[str, bytes]) -> None:
        super().__init__(host.root)
        self._contents = contents

    def is_file(self, path: str) -> bool:
        return path in self._contents

    def is_folder(self, path: str) -> bool:
        return any(path != name and is_within(name, path) for name in self._contents)

    def real_path(self, path: str) -> str:
        return path

    def read_bytes(self, path: str, *, first: int | None = None) -> bytes:
        if path not in self._contents:
            raise InputError("it was not fetched", SourceFile(path, "").start())
        return self._contents[path][:first]


def open_remote(url: str, at: Field, context: LoadContext, may_be_base: bool) -> tuple[Files, str]:
    """The files, and the path among them that `url` names. Raises `UnavailableError`."""
    key = f"{'base' if may_be_base else 'file'}:{url}"
    stored = context.cache.get(_SECTION, key)
    if context.options.fetch and not (stored and _COMMIT.search(url)):
        stored = refresh(context.cache, _SECTION, key, lambda: _packed(*_pull(url, may_be_base)))
    if stored is None:
        raise UnavailableError("it is remote", "run once with --fetch")
    path, encoded = json.loads(stored)
    contents = {name: b64decode(content) for name, content in encoded.items()}
    return Files(_Snapshot(context.workspace, contents), at, shown(url)), path


def _packed(path: str, contents: dict[str, bytes]) -> bytes:
    encoded = {name: b64encode(data).decode() for name, data in contents.items()}
    return json.dumps([path, encoded]).encode()


def _pull(url: str, may_be_base: bool) -> tuple[str, dict[str, bytes]]:
    """Like kustomize, try the address as a file first and then as a repository."""
    from auditor_plugins.kustomize.remote.pulling import PullError, clone, download

    address = parse_git_address(url) if may_be_base else None
    if url.lower().startswith(("http://", "https://")):
        try:
            content = download(url)
        except PullError:
            if address is None or url.partition("?")[0].endswith((".yaml", ".yml", ".json")):
                raise
        else:
            if address is None or _holds_objects(content):
                return _SINGLE_FILE, {_SINGLE_FILE: content}
    if address is None:
        raise PullError("only HTTP addresses and git repositories on other hosts are pulled")
    return address.folder, clone(address)


def _holds_objects(content: bytes) -> bool:
    parsed = parse(SourceFile("", decode(content)))
    return any(isinstance(item, Document) and item.root["kind"].text for item in parsed)
