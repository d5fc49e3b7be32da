"""Hooks, which are read as lines of a script and never run."""

import re
import shlex
from collections.abc import Iterator

from auditor.api import Field
from auditor.documents.go_templates import ACTION
from auditor.sources.references import CommandsReference
from auditor_plugins.deployers.helmfile.files import shown
from auditor_plugins.deployers.helmfile.states import State
from auditor_plugins.deployers.helmfile.templates.translation import UNKNOWN

_WHEN_DEPLOYING = frozenset({"prepare", "preapply", "presync", "postsync"})
_SHELL = re.compile(r"(.*/)?(ba|z|da)?sh")


def hook_commands(
    hooks: list[Field], state: State, environment: str
) -> Iterator[CommandsReference]:
    for hook in hooks:
        if not _WHEN_DEPLOYING.isdisjoint(hook["events"].texts) and (script := _script(hook)):
            text = shown(ACTION.sub(UNKNOWN, script.text), "${UNKNOWN}")
            yield CommandsReference(script.with_value(text), state.path, state.folder, environment)


def _script(hook: Field) -> Field | None:
    for key, flag in (("filename", "-f"), ("kustomize", "-k")):
        if path := hook["kubectlApply"][key]:
            return path.with_value(f"kubectl apply {flag} {_quoted(path.text)}")
    command, arguments = hook["command"], list(hook["args"])
    if (
        _SHELL.fullmatch(command.text)
        and arguments[1:]
        and re.fullmatch(r"-\w*c", arguments[0].text)
    ):
        return arguments[1]
    words = (_quoted(word.text) for word in (command, *arguments))
    return command.with_value(" ".join(words)) if command.text else None


def _quoted(word: str) -> str:
    return shlex.quote(ACTION.sub(UNKNOWN, word))
