"""The sets of values that a chart is rendered with."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec import Struct

from auditor.api import Workspace
from auditor.documents.workspace import is_within, parent
from auditor_plugins.sources.helm import values_files
from auditor_plugins.sources.helm.values_files import ChartKeys, Content

# Puts together the values files that are meant to be given together.


class ValuesFile(Struct, frozen=True, eq=False):
    """One with a `conventional` name is taken to be whole, but for what all of them share."""

    content: Content
    variant: str
    conventional: bool = False

    @property
    def path(self) -> str:
        return self.content.path


def values_sets(files: Sequence[ValuesFile]) -> dict[str, tuple[str, ...]]:
    """The files of each variant, weakest first. A fragment that fits none is left out."""
    fragments = [file for file in files if _is_fragment(file)]
    whole = [file for file in files if file not in fragments]
    stacks = {file: [*_below(file, whole), file] for file in whole}
    used = {below for stack in stacks.values() for below in stack[:-1]}
    sets: dict[str, tuple[str, ...]] = {}
    for file, stack in sorted(stacks.items(), key=lambda item: not item[0].conventional):
        if not (file in used and values_files.is_shared(file.variant)):
            layers = (part for layer in stack for part in (layer, *_parts(layer, fragments)))
            variant = file.path if not file.variant or file.variant in sets else file.variant
            sets[variant] = tuple(dict.fromkeys(layer.path for layer in layers))
    return sets


def _is_fragment(file: ValuesFile) -> bool:
    """Such as `ingress.yaml` with nothing but `ingress`: one topic, and no whole release."""
    if file.conventional or is_test(file.variant):
        return False
    return {key.lower() for key in file.content.keys} == {file.variant.rpartition("/")[2].lower()}


def is_test(variant: str) -> bool:
    """chart-testing installs each file of `ci/` alone."""
    return variant.startswith("ci/")


def _below(file: ValuesFile, files: Sequence[ValuesFile]) -> list[ValuesFile]:
    if is_test(file.variant) or values_files.is_shared(file.variant):
        return []
    shared = [
        other
        for other in files
        if values_files.is_shared(other.variant) and not is_test(other.variant)
        if is_within(file.path, values_files.shared_with(other.path))
    ]
    refined = [other for other in files if _refines(file, other) and other not in shared]
    return sorted(
        [*shared, *refined],
        key=lambda other: (other.variant.count("/"), other in refined, len(other.path)),
    )


def _refines(file: ValuesFile, other: ValuesFile) -> bool:
    """`prod-eu` builds on `prod`, unless it repeats most of it."""
    if file.conventional or not re.match(rf"{re.escape(other.variant)}[-_./]", file.variant):
        return False
    theirs = other.content.leaves.keys()
    return len(theirs & file.content.leaves.keys()) <= len(theirs) / 2


def _parts(file: ValuesFile, fragments: Sequence[ValuesFile]) -> list[ValuesFile]:
    """`prod/ingress.yaml` goes with `prod/values.yaml`."""
    return [
        part
        for part in fragments
        if parent(part.path) == parent(file.path)
        and part.variant.rpartition("/")[0] == file.variant
    ]


# Sorts the files in and around charts: values to render, values to list, and neither.

# Named so, a file is values whatever it holds.
_CONVENTIONAL = re.compile(r"values[-.](?!schema\.)([^/]+)\.ya?ml|(ci/[^/]+)-values\.ya?ml")
_OF_SUBCHART = re.compile(r"(charts/[^/]+/)+values[-._/](?!schema\.).+\.ya?ml")
_NEVER_VALUES = re.compile(
    r"(templates|crds|charts)/.*|(Chart|requirements|values)\.yaml|(.*/)?kustomization\.ya?ml"
)


@dataclass
class Sorted:
    """`values` are by chart. `doubtful` files look like values, and `data` is read by templates.

    `unused` ones are a subchart's, and play no part in its parent. `likely` are those doubtful
    files whose keys fit one chart alone, by chart.
    """

    values: dict[str, list[ValuesFile]] = field(default_factory=dict)
    doubtful: list[str] = field(default_factory=list)
    likely: dict[str, list[str]] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)

    @property
    def paths(self) -> list[str]:
        rendered = (file.content.path for files in self.values.values() for file in files)
        return [*rendered, *self.doubtful, *self.data]


def sort_files(
    workspace: Workspace, paths: Iterable[str], charts: Mapping[str, Sequence[str]]
) -> Sorted:
    """`charts` gives the names of the files of each chart's folder."""
    keys = {folder: ChartKeys(workspace, folder, own) for folder, own in charts.items()}
    result = Sorted()
    count_in = cache(lambda above: sum(is_within(folder, above) for folder in charts))
    for path in filter(values_files.is_data_file, paths):
        folder = parent(path)
        while folder not in charts and parent(folder) != folder:
            folder = parent(folder)
        if folder in charts:
            _sort_inside(result, workspace, path, folder, keys[folder])
        elif values_files.says_values(path) or values_files.lies_with_environments(path):
            _sort_outside(result, Content(workspace, path), keys, count_in)
    return result


def _sort_inside(
    result: Sorted, workspace: Workspace, path: str, folder: str, keys: ChartKeys
) -> None:
    name = path if folder == "." else path.removeprefix(f"{folder}/")
    says_values = values_files.says_values(name)
    if _OF_SUBCHART.fullmatch(name):
        result.unused.append(path)
    if _NEVER_VALUES.fullmatch(name) or not (says_values or values_files.may_hold_values(name)):
        return
    content, conventional = Content(workspace, path), _CONVENTIONAL.fullmatch(name)
    if conventional and not content.is_all_secret:
        variant = conventional[1] or conventional[2]
        result.values.setdefault(folder, []).append(ValuesFile(content, variant, True))
    elif content.is_manifest or not content.keys:
        return
    elif keys.reads(name):
        result.data.append(path)
    elif says_values or keys.share_known(content) >= 0.5:
        is_expected = says_values or name.startswith("ci/")
        fits = keys.share_known(content) >= 0.5 if is_expected else keys.fits_closely(content)
        if fits and not (content.is_encrypted or values_files.is_fixture(name)):
            # Beside Chart.yaml, `values.yml` is one more set, and no base for the others.
            file = ValuesFile(
                content, values_files.variant_of(name) or ("" if "/" in name else name)
            )
            result.values.setdefault(folder, []).append(file)
        else:
            result.doubtful.append(path)


def _sort_outside(
    result: Sorted,
    content: Content,
    charts: Mapping[str, ChartKeys],
    count_in: Callable[[str], int],
) -> None:
    """Charts share many keys, so the path must point to the chart too."""
    if content.is_manifest or values_files.is_fixture(content.path):
        return
    found = []
    for folder, keys in charts.items():
        above, chart = parent(folder), posixpath.basename(folder)
        while not is_within(content.path, above) and parent(above) != above:
            above = parent(above)
        if chart not in content.path and count_in(above) > 1:
            continue
        name = posixpath.relpath(content.path, above)
        variant = values_files.variant_of(name, chart)
        is_alone = "/" not in variant and count_in(above) == 1
        is_meant = values_files.mentions(name, chart) or (
            is_alone and values_files.is_environment(name, variant)
        )
        if is_meant and not content.is_encrypted and keys.fits_closely(content):
            found.append((folder, ValuesFile(content, variant)))
    if len(found) == 1:
        result.values.setdefault(found[0][0], []).append(found[0][1])
    elif len(content.keys) > 1:
        fitting = [folder for folder, keys in charts.items() if keys.share_known(content) > 0.75]
        result.doubtful += [content.path] if fitting else []
        if len(fitting) == 1 and not content.is_encrypted:
            result.likely.setdefault(fitting[0], []).append(content.path)
