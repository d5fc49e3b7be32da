"""Tells from a file's name and a glance at its text whether it is worth parsing."""

import re
from collections.abc import Iterator

from auditor.api import InputError, Tree, Workspace
from auditor.network.addressing.reading import NODE_PORT_FLAG
from auditor.sources.references import KUSTOMIZATION_FILES

DEPLOYS = re.compile(r"(?i)kubectl|helm(?![a-z])|kustomize|\boc ")

_WRITES = r"\b(curl|wget|cp|mv|tee|sops|envsubst)\b|> *\S+\.(ya?ml|env|json)\b"
_SHEBANG = re.compile(rb"(\xef\xbb\xbf)?#![^\n]*\b(ba|z|da|k|a)?sh\b")
_NAMES = re.compile(
    r"(?:^|/)(?:(?P<script>[^/]+\.(?:sh|bash|zsh))"
    r"|(?P<make>(?:GNUm|M|m)akefile|[^/]+\.mk)"
    r"|(?P<just>\.?[Jj]ustfile|[^/]+\.just)"
    r"|(?P<jenkins>Jenkinsfile[^/]*|[^/]+\.[Jj]enkinsfile)"
    r"|(?P<readme>(?i:readme|install|deploy)[^/]*\.md)"
    r"|(?P<task>[Tt]askfile[^/]*\.ya?ml|\.taskfiles/.+\.ya?ml)"
    r"|(?P<github>\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.+/action)\.ya?ml)"
    r"|(?P<gitlab>[^/]*\.gitlab-ci[^/]*\.ya?ml|\.gitlab/.+\.ya?ml)"
    r"|(?P<pipeline>(?:\.(?:circleci|buildkite|woodpecker|azure-pipelines|azuredevops)/.+"
    r"|[^/]*(?:-pipelines?|cloudbuild|buildspec)[^/]*|\.(?:drone|woodpecker|travis))\.ya?ml))$"
)


def host_of(path: str, workspace: Workspace) -> str | None:
    """The kind of file that holds the commands. Raises `InputError`."""
    is_yaml = path.endswith((".yaml", ".yml"))
    if is_yaml and "tekton.dev/" in (text := workspace.read(path).text) and "steps:" in text:
        return "tekton"
    if found := _NAMES.search(path):
        return found.lastgroup
    if "." in path.rpartition("/")[2]:
        return None
    return "script" if _SHEBANG.match(workspace.read_bytes(path, first=80)) else None


def is_script(path: str, workspace: Workspace) -> bool:
    try:
        return host_of(path, workspace) == "script"
    except InputError:
        return False


def find(tree: Tree) -> Iterator[str]:
    """Those that deploy, that may write what a kustomization lists, or that call one of them."""
    builds = any(path.endswith(KUSTOMIZATION_FILES) for path in tree.files)
    others, names = {}, set()
    for path in tree.files:
        try:
            host = host_of(path, tree.workspace)
            text = tree.workspace.read(path).text if host else ""
        except InputError:
            continue  # Nothing shows that it deploys anything.
        if DEPLOYS.search(text) or NODE_PORT_FLAG in text or (builds and re.search(_WRITES, text)):
            names |= {path.rpartition("/")[2]} if host == "script" else set()
            yield path
        elif host not in (None, "readme"):
            others[path] = text
    yield from (path for path, text in others.items() if any(name in text for name in names))
