"""An Ingress just misses its TLS Secret: that is named slightly otherwise, or is elsewhere.

The controller serves its own self-signed certificate, and browsers refuse the site. An Ingress can
use only Secrets of its own namespace. A Secret that is merely absent is not reported, since most
are kept out of the repository.

Make `secretName` the name of the Secret, or the `secretName` of the Certificate, and keep them in
one namespace.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.certificates import missed_secrets


@rule("tls-secret-missing", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in missed_secrets(cluster):
        name, maker, meant = found.name.text, found.similar.maker, found.similar.name
        cause, remedy = f"there is no Secret `{name}`", f"did you mean `{meant.text}`?"
        if meant.text == name:
            cause = f"Secret `{name}` is in namespace {maker.namespace}"
            remedy = f"create the {maker.kind} in namespace {found.route.resource.namespace}"
        yield Finding(
            f"{found.route} has no certificate: {cause}",
            at=Label(found.name, "no such Secret in this namespace"),
            related=[Label(meant, f"there is {maker}")]
            + ([Label(maker.metadata["namespace"], "it is here")] if meant.text == name else []),
            help=remedy,
            assumption="nothing outside these files creates the Secret",
        )
