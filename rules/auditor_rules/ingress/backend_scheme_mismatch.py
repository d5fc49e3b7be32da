"""ingress-nginx speaks plain HTTP to a port that serves TLS, or the other way round.

It goes by its `backend-protocol` annotation alone, whatever the port's name or number. The pods are
ready, but requests get 502, or 400 with "The plain HTTP request was sent to HTTPS port". What the
port serves is read from the `scheme` of the probes that use it.

Set `nginx.ingress.kubernetes.io/backend-protocol` to match, or name another port of the Service.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.mixups.schemes import PROTOCOL_ANNOTATION, scheme_mismatches


@rule("backend-scheme-mismatch", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for found in scheme_mismatches(cluster):
        scheme = "HTTPS" if found.expects_tls else "HTTP"
        yield Finding(
            str(found),
            at=Label(found.at, f"not reached over {scheme}"),
            related=[
                Label(found.probe, f"the port is probed over {scheme}"),
                Label(found.path.route.resource.at, "its annotations decide"),
            ],
            help=f"set the annotation `{PROTOCOL_ANNOTATION}: {scheme}`",
            assumption="ingress-nginx serves it, and the port speaks only what its probes do",
        )
