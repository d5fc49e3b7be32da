"""Turns a reference to a release into objects and gaps."""

import dataclasses
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from auditor.api import (
    ChartReference,
    Field,
    Gap,
    Includes,
    InputError,
    LoadContext,
    RemoteChart,
    Resource,
    SourceFile,
    parse,
    read_manifests,
    resources_in,
)
from auditor.documents.derived import because_of
from auditor.documents.fields import Document
from auditor.documents.workspace import join
from auditor.external.errors import IncompleteError, UnavailableError
from auditor.model.conventions import HELM_HOOK, TEST_HOOKS
from auditor.model.core_kinds import WORKLOAD_KINDS
from auditor.model.gaps import PODS_AND_SERVICES, Unreadable
from auditor.model.repeated_keys import RepeatedKey
from auditor.model.resources import UNKNOWN_NAMESPACE
from auditor.sources.manifests import repeated_keys, unreadable
from auditor.sources.paths import misspelt_path
from auditor.sources.references import ModelledChart
from auditor.sources.remote import joined
from auditor.sources.units import LateFailures, ReadsCapabilities
from auditor_plugins.sources.helm.assembly import Assembler, absence
from auditor_plugins.sources.helm.blame.locator import RenderedLocator
from auditor_plugins.sources.helm.blame.origins import Origins, Rendered
from auditor_plugins.sources.helm.charts import CRD, Chart, Layout, Missing, Mount
from auditor_plugins.sources.helm.declared import (
    declared,
    declared_dependency,
    dependency_install,
    from_values,
    own_default_files,
    remote_install,
)
from auditor_plugins.sources.helm.failures import Failure, diagnose, given_entries, invalid_output
from auditor_plugins.sources.helm.release import Release, known_namespace, render
from auditor_plugins.sources.helm.schema import RefusedValues, schema_facts
from auditor_plugins.sources.helm.syntax import stated_kinds
from auditor_plugins.sources.helm.variable import VariableChart

_POOLS = re.compile(r"address[-_]?pools|ipaddresspool\b", re.IGNORECASE)


def load_release(reference: ChartReference, context: LoadContext) -> list[object]:
    """Raises `UsageError`."""
    facts = list(_Loader(reference, context).facts())
    outlined = any(isinstance(fact, ModelledChart) and not fact.whole for fact in facts)
    objects = [fact for fact in facts if isinstance(fact, Resource)]
    made = () if outlined else objects
    names = frozenset(each.name for each in objects if outlined)
    releases = declared(reference, context.workspace, bool(made))
    return [*facts, *(replace(it, outlined=outlined, names=names, made=made) for it in releases)]


class _Loader:
    def __init__(self, reference: ChartReference, context: LoadContext) -> None:
        self._reference = reference
        self._context = context
        self._namespace = known_namespace(reference)
        self._values = (*own_default_files(reference), *reference.values)
        self._values_files = [item for item in self._values if isinstance(item, str)]
        chart, origin = reference.chart, reference.origin
        self._name = chart.name if isinstance(chart, RemoteChart) else chart
        self._subject = reference.subject or f"Chart/{self._name}"
        is_remote = isinstance(chart, RemoteChart)
        self._source = origin.locate().path if is_remote and origin is not None else self._name

    def facts(self) -> Iterator[object]:
        try:
            yield from self._facts()
        except IncompleteError as error:
            yield self._incomplete(error)

    def _incomplete(self, error: IncompleteError) -> Gap:
        at, chart = self._reference.origin, self._reference.chart
        if at is None and isinstance(chart, str):
            is_package = self._context.workspace.is_file(chart)
            path = chart if is_package else join(chart, "Chart.yaml")
            at = Field.for_file(path, "chart")
        return replace(self._gap(error.reason, error.remedy, at), kinds=None, failed=True)

    def _facts(self) -> Iterator[object]:
        reference = self._reference
        local = [reference.chart] if isinstance(reference.chart, str) else []
        yield Includes(frozenset(local + self._values_files))
        for path in self._values_files:
            if not self._context.workspace.is_file(path):
                absent = absence(self._context.workspace, path)
                gap = self._gap(f"one of its values files {absent.reason}", absent.remedy)
                yield replace(gap, failed=absent.failed)
                return
        assembler = Assembler(self._context)
        try:
            layout = Layout(assembler.assemble(reference.chart))
            subcharts = (path for mount in layout.mounts[1:] for path in _parts(mount.chart))
            yield Includes(frozenset(map(self._context.workspace.real_path, subcharts)))
            release = render(reference, layout, self._context)
        except UnavailableError as error:
            workspace = self._context.workspace
            faults = misspelt_path(local[0], reference.origin, workspace) if local else []
            yield from faults
            gap = self._gap(f"its chart {error.reason}", error.remedy)
            pools = {"IPAddressPool"} if self._values_mention_pools() else set()
            kinds = PODS_AND_SERVICES | pools
            install = remote_install(reference, workspace)
            gap = replace(gap, kinds=kinds, listed=not faults, failed=error.failed, install=install)
            yield from from_values(reference, self._context, self._source, gap)
        except InputError as error:
            yield from unreadable(error)
            at = Field.at(error.location, "syntax")
            gap = self._gap(f"{error.location.path} cannot be read", "fix the file", at)
            yield replace(gap, kinds=None, listed=False)
        else:
            yield from assembler.resolved
            for path in assembler.refused_links:
                reason = f"{path} is a link that is broken or leaves the repository"
                gap = self._gap(reason, "replace the link with the file")
                yield replace(gap, kinds=None, at=release.anchor(release.layout.mounts[0]))
            yield from self._rendered(release)
            if layout.chart.folder is not None:
                facts_of = partial(_varied_facts, self._context)
                yield VariableChart(self._name, release, self._context, facts_of)

    def varied(self, release: Release) -> Iterator[object]:
        """All that rules about references need of a release that renders."""

        def give_up(error: IncompleteError) -> None:
            raise error

        missing = list(self._dependency_gaps(release))
        yield from missing
        for fact in self._contents(Origins(release, give_up), missing):
            if isinstance(fact, Gap) or (isinstance(fact, Resource) and fact.kind != CRD):
                yield fact

    def _rendered(self, release: Release) -> Iterator[object]:
        late = LateFailures([])
        origins = Origins(release, lambda error: late.gaps.append(self._incomplete(error)))
        yield late
        yield Includes(frozenset(file.path for file in release.emitted_files.values()))
        if release.mentions(b"Capabilities") or release.layout.chart.metadata["kubeVersion"]:
            yield ReadsCapabilities(release.questions.asks)
        missing = list(self._dependency_gaps(release))
        yield from missing
        for mount in release.layout.mounts:
            if mount.chart.missing and mount in release.enabled:
                yield from declared_dependency(
                    self._reference, mount, release.values.layers, self._source
                )
        # Values that are written in a manifest have been looked at with it.
        for root in dict.fromkeys(layer.root for layer in release.values.layers):
            if not root.path:
                yield from (repeat for repeat in repeated_keys(root.document) if repeat.loses)
        objections = list(schema_facts(release, self._gap))
        yield from objections
        if release.schema_refusal:
            yield RefusedValues()
        if release.output.error:
            is_explained = any(isinstance(fact, Unreadable) for fact in objections)
            yield from self._failed(release, diagnose(origins), is_explained)
            return
        for group in release.questions.unserved_platforms if release.layout.chart.folder else ():
            reason = f"its objects of {group} are rendered only where that API is served"
            remedy = "audit it together with a CustomResourceDefinition of that API"
            gap = self._gap(reason, remedy, release.anchor(release.layout.mounts[0]))
            yield replace(gap, kinds=frozenset(), advisory=True)
        yield from self._contents(origins, missing)

    def _contents(self, origins: Origins, missing: list[Gap]) -> Iterator[object]:
        release, namespaces = origins.release, Counter[str | None]()
        # Helm also claims to serve removed APIs, so a chart that asks may pick one.
        asks = release.mentions(b"APIVersions")
        for fact in self._objects(origins):
            if not isinstance(fact, Resource):
                yield fact
            elif not (self._reference.skip_tests and _is_test(fact)):
                picks = asks and "beta" in fact.api_version
                namespace = self._namespace_of(fact)
                namespaces[namespace] += 1
                yield dataclasses.replace(
                    fact, namespace=namespace, source=self._source, picks_api_version=picks
                )
        # Templates that need a missing dependency would write where most of the others do.
        usual = max(namespaces, key=namespaces.__getitem__, default=self._namespace)
        for gap in missing[:1] if release.skipped else ():
            kinds = _kinds_left_out(release)
            yield replace(gap, kinds=kinds, namespace=usual, listed=False, rest_of=self._source)

    def _objects(self, origins: Origins) -> Iterator[object]:
        layout = origins.release.layout
        for label, text in origins.release.output.parts:
            mount, name = layout.find(label)
            if mount.chart.missing:
                continue
            definitions = layout.essentials.get(name)
            if definitions and definitions.editable:  # Helm copies crds/ as they are
                yield from read_manifests(definitions.source, required=True)
                continue
            own = origins if name in layout.definitions else origins.without_definitions
            for item in parse(SourceFile(label, text)):
                if isinstance(item, InputError):
                    yield from self._failed(origins.release, invalid_output(origins, label, text))
                else:
                    locator = RenderedLocator(Rendered(own, label, text, item))
                    document = Document(item.data, locator)
                    resources = list(resources_in(document, self._source))
                    yield from resources
                    if mount.chart.folder is not None and not all(map(_is_test, resources)):
                        yield from filter(_loses_block, repeated_keys(item, document))

    def _namespace_of(self, resource: Resource) -> str | None:
        written = resource.metadata["namespace"].text
        if not written:
            return self._namespace
        return None if UNKNOWN_NAMESPACE in written.upper() else resource.namespace

    def _dependency_gaps(self, release: Release) -> Iterator[Gap]:
        """One gap for all the dependencies that are missing for the same reason."""
        layout, enabled = release.layout, {mount.chart for mount in release.enabled}
        # Even a disabled dependency may be the one whose named templates were wanted.
        all_count = release.output.error or release.skipped
        causes: dict[Missing, list[Mount]] = {}
        for mount in layout.mounts:
            if (missing := mount.chart.missing) and (all_count or mount.chart in enabled):
                causes.setdefault(missing, []).append(mount)
        count = len(release.skipped)
        effect = f", and {count} of its templates cannot render" if count else ""
        for missing, mounts in causes.items():
            names = sorted({mount.chart.name for mount in mounts})
            subject = "each of its dependencies" if len(names) > 1 else "its dependency"
            reason = f"{subject} {', '.join(names)} {missing.reason}{effect}"
            gap = self._gap(reason, missing.remedy, release.anchor(mounts[0]))
            layers = release.values.layers
            installs = [dependency_install(self._reference, mount, layers) for mount in mounts]
            install = None if all_count else joined(installs)
            left_out = _kinds_left_out(release)
            kinds = None if left_out is None else PODS_AND_SERVICES | left_out
            yield replace(gap, kinds=kinds, failed=missing.failed, install=install)

    def _failed(
        self, release: Release, failure: Failure, is_explained: bool = False
    ) -> Iterator[Gap | Unreadable]:
        """It `is_explained` if the schema refuses the values, which a template then trips over."""
        is_refused = failure.by_values and (
            is_explained or (release.has_all_values and not release.values.have_variables)
        )
        if failure.broken:
            yield Unreadable(failure.reason, failure.at, failure.remedy)
        elif is_refused and not is_explained:
            origin, place = self._reference.origin, failure.at.locate()
            stop = "" if origin is failure.at else f"; Helm stops at {place.path}:{place.line}"
            message = f"Helm cannot render this release: {failure.reason}"
            at = because_of(origin or failure.at, given_entries(release, failure.key))
            yield Unreadable(message, at, f"fix the release's values{stop}")
        remedy = failure.remedy
        if failure.by_values and self._reference.owner:
            remedy = "give it the value in the input"  # flags do not reach a deployer's release
        gap = self._gap(failure.reason, remedy, failure.at)
        yield replace(gap, kinds=None, listed=not (failure.broken or is_refused))

    def _gap(self, reason: str, remedy: str, at: Field | None = None) -> Gap:
        at = self._reference.origin if at is None else at
        return Gap(self._subject, reason, remedy, at, namespace=self._namespace)

    def _values_mention_pools(self) -> bool:
        texts = [*self._reference.set_values, *(p["name"].text for p in self._reference.parameters)]
        for item in self._values:
            if isinstance(item, Field):
                texts.append(repr(item.value))
                continue
            try:
                texts.append(self._context.workspace.read(item).text)
            except InputError:
                return True  # they might
        return any(map(_POOLS.search, texts))


def _varied_facts(context: LoadContext, release: Release) -> Iterator[object]:
    return _Loader(release.reference, context).varied(release)


def _parts(chart: Chart) -> list[str]:
    """To include a borrowed chart whole would keep it from being audited alone."""
    if chart.folder is None:
        return []
    names = ("Chart.yaml", "values.yaml", "templates") if chart.is_borrowed else (".",)
    return [join(chart.folder, name) for name in names]


def _kinds_left_out(release: Release) -> frozenset[str] | None:
    """What skipped templates may supply. One that names no kind may write any."""
    files = [file for file in release.skipped if not file.path.endswith("NOTES.txt")]
    written = [stated_kinds(file.source.text) - {""} for file in files]
    kinds = frozenset(kind for some in written for kind in some)
    pods = {"Pod"} if kinds & WORKLOAD_KINDS else set()
    return kinds | pods if all(written) else None


def _loses_block(repeat: RepeatedKey) -> bool:
    """Templates repeat a plain value on purpose, so that a label of the values overrides theirs."""
    return repeat.loses and isinstance(repeat.kept.value, dict | list)


def _is_test(resource: Resource) -> bool:
    hooks = {hook.strip().lower() for hook in resource.annotation(HELM_HOOK).text.split(",")}
    return hooks <= TEST_HOOKS
