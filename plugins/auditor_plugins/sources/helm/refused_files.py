"""Finds the line of a Chart.yaml, a values file or a parameter that Helm stops at."""

import re

from msgspec import Struct

from auditor.api import Field, Location
from auditor_plugins.sources.helm.charts import Mount
from auditor_plugins.sources.helm.files import ChartFile, unreadable_bytes
from auditor_plugins.sources.helm.release import SET_REFUSED, Release

SAVE_AS_UTF_8 = "save the file as UTF-8, without control characters"
REFUSED_BYTES = re.compile(r"yaml: (control characters are not|.*(UTF-8|UTF-16|Unicode character))")
SEE_HELM = "run `helm template` on it to see the whole error"

_SUBCHART = re.compile(r"error unpacking (?:subchart )?(\d+) in ")
_METADATA_KEY = re.compile(r"(?:validation: chart\.metadata|Go struct field (?:Metadata)?)\.(\w+)")
_METADATA_CAUSES = {
    "unsupported chart version": ("apiVersion", "the `apiVersion`"),
    "invalid chart apiVersion": ("apiVersion", "the `apiVersion`"),
    "disallowed characters in the alias": ("dependencies", "an `alias`"),
    "more than one dependency with name or alias": ("dependencies", "a repeated dependency"),
    "validation: dependenc": ("dependencies", "the `dependencies`"),
    "validation: maintainers": ("maintainers", "the `maintainers`"),
    "validation: ": ("name", "an entry"),
}


class Refusal(Struct, frozen=True):
    """It has no line `at` which to edit if the file is packaged or a value is not known."""

    reason: str
    remedy: str
    at: Field | None


def refused_file(release: Release) -> Refusal | None:
    error, layout = release.output.error, release.layout
    prefix = "".join(f"charts/{index}/" for index in _SUBCHART.findall(error))
    mount = next((mount for mount in layout.mounts if mount.prefix == prefix), layout.mounts[0])
    if error.startswith(SET_REFUSED):
        return _parameter(release)
    if mismatch := re.search(r"type mismatch on ([\w.-]+):", error):
        return _subchart_values(release, mismatch[1])
    if large := re.search(r'file "(?:chart/)?(.+)" is larger than the maximum', error):
        file = (layout.extras | layout.essentials | layout.templates).get(large[1])
        at = Field.at(file.source.start(), "size") if file and file.editable else None
        reason = "Helm refuses a file of the chart for its size"
        return Refusal(reason, "list the file in .helmignore", at)
    if given := re.match(r"Error: failed to parse values-(\d+)\.yaml", error):
        return _unparsed(release.values.given[int(given[1])], "a values file", error)
    loaded = re.search(r"(?:cannot|unable to) load ([\w.]+)", error)
    if loaded and not _METADATA_KEY.search(error) and (file := mount.chart.files.get(loaded[1])):
        return _unparsed(file, f"the {loaded[1]} of {mount.chart.name}", error)
    return _metadata(mount, error)


def _unparsed(file: ChartFile, name: str, error: str) -> Refusal:
    if REFUSED_BYTES.search(error) and file.editable and (fault := unreadable_bytes(file)):
        return Refusal(fault.message, SAVE_AS_UTF_8, _syntax(fault.location))
    cause, line = "it is not the YAML that Helm expects", re.search(r"yaml: line (\d+)", error)
    place = file.source.whole_line(int(line[1])) if line else file.source.start()
    if re.search(r"unsupported (value|map key)", error):
        cause = "it holds `.inf`, `.nan` or a null key, which JSON cannot"
        if found := re.search(r"(?im):\s+[-+]?\.(inf|nan)\b|^ *(~|null):", file.source.text):
            place = file.source.span(*found.span()).inexact()
    at = _syntax(place) if file.editable else None
    return Refusal(f"Helm refuses {name}: {cause}", "fix the file", at)


def _metadata(mount: Mount, error: str) -> Refusal | None:
    causes = [cause for words, cause in _METADATA_CAUSES.items() if words in error]
    if named := _METADATA_KEY.search(error):
        causes.insert(0, (named[1], f"the `{named[1]}`"))
    if not causes:
        return None
    key, what = causes[0]
    if mount.chart.folder is None:
        return Refusal(
            f"Helm refuses {what} in the Chart.yaml of {mount.chart.name}", SEE_HELM, None
        )
    return Refusal(
        f"Helm refuses {what} in Chart.yaml", "fix Chart.yaml", mount.chart.metadata[key]
    )


def _subchart_values(release: Release, name: str) -> Refusal:
    scopes = [mount.scope for mount in release.layout.mounts if mount.scope[-1:] == (name,)]
    entries = (layer.at(scope) for layer in reversed(release.values.layers) for scope in scopes)
    wrong = next((entry for entry in entries if entry and not isinstance(entry.value, dict)), None)
    reason = f"Helm refuses the values of the subchart `{name}`, which are no mapping"
    at = wrong.key if wrong and not wrong.unresolved else None
    return Refusal(reason, f"write them below the key, as in `{name}: {{enabled: false}}`", at)


def _parameter(release: Release) -> Refusal:
    """Its name is known to be a path, so it must lead through a value of another shape."""
    reason = "Helm cannot set this parameter, since a value on its path is no mapping or list"
    remedy = "correct its name, or remove that value"
    layers = [layer for layer in release.values.layers if not isinstance(layer.slot, str)]
    for parameter in release.values.parameters:
        for layer in layers:
            if layer.root is parameter.root:
                break
            field = layer.root
            for step in parameter.path:
                if field and not isinstance(field.value, list if isinstance(step, int) else dict):
                    at = None if field.unresolved else parameter.root[parameter.path[0]].key
                    return Refusal(reason, remedy, at)
                field = field[step]
    return Refusal("Helm cannot set one of its parameters", remedy, None)


def _syntax(location: Location) -> Field:
    return Field.at(location, "syntax")
