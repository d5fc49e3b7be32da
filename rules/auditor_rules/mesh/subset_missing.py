"""A VirtualService sends requests to a subset that no DestinationRule defines.

Both are accepted. Requests for the subset get 503, with the flag `NC` in the proxy's access log.

Add the subset to the DestinationRule of that host, or correct its name. A short `host` in a
DestinationRule means a Service of the rule's own namespace. Where the input has no DestinationRule
and the Service is kept elsewhere, the subset is listed as not checked.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Unknown, rule
from auditor.network.routing.subsets import NoSubset, subset_paths
from auditor_rules.phrases import listing


@rule("subset-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for found in subset_paths(cluster):
        route, name, verdict = found.path.route, found.name, found.verdict
        if isinstance(verdict, Unknown):
            yield NotChecked(
                route.resource.id, f"subset `{name.text}` of {route}", verdict.gap, name
            )
        elif isinstance(verdict, NoSubset):
            proven = bool(verdict.defined) or cluster.complete
            names = listing(f"`{each.text}`" for each in verdict.defined)
            yield Finding(
                f"{route} sends requests to subset `{name.text}` of {found.service}, "
                "which no DestinationRule defines",
                at=Label(name, "no such subset"),
                related=[Label(each, "this one is defined") for each in verdict.defined[:4]],
                help=f"define it, or use one of {names}" if names else "add a DestinationRule",
                level=Level.ERROR if proven else Level.WARNING,
                assumption="" if proven else "nothing outside these files defines the subset",
            )
