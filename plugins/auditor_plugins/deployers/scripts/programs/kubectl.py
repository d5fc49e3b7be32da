"""`kubectl`, `oc` and `kustomize`."""

from collections.abc import Iterator

from auditor.api import FolderReference, Gap
from auditor.documents.workspace import join
from auditor.sources.references import KUSTOMIZATION_FILES
from auditor_plugins.deployers.scripts.programs import files
from auditor_plugins.deployers.scripts.programs.arguments import Arguments, choices
from auditor_plugins.deployers.scripts.programs.record import Record, Target
from auditor_plugins.deployers.scripts.programs.streams import (
    File,
    Remote,
    Some,
    Stream,
    Unavailable,
    stream_of,
)
from auditor_plugins.deployers.scripts.shell.paths import as_glob
from auditor_plugins.deployers.scripts.shell.state import Command
from auditor_plugins.deployers.scripts.shell.words import UNKNOWN, Word

_VALUED = (
    *("-f", "--filename", "-k", "--kustomize", "-n", "--namespace", "--context", "--kubeconfig"),
    *("-o", "--output", "-l", "--selector", "--labels", "--name", "--image", "--port", "--type"),
    *("--target-port", "--cluster", "--user", "-s", "--server", "--token", "--as", "--timeout"),
    *("--request-timeout", "--field-manager", "--load-restrictor", "--load_restrictor", "--tcp"),
    *("--from-literal", "--from-file", "--from-env-file", "--helm-command", "--replicas", "--env"),
)
_CREATED = {
    **dict.fromkeys(("service", "svc"), "Service"),
    **dict.fromkeys(("deployment", "deploy"), "Pod"),
    **dict.fromkeys(("configmap", "cm"), "ConfigMap"),
    "secret": "Secret",
}
_LABELLED = {
    **dict.fromkeys(("pod", "pods", "po"), "Pod"),
    **dict.fromkeys(("node", "nodes", "no"), "Node"),
    **dict.fromkeys(("namespace", "namespaces", "ns"), "Namespace"),
}


def run(record: Record, command: Command) -> Stream | None:
    arguments = Arguments(command.words[1:], _VALUED)
    operands = arguments.subcommand
    verb, *texts = [word.text for word in operands] or [""]
    state, namespace = command.state, arguments.all("-n", "--namespace")
    if verb in ("kustomize", "build"):
        return _built(record, command, arguments, (operands[1:] or [operands[0].reading(".")])[0])
    if verb == "config" and texts[:1] == ["use-context"]:
        state.labels += tuple(texts[1:2])
    elif (verb == "config" and texts[:1] == ["set-context"]) or verb == "project":
        state.namespace = next(iter(namespace or operands[1:2] * (verb == "project")), None)
    named = arguments.all("-f", "--filename")
    folders = arguments.all("-k", "--kustomize")
    at = (*named, *folders, *operands, command.words[0])[0]
    is_dry = arguments.has("--dry-run", "-h", "--help")
    if verb not in ("apply", "create", "replace", "expose", "run", "label"):
        return None
    hints = [arguments.text("--context"), arguments.text("--kubeconfig").rpartition("/")[2]]
    target = Target.of("kubectl input", at.field(f"kubectl {verb}"), namespace, state, hints)
    if verb in ("expose", "run", "label") or (texts and not named and not folders):
        gaps = list(_made(verb, texts, arguments, target))
        for gap in () if is_dry or target.is_trial else gaps:
            record.note(gap)
        if gaps or not UNKNOWN.fullmatch(texts[0] if texts else ""):
            return files.joined(list(map(stream_of, gaps)))
        named = operands[1:2]
    for path in (*named, *folders):
        each = list(choices(command, path, are_environments=path in folders))
        if each and all(choice.state.environment for choice in each):
            return files.joined([output for choice in each if (output := run(record, choice))])
    streams = [_manifests(record, command, arguments, word) for word in named]
    stream = files.joined([*streams, *(_built(record, command, arguments, w) for w in folders)])
    if is_dry:
        return stream
    record.apply(stream, target)
    return None


def _manifests(record: Record, command: Command, arguments: Arguments, word: Word) -> Stream:
    if word.text in ("-", "/dev/stdin"):
        return files.stdin(command)
    recurse = arguments.has("-R", "--recursive")
    paths = [word] if word.output else map(word.reading, word.text.split(","))
    stream = files.joined([files.read(record, p, command.state, recurse=recurse) for p in paths])
    return Stream(tuple(part for part in stream.parts if not _is_kustomization(part.source)))


def _is_kustomization(source: object) -> bool:
    return isinstance(source, File) and source.path.endswith(KUSTOMIZATION_FILES)


def _built(record: Record, command: Command, arguments: Arguments, word: Word) -> Stream:
    if "://" in word.text or word.text.startswith(("github.com/", "git@")):
        return stream_of(Remote(word.text))
    path = command.state.place.find(word.text)
    if path is None:
        return stream_of(files.unseen(word))
    if not any(record.workspace.is_file(join(path, name)) for name in KUSTOMIZATION_FILES):
        made = Unavailable(join(path, KUSTOMIZATION_FILES[0]), files.NOT_HERE)
        return stream_of(made if word.is_known and "*" not in path else Some(path))
    relaxed = "none" in arguments.text("--load-restrictor", "--load_restrictor").lower()
    return stream_of(FolderReference(path, relaxed=relaxed, origin=word.field("kustomize")))


def _made(verb: str, texts: list[str], arguments: Arguments, target: Target) -> Iterator[Gap]:
    """The object that a command makes or labels without a manifest."""
    texts = [*texts[0].split("/", 1), *texts[1:]] if texts else [""]
    names = [text for text in texts[1:] if "=" not in text]
    labels = [text for text in texts if "=" in text] + arguments.text("-l", "--labels").split(",")
    if verb == "expose":
        kind, names = "Service", [arguments.text("--name") or "".join(names[:1]) or "*"]
    elif verb == "run":
        kind, names = "Pod" * (not arguments.has("--rm")), texts[:1]
    else:
        kind = (_LABELLED if verb == "label" else _CREATED).get(texts[0], "")
        names = names[kind in ("Service", "Secret") :][:1]
    if not kind or not (names or verb == "label"):
        return
    name = as_glob(names[0]) if names else "*"
    yield Gap(
        f"{kind}/{target.namespace or '-'}/{name}",
        f"a script {'labels' if verb == 'label' else 'makes'} it with `kubectl {verb}`",
        "write it as a manifest",
        target.at,
        frozenset({kind}),
        target.namespace if kind not in ("Node", "Namespace") else None,
        names=(name,) if name != "*" or not any(labels) else (),
        labels=tuple(as_glob(label) for label in labels if label),
        listed=verb != "label" and kind in ("Service", "Pod"),
    )
