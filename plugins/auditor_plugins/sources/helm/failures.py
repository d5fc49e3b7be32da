"""Says why a render failed.

Helm's text may quote any value, so it is only classified. Messages are made of our own words
and of text that stands in the templates.
"""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field, InputError, Location, SourceFile, parse
from auditor.documents.encodings import is_wide
from auditor.documents.go_templates import ACTION, STRING
from auditor.documents.sealed import seal_of
from auditor.findings.wording import clipped
from auditor_plugins.sources.helm.blame.origins import Origins
from auditor_plugins.sources.helm.blame.spans import whole
from auditor_plugins.sources.helm.files import unreadable_bytes
from auditor_plugins.sources.helm.refused_files import (
    REFUSED_BYTES,
    SAVE_AS_UTF_8,
    SEE_HELM,
    refused_file,
)
from auditor_plugins.sources.helm.release import Release, invalid_output_label, known_namespace
from auditor_plugins.sources.helm.rendering import TEMPLATE_POSITION, UNDEFINED
from auditor_plugins.sources.helm.syntax import CALL, DEFINITION

_GIVE_VALUES = "pass `--values FILE` or `--set`, or add a `values-<env>.yaml` to the chart"
_FORMAT_VERB = re.compile(r"%[-+#0-9.]*[a-zA-Z]")
_SHORTEST_MESSAGE = 8
_LONGEST_MESSAGE = 200
_SAFE_CAUSE = re.compile(
    r"nil pointer evaluating interface \{\}\.\w+"
    r"|wrong type for value; expected [\w\[\]{} .*]+; got [\w\[\]{} .*]+"
    r"|can't evaluate field \w+ in type [\w\[\]{} .*]+"
    r"|wrong number of args for \w+: want [\w ]+ got \d+"
    r"|invalid value; expected \w+|range can't iterate|index of (?:untyped )?nil"
    r"|incompatible types for comparison|len of (?:nil pointer|untyped nil)"
)


class Failure(Struct, frozen=True):
    """`reason` is a clause about the release.

    A `broken` chart fails whatever it is given. One that fails `by_values` may work with others.
    `key` is the value that Helm trips over, where that can be told.
    """

    reason: str
    remedy: str
    at: Field
    broken: bool = False
    by_values: bool = False
    key: str = ""


def diagnose(origins: Origins) -> Failure:
    release = origins.release
    error = release.output.error
    anchor = release.anchor(release.layout.mounts[0])
    if label := invalid_output_label(error):
        raw = dict(release.job.raw().run().parts)
        return invalid_output(origins, label, raw.get(label, ""))
    if error.startswith("Error: chart requires kubeVersion"):
        constraint = release.layout.chart.metadata["kubeVersion"]
        at = anchor if release.layout.chart.folder is None else constraint
        reason = f"its chart needs Kubernetes {constraint.text}"
        return Failure(reason, "pass a `--kubernetes-version` in that range", at)
    if error.startswith("Error: library charts"):
        return Failure("its chart is a library", "name a chart that uses it", anchor)
    if positions := TEMPLATE_POSITION.findall(error):
        failure = _template_failure(release, positions)
        labels = [label for label, _ in positions]
        return replace(failure, by_values=failure.by_values and not asks_cluster(release, labels))
    if refusal := refused_file(release):
        if refusal.at is None:
            return Failure(refusal.reason, refusal.remedy, anchor)
        return Failure(refusal.reason, refusal.remedy, refusal.at, broken=True)
    if error.startswith("panic: "):
        return Failure("Helm crashes on it", "try another release of Helm", anchor)
    return Failure("Helm cannot render it", SEE_HELM, anchor)


def invalid_output(origins: Origins, label: str, text: str) -> Failure:
    """For `text`, which template `label` wrote and which is no stream of objects."""
    release = origins.release
    if (own := release.layout.file(label)) and (sealed := seal_of(own.source)):
        at = Field.at(sealed.location, "file", own.path) if own.editable else None
        reason = f"{own.path} cannot be rendered: {sealed.message}"
        return Failure(reason, sealed.remedy, at or release.anchor(release.layout.mounts[0]))
    if fault := _encoding_fault(release, label, text):
        at = Field.at(fault.location, "syntax")
        return Failure(fault.message, SAVE_AS_UTF_8, at, broken=True)
    errors = (item for item in parse(SourceFile(label, text)) if isinstance(item, InputError))
    error = next(errors, None)
    if error is None:
        cause = "a document that is no object, or whose name or annotations are not strings"
        if REFUSED_BYTES.search(release.output.error):
            cause = "bytes that are not UTF-8, or a control character"
        return _at_line(release, label, 1, f"the template writes {cause}", broken=True)
    if "${" in error.location.line_text and any(b"${" in data for data in release.job.values):
        reason = "its output is not YAML while a variable in its values is unresolved"
        anchor = release.anchor(release.layout.mounts[0])
        return Failure(reason, "give the variable a value in the input", anchor)
    reason = f"the template writes {error.message}"
    for statement in origins.templates.writers(label, text, error.location.line):
        if origins.templates.is_editable(statement):
            return Failure(reason, "fix the template", _field(whole(statement)), broken=True)
    # A packaged template that writes no YAML has most likely been given a value of the wrong form.
    failure = _at_line(release, label, 1, reason, broken=True)
    return replace(failure, by_values=not (failure.broken or asks_cluster(release, [label])))


def _encoding_fault(release: Release, label: str, text: str) -> InputError | None:
    """In the template, or else in a file whose text it may have copied."""
    own = release.layout.file(label)
    if own and own.editable and is_wide(own.data):
        return unreadable_bytes(own)
    if not REFUSED_BYTES.search(release.output.error):
        return None
    files = (own, *release.layout.templates.values(), *release.layout.extras.values())
    for file in files:
        fault = unreadable_bytes(file, is_template=True) if file and file.editable else None
        if fault and (file is own or (fault.location.text and fault.location.text in text)):
            return fault
    return None


def _template_failure(release: Release, positions: list[tuple[str, str]]) -> Failure:
    error = release.output.error
    known = [(label, int(line)) for label, line in positions if release.layout.file(label)]
    label, line = known[-1] if known else (positions[0][0], 1)
    if parsing := re.match(r"Error: parse error (?:at|in) \(.*?\): (.*)", error):
        # An action that is never closed is reported at the end of the file, then at its start.
        cause = re.sub(r" started at \S+| in \S+/templates/\S+", "", parsing[1])
        reason = f"the template does not parse: {_without_literals(cause)}"
        return _at_line(release, label, line, reason, broken=True)
    if error.startswith("Error: execution error"):
        message = _authors_message(release, error.partition("): ")[2])
        reason = f"it needs a value: {message}" if message else "it refuses its values"
        key = _required_key(release, label, line)
        remedy = _remedy_for(key) if key else _GIVE_VALUES
        return replace(_at_line(release, label, line, reason, remedy), key=key)
    undefined = UNDEFINED.search(error)
    if undefined and release.mentions(f'"{undefined[1]}"'.encode()):
        reason = f"the template includes `{undefined[1]}`, which is not defined"
        if release.lacks_dependencies:
            return _at_line(release, label, line, reason, "a missing dependency may define it")
        return _at_line(release, label, line, reason, broken=True)
    cause = match[0].strip() if (match := _SAFE_CAUSE.search(error)) else ""
    if cause.startswith("wrong number of args") and "error calling tpl" not in error:
        return _at_line(release, label, line, f"the template has a {cause}", broken=True)
    if "nested reference name" in error:
        cause = "a named template includes itself without end"
    unset = re.findall(r"at <\$?\.Values\.([\w.]+)>", error)
    key = ".".join([*release.layout.find(positions[0][0])[0].scope, unset[-1]]) if unset else ""
    if key and cause.startswith(("nil pointer", "invalid value")):
        reason = f"it needs the value `{key}`"
        return replace(_at_line(release, label, line, reason, _remedy_for(key)), key=key)
    if not cause and (calls := re.findall(r"error calling (\w+):", error)):
        cause = f"`{calls[-1]}` fails" if release.mentions(calls[-1].encode()) else ""
    reason = "it does not render with these values" + (f": {cause}" if cause else "")
    return replace(_at_line(release, label, line, reason, _GIVE_VALUES), key=key)


def _at_line(
    release: Release,
    label: str,
    line: int,
    reason: str,
    remedy: str = "fix the template",
    *,
    broken: bool = False,
) -> Failure:
    file = release.layout.file(label)
    if file and file.editable:
        return Failure(reason, remedy, _field(file.source.whole_line(line)), broken, not broken)
    # Nobody can edit a packaged template, so a fault in it is a gap and never a finding.
    reason += f" ({label}:{line})" if file else ""
    anchor = release.anchor(release.layout.find(label)[0])
    remedy = "check its values and version" if broken else remedy
    return Failure(reason, remedy, anchor, by_values=not broken)


def _field(location: Location) -> Field:
    return Field.at(location, "template")


def _without_literals(cause: str) -> str:
    """Keep quoted text only where it names a function, a variable or a character."""
    if re.match(r"function |undefined variable |bad character |unexpected \"\W{1,2}\"", cause):
        return cause
    return re.sub(r'".*', "text", cause)


def _authors_message(release: Release, message: str) -> str:
    """The longest string of the templates that the message of `required` or `fail` was made of."""
    best, words = "", " ".join(message.split())
    for file in release.layout.templates.values():
        for action in ACTION.findall(file.source.text):
            for literal in re.findall(STRING, action):
                text = " ".join(literal[1:-1].replace("\\n", " ").replace('\\"', '"').split())
                parts = _FORMAT_VERB.split(text)
                fits = " " in text or text == words
                if fits and len(text) > len(best) and all(part.strip() in words for part in parts):
                    best = "…".join(parts)
    if len(best) < _SHORTEST_MESSAGE and best != words:
        return ""
    return clipped(best, _LONGEST_MESSAGE)


def _required_key(release: Release, label: str, line: int) -> str:
    """Empty unless the line requires exactly one value."""
    file = release.layout.file(label)
    text = file.source.whole_line(line).text if file else ""
    keys = set(re.findall(r"\.Values\.([\w.]+)", text))
    if "required" not in text or len(keys) != 1:
        return ""
    return ".".join([*release.layout.find(label)[0].scope, keys.pop()])


def given_entries(release: Release, key: str) -> list[Field]:
    """The strongest of the release's own values that sets a key, or is no mapping above it."""
    found = []
    for layer in (each for each in release.values.layers if key and isinstance(each.slot, int)):
        field, steps = layer.root, key.split(".")
        while steps and isinstance(field.value, dict) and steps[0] in field.value:
            field = field[steps.pop(0)]
        if not (steps and isinstance(field.value, dict)):
            found = [field]
    return found


def _remedy_for(key: str) -> str:
    return f"pass `--set {key}=VALUE` or `--values FILE`"


# Tells whether a template may fail here only because Helm is not talking to the cluster.


def asks_cluster(release: Release, labels: Iterable[str]) -> bool:
    """Whether these templates, or any that they include, read what only the cluster knows."""
    unknown = ["lookup", "Capabilities", r"Release\.(IsInstall|IsUpgrade|Revision)"]
    unknown += [] if known_namespace(release.reference) else [r"Release\.Namespace"]
    unknown += [] if release.reference.release else [r"Release\.Name"]
    pattern = re.compile(rf"\b({'|'.join(unknown)})\b")
    bodies: dict[str, str] = {}
    for template in release.layout.templates.values():
        pieces = DEFINITION.split(template.source.text)
        for name, body in zip(pieces[1::2], pieces[2::2], strict=True):
            bodies[name] = bodies.get(name, "") + body
    files = filter(None, map(release.layout.file, labels))
    # A file of helpers is on the way only through what is included from it.
    pending = [
        file.source.text for file in files if not file.path.rpartition("/")[2].startswith("_")
    ]
    while pending:
        code = " ".join(
            action for action in ACTION.findall(pending.pop()) if "/*" not in action[:6]
        )
        if pattern.search(code):
            return True
        for called in CALL.findall(code):
            names = [called] if called else list(bodies)  # a computed name may be any
            pending += (bodies.pop(name, "") for name in names)
    return False
