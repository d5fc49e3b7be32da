"""Gives the files behind an address: from the cache, or with `--fetch` from the network."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence

from auditor.api import Field, InputError, LoadContext, SourceFile, Workspace, parse
from auditor.documents.encodings import decode
from auditor.documents.fields import Document, is_unresolved
from auditor.documents.workspace import is_within
from auditor.external.errors import UnavailableError
from auditor.external.fetch_errors import FetchError
from auditor.external.mirrors import Mirror, mirrored, without_secrets
from auditor.external.pulls import cache_key, fetch, fetched_earlier
from auditor_plugins.sources.kustomize.files import Files
from auditor_plugins.sources.kustomize.remote.addresses import GitAddress, parse_git_address, shown
from auditor_plugins.sources.kustomize.remote.cloning import clone

_SECTION = "kustomize-remotes"
_SINGLE_FILE = "download"
_COMMIT = re.compile(r"[?&](ref|version)=[0-9a-f]{40}(&|$)")
_WEB = ("http://", "https://")
_WEB_PAGE = re.compile(rb"\s*<(!doctype|html)", re.IGNORECASE)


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
    address = parse_git_address(url) if may_be_base else None
    if not (address or url.lower().startswith(_WEB)) or "\0" in url:
        reason = "only HTTP addresses and git repositories on other hosts are pulled"
        raise UnavailableError(reason, "keep a copy in the repository")
    if is_unresolved(url):
        raise UnavailableError("it is named by a variable", "write the address in full")
    mirrors = context.options.mirrors
    key = cache_key(f"{'base' if may_be_base else 'file'}:{url}", mirrors)

    def pulled() -> bytes:
        try:
            return _packed(*_pull(url, address, mirrors))
        except FetchError as error:
            asked = address.repository if address else url
            source = mirrored(asked, mirrors)
            where = "" if source == asked else f" from {without_secrets(source)}"
            raise error.explaining(f"it could not be fetched{where}") from error

    if context.options.fetch:
        pinned = _COMMIT.search(url) is not None
        stored: bytes | None = fetch(context.cache, _SECTION, key, pulled, pinned=pinned)
    else:
        stored = fetched_earlier(_SECTION, key)
    if stored is None:
        raise UnavailableError("it is remote", "run once with --fetch")
    path, encoded = json.loads(stored)
    contents = {name: b64decode(content) for name, content in encoded.items()}
    return Files(_Snapshot(context.workspace, contents), at, shown(url)), path


def _packed(path: str, contents: dict[str, bytes]) -> bytes:
    encoded = {name: b64encode(data).decode() for name, data in contents.items()}
    return json.dumps([path, encoded]).encode()


def _pull(
    url: str, address: GitAddress | None, mirrors: Sequence[Mirror]
) -> tuple[str, dict[str, bytes]]:
    """Like kustomize, try the address as a file first and then as a repository."""
    # urllib is slow to import.
    from auditor_plugins.sources.kustomize.remote.downloading import download

    source = mirrored(url, mirrors)
    is_file = url.partition("?")[0].endswith((".yaml", ".yml", ".json"))
    if url.lower().startswith(_WEB) and source.lower().startswith(_WEB):
        try:
            content = download(source)
        except FetchError:
            if address is None or is_file:
                raise
        else:
            # A login page must not be kept, and reported as a broken manifest.
            if is_file and _WEB_PAGE.match(content):
                raise FetchError("the server sent a web page in its place")
            if address is None or is_file or _holds_objects(content):
                return _SINGLE_FILE, {_SINGLE_FILE: content}
    if address is None:
        raise FetchError("the mirror of a file must be an HTTP address")
    return address.folder, clone(address, mirrors)


def _holds_objects(content: bytes) -> bool:
    parsed = parse(SourceFile("", decode(content)))
    return any(isinstance(item, Document) and item.root["kind"].text for item in parsed)
