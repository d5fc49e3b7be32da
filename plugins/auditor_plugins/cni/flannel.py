"""flannel, alone or as the overlay of Canal."""

from collections.abc import Iterator

from auditor.api import (
    Cluster,
    Container,
    Field,
    InputError,
    Unreadable,
    Version,
    parse_embedded,
    parse_network,
    settings,
)
from auditor_plugins.cni.calico import runs_calico

_FALSE = ("false", "f", "0")


def claims(cluster: Cluster) -> Iterator[object]:
    in_nftables = None
    for config_map in cluster.of_kind("ConfigMap"):
        entry = config_map.root["data"]["net-conf.json"]
        if not entry.text:
            continue
        try:
            config = parse_embedded(entry)
        except InputError as error:
            if not entry.unresolved:
                yield Unreadable(error.message, Field.at(error.location, "net-conf.json"))
            continue
        networks = (parse_network(config[key].text) for key in ("Network", "IPv6Network"))
        if ranges := tuple(filter(None, networks)):
            at = config["Network"] or config["IPv6Network"]
            yield settings.POD_RANGES.claim(ranges, at, "flannel's Network")
        if config["EnableNFTables"].value is True:
            in_nftables = config["EnableNFTables"]
    for workload in cluster.workloads:
        for container in filter(_is_flanneld, workload.containers):
            name = "canal" if runs_calico(workload) else "flannel"
            yield settings.NETWORK_PLUGIN.claim(name, container.image, "its image")
            yield _accepts(container, in_nftables)


def _is_flanneld(container: Container) -> bool:
    image = container.image_name.rpartition("/")[2]
    installs_only = container.init or "install-cni" in container.name or "cni-plugin" in image
    return "flannel" in image and not installs_only


def _accepts(container: Container, in_nftables: Field | None) -> object:
    def nothing(at: Field, by: str) -> object:
        return settings.FORWARD_ACCEPTS.claim(settings.Accepts.NOTHING, at, by)

    switch = container.flag("iptables-forward-rules", switch=True)
    switch = switch or container.env("FLANNELD_IPTABLES_FORWARD_RULES")
    version = Version.parse(container.image_tag)
    if switch and switch.text.lower() in _FALSE:
        return nothing(switch, "flannel's `--iptables-forward-rules=false`")
    if version and not version.at_least(0, 9, 1):
        return nothing(container.image, f"flannel {version}, which predates its accept rules,")
    if in_nftables and (version is None or version.at_least(0, 25)):
        return nothing(in_nftables, "flannel's rules in a table of their own (`EnableNFTables`)")
    return settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_RANGE, container.image, "flannel")
