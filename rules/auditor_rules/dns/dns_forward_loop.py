"""CoreDNS forwards queries to itself.

With the `loop` plugin it logs "Loop detected" and exits; without, it runs out of memory. The way
back may be a loopback address, the DNS Service's own address, or /etc/resolv.conf. That file leads
back if the DNS pods lack `dnsPolicy: Default`, or if the kubelet copies it from a node that uses
systemd-resolved's stub, 127.0.0.53.

Forward to a real resolver, and set the kubelet's `resolvConf` to /run/systemd/resolve/resolv.conf.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.dns.forwarders import loops


@rule("dns-forward-loop", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for loop in loops(cluster):
        yield Finding(
            f"DNS queries loop: {loop.cause}",
            at=Label(loop.at, "leads back to CoreDNS"),
            related=[Label(*entry) for entry in loop.evidence],
            help=loop.remedy,
            assumption=loop.assumption,
            level=Level.WARNING if loop.assumption else None,
        )
