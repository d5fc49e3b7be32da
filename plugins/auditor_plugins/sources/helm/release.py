"""One release, rendered as far as its chart and values allow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from auditor.api import ChartReference, Field, LoadContext, SourceFile, Version
from auditor.documents.fields import is_unresolved
from auditor.model.resources import UNKNOWN_NAMESPACE
from auditor.model.schemas import stable_apis
from auditor.model.versions import NEWEST_KUBERNETES
from auditor.sources.units import UsageError
from auditor_plugins.sources.helm.capabilities import AskedApis, Questions, asked_apis
from auditor_plugins.sources.helm.charts import Layout, Mount
from auditor_plugins.sources.helm.files import ChartFile
from auditor_plugins.sources.helm.offline_schema import OfflineSchemas
from auditor_plugins.sources.helm.parameters import set_arguments
from auditor_plugins.sources.helm.rendering import Job, Output, renderer_for
from auditor_plugins.sources.helm.skipping import Rest, callers_of_missing, without, without_failing
from auditor_plugins.sources.helm.values import DEFAULTS, Values

SCHEMA_REFUSED = "Error: values don't meet the specifications of the schema"
SET_REFUSED = "Error: failed parsing --set"

_INVALID_OUTPUT = re.compile(r"Error: YAML parse error on (.+?): ")
_API = re.compile(r"[\w./-]+")  # Helm reads the flag as CSV, and fails on a quote
_MAX_RELEASE_NAME = 53
_WITH_CRDS = "--include-crds"


@dataclass(eq=False)
class Release:
    """`skipped` templates need a missing dependency.

    `job` has no `schemas`, and `schema_refusal` is what Helm says when it is given them too.
    """

    reference: ChartReference
    layout: Layout
    values: Values
    job: Job
    output: Output
    skipped: list[ChartFile]
    schemas: OfflineSchemas
    questions: Questions
    schema_refusal: str = ""
    calls_missing: bool = False

    def without_definitions(self) -> "Release":
        """For further renders, of which CustomResourceDefinitions would take the most time."""
        blanks = dict.fromkeys(self.layout.definitions, b"")
        job = self.job.with_files(blanks).without_arguments(_WITH_CRDS)
        return replace(self, layout=self.layout.without_definitions(), job=job)

    def mentions(self, word: bytes) -> bool:
        return _mentions(self.layout, self.values, word)

    @property
    def lacks_dependencies(self) -> bool:
        return any(mount.chart.missing for mount in self.layout.mounts)

    @property
    def has_all_values(self) -> bool:
        """Whether Helm is given here all the values that it is given in the cluster."""
        reference = self.reference
        return reference.deployed and not (reference.hides_values or self.lacks_dependencies)

    def anchor(self, mount: Mount) -> Field:
        """The line to show for a chart when no line of its own can be."""
        if mount.entry:
            return mount.entry
        if self.reference.origin is not None:
            return self.reference.origin
        chart = self.reference.chart
        if self.layout.chart.folder is None:  # its Chart.yaml is in no file of the repository
            return Field.at(
                SourceFile(chart if isinstance(chart, str) else "", "").start(), "chart"
            )
        return self.layout.chart.metadata["name"]

    @cached_property
    def enabled(self) -> set[Mount]:
        return {self.layout.find(label)[0] for label, _ in self.output.parts}

    @cached_property
    def has_editable_templates(self) -> bool:
        return any(file.editable for file in self.layout.templates.values())

    @cached_property
    def emitted_files(self) -> dict[str, ChartFile]:
        """Manifests outside `templates/` that reach the output through `.Files`."""
        manifests = {
            name: file
            for name, file in self.layout.extras.items()
            if name in self.job.files and file.editable and b"kind" in file.data
            if name.endswith((".yaml", ".yml", ".json", ".tpl"))
        }
        written = _significant_lines(self.output.text) if manifests else set()
        return {name: file for name, file in manifests.items() if _is_written(file, written)}


def render(
    reference: ChartReference, layout: Layout, context: LoadContext, *, calls_missing: bool = False
) -> Release:
    """Raises `InputError` for broken values, `IncompleteError` and `UsageError`.

    If it is known that the chart `calls_missing` templates, a render of it whole would only fail.
    """
    values = Values(reference, layout, context.workspace)
    files = layout.essentials | layout.templates
    if _mentions(layout, values, b"Files"):
        files |= layout.extras
    arguments = [
        _release_name(reference.release or layout.chart.name),
        f"--namespace={known_namespace(reference) or UNKNOWN_NAMESPACE}",
        *(() if reference.skip_crds else (_WITH_CRDS,)),
        *(f"--set={assignment}" for assignment in reference.set_values),
        *(argument for item in values.parameters for argument in set_arguments(item.root.value)),
    ]
    contents = {name: file.data for name, file in files.items()}
    if values.defaults is not None:
        contents[DEFAULTS] = values.defaults
    given = tuple(file.data for file in values.given)
    constraint, known = layout.chart.metadata["kubeVersion"].text, None
    texts = [*contents.values(), *given, " ".join(arguments).encode(errors="replace")]
    # A release that cannot tell the version is rendered once for all.
    if constraint or any(b"Capabilities" in text for text in texts):
        known = Version.parse(reference.kube_version) or context.options.kubernetes_version
    questions = Questions((), (), ())
    if _mentions(layout, values, b"Capabilities"):
        # Without a cluster, Helm knows the built-in groups but none of their kinds.
        served = {*stable_apis(known), *context.options.api_versions, *reference.api_versions}
        asked = AskedApis() if reference.api_versions else asked_apis(layout)
        unserved = sorted(asked.platforms - {api.partition("/")[0] for api in served})
        questions = Questions(texts, served | asked.assumed, unserved)
        arguments += [f"--api-versions={a}" for a in sorted(questions.served) if _API.fullmatch(a)]
    base = Job(renderer_for(context.cache), context.cache, contents, given, tuple(arguments))
    schemas = OfflineSchemas(
        {} if reference.skip_schema else layout.schemas,
        lenient=bool(layout.schemas) and (reference.hides_values or values.have_variables),
    )
    for version in _versions_to_try(known, constraint):
        job = base.with_arguments(f"--kube-version={version}")
        callers = callers_of_missing(layout, job) if calls_missing else ()
        able = without(layout, job, callers)
        output = able.with_files(schemas.files).run()
        if not output.error.startswith("Error: chart requires kubeVersion"):
            break
    if reference.set_values and output.error.startswith(SET_REFUSED):
        raise UsageError(
            f"Helm cannot apply a `--set` (or a `set` of the config file) to {layout.chart.name}; "
            "write each as `key=value`, with `\\,` for a comma, and set no key below a plain value"
        )
    release = Release(reference, layout, values, job, output, [], schemas, questions)
    if output.error.startswith(SCHEMA_REFUSED):
        release.schema_refusal, release.output = output.error, able.run()
    if release.lacks_dependencies:
        rest = without_failing(layout, job, Rest(able, release.output, callers, bool(callers)))
        release.job, release.output, release.calls_missing = rest.job, rest.output, rest.has_callers
        release.skipped = [layout.templates[name] for name in rest.skipped]
    return release


def known_namespace(reference: ChartReference) -> str | None:
    return None if is_unresolved(reference.namespace) else reference.namespace or None


def invalid_output_label(error: str) -> str | None:
    """Helm's name for the template whose output it could not parse."""
    return match[1] if (match := _INVALID_OUTPUT.match(error)) else None


def _versions_to_try(known: Version | None, constraint: str) -> Iterator[str]:
    """The wanted version, then those at the bounds of `kubeVersion`. Helm judges each."""
    wanted = known or NEWEST_KUBERNETES
    yield f"{wanted.series}.{wanted.patch or 0}"
    bounds = set()
    for numbers in re.findall(r"(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?", constraint)[:8]:
        major, minor, patch = (int(number or 0) for number in numbers)
        bounds |= {(major, minor, patch), (major, minor, patch + 1), (major, minor, 0)}
        bounds |= {(major, max(minor - 1, 0), 0), (major, minor + 1, 0)}
    for major, minor, patch in sorted(bounds, reverse=True):
        if known is None or known == Version(major, minor):
            yield f"{major}.{minor}.{patch}"


def _release_name(wanted: str) -> str:
    """The nearest name that Helm accepts; the wanted one may hold a variable."""
    labels = (re.sub(r"[^a-z0-9-]+", "-", part).strip("-") for part in wanted.lower().split("."))
    return ".".join(filter(None, labels))[:_MAX_RELEASE_NAME].strip("-.") or "release"


def _mentions(layout: Layout, values: Values, word: bytes) -> bool:
    """Values count, since `tpl` runs them as templates."""
    defaults = (file for name, file in layout.essentials.items() if name.endswith("values.yaml"))
    files = (*layout.templates.values(), *defaults, *values.given)
    return word in (values.defaults or b"") or any(word in file.data for file in files)


def _significant_lines(text: str) -> set[str]:
    lines = {line.strip() for line in text.split("\n")}
    return {line for line in lines if line and not line.startswith(("#", "---"))}


@lru_cache(maxsize=64)
def _lines_of(file: ChartFile) -> set[str]:
    return _significant_lines(file.source.text)


def _is_written(file: ChartFile, written: set[str]) -> bool:
    lines = _lines_of(file)
    if any("{{" in line for line in lines - written):  # `tpl` may change or drop any line
        return any(line.startswith("kind:") for line in lines & written)
    return bool(lines) and lines <= written
