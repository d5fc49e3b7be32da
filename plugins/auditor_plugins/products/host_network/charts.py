"""Well-known charts whose pods use the host's network, or call the API server through a proxy."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Field
from auditor.model.nodes import HostPods, OutboundProxy
from auditor.model.releases import Release
from auditor.model.versions import Behaviour
from auditor_plugins.products.host_network import versions


class _Pods(Struct, frozen=True):
    """They use the host's network if the value `on` is true; without one, always.

    They do not if a value in `off` is anything but true. The value `port_key` moves their `port`.
    """

    chart: str
    on: str = ""
    off: tuple[str, ...] = ()
    port_key: str = ""
    port: int = 0
    port_since: Behaviour | None = None


_EXPORTER = "prometheus-node-exporter"
_PODS = (
    _Pods("cert-manager", "webhook.hostNetwork", (), "webhook.securePort", 10250),
    _Pods("cilium", off=("agent",)),
    _Pods("external-secrets", "webhook.hostNetwork", ("webhook.create",), "webhook.port", 10250),
    _Pods("flannel"),
    _Pods("ingress-nginx", "controller.hostNetwork"),
    _Pods("ingress-nginx", "controller.hostPort.enabled"),
    _Pods(
        "kube-prometheus-stack",
        off=("nodeExporter.enabled", f"{_EXPORTER}.hostNetwork", f"{_EXPORTER}.namespaceOverride"),
    ),
    _Pods("kube-vip"),
    _Pods("metallb", off=("speaker.enabled",)),
    _Pods(
        "metrics-server",
        "hostNetwork.enabled",
        port_key="containerPort",
        port=10250,
        port_since=versions.METRICS_SERVER_ON_10250,
    ),
    _Pods(_EXPORTER, off=("hostNetwork",)),
    _Pods("tigera-operator"),
    _Pods("traefik", "hostNetwork"),
)
# Each of their pods calls the API server.
_CONTROLLERS = ("cert-manager", "external-dns", "external-secrets")


def chart_facts(release: Release) -> Iterator[object]:
    if release.hides_values or not release.decides("DaemonSet", "Deployment"):
        return
    for row in (row for row in _PODS if row.chart == release.chart_name):
        yield from _of_row(release, row)
    if release.chart_name in _CONTROLLERS:
        variables = {name: value for name, value, _ in release.texts_in_use()}
        yield from OutboundProxy.told(str(release.owner), variables)


def _of_row(release: Release, row: _Pods) -> Iterator[object]:
    def value(path: str) -> Field:
        return release.value(*path.split("."))

    at = value(row.on) if row.on else release.chart
    if (row.on and at.value is not True) or any(
        value(k).value not in (None, True) for k in row.off
    ):
        return
    version, port = release.chart_version, None
    if row.port and (row.port_since is None or row.port_since.holds_in(version)):
        port = value(row.port_key) or at.with_value(row.port)
    namespace = None if value("namespaceOverride").text else release.namespace
    yield HostPods(release.owner, namespace, at, port, row.port_key)
