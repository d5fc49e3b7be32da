"""How Argo CD itself is set up, as far as the input shows it."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, Version
from auditor.model.releases import Release
from auditor_plugins.deployers.argocd.model import GROUP

_IMAGE = re.compile(r"argoproj/argocd:([^@]+)")
_MANIFEST = re.compile(r"argoproj/argo-cd\b.*?\b(v\d+\.\d+\.\d+)")
_OPERATOR_KEYS = {
    "application.instanceLabelKey": "applicationInstanceLabelKey",
    "application.resourceTrackingMethod": "resourceTrackingMethod",
}


def setting(cluster: Cluster, key: str) -> Field | None:
    """A key of `argocd-cm`: there, in the values of the chart, or in the operator's object."""
    found = [item.root["data"][key] for item in cluster.named("ConfigMap", "argocd-cm")]
    for release in charts(cluster):
        found += [release.value("configs", "cm", key), release.value("server", "config", key)]
    for item in cluster.of_kind("ArgoCD", GROUP):
        found += [item.spec["extraConfig"][key], item.spec[_OPERATOR_KEYS.get(key, key)]]
    return next((field for field in found if field.value), None)


def charts(cluster: Cluster) -> list[Release]:
    return cluster.releases("argo-cd")


def versions(cluster: Cluster) -> Iterator[Version]:
    """By its images, or by the address of its manifests."""
    matches = [_IMAGE.search(container.image.text) for _, container in cluster.running("argocd")]
    matches += [_MANIFEST.search(gap.at.text) for gap in cluster.gaps if gap.install and gap.at]
    yield from filter(None, (Version.parse(match[1]) for match in matches if match))
