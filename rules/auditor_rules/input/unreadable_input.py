"""A manifest, template, kustomization or inventory file cannot be read.

The tool that applies it will stop at the same place. What the file would have defined counts as
unknown, so it causes no further findings; other documents in the file are still audited.

Mend the line. A file that is not meant to be applied can be listed under `exclude`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.gaps import Unreadable


@rule("unreadable-input", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for broken in cluster.facts(Unreadable):
        yield Finding(broken.message, at=Label(broken.at), help=broken.help)
