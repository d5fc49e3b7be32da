"""A host's name in the inventory cannot be the name of a node.

kubespray stops unless each name is made of lower-case letters, digits, `-` and `.`.

Rename the host, and keep the name by which it is reached in `ansible_host`.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor_plugins.sources.kubespray.review import reviews

_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")


@rule("kubespray-host-name-invalid", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        invalid = [
            h
            for h in review.inventory.machines
            if not all(map(_LABEL.fullmatch, h.name.split(".")))
        ]
        if invalid and review.inventory.asserts:
            first, *others = invalid
            more = f", and on {len(others)} more" if others else ""
            yield Finding(
                f"kubespray stops on the host name `{first.name}`{more}",
                at=Label(first.at, "only lower-case letters, digits, `-` and `.` are allowed"),
                related=[Label(host.at, "also invalid") for host in others[:3]],
                help="rename it, and give the old name as `ansible_host`",
            )
