"""An ignore comment, annotation or config entry hides nothing.

Its finding is gone, or it stands on the wrong line, or it names no rule. Left in place, it would
hide the next fault there. A comment counts on the blamed line and in the comment lines right above.

Remove it, or move it to the line that the finding blames. An ignore is judged only in a run that
could have used it: with its rule selected, and without `--cluster`.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.findings.finding import UnusedIgnore


@rule("unused-ignore", level=Level.NOTE)
def check(cluster: Cluster) -> Iterator[Finding]:
    for ignore in cluster.facts(UnusedIgnore):
        yield Finding(
            f"the ignore of `{ignore.name}` hides nothing: {ignore.cause}",
            at=Label(ignore.at),
            help="remove it, or move it to the blamed line",
        )
