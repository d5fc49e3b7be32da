"""Ansible playbooks and roles that deploy to Kubernetes, or set up the network of its nodes."""

import re
from collections.abc import Iterable, Iterator

from auditor.api import Deployer, LoadContext, Tree, Workspace, hookimpl

_LIST = r"(?:[ \t]*(?:#.*|---.*|%.*)?\r?\n)*+[ \t]*-\s"
_PLAY = r"(?m)^ {0,2}[- ] +(?:hosts|(?:ansible\.builtin\.)?import_playbook):"
_TASKS_FOLDER = r"(?:^|/)(?:tasks|handlers)/"
_ROLE_ENTRY = r"(?:^|/)tasks/main\.ya?ml$"
_TESTS = r"(?:^|/)(?:molecule|roles/[^/]+/tests)/"
_DEPLOYS = (
    r"(?m)^[ \t-]*(?:\w+\.\w+\.)?(?:k8s|k8s_raw|helm|kube|sysctl|ufw|firewalld|iptables):"
    r"|\bkubectl\b|\bhelm +(?:install|upgrade)\b|\boc +(?:apply|create)\b"
    r"|server/manifests|/sysctl\."
)


@hookimpl
def cluster_auditor_deployers() -> Iterator[Deployer]:
    yield Deployer("Ansible file", _find, _read)


def _find(tree: Tree) -> list[str]:
    """Playbooks, roles, and the task files that deploy: no playbook may be seen to reach them."""
    texts = {path: _list_in(tree.workspace, path) for path in tree.files}
    lists = {path: text for path, text in texts.items() if text and not re.search(_TESTS, path)}
    playbooks = {path for path, text in lists.items() if re.search(_PLAY, text)}
    tasks = [path for path in lists if re.search(_TASKS_FOLDER, path)]
    deploying = {path for path in (*playbooks, *tasks) if re.search(_DEPLOYS, lists[path])}
    if not deploying:
        return []
    from auditor.sources.ansible.vendored import Vendored

    vendored = Vendored(tree.workspace)
    if all(map(vendored.holds, deploying)):
        return []
    roles = (path for path in tasks if re.search(_ROLE_ENTRY, path))
    return [path for path in sorted({*playbooks, *deploying, *roles}) if not vendored.holds(path)]


def _list_in(workspace: Workspace, path: str) -> str:
    text = workspace.glance(path) if path.endswith((".yml", ".yaml")) else ""
    return text if re.match(_LIST, text) else ""


def _read(path: str, context: LoadContext) -> Iterable[object]:
    from auditor_plugins.deployers.ansible.reading import read

    return read(path, bool(re.search(_PLAY, context.workspace.read(path).text)), context)
