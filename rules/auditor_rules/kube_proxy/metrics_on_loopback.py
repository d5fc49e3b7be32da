"""A cluster component is scraped on the nodes' addresses, but listens only on loopback.

Prometheus shows every target as down with "connection refused", and alerts such as KubeProxyDown
fire on a healthy cluster. kube-proxy listens on 127.0.0.1:10249 by default, and kubeadm does the
same with the controller manager, the scheduler and etcd's metrics.

Bind it to `0.0.0.0` or the node's address, and keep the port closed to outsiders. Or stop scraping
it.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Breaks, Cluster, Finding, Label, Level, Stage, Strength, rule
from auditor.model.addresses import parse_address
from auditor.model.cluster import grouped
from auditor.model.monitors import Monitor
from auditor.model.proxy import MetricsAddress, Scrape
from auditor.network.addressing.flags import METRICS_PORTS
from auditor.network.node_agents import proxy_removal

# The labels by which kubeadm, and most installers after it, mark these pods.
_LABEL_KEYS = ("k8s-app", "component")


@rule("metrics-on-loopback", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    hidden = {
        component: address
        for component, own in grouped(cluster.facts(MetricsAddress), lambda a: a.component).items()
        if (address := _only_on_loopback(own))
    }
    if proxy_removal(cluster):
        hidden.pop("kube-proxy", None)
    if not hidden:
        return
    failing = (
        scrape
        for scrape in (*_by_services(cluster), *_by_monitors(cluster), *cluster.facts(Scrape))
        if scrape.component in hidden and hidden[scrape.component].port == scrape.port
    )
    for component, scrapes in grouped(failing, lambda scrape: scrape.component).items():
        address, scrape = hidden[component], scrapes[0]
        default = ", by default" if address.strength is Strength.DEFAULT else ""
        yield Finding(
            f"{scrape.by} cannot reach port {address.port} of {address.component},"
            f" which listens only on {address.host} ({address.by}{default})",
            at=Label(address.at, f"{address.component} stays on loopback"),
            related=[Label(scrape.at, "connects to the nodes' addresses")],
            help=f"set {address.by} to listen on 0.0.0.0, or stop scraping {address.component}",
            unless=[Assumes("nothing on the nodes changes that address or relays the port")],
            breaks=[Breaks(each.through, Stage.POD_PORT) for each in scrapes if each.through],
        )


def _only_on_loopback(addresses: list[MetricsAddress]) -> MetricsAddress | None:
    strongest = max(address.strength for address in addresses)
    current = [address for address in addresses if address.strength == strongest]
    return current[0] if all(_is_loopback(address.host) for address in current) else None


def _is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host == "localhost"


def _by_services(cluster: Cluster) -> Iterator[Scrape]:
    by_port = {port: component for component, port in METRICS_PORTS.items()}
    for service in cluster.services:
        if service.namespace not in ("kube-system", None) or service.type == "ExternalName":
            continue
        selected = [service.selector[key].text for key in _LABEL_KEYS if key in service.selector]
        for port in service.ports:
            number = port.target.integer or 0
            # Without a selector, its Endpoints list the nodes by hand.
            for component in selected if service.selector else [by_port.get(number, "")]:
                yield Scrape(component, number, port.target, str(service), port)


def _by_monitors(cluster: Cluster) -> Iterator[Scrape]:
    for monitor in (each for each in cluster.facts(Monitor) if each.selects == "Pod"):
        labels = monitor.selector["matchLabels"]
        for label in (labels[key] for key in _LABEL_KEYS):
            if label.text in METRICS_PORTS:
                yield Scrape(label.text, METRICS_PORTS[label.text], label, str(monitor))
