"""Where network plugins put their CNI binaries and configuration, and which others join them."""

import re
from collections.abc import Iterable, Iterator

from auditor.api import Cluster, Field, Strength, Workload
from auditor.model.cni import PLUGIN_BIN_DIR, PLUGIN_CONF_DIR, AddedPlugin
from auditor.model.releases import Release
from auditor.network.node_agents import node_agents

STOCK_FOLDERS = {PLUGIN_BIN_DIR: "/opt/cni/bin", PLUGIN_CONF_DIR: "/etc/cni/net.d"}
# By the name of its container: the plugin, and the volumes of the two folders in its manifest.
_AGENTS = {
    "calico-node": ("Calico", "cni-bin-dir", "cni-net-dir"),
    "cilium-agent": ("Cilium", "cni-path", "etc-cni-netd"),
    "kube-flannel": ("flannel", "cni-plugin", "cni"),
}
# The same by chart, with the values that name them.
_CHARTS = {
    "cilium": ("Cilium", "cni.binPath", "cni.confPath"),
    "flannel": ("flannel", "flannel.cniBinDir", "flannel.cniConfDir"),
}
_ISTIO = "Istio's CNI plugin"
# A pattern for the name of its image or chart, and what pods do without it.
_ADDED = {
    "Multus": (r"(^|/)(hardened-|rke2-)?multus(-cni)?$", "start without their further networks"),
    _ISTIO: (r"istio[^/]*/(install-)?cni$|^istio-cni$", "bypass the mesh"),
    "Linkerd's CNI plugin": (r"linkerd/cni-plugin$|^linkerd2-cni$", "bypass the mesh"),
}


def folder_facts(cluster: Cluster) -> Iterator[object]:
    for workload in node_agents(cluster):
        yield from _of_agent(workload)
    for release in cluster.unrendered():
        yield from _of_release(release)


def _of_agent(workload: Workload) -> Iterator[object]:
    paths = {each["name"].text: each["hostPath"]["path"] for each in workload.pod_spec["volumes"]}
    for container in workload.containers:
        for name, (pattern, _) in _ADDED.items():
            if re.search(pattern, container.image_name):
                yield _added(name, container.image, filter(None, paths.values()))
        plugin, *volumes = _AGENTS.get(container.name, ("",))
        for setting, volume in zip(STOCK_FOLDERS, volumes, strict=False):
            if (path := paths.get(volume)) and path.text and not path.unresolved:
                yield setting.claim(path.text, path, plugin)


def _added(name: str, at: Field, folders: Iterable[Field] = ()) -> AddedPlugin:
    return AddedPlugin(name, at, _ADDED[name][1], tuple(folders), delegates=name == "Multus")


def _istios_folder(release: Release) -> Iterator[Field]:
    """A platform or a profile brings other defaults."""
    written = release.value("cniConfDir") or release.value("cni", "cniConfDir")
    given = repr([layer.value for layer in release.values])
    if written or not (release.hides_values or re.search(r"'(platform|profile)'", given)):
        yield written or release.chart.with_value(STOCK_FOLDERS[PLUGIN_CONF_DIR])


def _of_release(release: Release) -> Iterator[object]:
    # Istio's chart is plainly called `cni`.
    if release.chart_name == "cni" and "istio" in f"{release.owner.name}{release.namespace}":
        yield _added(_ISTIO, release.chart, _istios_folder(release))
    for name, (pattern, _) in _ADDED.items():
        if re.search(pattern, release.chart_name):
            yield _added(name, release.chart)
    plugin, *keys = _CHARTS.get(release.chart_name, ("",))
    for (setting, stock), key in zip(STOCK_FOLDERS.items(), keys, strict=False):
        written = release.value(*key.split("."))
        if written.unresolved or not release.decides("DaemonSet"):
            continue
        if written.text:
            yield setting.claim(written.text, written, plugin)
        elif not (release.hides_values or release.value("gke", "enabled").value):
            yield setting.claim(stock, release.chart, plugin, Strength.DEFAULT)
