"""Runs `helm template` on a private copy, through the cache."""

import gzip
import json
import re
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import Lock
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.encodings import decode
from auditor.documents.observations import observed
from auditor.external.allowance import Allowance
from auditor.external.cache import Cache, digest
from auditor.external.renderers import Renderer, identity_of
from auditor_plugins.sources.helm.steadying import steady

TEMPLATE_POSITION = re.compile(r'(?:^|[\s(])([^\s"(]+/templates/[^\n:"]+):(\d+)')
UNDEFINED = re.compile(r'template "([^"]+)" (?:associated|not defined)')

_SECTION = "helm-renders-3"  # the number changes with the way that a job is run
_HEADER = re.compile(r"^---\n# Source: (.+)\n", re.MULTILINE)
_ARCHIVE = "./chart.tgz"
_UNPARSABLE = "templates/cluster-auditor-raw.yaml"
_SAMPLE = (
    ("template", "sample", "--namespace=a", "--include-crds", "--kube-version=1.30.0", "./chart"),
    {
        "chart/Chart.yaml": b"apiVersion: v2\nname: sample\nversion: 1.0.0\n",
        "chart/templates/a.yaml": b"kind: {{ .Chart.Name }}\n",
    },
)

_renderers: WeakKeyDictionary[Cache, Renderer] = WeakKeyDictionary()
_renderers_lock = Lock()


def renderer_for(cache: Cache) -> Renderer:
    """One for each audit, as each has a `Cache` of its own. Raises `MissingProgramError`."""
    with _renderers_lock:
        if cache not in _renderers:
            _renderers[cache] = Renderer("helm", _identity, _SAMPLE)
        return _renderers[cache]


@observed
def _identity() -> str:
    return identity_of("helm", "version")


@dataclass(frozen=True)
class Output:
    """`error` is empty on success. It may quote secret values, and is never shown as it is."""

    text: str
    error: str

    @cached_property
    def parts(self) -> list[tuple[str, str]]:
        """Each piece of output, after Helm's name for the file that wrote it."""
        pieces = _HEADER.split(self.text)
        return list(zip(pieces[1::2], pieces[2::2], strict=True))


class Job(Struct, frozen=True):
    """All that decides a render. `files` are the chart's, and `values` those given with `-f`."""

    helm: Renderer
    cache: Cache
    files: Mapping[str, bytes]
    values: tuple[bytes, ...]
    arguments: tuple[str, ...]

    def with_files(self, files: Mapping[str, bytes]) -> "Job":
        return replace(self, files={**self.files, **files})

    def with_arguments(self, *arguments: str) -> "Job":
        return replace(self, arguments=(*self.arguments, *arguments))

    def without_arguments(self, *arguments: str) -> "Job":
        return replace(self, arguments=tuple(a for a in self.arguments if a not in arguments))

    def raw(self) -> "Job":
        """A job that prints what each template wrote, whole and whether or not it is YAML.

        `--debug` does that once any file fails to parse, so one such file is added.
        """
        return self.with_files({_UNPARSABLE: b"]"}).with_arguments("--debug")

    def run(self) -> Output:
        """Raises `IncompleteError`."""
        contents = (part for name in sorted(self.files) for part in (name, self.files[name]))
        key = digest(
            self.helm.identity, digest(*self.arguments), digest(*self.values), digest(*contents)
        )
        if cached := self.cache.get(_SECTION, key):
            return Output(*json.loads(cached))
        output = self._run_helm()
        self.cache.put(_SECTION, key, json.dumps([output.text, output.error]).encode())
        return output

    def _run_helm(self) -> Output:
        values = {f"values-{index}.yaml": data for index, data in enumerate(self.values)}
        files = {_ARCHIVE: _packed(self.files), **values}
        render = self.helm.render(
            ["template", *self.arguments, *(f"--values={name}" for name in values), _ARCHIVE],
            files,
            Allowance.for_rendering(sum(map(len, (*self.files.values(), *self.values)))),
        )
        return Output(decode(render.stdout), render.refusal)


def _packed(files: Mapping[str, bytes]) -> bytes:
    """One file is staged far faster than hundreds. They are in the order that Helm walks them."""
    blocks: list[bytes] = []
    for name in sorted(files, key=lambda name: name.split("/")):
        data = steady(files[name]) if "templates" in name.split("/") else files[name]
        blocks += _header(name, len(data)), data, bytes(-len(data) % tarfile.BLOCKSIZE)
    return gzip.compress(b"".join(blocks) + bytes(2 * tarfile.BLOCKSIZE), 0, mtime=0)


@lru_cache(maxsize=4096)
def _header(name: str, size: int) -> bytes:
    # In an archive, Helm would take a backslash for the end of a folder's name.
    member = tarfile.TarInfo("chart/" + name.replace("\\", "_"))
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT, "utf-8")
