"""An Ingress names a TLS Secret that does not exist, while one of almost that name goes unused.

The controller serves its own self-signed certificate, and browsers refuse the site. A Secret that
is merely absent is not reported, since most are kept out of the repository.

Make `secretName` the name of the Secret, or the `secretName` of the Certificate.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing import missed_secrets


@rule("tls-secret-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in missed_secrets(cluster):
        yield Finding(
            f"{found.route} has no certificate: there is no Secret `{found.name.text}`",
            at=Label(found.name, "no such Secret"),
            related=[Label(found.similar, f"no Ingress uses this {found.maker.kind}")],
            help=f"did you mean `{found.similar.text}`?",
            assumption="nothing outside these files creates the Secret",
        )
