"""Cilium's options, from its ConfigMap or from the values of a chart that is not rendered."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Cluster, Field, Resource
from auditor.model.releases import Release
from auditor.model.versions import Behaviour
from auditor_plugins.products.cni import versions

# Each key of the ConfigMap, and the value that the chart fills it from.
_VALUES = {
    "auto-direct-node-routes": "autoDirectNodeRoutes",
    "bpf-lb-dsr-dispatch": "loadBalancer.dsrDispatch",
    "bpf-lb-mode": "loadBalancer.mode",
    "bpf-lb-sock-hostns-only": "socketLB.hostNamespaceOnly",
    "cluster-pool-ipv4-cidr": "ipam.operator.clusterPoolIPv4PodCIDRList",
    "cluster-pool-ipv4-mask-size": "ipam.operator.clusterPoolIPv4MaskSize",
    "cluster-pool-ipv6-cidr": "ipam.operator.clusterPoolIPv6PodCIDRList",
    "cluster-pool-ipv6-mask-size": "ipam.operator.clusterPoolIPv6MaskSize",
    "cni-chaining-mode": "cni.chainingMode",
    "cni-exclusive": "cni.exclusive",
    "custom-cni-conf": "cni.customConf",
    "default-lb-service-ipam": "defaultLBServiceIPAM",
    "devices": "devices",
    "egress-masquerade-interfaces": "egressMasqueradeInterfaces",
    "enable-bgp-control-plane": "bgpControlPlane.enabled",
    "enable-bpf-masquerade": "bpf.masquerade",
    "enable-egress-gateway": "egressGateway.enabled",
    "enable-envoy-config": "envoyConfig.enabled",
    "enable-gateway-api": "gatewayAPI.enabled",
    "enable-host-legacy-routing": "bpf.hostLegacyRouting",
    "enable-host-port": "hostPort.enabled",
    "enable-ingress-controller": "ingressController.enabled",
    "enable-ip-masq-agent": "ipMasqAgent.enabled",
    "enable-ipv4": "ipv4.enabled",
    "enable-ipv4-masquerade": "enableIPv4Masquerade",
    "enable-ipv6": "ipv6.enabled",
    "enable-l2-announcements": "l2announcements.enabled",
    "enable-node-port": "nodePort.enabled",
    "enable-policy": "policyEnforcementMode",
    "install-no-conntrack-iptables-rules": "installNoConntrackIptablesRules",
    "ipam": "ipam.mode",
    "ipv4-native-routing-cidr": "ipv4NativeRoutingCIDR",
    "k8s-api-server-urls": "k8s.apiServerURLs",
    "kube-proxy-replacement": "kubeProxyReplacement",
    "mtu": "MTU",
    "native-routing-cidr": "nativeRoutingCIDR",
    "policy-audit-mode": "policyAuditMode",
    "policy-cidr-match-mode": "policyCIDRMatchMode",
    "read-cni-conf": "cni.configMap",
    "routing-mode": "routingMode",
    "tunnel": "tunnel",
    "tunnel-port": "tunnelPort",
    "tunnel-protocol": "tunnelProtocol",
}
_REMOVED = {
    "enable-host-port": versions.HOST_PORT_SWITCH_REMOVED,
    "enable-node-port": versions.NODE_PORT_SWITCH_REMOVED,
}
# The chart always writes this key, so a ConfigMap without it may be an excerpt.
_ALWAYS_WRITTEN = "identity-allocation-mode"
# With these the chart has other defaults.
_PRESETS = ("eni", "azure", "gke", "aksbyocni", "alibabacloud")


class Options(Struct, frozen=True):
    """`at` stands for them all. If they are `whole`, what they leave out has its default."""

    owner: Resource
    at: Field
    whole: bool
    release: Release | None = None

    def __getitem__(self, key: str) -> Field:
        if self.release is None:
            return self.owner.root["data"][key]
        return self.release.value("extraConfig", key) or self.release.value(
            *_VALUES[key].split(".")
        )

    def name(self, key: str) -> str:
        """What the user calls an option."""
        return (
            self.release.name_of(_VALUES[key]).rpartition("operator.")[2] if self.release else key
        )

    def get(self, key: str, default: str) -> Field:
        """Empty if it is not known."""
        written = self[key]
        if written.text or list(written):
            return written.with_value(None) if written.unresolved else written
        return self.at.with_value(default if self.whole else None)

    def chart_has(self, behaviour: Behaviour) -> bool:
        """Not if the version is unknown."""
        version = self.release.chart_version if self.release else None
        return version is not None and behaviour.holds_in(version)

    def is_on(self, key: str) -> bool:
        """Whether it is on, or may be."""
        if key in _REMOVED and self.chart_has(_REMOVED[key]):
            return False
        return self[key].text.lower() not in ("", "false")


def options_in(cluster: Cluster) -> Iterator[Options]:
    has_options = any(map(cluster.config_maps_with, (_ALWAYS_WRITTEN, *_VALUES)))
    for config_map in cluster.named("ConfigMap", "cilium-config") if has_options else ():
        yield Options(config_map, config_map.at, bool(config_map.root["data"][_ALWAYS_WRITTEN]))
    for release in cluster.unrendered("cilium"):
        if release.decides("ConfigMap"):
            yield Options(release.owner, release.chart, _shows_all(release), release)


def _shows_all(release: Release) -> bool:
    preset = any(release.value(name, "enabled").value for name in _PRESETS)
    return bool(release.merged_values) and not (release.hides_values or preset)
