"""What the Flux operator makes: a FluxInstance's first sync, and the objects of a ResourceSet."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Accounts, Cluster, Field, Gap, Resource, Unit, per_cluster
from auditor.model.releases import Release
from auditor.sources.references import content_key
from auditor.sources.repositories import OwnRepository
from auditor.sources.units import given
from auditor_plugins.deployers.flux.kinds import BOOTSTRAPPED, OPERATOR, REFERRED_TO

_ACTION = re.compile(r"<<.*?>>")
_ENTRY = re.compile(r"""(?m)^[ \t-]*(kind|path|chart): *["']?([^"'\n]+)""")


class Sync(Struct, frozen=True, eq=False):
    """The operator makes a source and a Kustomization, both of this `name`."""

    owner: Resource
    name: str
    path: Field


@per_cluster
def syncs(cluster: Cluster) -> list[Sync]:
    found = [
        Sync(item, sync["name"].text or item.namespace or BOOTSTRAPPED, sync["path"])
        for item in cluster.of_kind("FluxInstance", OPERATOR)
        if (sync := item.spec["sync"])
    ]
    for release in cluster.facts(Release):
        if release.chart_name == "flux-instance" and not release.rendered:
            name, path = (release.value("instance", "sync", key) for key in ("name", "path"))
            found.append(Sync(release.owner, name.text or release.namespace or BOOTSTRAPPED, path))
    return found


def operator_units(cluster: Cluster, own: OwnRepository) -> Iterator[Unit]:
    """The folder that is synced is audited as it stands, and the objects in it are followed."""
    for sync in syncs(cluster):
        if facts := own.may_deploy(sync.path.text or "."):
            yield _unit("FluxInstance", sync.owner, list(facts), sync.path)
    for item in cluster.of_kind("ResourceSet", OPERATOR):
        yield _unit("ResourceSet", item, list(_templated(item, own)), item.spec)


def _unit(kind: str, owner: Resource, facts: list[object], written: Field) -> Unit:
    return Unit(
        kind,
        owner.source,
        given(facts),
        variant=owner.name,
        revision=content_key(written),
        accounts_for=Accounts.NOTHING,
    )


def _templated(resource_set: Resource, own: OwnRepository) -> Iterator[object]:
    spec = resource_set.spec
    entries = _ENTRY.findall(spec["resourcesTemplate"].text)
    for item in spec["resources"]:
        chart = item["spec"]["chart"]["spec"]["chart"]
        entries += [("kind", item["kind"].text), ("path", (item["spec"]["path"] or chart).text)]
    kinds = {text.strip() for key, text in entries if key == "kind"}
    supplied = REFERRED_TO if "Kustomization" in kinds else REFERRED_TO & kinds
    if "Kustomization" in kinds or any(kind.endswith("NetworkPolicy") for kind in kinds):
        supplied |= {"NetworkPolicy"}
    installs = not kinds.isdisjoint(("Kustomization", "HelmRelease"))
    reason, remedy = "its templates are not evaluated", "audit the objects that it makes"
    yield Gap(resource_set.id, reason, remedy, resource_set.at, supplied, advisory=not installs)
    for key, text in entries if installs else ():
        if key != "kind" and text:
            yield from own.may_deploy(_ACTION.sub("${input}", text).strip())
