"""The values, `set` entries and patches of a release."""

import json
import re
from collections.abc import Iterator

from auditor.api import Field, InputError
from auditor.documents.derived import combine
from auditor.documents.workspace import join, parent
from auditor.sources.charts import parameter
from auditor_plugins.deployers.helmfile.files import Files, is_unknown
from auditor_plugins.deployers.helmfile.releases import Release
from auditor_plugins.deployers.helmfile.states import is_optional
from auditor_plugins.deployers.helmfile.templates.evaluator import each
from auditor_plugins.deployers.helmfile.templates.translation import UNKNOWN

# Charts branch on these or compute with them, so a placeholder would not come out as one.
_DECISIVE_KEY = re.compile(r"(?i).*(enabled?|create|port|type|kind|mode)")


class Given:
    """All that a release gives its chart. `missing` are the files that Helmfile would stop at."""

    def __init__(self, release: Release, files: Files) -> None:
        self._release, self._files, self._folder = release, files, release.state.folder
        self._scope = release.scope
        self.missing: list[tuple[str, Field]] = []
        self.whole = release.whole
        keys = ("valuesTemplate", "values", "secrets", "strategicMergePatches", "jsonPatches")
        entries = [(key, entry) for key in keys for entry in release.items(key)]
        loaded = each(lambda pair: self._load(*pair), entries)
        layers = [(key, it) for (key, _), some in zip(entries, loaded, strict=True) for it in some]
        self.values = tuple(layer for key, layer in layers if not key.endswith("Patches"))
        self.overlays = tuple(
            _overlay(key, layer)
            for key, layer in layers
            if key.endswith("Patches") and isinstance(layer, Field)
        )
        self.parameters = tuple(self._parameters())
        unknown = list(self._unknown_keys())
        self.has_unknown = bool(unknown)
        changed = release.spec["postRenderer"].text or release.items("transformers")
        if changed or any(map(_DECISIVE_KEY.fullmatch, unknown)):
            self.whole = False

    def _load(self, key: str, entry: Field) -> list[str | Field]:
        if not entry.text:
            return [entry] if entry else []
        release = self._release
        prefix = release.spec["valuesPathPrefix"].text
        paths = self._files.matching(entry.with_value(prefix + entry.text), self._folder)
        handler = release.spec["missingFileHandler"] or release.state.last("missingFileHandler")
        if paths is None:
            self.whole = False
        elif not (paths or is_optional(handler)):
            self.missing.append((join(self._folder, prefix + entry.text), entry))
            self.whole = False
        return [it for some in each(lambda path: self._file(key, path), paths or ()) for it in some]

    def _file(self, key: str, path: str) -> list[str | Field]:
        if key == "secrets":
            content = self._files.secrets(path)
        elif key.startswith("values") and self._is_plain(path):
            self._files.read.add(path)
            return [path]
        else:
            content = self._files.load(path, parent(path), self._scope)
        mappings = [root for root in content.roots if isinstance(root.value, dict)]
        self.whole &= content.whole and len(mappings) == len(content.roots)
        return list(mappings)

    def _is_plain(self, path: str) -> bool:
        try:
            return not (path.endswith(".gotmpl") or "ref+" in self._files.workspace.read(path).text)
        except InputError:
            return False

    def _parameters(self) -> Iterator[Field]:
        for key in ("setTemplate", "set", "setString"):
            for entry in self._release.items(key):
                value = entry["value"]
                if entry["file"].text:
                    value = entry["file"].with_value(UNKNOWN)
                elif entry["values"].texts:
                    value = entry["values"].with_value(f"{{{','.join(entry['values'].texts)}}}")
                if is_unknown(entry["name"].text):
                    self.whole = False
                elif value.text:  # Helmfile passes over an empty one.
                    yield parameter(entry["name"], value, entry, as_text=key == "setString")

    def _unknown_keys(self) -> Iterator[str]:
        for layer in self.values:
            if isinstance(layer, Field) and is_unknown(repr(layer.value)):
                yield from (leaf.key.text for leaf in layer.leaves() if is_unknown(leaf.text))
        yield from (p["name"].text for p in self.parameters if is_unknown(p["value"].text))


def _overlay(key: str, patch: Field) -> Field:
    """A kustomization that holds one patch."""
    body = patch["patch"] if key == "jsonPatches" else patch
    parts = {"patch": body.with_value(json.dumps(body.value, default=str))}
    if key == "jsonPatches":
        parts["target"] = patch["target"]
    return patch.with_value({"patches": [combine(parts, patch).value]})
