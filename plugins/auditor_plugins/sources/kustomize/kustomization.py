"""The kustomization file, and the paths that it names."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Field, Gap, InputError, SourceFile, parse
from auditor.documents.dialects import KUBECTL
from auditor.documents.fields import Document, is_unresolved
from auditor.documents.workspace import join
from auditor.sources.manifests import unreadable
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor_plugins.sources.kustomize.files import Files, PinnedLocator

PLUGIN_SECTIONS = ("generators", "transformers", "validators")

_PATH_LIKE = re.compile(r"[\w./-]+")
_COMMENT = re.compile(r"(?<!\S)#.*")
_REMOTE = re.compile(r"(git::)?([a-z][a-z0-9+.-]*://|github\.com[:/]|[\w-]+@[^/]+[:/])", re.I)


class Kustomization(Struct, frozen=True):
    """`root` is empty when the file does not parse; `error` then says why."""

    folder: str
    path: str
    root: Field
    error: InputError | None = None

    @property
    def is_component(self) -> bool:
        return get(self.root, "kind").text == "Component"


def find_kustomization(files: Files, folder: str) -> Kustomization | None:
    for name in KUSTOMIZATION_FILES:
        path = join(folder, name)
        if not files.is_file(path):
            continue
        empty = Document(None, PinnedLocator(files.start(path)))
        # Unlike the objects it lists, this file is read as YAML 1.1.
        first = next(iter(files.parse(path, KUBECTL)), empty)
        if isinstance(first, InputError):
            if "toolkit.fluxcd.io/" not in first.location.source.text.partition("\nspec:")[0]:
                return Kustomization(folder, path, empty.root, first)
        elif not _is_other_object(first.root):
            return Kustomization(folder, path, first.root)
    return None


def _is_other_object(root: Field) -> bool:
    """Flux's own Kustomization is often kept under the same file name."""
    group = root["apiVersion"].text.partition("/")[0]
    return group.endswith(".fluxcd.io") or (
        bool(root["spec"]) and group not in ("", "kustomize.config.k8s.io")
    )


def get(mapping: Field, key: str) -> Field:
    """An entry of kustomize's configuration, whose keys Go matches in any case."""
    if isinstance(mapping.value, dict) and key not in mapping.value:
        wanted = key.casefold()
        key = next((name for name in mapping.value if name.casefold() == wanted), key)
    return mapping[key]


def without(mapping: Field, *keys: str) -> dict[str, object]:
    """A mapping's data with these keys removed, however they are spelt."""
    unwanted = {key.casefold() for key in keys}
    return {key: item.value for key, item in mapping.items() if key.casefold() not in unwanted}


def known_namespace(root: Field) -> str | None:
    text = get(root, "namespace").text
    return text if text and not is_unresolved(text) else None


def is_remote(name: str) -> bool:
    return _REMOTE.match(name) is not None


def is_inline(text: str) -> bool:
    """Whether an entry that may be a path or a document is a document."""
    return "\n" in text.strip() or text.lstrip().startswith("{")


def split_file_source(text: str) -> tuple[str, str]:
    """The key and path of a generator's `files` entry."""
    key, equals, path = text.partition("=")
    return (key, path) if equals else (text.rpartition("/")[2], text)


def env_files(generator: Field) -> list[Field]:
    return [entry for entry in (*get(generator, "envs"), get(generator, "env")) if entry.text]


def chart_of(entry: Field) -> tuple[Field, Field, Field]:
    """Its name, version and repository, each under today's key or the older one."""
    return (
        get(entry, "name") or get(entry, "chartName"),
        get(entry, "version") or get(entry, "chartVersion"),
        get(entry, "repo") or get(entry, "chartRepoUrl"),
    )


def chart_folder(root: Field, chart: Field) -> str:
    """Where kustomize looks for a chart before it pulls one, from the kustomization's folder."""
    home = get(get(root, "helmGlobals"), "chartHome") or get(chart, "chartHome")
    name, version, repository = (part.text for part in chart_of(chart))
    return join(home.text or "charts", f"{name}-{version}" if version and repository else "", name)


def named_paths(files: Files, kustomization: Kustomization) -> list[str]:
    """The local files and folders that a kustomization names, whether or not they exist."""
    if kustomization.error:
        return _guessed_paths(files, kustomization.folder, kustomization.error)
    names = list(_names(kustomization.root))
    for section in PLUGIN_SECTIONS:
        for entry in get(kustomization.root, section):
            for config in _plugin_configs(files, kustomization.folder, entry.text, set()):
                names += _names_in_plugin(config)
    usable = (name for name in names if name and "\0" not in name and not is_inline(name))
    return [join(kustomization.folder, name) for name in usable]


def _guessed_paths(files: Files, folder: str, error: InputError) -> list[str]:
    """Its patches must not be audited as objects, so go by the words that are left.

    A template will never build here, so its bases are left to be audited by themselves.
    """
    words = _PATH_LIKE.findall(_COMMENT.sub("", error.location.source.text))
    paths = [join(folder, word) for word in words]
    if any(isinstance(fact, Gap) and fact.listed for fact in unreadable(error)):
        return list(filter(files.is_file, paths))
    return [path for path in paths if files.is_file(path) or find_kustomization(files, path)]


def chart_folders(kustomization: Kustomization) -> list[str]:
    root = kustomization.root
    named = (c for c in charts_in(root) if chart_of(c)[0].text)
    return [join(kustomization.folder, chart_folder(root, chart)) for chart in named]


def charts_in(root: Field) -> list[Field]:
    return [*get(root, "helmCharts"), *get(root, "helmChartInflationGenerator")]


def _names(root: Field) -> Iterator[str]:
    lists = ("resources", "bases", "components", "crds", "configurations", "patchesStrategicMerge")
    for section in (*lists, *PLUGIN_SECTIONS):
        yield from get(root, section).texts
    for section in ("patches", "patchesJson6902", "replacements"):
        yield from (get(entry, "path").text or entry.text for entry in get(root, section))
    yield get(root, "openapi")["path"].text
    generators = (*get(root, "configMapGenerator"), *get(root, "secretGenerator"))
    for entry in (*generators, *charts_in(root)):
        yield from _names_in_plugin(entry)


def _names_in_plugin(config: Field) -> Iterator[str]:
    for key in ("path", "targetFilePath", "valuesFile", "values"):
        yield get(config, key).text
    for key in ("paths", "additionalValuesFiles"):
        yield from get(config, key).texts
    yield from (split_file_source(text)[1] for text in get(config, "files").texts)
    yield from (entry.text for entry in env_files(config))
    yield from (get(entry, "path").text for entry in get(config, "replacements"))


def _plugin_configs(files: Files, folder: str, name: str, seen: set[str]) -> Iterator[Field]:
    path = join(folder, name)
    if not name or "\0" in name:
        return
    if is_inline(name):
        parsed = parse(SourceFile("", name))
    elif files.is_file(path):
        parsed = files.parse(path)
    else:
        nested = None if files.real_path(path) in seen else find_kustomization(files, path)
        if nested:
            seen.add(files.real_path(path))
            for text in get(nested.root, "resources").texts:
                yield from _plugin_configs(files, path, text, seen)
        return
    yield from (item.root for item in parsed if isinstance(item, Document))
