"""A Talos machine configuration, or patches to one."""

from collections.abc import Iterator, Sequence

from auditor.api import Field, LoadContext, settings
from auditor.documents.derived import combine, merge
from auditor.documents.fields import descend
from auditor.documents.workspace import join, parent
from auditor.model.addressing import NODE_PREFIXES, Use
from auditor.model.cluster import grouped
from auditor.model.nodes import EXCLUDED, NodeGroup
from auditor.network.addressing.component_files import ConfigFile, kubelet_claims, proxy_claims
from auditor.network.addressing.flags import Flags, flag_values
from auditor.network.addressing.reading import domain_claims, host_address, number_in, range_facts
from auditor.sources.installers import brought_by, unread_settings
from auditor_plugins.sources.distributions.files import read
from auditor_plugins.sources.distributions.talos_hosts import host_facts

# Each component's section in `cluster`, and the document that newer releases give it.
_COMPONENTS = {
    "kube-apiserver": ("apiServer", "KubeAPIServerConfig"),
    "kube-controller-manager": ("controllerManager", "KubeControllerManagerConfig"),
    "kube-scheduler": ("scheduler", "KubeSchedulerConfig"),
    "etcd": ("etcd", "etcd"),
}
_UNREAD_KINDS = (
    "KubeExternalManifestConfig",
    "KubeInlineManifestConfig",
    "KubeSpanConfig",
    "NetworkDefaultActionConfig",
    "NetworkRuleConfig",
)


class Machine:
    """Documents in the order in which they are applied. The main one has no kind."""

    def __init__(self, documents: Sequence[Field]) -> None:
        self.documents = [each for each in documents if isinstance(each.value, dict)]
        self._by_kind = grouped(self.documents, lambda each: each["kind"].text)

    def __getitem__(self, kind: str) -> Field:
        return _undeleted(self.as_written(kind))

    def as_written(self, kind: str) -> Field:
        """Merged, but with each `$patch: delete` still in its place."""
        layers = self._by_kind.get(kind)
        return merge(layers) if layers else self.documents[0].with_value(None)

    def deletes(self, kind: str) -> bool:
        return kind in self._by_kind and not self[kind]

    def listed(self, *path: str) -> Iterator[Field]:
        """A patch adds to a list, rather than replace it; but for the two lists of ranges."""
        return (item for root in self.documents for item in descend(root, path))


def _undeleted(field: Field) -> Field:
    if field["$patch"].text == "delete":
        return field.with_value(None)
    if "$patch" not in repr(field.value) or not isinstance(field.value, dict):
        return field
    return combine({key: _undeleted(child) for key, child in field.items()}, field)


def load(path: str, context: LoadContext) -> Iterator[object]:
    machine = Machine((yield from read(path, context.workspace)))
    if machine.documents:
        yield from cluster_facts(machine, path)
        yield from node_facts(machine, path)
        has_workers = context.workspace.is_file(join(parent(path), "worker.yaml"))
        yield from _node_groups(machine, has_workers)
        # Only a whole configuration shows what no patch switches off.
        endpoint = machine[""]["cluster"]["controlPlane"]["endpoint"]
        if endpoint and machine[""]["version"]:
            yield from addons(machine, endpoint)


def _node_groups(machine: Machine, has_workers: bool) -> Iterator[NodeGroup]:
    """A control plane that takes no ordinary pods shows that there are workers too."""
    root, node = machine[""], machine["KubeNodeConfig"]
    role, label = root["machine"]["type"].text, (node["labels"] or root["machine"]["nodeLabels"])
    if role in ("controlplane", "init") and label[EXCLUDED].value is not None:
        yield NodeGroup("the control plane", label[EXCLUDED].key)
        runs_pods = not node["taints"] if node else _runs_pods(root["cluster"])
        if has_workers or not runs_pods:
            yield NodeGroup("the workers")
    elif role == "worker" or (role and root["version"]) or touches_labels(machine.documents):
        yield NodeGroup("other nodes")


def _runs_pods(holder: Field) -> bool:
    return any(holder[f"allowSchedulingOn{n}"].value is True for n in ("ControlPlanes", "Masters"))


def touches_labels(patches: Sequence[Field]) -> bool:
    """Whether a patch may take the label away that keeps a node from load balancers."""
    return any(
        "nodeLabels" in dict(patch["machine"].items()) or patch["kind"].text == "KubeNodeConfig"
        for patch in patches
    )


def cluster_facts(machine: Machine, source: str) -> Iterator[object]:
    cluster = machine[""]["cluster"]
    yield from _network(machine["KubeNetworkConfig"] or cluster["network"], source)
    for component, (key, kind) in _COMPONENTS.items():
        flags = flag_values((machine[kind] or cluster[key])["extraArgs"])
        yield from Flags(component, flags, source).facts()
    yield from _proxy(machine["KubeProxyConfig"], cluster["proxy"], source)
    yield from host_facts(machine.as_written(""))
    kubespan = machine[""]["machine"]["network"]["kubespan"]
    unread = [
        cluster["inlineManifests"],
        cluster["extraManifests"],
        cluster["network"]["cni"]["urls"],
    ]
    unread += [kubespan] * (kubespan["enabled"].value is True)
    unread += (
        combine({kind: machine[kind]["kind"]}, machine[kind])[kind] for kind in _UNREAD_KINDS
    )
    yield from unread_settings("Talos", unread)


def _network(network: Field, source: str) -> Iterator[object]:
    for key, use in (("podSubnets", Use.PODS), ("serviceSubnets", Use.SERVICES)):
        yield from range_facts(use, network[key], key, source)
    yield from domain_claims(network["dnsDomain"], "dnsDomain")
    for family, setting in NODE_PREFIXES.items():
        key = f"nodeCIDRMaskSizeIPv{family}"
        if length := number_in(network[key]):
            yield setting.claim(length, network[key], key)


def _proxy(document: Field, section: Field, source: str) -> Iterator[object]:
    """Given the document, kube-proxy runs from a file, which wins over its flags."""
    if document["enabled"].value is False:
        yield settings.PROXY_MODE.claim("none", document["enabled"], "KubeProxyConfig")
    elif section["disabled"].value is True:
        yield settings.PROXY_MODE.claim("none", section["disabled"], "proxy.disabled")
    elif document:
        parts = {"mode": document["mode"], **dict(document["config"].items())}
        yield from proxy_claims(ConfigFile(combine(parts, document), source, partial=True))
    else:
        flags = {"proxy-mode": section["mode"]} | flag_values(section["extraArgs"])
        yield from Flags("kube-proxy", flags, source).facts()


def node_facts(machine: Machine, source: str) -> Iterator[object]:
    kubelet = machine["KubeletConfig"] or machine[""]["machine"]["kubelet"]
    yield from Flags("kubelet", flag_values(kubelet["extraArgs"]), source).facts()
    file = kubelet["config"] or kubelet["extraConfig"]
    yield from kubelet_claims(ConfigFile(file, source, partial=True))
    servers = (*machine.listed("machine", "kubelet", "clusterDNS"), *machine.listed("clusterDNS"))
    if servers and kubelet["clusterDNS"] and not file["clusterDNS"]:
        yield settings.CLUSTER_DNS.claim(servers, kubelet["clusterDNS"], "clusterDNS")
    vips = [link["vip"]["ip"] for link in machine.listed("machine", "network", "interfaces")]
    vips += (each["name"] for each in machine.documents if each["kind"].text == "Layer2VIPConfig")
    for vip in vips:
        yield from host_address(vip, "Talos's vip", source, floating=True)


def runs_flannel(machine: Machine) -> bool:
    chosen = machine[""]["cluster"]["network"]["cni"]["name"].text
    return chosen in ("", "flannel") and not machine.deletes("KubeFlannelCNIConfig")


def addons(machine: Machine, at: Field) -> Iterator[object]:
    off = set() if runs_flannel(machine) else {"flannel"}
    is_disabled = machine[""]["cluster"]["coreDNS"]["disabled"].value is True
    if is_disabled or machine["KubeCoreDNSConfig"]["enabled"].value is False:
        off.add("coredns")
    yield from brought_by("Talos", at, off)
