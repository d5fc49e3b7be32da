"""A chart of the repository, as the engine varies it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from auditor.api import ChartReference, Field, LoadContext
from auditor.external.cache import digest
from auditor.sources.units import UsageError
from auditor.sources.variations import Change, Offer, Variable
from auditor_plugins.sources.helm.blame.locator import RenderedLocator
from auditor_plugins.sources.helm.charts import Layout
from auditor_plugins.sources.helm.release import Release, render
from auditor_plugins.sources.helm.rendering import renderer_for
from auditor_plugins.sources.helm.settings import README, Settings
from auditor_plugins.sources.helm.syntax import stated_kinds
from auditor_plugins.sources.helm.variations import offer

_REFERRING = re.compile(
    rb"kind: *[\"']?(Service|\w*Monitor|Ingress\w*|\w*Route|\w*NetworkPolicy|VirtualService)\b"
)
# A whole value that the user may give, with a fallback that no helper works out.
_OVERRIDABLE = re.compile(
    r"""\s*[\w -]+(: *|=)["']?\{\{(?=[^{}]*\bdefault\b)(?=[^{}]*\.Values\.)"""
    r"""(?![^{}]*(Override|\binclude)\b)[^{}]*\}\}["']?\s*"""
)
_SIGNS_OF_PUBLISHING = ("home", "sources", "maintainers")


class VariableChart(Variable):
    """`facts_of` gives the objects and gaps of a release."""

    def __init__(
        self,
        path: str,
        release: Release,
        context: LoadContext,
        facts_of: Callable[[Release], Iterable[object]],
    ) -> None:
        self.path = path
        self._calls_missing = release.calls_missing
        loaded, layout = release.reference, release.layout
        given = loaded.values, loaded.set_values, loaded.release, loaded.namespace, loaded.origin
        self.as_it_is = not any(given)
        self.is_published = any(layout.chart.metadata[key].value for key in _SIGNS_OF_PUBLISHING)
        # `helm package` sorts the keys of Chart.yaml, as people seldom do.
        keys = [key for key, _ in layout.chart.metadata.items()]
        self.looks_downloaded = self.is_published and len(keys) > 6 and keys == sorted(keys)
        self._layout, self._context, self._facts_of = layout, context, facts_of

    @cached_property
    def content(self) -> str:
        layout, options = self._layout, self._context.options
        files = layout.essentials | layout.templates | layout.schemas
        reads_all = any(b"Files" in file.data for file in files.values())
        files |= {n: file for n, file in layout.extras.items() if reads_all or n.endswith(README)}
        return digest(
            renderer_for(self._context.cache).identity,
            str(options.kubernetes_version),
            digest(*options.api_versions),
            *(part for name in sorted(files) for part in (name, files[name].data)),
        )

    def offer(self) -> Offer:
        refers = any(_REFERRING.search(file.data) for file in self._layout.templates.values())
        if not refers or self._refusal(()):
            return Offer(())
        return offer(self._settings, self._refusal)

    def load(self, changes: Sequence[Change]) -> Sequence[object]:
        release = self._render(changes)
        if release is None or release.schema_refusal or release.output.error:
            return ()
        return list(self._facts_of(release))

    def template_of(self, field: Field) -> str:
        locator = field.document.locator
        label = locator.label if isinstance(locator, RenderedLocator) else ""
        return label if label in self._settings.templates else ""

    def templates_for(self, kind: str) -> set[str]:
        return {
            name for name, text in self._settings.templates.items() if kind in stated_kinds(text)
        }

    def is_sample(self, field: Field) -> bool:
        if re.search(r"\btpl\b", field.locate().line_text):
            return True  # a value that is a template itself leaves no trail
        entries = [entry for entry in self._settings.listed() if entry.text == field.text]
        steps = field.trail() if entries else ()  # it may take further renders
        lines = {(location.path, location.line) for location, _ in steps}
        return any((at.path, at.line) in lines for at in map(Field.locate, entries))

    def may_follow(self, field: Field) -> bool:
        return bool(_OVERRIDABLE.fullmatch(field.locate().line_text))

    def is_template(self, path: str) -> bool:
        return any(file.editable and file.path == path for file in self._layout.templates.values())

    @cached_property
    def _settings(self) -> Settings:
        return Settings(self._layout)

    @cached_property
    def _lean(self) -> Layout:
        return self._layout.without_definitions()

    def _refusal(self, changes: Sequence[Change]) -> str:
        release = self._render(changes)
        return release.schema_refusal or release.output.error if release else "refused"

    def _render(self, changes: Sequence[Change]) -> Release | None:
        flags = {change.flag: change.argument for change in changes}
        reference = ChartReference(
            self.path,
            release=flags.get("--release-name", ""),
            namespace=flags.get("--namespace"),
            set_values=tuple(sorted(each.argument for each in changes if each.flag == "--set")),
            skip_crds=any(name.startswith("crds/") for name in self._layout.essentials),
        )
        try:
            return render(reference, self._lean, self._context, calls_missing=self._calls_missing)
        except UsageError:
            return None  # a key lies below a plain value
