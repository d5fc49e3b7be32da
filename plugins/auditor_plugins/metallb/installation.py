"""Whether MetalLB is installed, and at which version."""

import re
from collections.abc import Iterator

from auditor.api import Balancer, Claim, Cluster, Field, Release, Resource, Version, settings

NAME = "MetalLB"
_UPSTREAM = "/metallb/metallb"
_IMAGE = re.compile(r"metallb[/-](controller|speaker)$")


def installation(cluster: Cluster) -> Iterator[object]:
    yield from _image_versions(cluster)
    yield from _release_versions(cluster)
    running = [
        Balancer(NAME, container.image, service_class=flag.text if flag else "")
        for workload in cluster.workloads
        for container in workload.containers
        if _IMAGE.search(container.image_name)
        for flag in [container.flag("lb-class")]
    ]
    released = [
        Balancer(NAME, release.chart, service_class=release.value("loadBalancerClass").text)
        for release in _releases(cluster)
    ]
    released += [Balancer(NAME, at) for at, _ in _remote_bases(cluster)]
    configured = [
        Balancer(NAME, item.at) for item in (*pool_resources(cluster), *legacy_config_maps(cluster))
    ]
    yield from (running or released or configured)[:1]


def known_version(cluster: Cluster) -> Claim[Version] | None:
    """The version as the finished model will have it."""
    own = [*_image_versions(cluster), *_release_versions(cluster)]
    claims = [*cluster.claims(settings.METALLB_VERSION), *own]
    return max(claims, key=lambda claim: claim.strength, default=None)


def pool_resources(cluster: Cluster) -> list[Resource]:
    kinds = ("IPAddressPool", "AddressPool")
    return [pool for kind in kinds for pool in cluster.of_kind(kind, "metallb.io")]


def legacy_config_maps(cluster: Cluster) -> list[Resource]:
    return [
        config_map
        for config_map in cluster.of_kind("ConfigMap")
        if re.search(r"""\baddress-pools["']?:""", config_map.root["data"]["config"].text)
    ]


def _image_versions(cluster: Cluster) -> Iterator[Claim[Version]]:
    for workload in cluster.workloads:
        for container in workload.containers:
            if _IMAGE.search(container.image_name) and (
                found := Version.parse(container.image_tag)
            ):
                yield settings.METALLB_VERSION.claim(found, container.image, "its image")


def _releases(cluster: Cluster) -> list[Release]:
    return [release for release in cluster.facts(Release) if release.chart_name == "metallb"]


def _release_versions(cluster: Cluster) -> Iterator[Claim[Version]]:
    for release in _releases(cluster):
        found = Version.parse(release.version.text)
        # The project's own chart is numbered like MetalLB; Bitnami's is not.
        if found and found.major == 0:
            yield settings.METALLB_VERSION.claim(found, release.version, "its chart")
    for at, version in _remote_bases(cluster):
        if version:
            yield settings.METALLB_VERSION.claim(version, at, "its remote base")


def _remote_bases(cluster: Cluster) -> Iterator[tuple[Field, Version | None]]:
    for gap in cluster.gaps:
        if gap.at is not None and gap.subject.startswith("Remote/") and _UPSTREAM in gap.subject:
            tag = re.search(r"[/=](v0\.\d+\.\d+)", gap.subject)
            yield gap.at, Version.parse(tag[1]) if tag else None
