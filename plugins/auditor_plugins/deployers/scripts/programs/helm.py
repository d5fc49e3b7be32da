"""`helm install`, `upgrade`, `template` and `repo add`."""

import json
import re
from collections.abc import Iterator

from auditor.api import ChartReference, Field, InputError, RemoteChart
from auditor.documents.workspace import is_within, join
from auditor.sources.charts import assignments, parameter, remote_chart
from auditor_plugins.deployers.scripts.programs import files
from auditor_plugins.deployers.scripts.programs.arguments import Arguments, choices
from auditor_plugins.deployers.scripts.programs.record import Record, Target
from auditor_plugins.deployers.scripts.programs.streams import (
    File,
    Stream,
    Text,
    documents,
    stream_of,
)
from auditor_plugins.deployers.scripts.shell.state import Command
from auditor_plugins.deployers.scripts.shell.words import UNKNOWN, Word, unknown, without_secret

_SETTING = ("--set-json", "--set", "--set-string", "--set-file", "--set-literal")  # later ones win
_VALUED = (
    *_SETTING,
    *("-f", "--values", "-n", "--namespace", "--version", "--repo", "--name", "--name-template"),
    *("--kube-context", "--kubeconfig", "--timeout", "--description", "--history-max", "-o"),
    *("--output", "--output-dir", "--post-renderer", "--post-renderer-args", "--username"),
    *("--password", "--ca-file", "--cert-file", "--key-file", "--keyring", "-l", "--labels"),
    *("--kube-version", "-a", "--api-versions", "-s", "--show-only", "--kube-token"),
    *("--kube-apiserver", "--kube-as-user", "--kube-as-group", "--kube-ca-file", "--qps"),
    *("--burst-limit", "--registry-config", "--repository-cache", "--repository-config"),
    *("--tiller-namespace", "-d", "--destination", "--untardir"),
)
_HIDING = ("--reuse-values", "--reset-then-reuse-values", "--post-renderer", "-s", "--show-only")
_SETS_NO_VALUES = re.compile(r"(?i)dry|debug|wait|atomic|timeout|context|kubeconfig|force|version")


def run(record: Record, command: Command) -> Stream | None:
    arguments = Arguments(command.words[1:], _VALUED)
    if arguments.operands and arguments.operands[0].text == "secrets":
        del arguments.operands[0]  # The plugin hands the rest on to Helm.
    operands = arguments.subcommand
    verb, *texts = [word.text for word in operands] or [""]
    if verb == "repo" and texts[:1] == ["add"] and len(texts) > 2 and "${" not in texts[2]:
        record.repositories[texts[1]] = without_secret("", texts[2])
    if verb in ("pull", "fetch") and texts and arguments.has("--untar"):
        folder = arguments.text("--untardir", "-d", "--destination") or "."
        files.write(
            record,
            operands[1].reading(f"{folder}/{texts[0].rpartition('/')[2]}"),
            None,
            command.state,
        )
    if verb not in ("install", "upgrade", "template") or not texts:
        return None
    if arguments.has("--dry-run", "-h", "--help") and verb != "template":
        return None
    is_unnamed = len(texts) == 1 or arguments.has("-g", "--generate-name", "--name")
    name = arguments.text("--name") if is_unnamed else texts[0]
    # An unknown word before a plain chart holds further options.
    rest = operands[1 if is_unnamed else 2 :]
    chart = next((word for word in rest if not UNKNOWN.fullmatch(word.text)), rest[0])
    for path in (chart, *arguments.all("-f", "--values")):
        if each := list(choices(command, path, are_environments=path is not chart)):
            for choice in each:
                choice.state.takes_any_chart |= not chart.is_known
            outputs = [run(record, choice) for choice in each]
            return files.joined([output for output in outputs if output])
    extra = [word for word in rest if word is not chart and not _SETS_NO_VALUES.search(word.text)]
    at = chart.field(f"helm {name or chart.text}")
    values = [word.text.rpartition("/")[2] for word in arguments.all("-f", "--values")]
    hints = [arguments.text("--kube-context"), *reversed(values)]
    target = Target.of("Helm release", at, arguments.all("-n", "--namespace"), command.state, hints)
    release = _release(record, command, arguments, name, chart, target, hides=bool(extra))
    if verb == "template":
        return release
    record.apply(release, target)
    return None


def _release(
    record: Record,
    command: Command,
    arguments: Arguments,
    name: str,
    chart: Word,
    target: Target,
    *,
    hides: bool,
) -> Stream:
    found = _chart(record, command, arguments, chart)
    values = [
        item for word in arguments.all("-f", "--values") for item in _values(record, command, word)
    ]
    if found is None:
        record.may_deploy(*(item for item in values if isinstance(item, str)))
        return stream_of(files.unseen(chart))
    parameters = [
        item
        for option in _SETTING
        for word in arguments.all(option)
        for item in _parameters(option, word)
    ]
    if isinstance(found, str):
        is_plain = not parameters and all(item == join(found, "values.yaml") for item in values)
        if is_plain and found != "." and is_within(record.path, found):
            record.may_deploy(found)  # A chart's own shortcut says nothing of its users' values.
            return Stream()
    hides = hides or None in values or None in parameters or arguments.has(*_HIDING)
    given = tuple(item for item in parameters if item is not None)
    is_open = command.state.takes_any_chart or any(item["value"].unresolved for item in given)
    versions = arguments.all("--version")
    own_name = (found.name if isinstance(found, RemoteChart) else found).rpartition("/")[2]
    return stream_of(
        ChartReference(
            found,
            name if name and "${" not in name else own_name.strip(".") or "release",
            target.namespace,
            tuple(item for item in values if item is not None),
            origin=target.at,
            parameters=given,
            version=versions[-1].field("version") if versions else None,
            deployed=not (hides or is_open),
            hides_values=hides,
            skip_schema=arguments.has("--skip-schema-validation"),
            skip_crds=arguments.has("--skip-crds"),
        )
    )


def _chart(
    record: Record, command: Command, arguments: Arguments, word: Word
) -> str | RemoteChart | None:
    text, version, repository = word.text, arguments.text("--version"), arguments.text("--repo")
    path = None if repository else command.state.place.find(text)
    workspace = record.workspace
    if path and (workspace.is_file(join(path, "Chart.yaml")) or workspace.is_file(path)):
        return path
    above, _, name = text.rpartition("/")
    if path and "${" in path:
        record.may_deploy(path)
    if "${" in name or not (repository or re.fullmatch(r"\w[\w.-]*|\w+://.*", above)):
        return None
    return remote_chart(without_secret("", repository), without_secret("", text), version)


def _values(record: Record, command: Command, word: Word) -> Iterator[str | Field | None]:
    """`None` stands for values that cannot be read."""
    for text in word.text.split(","):
        stream = (
            command.stdin if text == "-" else files.read(record, word.reading(text), command.state)
        )
        if not isinstance(stream, Stream) or not stream.parts:
            yield None
            continue
        for part in stream.parts:
            source = part.source
            if isinstance(source, File) and not part.edits:
                yield None if "ENC[" in record.workspace.glance(source.path) else source.path
            elif isinstance(source, File | Text) and all(edit.apply for edit in part.edits):
                try:
                    yield from (
                        each.root for each in documents(source, part.edits, record.workspace)
                    )
                except InputError:
                    yield None
                record.may_deploy(*([source.path] if isinstance(source, File) else []))
            else:
                yield None


def _parameters(option: str, word: Word) -> Iterator[Field | None]:
    is_single = option in ("--set-json", "--set-literal")
    for assignment in [word.text] if is_single else assignments(word.text):
        name, equals, value = assignment.partition("=")
        is_text = option != "--set"
        if option == "--set-json":
            try:
                parsed = json.loads(value)
            except ValueError:
                parsed = []
            equals *= not isinstance(parsed, list | dict)
            is_text = isinstance(parsed, str)
            value = parsed if isinstance(parsed, str) else value
        if not equals or "${" in name:
            yield None
            continue
        value = unknown(name) if option == "--set-file" else without_secret("", value)
        value = value.replace("\\", "\\\\") if is_single else value
        at = word.reading(assignment).field(name)
        yield parameter(at.with_value(name), at.with_value(value), at, as_text=is_text)
