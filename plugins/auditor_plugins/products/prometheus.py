"""The Prometheus operator: monitors, their servers, and what kube-prometheus-stack scrapes."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Resource, hookimpl
from auditor.model.monitors import Monitor, ScrapedPort, Scraper
from auditor.model.proxy import Scrape
from auditor.model.releases import Release
from auditor.network.addressing.flags import METRICS_PORTS

_GROUP = "monitoring.coreos.com"
# What each kind selects, where it lists ports, and how a server's selectors for it begin.
_MONITORS = {
    "ServiceMonitor": ("Service", "endpoints", "serviceMonitor"),
    "PodMonitor": ("Pod", "podMetricsEndpoints", "podMonitor"),
}
_KEYS = {
    "kubeProxy": "kube-proxy",
    "kubeControllerManager": "kube-controller-manager",
    "kubeScheduler": "kube-scheduler",
    "kubeEtcd": "etcd",
}


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Monitor | Scraper | Scrape]:
    for release in cluster.unrendered("kube-prometheus-stack"):
        yield from _scrapes(release)
    servers = [*cluster.of_kind("Prometheus", _GROUP), *cluster.of_kind("PrometheusAgent", _GROUP)]
    for kind, (selects, section, prefix) in _MONITORS.items():
        for found in cluster.of_kind(kind, _GROUP):
            ports = (_port(endpoint, selects) for endpoint in found.spec[section])
            yield Monitor(
                found,
                selects,
                found.spec["selector"],
                _namespaces(found),
                found.spec["namespaceSelector"],
                tuple(filter(None, ports)),
            )
        for server in servers:
            spec = server.spec
            yield Scraper(
                server, kind, spec[f"{prefix}Selector"], spec[f"{prefix}NamespaceSelector"]
            )


def _namespaces(monitor: Resource) -> tuple[str | None, ...]:
    selector = monitor.spec["namespaceSelector"]
    if selector["any"].value not in (None, False):
        return (None,)
    listed = tuple(None if name.unresolved else name.text for name in selector["matchNames"])
    return listed or (monitor.namespace,)


def _port(endpoint: Field, selects: str) -> ScrapedPort | None:
    """`port` is always a name, and beats the others."""
    if endpoint["port"].text:
        return ScrapedPort(endpoint["port"], on_pod=selects == "Pod", by_number=False)
    written = endpoint["portNumber"] or endpoint["targetPort"]
    if written.text in ("", "0"):
        return None
    return ScrapedPort(written, on_pod=True, by_number=written.integer is not None)


def _scrapes(release: Release) -> Iterator[Scrape]:
    """Each is on by default, which counts only if no values come from elsewhere."""
    defaults_hold = not release.hides_values
    for key, component in _KEYS.items():
        enabled = release.value(key, "enabled")
        others = (
            release.value("kubernetesServiceMonitors", "enabled"),
            release.value(key, "serviceMonitor", "enabled"),
        )
        is_on = enabled.value is True or (defaults_hold and not enabled)
        if is_on and all(switch.value in (None, True) for switch in others):
            port = release.value(key, "service", "targetPort").integer or METRICS_PORTS[component]
            yield Scrape(component, port, enabled or release.chart, str(release.owner))
