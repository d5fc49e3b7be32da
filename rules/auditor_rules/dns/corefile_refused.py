"""CoreDNS cannot load its Corefile.

New pods exit at once with "Error during parsing". Running ones keep their old configuration, so the
fault may show only at the next restart or upgrade. `proxy` was removed in CoreDNS 1.5.0;
`federation`, and the `upstream` and `resyncperiod` options, in 1.7.0; the `transfer` option in
1.8.0. `forward` takes a Service's name only from 1.14.4. Where no image shows the version, those
are notes. Unpaired braces, a zone defined twice and a misspelt plugin count too.

Replace `proxy` with `forward`, and `transfer` with the plugin of that name. Delete the other three.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.refusals import refusals
from auditor.network.dns.servers import dns_servers


@rule("corefile-refused", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for server in {server.config_map: server for server in dns_servers(cluster)}.values():
        for refusal in refusals(server):
            image = server.container.image if server.container and refusal.by_version else None
            yield Finding(
                f"{server} {'will' if refusal.certain else 'may'} not start: {refusal.cause}",
                at=Label(refusal.at, "refused"),
                related=[Label(image, "the version that runs")] if image else [],
                help=refusal.remedy,
                level=Level.ERROR if refusal.certain else Level.NOTE,
                assumption="" if refusal.certain else "the CoreDNS that runs refuses it",
            )
