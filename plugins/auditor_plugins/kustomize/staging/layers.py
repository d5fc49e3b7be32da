"""Walks a kustomization and those it includes, in the order that kustomize does."""

import posixpath
from collections.abc import Collection, Sequence
from dataclasses import replace

from auditor.api import Field, Gap, LoadContext, Resource
from auditor.documents.fields import is_unresolved
from auditor.documents.workspace import join
from auditor.model.gaps import Unreadable
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor_plugins.kustomize.blame.transformers import steps_of_section
from auditor_plugins.kustomize.building import build_objects
from auditor_plugins.kustomize.files import files_of
from auditor_plugins.kustomize.kustomization import (
    Kustomization,
    charts_in,
    find_kustomization,
    get,
    is_inline,
    is_remote,
    without,
)
from auditor_plugins.kustomize.staging.charts import stage_chart
from auditor_plugins.kustomize.staging.generators import generator_entry, stage_generator
from auditor_plugins.kustomize.staging.inline import parse_inline
from auditor_plugins.kustomize.staging.inputs import NOTHING, Input, Inputs, intact
from auditor_plugins.kustomize.staging.objects import stage_loaded, stage_manifest
from auditor_plugins.kustomize.staging.patches import gather_replacements, stage_patch_entry
from auditor_plugins.kustomize.staging.plan import Entry, Pile, Plan, Scope
from auditor_plugins.kustomize.staging.plugins import stage_plugin

MAX_DEPTH = 50
MAX_LAYERS = 5_000  # a base is staged once for each use, so uses can multiply

# In the order that kustomize applies them.
_TRANSFORMERS = (
    "patchesStrategicMerge",
    "patches",
    "namespace",
    "namePrefix",
    "nameSuffix",
    "labels",
    "commonLabels",
    "commonAnnotations",
    "patchesJson6902",
    "replicas",
    "images",
    "imageTags",
    "replacements",
)
_AFFIXES = ("namePrefix", "nameSuffix")
_LISTS_WITH_PATHS = (
    "resources",
    "bases",
    "components",
    "configurations",
    "crds",
    "configMapGenerator",
    "secretGenerator",
    "helmCharts",
    "helmChartInflationGenerator",
    "generators",
    "transformers",
    "validators",
    "patchesStrategicMerge",
    "patches",
    "patchesJson6902",
    "replacements",
)
_HANDLED = (*_LISTS_WITH_PATHS, *_TRANSFORMERS, "apiVersion", "kind", "openapi", "vars")


class Stager:
    """Fills one plan. Call one of the `stage_` methods, once."""

    def __init__(self, context: LoadContext, subject: str, at: Field, relaxed: bool) -> None:
        self.plan = Plan(subject, at)
        self._context = context
        self._inputs = Inputs(context)
        layer = self.plan.add_layer(at, {})
        self._top = Scope(self.plan, layer, Pile(), files_of(context.workspace), ".", "", relaxed)

    def stage_folder(
        self,
        folder: str,
        manifests: Sequence[str],
        kustomizations: Sequence[str],
        overlays: Sequence[Field],
        optional_components: bool = False,
    ) -> None:
        scopes = self._open_overlays(folder, overlays)
        scope, files = scopes[-1], self._top.files
        for path in manifests:
            stage_manifest(scope, Input(files, path), files.start(path), required=False)
        # Flux and Argo CD write these into the folder's own kustomization.
        replaced = [key for key in _AFFIXES if any(overlay[key].text for overlay in overlays)]
        for path in kustomizations:
            skipped = replaced if path == folder else ()
            self._include(scope, Input(files, path), self.plan.at, "resources", skipped)
        if len(kustomizations) == 1 and not manifests and not self.plan.namespace:
            own = find_kustomization(files, kustomizations[0])
            self.plan.namespace = _namespace(own.root) if own else None
        self._close_overlays(scopes, overlays, optional_components)

    def stage_objects(self, resources: Sequence[Resource], overlays: Sequence[Field]) -> None:
        scopes = self._open_overlays(".", overlays)
        stage_loaded(scopes[-1], resources, self.plan.at)
        self._close_overlays(scopes, overlays)

    def stage_resources_of(self, component: Kustomization) -> None:
        scope = replace(self._top, folder=component.folder, source=component.path)
        self._note_read(scope, component)
        self._stage_resources(scope, component.root)

    def _open_overlays(self, folder: str, overlays: Sequence[Field]) -> list[Scope]:
        """The top scope, then one for each overlay, the last overlay outermost."""
        scopes = [replace(self._top, folder=folder, source=folder)]
        for overlay in reversed(overlays):
            scopes.append(self._enter(scopes[-1], overlay, overlay, "resources", scopes[-1].pile))
        self.plan.namespace = scopes[-1].final_namespace
        return scopes

    def _close_overlays(
        self, scopes: list[Scope], overlays: Sequence[Field], optional_components: bool = False
    ) -> None:
        for scope, overlay in zip(reversed(scopes), overlays, strict=False):
            self._stage_sections(scope, overlay, optional_components=optional_components)

    def _enter(self, outer: Scope, root: Field, at: Field, section: str, pile: Pile) -> Scope:
        header = {key: get(root, key).value for key in ("apiVersion", "kind") if get(root, key)}
        layer = self.plan.add_layer(get(root, "apiVersion") or root, header)
        outer.add(Entry(section, f"../{layer.name}", at))
        return replace(
            outer,
            layer=layer,
            pile=pile,
            final_namespace=outer.final_namespace or _namespace(root),
            nearest_namespace=_namespace(root) or outer.nearest_namespace,
        )

    def _include(
        self, outer: Scope, found: Input, at: Field, section: str, skipped: Collection[str] = ()
    ) -> None:
        files, folder = found.files, found.path
        kustomization = find_kustomization(files, folder)
        identity = f"{files.address}:{folder}"
        if problem := self._problem(outer, found, kustomization, identity, section):
            self.plan.refuse(Unreadable(f"kustomize refuses it: {problem}", at))
        if kustomization is None or (problem and self._is_endless(outer, identity)):
            return
        here = replace(
            outer,
            files=files,
            folder=folder,
            source=files.source_of(kustomization.path),
            above=(*outer.above, identity),
        )
        self._note_read(here, kustomization)
        if kustomization.error:
            intact(outer, [kustomization.error])
            return
        if all(item is None for item in without(kustomization.root, "apiVersion", "kind").values()):
            message = "kustomize refuses it: the kustomization is empty"
            self.plan.refuse(Unreadable(message, kustomization.root, "write `resources: []`"))
            return
        pile = outer.pile if section == "components" else Pile()
        scope = self._enter(here, kustomization.root, at, section, pile)
        self._stage_sections(scope, kustomization.root, skipped)
        if pile is not outer.pile:
            outer.pile.origins += pile.origins
            outer.pile.unseen |= pile.unseen

    def _is_endless(self, outer: Scope, identity: str) -> bool:
        too_many = len(outer.above) >= MAX_DEPTH or len(self.plan.layers) >= MAX_LAYERS
        return too_many or identity in outer.above

    def _problem(
        self, outer: Scope, found: Input, own: Kustomization | None, identity: str, section: str
    ) -> str:
        folder = found.path
        if own is None:
            return f"{folder} has no kustomization.yaml"
        if identity in outer.above:
            return f"{folder} includes itself"
        if self._is_endless(outer, identity):
            return f"it includes more than {MAX_LAYERS:,} kustomizations, or {MAX_DEPTH} levels"
        if sum(found.files.is_file(join(folder, name)) for name in KUSTOMIZATION_FILES) > 1:
            return f"{folder} has more than one kustomization file"
        if own.error is None and own.is_component != (section == "components"):
            proper = "components" if own.is_component else "resources"
            kind = "Component" if own.is_component else "Kustomization"
            return f"{folder} is a {kind}, which belongs under `{proper}`"
        return ""

    def _note_read(self, scope: Scope, kustomization: Kustomization) -> None:
        folder = kustomization.folder
        if scope.files.pin is not None or kustomization.path in self.plan.read:
            return
        self.plan.read |= {folder, kustomization.path}
        if (paths := scope.files.unnamed.get(folder)) and not kustomization.error:
            names = ", ".join(posixpath.relpath(f"/{path}", f"/{folder}") for path in paths)
            reason = f"no kustomization names {names}, so nothing applies it"
            remedy = "list it under `resources` or `patches`, or delete it"
            at = scope.files.start(kustomization.path)
            self.plan.facts.append(Gap(f"Folder/{folder}", reason, remedy, at, NOTHING))

    def _stage_sections(
        self,
        scope: Scope,
        root: Field,
        skipped: Collection[str] = (),
        optional_components: bool = False,
    ) -> None:
        for section in _LISTS_WITH_PATHS:
            if not isinstance(get(root, section).value, list | None):
                message = f"kustomize refuses it: `{section}` must be a list"
                self.plan.refuse(Unreadable(message, get(root, section).key))
        for key, value in without(root, *_HANDLED).items():
            scope.add(Entry(key, value, root[key], is_item=False))
        self._stage_resources(scope, root)
        self._stage_schemas(scope, root)
        self._stage_generators(scope, root)
        for entry in get(root, "components"):
            if optional_components and _is_missing(scope, entry):
                continue
            if found := self._inputs.find(scope, entry, entry.text, may_be_folder=True):
                self._include(scope, found, entry, "components")
        for section in _TRANSFORMERS:
            if section not in skipped:
                self._stage_transformer(scope, section, get(root, section))
        self._stage_plugins(scope, root, "transformers")
        self._stage_plugins(scope, root, "validators")
        self._stage_transformer(scope, "vars", get(root, "vars"))
        scope.layer.unseen = scope.pile.unseen

    def _stage_resources(self, scope: Scope, root: Field) -> None:
        for entry in (*get(root, "resources"), *get(root, "bases")):
            found = self._inputs.find(scope, entry, entry.text, may_be_folder=True)
            if found and found.is_file:
                stage_manifest(scope, found, entry)
            elif found:
                self._include(scope, found, entry, "resources")

    def _stage_schemas(self, scope: Scope, root: Field) -> None:
        for section in ("configurations", "crds"):
            for entry in get(root, section):
                if found := self._inputs.find_documents(scope, entry):
                    name = scope.add_file(found[0].text.encode(errors="replace"))
                    scope.add(Entry(section, name, entry))
        openapi = get(root, "openapi")
        if not openapi["path"]:
            if openapi:
                scope.add(Entry("openapi", openapi.value, openapi, is_item=False))
        elif found := self._inputs.find_documents(scope, openapi["path"]):
            name = scope.add_file(found[0].text.encode(errors="replace"))
            scope.add(Entry("openapi", {"path": name}, openapi, is_item=False))

    def _stage_generators(self, scope: Scope, root: Field) -> None:
        for chart in charts_in(root):
            stage_chart(self._inputs, scope, root, chart)
        for section, kind in (("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")):
            for entry in get(root, section):
                staged = stage_generator(self._inputs, scope, kind, entry, entry)
                scope.add(generator_entry(section, staged, entry))
        self._stage_plugins(scope, root, "generators")

    def _stage_transformer(self, scope: Scope, section: str, value: Field) -> None:
        if section.startswith("patches"):
            entries = (stage_patch_entry(self._inputs, scope, section, entry) for entry in value)
            scope.record([step for steps in entries for step in steps])
        elif section == "replacements":
            for item in gather_replacements(self._inputs, scope, value):
                scope.add(Entry(section, without(item, "path"), item))
        elif value:
            is_list = isinstance(value.value, list) and bool(value.value)
            for entry in value if is_list else [value]:
                scope.add(Entry(section, entry.value, entry, is_list))
            scope.record(steps_of_section(section, value))

    def _stage_plugins(self, scope: Scope, root: Field, section: str) -> None:
        for entry in get(root, section):
            for config in self._plugin_configs(scope, entry):
                stage_plugin(self._inputs, scope, section, config)

    def _plugin_configs(self, scope: Scope, entry: Field) -> list[Field]:
        if is_inline(entry.text):
            return [document.root for document in intact(scope, parse_inline(entry)) or ()]
        found = self._inputs.find(scope, entry, entry.text, may_be_folder=True)
        if found is None:
            return []
        if found.is_file:
            return [item.root for item in intact(scope, found.files.parse(found.path)) or ()]
        # A kustomization whose objects are the configurations.
        nested = Stager(self._context, self.plan.subject, entry, scope.relaxed)
        nested._include(replace(nested._top, above=scope.above), found, entry, "resources")
        configs = build_objects(nested.plan, self._context)
        self.plan.facts += nested.plan.facts
        self.plan.read |= nested.plan.read
        self.plan.refused |= nested.plan.refused
        return [config.root for config in configs]


def _is_missing(scope: Scope, component: Field) -> bool:
    is_local = not (component.unresolved or is_remote(component.text))
    return is_local and not scope.files.is_folder(join(scope.folder, component.text))


def _namespace(root: Field) -> str | None:
    text = get(root, "namespace").text
    return text if text and not is_unresolved(text) else None
