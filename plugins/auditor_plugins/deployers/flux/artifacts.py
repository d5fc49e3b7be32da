"""The files that source-controller packs for a source, and the ones that it leaves out."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase, translate
from functools import cache, cached_property, lru_cache, partial

from msgspec import Struct

from auditor.api import Cluster, Field, Gap, InputError, Resource, Workspace, parse_embedded
from auditor.documents.workspace import is_within, join, parent
from auditor.model.cluster import per_cluster
from auditor.model.gaps import Unreadable
from auditor.sources.references import Artifact, Exclusion, content_key

# Ignore patterns as Flux matches them, which is by go-git's rules and not quite by git's. The last
# pattern that matches a path or a folder above it decides, so `!` can take a file back out of an
# ignored folder.

_ANY_FOLDERS = "**"


class Pattern(Struct, frozen=True, eq=False):
    """`holder` and `at` say where it is written; Flux's own have no place."""

    text: str
    holder: str = ""
    at: Field | None = None

    @property
    def includes(self) -> bool:
        return self.text.startswith("!")

    def matches(self, steps: Sequence[str], is_folder: bool) -> bool:
        """`steps` are a path, from the folder that the pattern is for."""
        text = self.text.removeprefix("!")
        text = text if text.endswith("\\ ") else text.rstrip(" ")
        body = text.removesuffix("/")
        globs = body.split("/") if "/" in body else [_ANY_FOLDERS, body.replace("**", "*")]
        below = _steps_below_match(globs, steps)
        return below is not None and (is_folder or below > 0 or body == text)


def pattern_lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate((line.removesuffix("\r") for line in text.split("\n")), 1)
    return [(number, line) for number, line in lines if line.strip() and line[0] != "#"]


def _steps_below_match(globs: list[str], steps: Sequence[str]) -> int | None:
    """`**` goes to the first step that fits, and never tries a later one."""
    used, may_skip = 0, False
    for glob in globs:
        if glob in ("", _ANY_FOLDERS):
            may_skip = bool(glob)
            continue
        candidates = steps[used:] if may_skip else steps[used : used + 1]
        fitting = (count for count, step in enumerate(candidates, 1) if _fits(step, glob))
        if _ANY_FOLDERS in glob or not (count := next(fitting, 0)):
            return None
        used, may_skip = used + count, False
    return len(steps) - used if used else None


@lru_cache(maxsize=2**14)
def _fits(name: str, glob: str) -> bool:
    """Go's `filepath.Match` escapes with a backslash, and negates a class with `^` alone."""
    return fnmatchcase(name, re.sub(r"\\(.)|\[\^|\[!([^]]*)\]", _for_fnmatch, glob))


def _for_fnmatch(match: re.Match[str]) -> str:
    if match[1]:
        return f"[{match[1]}]" if match[1] in "*?[" else match[1]
    return "[!" if match[2] is None else f"[{match[2]}!]"


# The artifact.

_IGNORE_FILE = ".sourceignore"
_ALWAYS = (".git/", ".gitignore", ".gitmodules", ".gitattributes")
# These two hold only while neither the repository nor the source has any pattern.
_TOOL_FILES = (
    *(".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml"),
    *("cloudbuild.yaml", "codeship-services.yml", "codeship-steps.yml"),
    *(".goreleaser.yml", ".sops.yaml", ".flux.yaml"),
)
_MEDIA = ("*.jpg", "*.jpeg", "*.gif", "*.png", "*.wmv", "*.flv", "*.tar.gz", "*.zip")
_DEFAULTS = (*_ALWAYS, *_TOOL_FILES, *_MEDIA)
_LIKE_DEFAULT = re.compile("|".join(translate(text.rstrip("/")) for text in _DEFAULTS))


class Packing(Struct, frozen=True, eq=False):
    """What a GitRepository says of its artifact. `included` are filled from other repositories."""

    ignore: Field
    sparse: Field
    included: tuple[str, ...] = ()


class SourceArtifact:
    """`top` is the repository's folder. There is no `packing` if the input does not show it."""

    def __init__(self, workspace: Workspace, top: str, packing: Packing | None) -> None:
        self._workspace, self._top, self._packing = workspace, top, packing
        self._patterns: dict[str, list[Pattern]] = {}

    @property
    def is_known(self) -> bool:
        return self._packing is not None

    def takes_from_elsewhere(self, path: str) -> bool:
        included = self._packing.included if self._packing else ()
        return any(is_within(self._from_top(path), folder) for folder in included)

    def exclusion(self, path: str, *, folder: bool = False) -> Exclusion | None:
        relative = self._from_top(path)
        if relative == "." or not is_within(relative, "."):
            return None
        if self._packing and not self._is_checked_out(relative):
            return Exclusion("`sparseCheckout` does not list it", self._packing.sparse.key)
        if self._packing and self._workspace.real_path(path) != path:
            return Exclusion("Flux packs no symbolic links")
        steps = relative.split("/")
        scoped = [(self._own_patterns, steps)]
        for depth in reversed(range(len(steps))):
            scoped.append((self._patterns_in(join(".", *steps[:depth])), steps[depth:]))
        for patterns, below in scoped:
            for pattern in reversed(patterns):
                if pattern.matches(below, folder):
                    cause = f"{pattern.holder} has `{pattern.text.strip()}`"
                    return None if pattern.includes else Exclusion(cause, pattern.at)
        return self._default_exclusion(steps, folder)

    def _default_exclusion(self, steps: list[str], folder: bool) -> Exclusion | None:
        for text in _DEFAULTS if any(map(_LIKE_DEFAULT.match, steps)) else ():
            # A source that is out of sight may have lifted the defaults for the sake of an image.
            if text in _MEDIA and not self.is_known:
                continue
            if Pattern(text).matches(steps, folder) and (text in _ALWAYS or self._has_defaults):
                return Exclusion(f"Flux ignores `{text}` by default")
        return None

    @cached_property
    def _has_defaults(self) -> bool:
        files = (path for path in self._workspace.walk(self._top) if path.endswith(_IGNORE_FILE))
        folders = (self._from_top(parent(path)) for path in files)
        return not (self._own_patterns or any(map(self._patterns_in, folders)))

    @cached_property
    def _own_patterns(self) -> list[Pattern]:
        if self._packing is None:
            return []
        ignore = self._packing.ignore
        holder = "the source's `ignore`"
        return [Pattern(text, holder, ignore.key) for _, text in pattern_lines(ignore.text)]

    def _patterns_in(self, folder: str) -> list[Pattern]:
        if folder not in self._patterns:
            has_file = _IGNORE_FILE in self._workspace.names(join(self._top, folder))
            self._patterns[folder] = self._read(join(folder, _IGNORE_FILE)) if has_file else []
        return self._patterns[folder]

    def _read(self, relative: str) -> list[Pattern]:
        """From its bytes: to Flux, a byte order mark is part of the first pattern."""
        path = self._workspace.relative(self._workspace.root / self._top / relative)
        if not (self._workspace.is_file(path) and self._is_checked_out(relative)):
            return []
        source, data = self._workspace.read(path), self._workspace.read_bytes(path)
        return [
            Pattern(text, path, Field.at(source.whole_line(number), "pattern", text))
            for number, text in pattern_lines(data.decode(errors="replace"))
        ]

    def _is_checked_out(self, relative: str) -> bool:
        listed = [join(".", text) for text in self._packing.sparse.texts] if self._packing else []
        return not listed or any(
            is_within(relative, folder) or relative.startswith(folder) for folder in listed
        )

    def _from_top(self, path: str) -> str:
        if self._top == ".":
            return path
        root = self._workspace.root.as_posix()
        return posixpath.relpath(join(root, path), join(root, self._top))


# Finds what a source says of its artifact: in a GitRepository, or in a FluxInstance's patches.

_KIND = "GitRepository"
_SETTINGS = ("ignore", "sparseCheckout", "include")


def find_packing(cluster: Cluster, owner: Resource, reference: Field) -> Packing | None:
    """`None` if the input does not show it. Sources of one name may differ by cluster."""
    if reference["kind"].text != _KIND:
        return None
    return _packings(cluster)(
        reference["name"].text, reference["namespace"].text or owner.namespace
    )


@per_cluster
def _packings(cluster: Cluster) -> Callable[[str, str | None], Packing | None]:
    return cache(partial(_packing_of, cluster))


def _packing_of(cluster: Cluster, name: str, namespace: str | None) -> Packing | None:
    specs = [source.spec for source in cluster.named_in(_KIND, name, namespace)]
    found = [_packing({key: spec[key] for key in _SETTINGS}) for spec in specs] or [
        _patched(instance)
        for instance in cluster.of_kind("FluxInstance", "fluxcd.controlplane.io")
        if _source_name(instance) == name
    ]
    return found[0] if len(set(map(_content, found))) == 1 else None


def _content(packing: Packing | None) -> str:
    return content_key(packing and [packing.ignore.text, packing.sparse.texts, packing.included])


def _packing(settings: dict[str, Field]) -> Packing | None:
    ignore, sparse, include = (settings[key] for key in _SETTINGS)
    if any(field.text and field.unresolved for field in (ignore, *sparse)):
        return None
    targets = ((entry["toPath"] or entry["repository"]["name"]).text for entry in include)
    return Packing(ignore, sparse, tuple(join(".", path.lstrip("/")) for path in targets))


def _source_name(instance: Resource) -> str | None:
    sync = instance.spec["sync"]
    return sync["name"].text or instance.namespace if sync["kind"].text == _KIND else None


def _patched(instance: Resource) -> Packing | None:
    settings = {key: instance.spec["sync"][key] for key in _SETTINGS}  # none is there
    for entry in instance.spec["kustomize"]["patches"]:
        try:
            patch = parse_embedded(entry["patch"])
        except InputError:
            return None
        if _KIND not in (entry["target"]["kind"] or patch["kind"]).text:
            continue
        written = {f"/spec/{key}": value for key, value in patch["spec"].items()}
        for path, value in (*written.items(), *((op["path"].text, op["value"]) for op in patch)):
            key = path.removeprefix("/spec/")
            if key in _SETTINGS:
                settings[key] = value
            elif path == "/spec" or key.startswith(_SETTINGS):
                return None
    return _packing(settings)


# A chart in git reaches Helm through its source's artifact, which may lack some of it.


def as_packed(
    facts: Sequence[object],
    chart: str,
    values_files: Sequence[str],
    artifact: Artifact,
    workspace: Workspace,
    subject: str,
    at: Field,
) -> Iterator[object]:
    """The facts of the chart, less the objects of the templates that Flux never sees."""
    needed = [
        path for path in (join(chart, "Chart.yaml"), *values_files) if workspace.is_file(path)
    ]
    templates = join(chart, "templates")
    optional = list(workspace.walk(templates)) if workspace.is_folder(templates) else []
    defaults = join(chart, "values.yaml")
    optional += [defaults] if workspace.is_file(defaults) else []
    left_out = {
        path: exclusion
        for path in (*needed, *optional)
        if not path.endswith((".md", ".txt")) and (exclusion := artifact.exclusion(path))
    }
    if not left_out:
        yield from facts
        return
    first, exclusion = next(iter(left_out.items()))
    reason, remedy = f"Flux does not find {first}: {exclusion.cause}", "keep it with a `!` pattern"
    if first in needed and artifact.is_known:
        yield Unreadable(reason, at, remedy)
    else:
        yield Gap(subject, reason, remedy, at, frozenset(), hides_values=first == defaults)
    is_partial = artifact.is_known and first not in needed
    for fact in facts:
        if not (is_partial and isinstance(fact, Resource) and fact.at.locate().path in left_out):
            yield fact
