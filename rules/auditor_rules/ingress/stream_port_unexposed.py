"""ingress-nginx forwards a TCP or UDP port that its own Service does not have.

An entry in the `tcp-services` or `udp-services` ConfigMap opens the port only in the controller's
pods. From outside, connections to it time out or are refused, and nothing is logged.

Add the port, with the same protocol, to the controller's Service.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.exposure import unexposed_streams


@rule("stream-port-unexposed", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for unexposed in unexposed_streams(cluster):
        stream, front = unexposed.stream, unexposed.fronts[0]
        port = f"{stream.port.text}/{stream.backend.protocol}"
        yield Finding(
            f"{stream.controller} forwards {port} to `{stream.backend.name.text}`, "
            f"but {front} does not lead to that port",
            at=Label(stream.port, "open only in the controller's pods"),
            related=[Label(each.spec["ports"], f"no {port} here") for each in unexposed.fronts],
            help=f"add {port} to the Service",
            assumption="no other Service leads to the controller",
        )
