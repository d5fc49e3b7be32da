"""Whether MetalLB is installed: where, at which version, with which speakers and BGP mode."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import (
    BalancerInstance,
    Claim,
    Cluster,
    Container,
    Field,
    Resource,
    Speaker,
    Strength,
    Version,
    Workload,
    per_cluster,
    settings,
)
from auditor.model.invocation import Invocation
from auditor.model.releases import Release
from auditor.network.load_balancer.reading import has_all_values, stock_daemon
from auditor_plugins.products.metallb.balancer import METALLB
from auditor_plugins.products.metallb.versions import (
    CHART_RUNS_FRR,
    CHART_RUNS_FRR_K8S,
    LAST_TO_READ_ADDRESS_POOL,
    LAST_TO_READ_CONFIG_MAP,
)

_CONTROL_PLANE = [
    {"key": f"node-role.kubernetes.io/{role}", "operator": "Exists", "effect": "NoSchedule"}
    for role in ("master", "control-plane")
]
_UPSTREAM = "/metallb/metallb"
_IMAGE = re.compile(r"metallb[/-](controller|speaker)$")


def installations(cluster: Cluster) -> Iterator[object]:
    yield from _versions(cluster)
    classes = [
        (container.image, cluster.invocation(workload, container).flag("lb-class"))
        for workload, container in components(cluster, "controller")
        or components(cluster, "speaker")
    ]
    classes = classes or [
        *((release.chart, release.value("loadBalancerClass")) for release in releases(cluster)),
        *((item.at, item.spec["loadBalancerClass"]) for item in operator_resources(cluster)),
        *((at, None) for at, _ in remote_bases(cluster)),
    ]
    for at, served in classes:
        name = served.text if served else ""
        yield BalancerInstance(
            METALLB, at, service_class=name, installed=True, class_at=served or None
        )
    if not classes:
        for item in (*pool_resources(cluster), *legacy_config_maps(cluster))[:1]:
            yield BalancerInstance(METALLB, item.at)
        yield from _implied_version(cluster)


def _implied_version(cluster: Cluster) -> Iterator[Claim[Version]]:
    """Where nothing installs MetalLB, the last release that reads the pools as they are written."""
    if cluster.claims(settings.METALLB_VERSION) or resources(cluster, "IPAddressPool"):
        return
    forms = (
        (resources(cluster, "AddressPool"), LAST_TO_READ_ADDRESS_POOL),
        (legacy_config_maps(cluster), LAST_TO_READ_CONFIG_MAP),
    )
    for pools, version in forms:
        if pools:
            by = f"its pools in {pools[0]}"
            yield settings.METALLB_VERSION.claim(version, pools[0].at, by, Strength.DEFAULT)
            return


def known_version(cluster: Cluster) -> Claim[Version] | None:
    """The version as the finished model will have it."""
    claims = [*cluster.claims(settings.METALLB_VERSION), *_versions(cluster)]
    return max(claims, key=lambda claim: claim.strength, default=None)


def resources(cluster: Cluster, *kinds: str) -> list[Resource]:
    return [item for kind in kinds for item in cluster.of_kind(kind, "metallb.io")]


def pool_resources(cluster: Cluster) -> list[Resource]:
    return resources(cluster, "IPAddressPool", "AddressPool")


def operator_resources(cluster: Cluster) -> list[Resource]:
    return resources(cluster, "MetalLB")


@per_cluster
def legacy_config_maps(cluster: Cluster) -> list[Resource]:
    return [
        config_map
        for config_map in cluster.config_maps_with("config")
        if re.search(r"""\baddress-pools["']?:""", config_map.root["data"]["config"].text)
    ]


def components(cluster: Cluster, role: str) -> list[tuple[Workload, Container]]:
    """The containers that run the `controller` or the `speaker`."""
    return [found for found in _components(cluster) if found[1].image_name.endswith(role)]


@per_cluster
def _components(cluster: Cluster) -> list[tuple[Workload, Container]]:
    return [
        (workload, container)
        for workload, container in cluster.running("metallb")
        if not container.init and _IMAGE.search(container.image_name)
    ]


def releases(cluster: Cluster) -> list[Release]:
    return cluster.releases("metallb")


def homes(cluster: Cluster) -> dict[str | None, Field]:
    """The namespaces in which MetalLB runs, each with the line that shows it."""
    running = {w.namespace: w.resource.metadata["namespace"] for w, _ in _components(cluster)}
    operated = {item.namespace: item.at for item in operator_resources(cluster)}
    return running or operated | {found.namespace: found.chart for found in releases(cluster)}


def _versions(cluster: Cluster) -> Iterator[Claim[Version]]:
    for _, container in _components(cluster):
        if found := container.version:
            yield settings.METALLB_VERSION.claim(found, container.image, "its image")
    for release in releases(cluster):
        found = release.chart_version
        # The project's own chart is numbered like MetalLB; Bitnami's is not.
        if found and found.major == 0:
            yield settings.METALLB_VERSION.claim(found, release.version, "its chart")
    for at, version in remote_bases(cluster):
        if version:
            yield settings.METALLB_VERSION.claim(version, at, "its remote base")


def remote_bases(cluster: Cluster) -> Iterator[tuple[Field, Version | None]]:
    for gap in cluster.gaps:
        if gap.at is not None and gap.subject.startswith("Remote/") and _UPSTREAM in gap.subject:
            tag = re.search(r"[/=](v0\.\d+\.\d+)", gap.subject)
            yield gap.at, Version.parse(tag[1]) if tag else None


def speakers(cluster: Cluster) -> Iterator[Speaker]:
    running = [_running(cluster.invocation(*found)) for found in components(cluster, "speaker")]
    yield from running
    if not running:
        yield from (_released(r) for r in releases(cluster) if has_all_values(cluster, r))
        yield from map(_operated, operator_resources(cluster))


def _running(started: Invocation) -> Speaker:
    gossips = started.env("METALLB_ML_BIND_ADDR") is not None
    served = started.flag("lb-class")
    return Speaker(
        METALLB,
        started.container.image,
        started.workload,
        ignores_exclusion=started.may_be_on("ignore-exclude-lb"),
        # An abridged manifest says nothing about memberlist.
        elect_among_themselves=gossips or started.env("METALLB_HOST") is None,
        service_class=served.text if served else "",
    )


def _released(release: Release) -> Speaker:
    def value(*path: str) -> Field:
        return release.value("speaker", *path)

    if value("enabled").value is False:
        return Speaker(METALLB, value("enabled"), None)
    placement = {key: value(key) for key in ("nodeSelector", "affinity", "tolerations")}
    stock = [] if value("tolerateMaster").value is False else _CONTROL_PLANE
    flags = " ".join(value("extraArgs").texts + value("args").texts)
    return Speaker(
        METALLB,
        release.chart,
        stock_daemon("speaker", release.chart, placement, stock),
        bool(value("ignoreExcludeLB").value) or "ignore-exclude-lb" in flags,
        elect_among_themselves=value("memberlist", "enabled").value is not False,
    )


def _operated(resource: Resource) -> Speaker:
    spec = resource.spec
    placement = {
        "nodeSelector": spec["nodeSelector"],
        "affinity": spec["speakerConfig"]["affinity"],
        "tolerations": spec["speakerTolerations"],
    }
    return Speaker(
        METALLB, resource.at, stock_daemon("speaker", resource.at, placement, _CONTROL_PLANE)
    )


class BgpMode(Struct, frozen=True):
    frr: bool
    at: Field


def bgp_mode(cluster: Cluster) -> BgpMode | None:
    """`None` if the input does not show it."""
    if running := [*components(cluster, "controller"), *components(cluster, "speaker")]:
        started = [cluster.invocation(*each) for each in running]
        for each in started:
            if (chosen := each.env("METALLB_BGP_TYPE")) is not None:
                known = chosen.text in ("native", "frr", "frr-k8s")
                return BgpMode(chosen.text != "native", chosen) if known else None
        hidden = any(each.unseen_sources for each in started)
        return None if hidden else BgpMode(False, running[0][1].image)
    for release in releases(cluster):
        return _of_release(release) if has_all_values(cluster, release) else None
    for at, _ in remote_bases(cluster):
        if "native" in at.text or "frr" in at.text:
            return BgpMode("frr" in at.text, at)
    return None


def _of_release(release: Release) -> BgpMode | None:
    frr, daemon = release.value("speaker", "frr", "enabled"), release.value("frrk8s", "enabled")
    switches = frr, daemon, release.value("frrk8s", "external")
    if chosen := next((switch for switch in switches if switch.value is True), None):
        return BgpMode(True, chosen)
    version = release.chart_version
    if version is None or version.major or not CHART_RUNS_FRR.holds_in(version):
        return None
    usual = daemon if CHART_RUNS_FRR_K8S.holds_in(version) else frr
    return BgpMode(False, usual) if usual.value is False else BgpMode(True, release.chart)
