"""An Ingress lists one host under `tls` and routes another.

The routed host gets the controller's default certificate, so browsers warn and clients refuse to
connect. cert-manager requests a certificate for the listed host, which nothing serves.

Make `tls[].hosts` equal to the rules' `host`. A wildcard covers one label: `*.example.com` covers
neither `example.com` nor `a.b.example.com`. It is an error when the two are almost the same.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.tls_hosts import stray_tls_hosts


@rule("tls-host-mismatch", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for stray in stray_tls_hosts(cluster):
        listed, routed = stray.listed.text, stray.uncovered.text
        yield Finding(
            f"{stray.route} has a certificate for `{listed}`, but routes `{routed}`",
            at=Label(stray.listed, "no rule has this host"),
            related=[Label(stray.uncovered, "no `tls` entry has this host")],
            help="use the same host in both places",
            level=Level.ERROR if stray.near_miss else Level.WARNING,
            assumption="" if stray.near_miss else f"no certificate is also valid for {routed}",
        )
