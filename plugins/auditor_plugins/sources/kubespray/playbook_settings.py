"""What Ansible takes from outside the inventory: the playbook's folder."""

import re

from auditor.api import Workspace
from auditor.documents.workspace import join
from auditor.sources.ansible.config import upward

_DEFAULTS_ROLE = re.compile(r"""(?m)^[^#\n]*(?:role:|-|\[) *["']?kubespray[-_]defaults\b""")


def playbook_folder(workspace: Workspace, inventory: str) -> str | None:
    """The nearest one with variables. An imported playbook has its own, not its importer's."""
    for top in upward(workspace, inventory):
        below = (join(top, name) for name in workspace.names(top) if not name.startswith("."))
        for near in (top, *filter(workspace.is_folder, below)):
            for folder in (near, join(near, "playbooks")):
                if _has_variables(workspace, folder) and _holds_plays(workspace, folder):
                    return None if folder == inventory else folder
    return None


def _has_variables(workspace: Workspace, folder: str) -> bool:
    return any(workspace.is_folder(join(folder, name)) for name in ("group_vars", "host_vars"))


def _holds_plays(workspace: Workspace, folder: str) -> bool:
    names = (name for name in workspace.names(folder) if name.endswith((".yml", ".yaml")))
    texts = (workspace.glance(join(folder, name)) for name in names)
    return any("hosts:" in text and _DEFAULTS_ROLE.search(text) for text in texts)
