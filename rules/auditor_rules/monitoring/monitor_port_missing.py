"""A ServiceMonitor or PodMonitor names a port that nothing it selects has.

Prometheus drops every target that it discovers for that endpoint. Nothing is shown as down; the
metrics are just absent.

Set a ServiceMonitor's `port` to the name of a Service port, never its number. For its `targetPort`,
or a PodMonitor's `port` or `portNumber`, declare the port on the container.

Where another endpoint of the monitor works, and no port is named almost so, it is a note.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, NotChecked, Service, rule
from auditor.network.routing.scraping import dead_endpoints
from auditor_rules.phrases import listing
from auditor_rules.route_phrases import replacing


@rule("monitor-port-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for dead in dead_endpoints(cluster):
        port, meant, first = dead.port, dead.meant, dead.targets[0]
        if dead.gap:
            what = f"port `{port.at.text}` of {dead.monitor}"
            yield NotChecked(dead.monitor.resource.id, what, dead.gap, port.at)
            continue
        noun = "container port" if port.on_pod else "port"
        named = port.at.text if port.by_number else f"named `{port.at.text}`"
        related = [Label(each, f"there is `{each.text}`") for each in dead.offered[:4]]
        ports = first.spec["ports"] if isinstance(first, Service) else first.pod_spec["containers"]
        remedy = f"use one of {listing(f'`{each.text}`' for each in dead.offered)}"
        if not dead.offered:
            remedy = (
                "declare the port on the container" if port.on_pod else "name the Service's port"
            )
        yield Finding(
            f"{dead.monitor} finds no {noun} {named} on {listing(dead.targets)}",
            at=Label(port.at, "nothing is scraped here"),
            related=related or [Label(ports, "none of these will do")],
            help=f"use `{meant.text}`" if meant else remedy,
            level=Level.NOTE if dead.spare else Level.ERROR,
            fix=replacing(port.at, meant.text) if meant else None,
        )
