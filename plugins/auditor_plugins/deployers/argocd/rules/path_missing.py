"""An Argo CD Application names a folder or values file that this repository does not have.

Argo CD shows a `ComparisonError`, and syncs nothing. What it applied earlier stays, and takes no
more changes.

Correct the path, or remove the Application. For a values file that only some Applications have, set
`ignoreMissingValueFiles`.

It is a warning if the Application is itself deployed from the repository and follows the main
branch, and otherwise a note. It is a note too for an ApplicationSet that waits for clusters with
some label. A path that is one typo away from another is an `unreadable-input` error instead.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, Resource, Unseen, rule
from auditor.sources.paths import MissingPath
from auditor_plugins.deployers.argocd.model import GROUP, is_deployed


@rule("argocd-path-missing", level=Level.ERROR, family="gitops")
def check(cluster: Cluster) -> Iterator[Finding]:
    for missing in cluster.facts(MissingPath):
        if (owner := missing.owner).group == GROUP:
            is_live = is_deployed(cluster, owner) and not _is_opt_in(owner)
            yield Finding(
                f"Argo CD cannot sync {owner}: {missing.path} is not in the repository",
                at=Label(missing.at, "does not exist"),
                help="correct the path, or remove it",
                unless=[Unseen("has the path", expected=is_live and missing.on_main_branch)],
            )


def _is_opt_in(owner: Resource) -> bool:
    """It makes no Application until a cluster has the label, which no file shows."""
    generators = list(owner.spec["generators"])
    parts = ([each, *each["matrix"]["generators"]] for each in generators)
    return bool(generators) and all(
        any(part["clusters"]["selector"].value for part in own) for own in parts
    )
