"""Reads and parses each file once, however many overlays share it."""

import copy
import re
import weakref
from functools import cache
from threading import Lock

from msgspec import Struct

from auditor.api import Field, InputError, Location, SourceFile, Workspace, parse
from auditor.documents.dialects import KUBECTL, KUSTOMIZE, Dialect
from auditor.documents.embedded import place_in_holder
from auditor.documents.encodings import (
    CR_BEFORE_SEPARATOR,
    FINAL_CTRL_Z,
    INVALID_BYTE,
    MARK_BEFORE_SEPARATOR,
    encoding_fault,
    is_wide,
)
from auditor.documents.fields import Document, FieldPath, Locator
from auditor.documents.source import LimitError
from auditor.model.gaps import Unreadable
from auditor.sources.manifests import misread, repeated_keys
from auditor.sources.references import Artifact, Exclusion

Parsed = list[Document | InputError]

_KIND = re.compile(r"""^(kind|\s*"kind")\s*:""", re.MULTILINE)
_API_VERSION = re.compile(r"""^(apiVersion|\s*"apiVersion")\s*:""", re.MULTILINE)


class PinnedLocator(Locator, Struct, frozen=True):
    """Blames one field for every path, where the real lines are not the user's to edit."""

    field: Field

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return self.field.locate().inexact()


class Files:
    """The files of a workspace. Fetched files have a `pin`: the local line that names them."""

    def __init__(self, workspace: Workspace, pin: Field | None = None, address: str = "") -> None:
        self.workspace = workspace
        self.pin = pin
        self.address = address
        self.artifact: Artifact | None = None
        self.is_file = cache(lambda path: workspace.is_file(path))
        self.is_folder = cache(lambda path: workspace.is_folder(path))
        self.real_path = cache(lambda path: workspace.real_path(path))
        # By kustomization folder, the manifests that nothing names. Only discovery can tell.
        self.unnamed: dict[str, list[str]] = {}
        self._parsed: dict[tuple[str, int], Parsed] = {}
        self._misread: dict[tuple[str, int], list[Unreadable]] = {}
        self._lock = Lock()

    def packed_in(self, artifact: Artifact | None) -> "Files":
        """The same reader, to which the files that the artifact leaves out do not exist."""
        if artifact is None:
            return self
        exclusion, walk = artifact.exclusion, self.workspace.walk
        packed = copy.copy(self)
        packed.artifact = artifact
        packed.is_file = is_file = cache(lambda path: self.is_file(path) and not exclusion(path))
        packed.is_folder = cache(
            lambda path: (
                self.is_folder(path)
                and (not exclusion(path, folder=True) or any(map(is_file, walk(path))))
            )
        )
        return packed

    def exclusion(self, path: str) -> Exclusion | None:
        """Why a file or folder of the repository is not in the artifact."""
        if self.artifact is None or self.is_file(path) or self.is_folder(path):
            return None
        is_folder = self.workspace.is_folder(path)
        exists = is_folder or self.workspace.is_file(path)
        return self.artifact.exclusion(path, folder=is_folder) if exists else None

    def is_manifest(self, path: str) -> bool:
        text = self.workspace.glance(path) if path.endswith((".yaml", ".yml", ".json")) else ""
        return bool(_KIND.search(text) and _API_VERSION.search(text))

    def parse(self, path: str, dialect: Dialect = KUSTOMIZE) -> Parsed:
        key = (path, id(dialect))
        with self._lock:
            if key not in self._parsed:
                try:
                    parsed = parse(self.workspace.read(path), dialect)
                except InputError as error:
                    parsed = [error]
                self._parsed[key] = [self._pinned(item) for item in parsed]
            return self._parsed[key]

    def misreading(self, path: str, dialect: Dialect = KUSTOMIZE) -> list[Unreadable]:
        """The fault, if a YAML file parses here and kustomize cannot read it as it is saved."""
        key = (path, id(dialect))
        if key not in self._misread:
            self._misread[key] = self._misreading(path, self.parse(path, dialect))
        return self._misread[key]

    def _misreading(self, path: str, parsed: Parsed) -> list[Unreadable]:
        documents = [item for item in parsed if isinstance(item, Document)]
        if len(documents) < len(parsed):
            return []
        fault = _yaml_fault(self.workspace.read_bytes(path), self.workspace.read(path), documents)
        if fault and self.pin is not None:
            fault = InputError(fault.message, self.pin.locate())
        return [misread(fault)] if fault else []

    def start(self, path: str) -> Field:
        """Stands for a file as a whole."""
        if self.pin is not None:
            return self.pin
        try:
            source = self.workspace.read(path)
        except InputError:
            source = SourceFile(path, "")
        return Field.at(source.start(), "file")

    def source_of(self, path: str) -> str:
        """The workspace file that stands for `path`."""
        return path if self.pin is None else self.pin.locate().path

    def _pinned(self, item: Document | InputError) -> Document | InputError:
        if self.pin is None:
            return item
        if isinstance(item, InputError):
            message = f"a file fetched from here is broken: {item.message}"
            kind = LimitError if isinstance(item, LimitError) else InputError
            return kind(message, self.pin.locate())
        return Document(item.data, PinnedLocator(self.pin))


_shared: "weakref.WeakKeyDictionary[Workspace, Files]" = weakref.WeakKeyDictionary()
_shared_lock = Lock()


def files_of(workspace: Workspace) -> Files:
    """The one reader of a workspace, which lives as long as the workspace does."""
    with _shared_lock:
        if workspace not in _shared:
            _shared[workspace] = Files(weakref.proxy(workspace))
        return _shared[workspace]


def _yaml_fault(data: bytes, source: SourceFile, documents: list[Document]) -> InputError | None:
    """kustomize splits a stream at the bytes of a line feed and `---`, and parses one document of
    each part. Its parser takes UTF-8, and UTF-16 with a byte order mark."""
    flaws, has_several = [INVALID_BYTE, FINAL_CTRL_Z], len(documents) > 1
    if has_several and not is_wide(data):
        flaws += CR_BEFORE_SEPARATOR, MARK_BEFORE_SEPARATOR
    fault = encoding_fault("kustomize", data, source, flaws, reads_utf_16=True)
    if fault or not has_several or b"\n---" in data:
        return fault
    cause = "its encoding is UTF-16" if is_wide(data) else "no `---` stands before this one"
    at = documents[1].root["kind"].locate()
    return InputError(f"kustomize reads only its first document: {cause}", at)


# Finds the keys and separators that kustomize refuses, of which parsed data keeps no trace.

_KEY = re.compile(r"""( *(?:- +)*)(["']?)([^\s"'#][^"'#]*?)\2 *:(?:\s|$)""")
_BLOCK_SCALAR = re.compile(r":\s+[|>][-+\d]*\s*(#.*)?$")
_NOT_A_STRING = r"[-+]?\d[\d_.]*|true|false|null"
_ANY_NOT_A_STRING = re.compile(rf"[\n{{,][ -]*+(?:{_NOT_A_STRING}) *:\s")
_BAD_SEPARATOR = re.compile(r"\n(%(?:YAML|TAG) |(?<=.\n)---(?=[ \t]*[^\s#]))", re.DOTALL)


def may_be_refused(files: Files, path: str, dialect: Dialect = KUBECTL) -> bool:
    """Whether only a build can tell. Most files give no reason to start one."""
    parsed = files.parse(path, dialect)
    if any(isinstance(item, InputError) for item in parsed):
        return False
    source = files.workspace.read(path)
    return bool(
        _repeated(parsed)
        or find_refused_separator(source)
        or (_ANY_NOT_A_STRING.search(source.text) and find_other_than_string(source))
    )


def find_repeated(source: SourceFile) -> Field | None:
    return _repeated(parse(source, KUSTOMIZE))


def _repeated(parsed: Parsed) -> Field | None:
    documents = (item for item in parsed if isinstance(item, Document))
    for key in (repeat.kept.key for document in documents for repeat in repeated_keys(document)):
        return Field.at(key.locate(), key.text, key.text)
    return None


def find_refused_separator(source: SourceFile) -> Field | None:
    found = _BAD_SEPARATOR.search(f"\n{source.text}")
    return found and Field.at(source.span(found.start(), found.end() - 1), "syntax", found[1])


def find_other_than_string(source: SourceFile) -> Field | None:
    """The first key that is a number, a boolean or null. Only block style is searched."""
    scalar_indent, start = None, 0
    for line in source.lines:
        indent = len(line) - len(line.lstrip())
        if scalar_indent is None or (indent <= scalar_indent and line.strip()):
            scalar_indent = None
            if match := _KEY.match(line):
                lead, quote, key = match.groups()
                if not quote and re.fullmatch(_NOT_A_STRING, key):
                    span = source.span(start + match.start(3), start + match.end(3))
                    return Field.at(span, key, key)
                scalar_indent = len(lead) if _BLOCK_SCALAR.search(line) else None
        start += len(line) + 1
    return None


# Documents written inside a string of a kustomization, of which there may be several.


def parse_inline(holder: Field) -> Parsed:
    parsed: Parsed = []
    for item in parse(SourceFile("", holder.text), KUSTOMIZE):
        if isinstance(item, InputError):
            # The same error object, so that it keeps its type.
            item.location = place_in_holder(item.location, holder)
            parsed.append(item)
        else:
            parsed.append(Document(item.data, _InlineLocator(holder, item.locator)))
    return parsed


class _InlineLocator(Locator, Struct, frozen=True):
    holder: Field
    inner: Locator

    def locate(self, path: FieldPath, on_key: bool) -> Location:
        return place_in_holder(self.inner.locate(path, on_key), self.holder)
