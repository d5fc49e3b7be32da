"""The Corefiles in the values of the CoreDNS chart, RKE2's copy of it, and the caches' charts."""

from collections.abc import Iterator
from functools import partial

from auditor.api import Cluster, Field, Gap, InputError, Resource, parse_embedded
from auditor.model.dns import CorefileOutline, corefile_line
from auditor.model.gaps import Unreadable
from auditor.model.releases import Release
from auditor.sources.manifests import unreadable
from auditor_plugins.products.coredns.packaged import stated_domain

_CACHES = ("node-local-dns", "nodelocaldns", "nodelocal-dns")


def chart_outlines(cluster: Cluster) -> Iterator[CorefileOutline | Gap | Unreadable]:
    for release in cluster.unrendered():
        if release.hides_values or not release.decides("ConfigMap"):
            continue
        values = release.merged_values
        if release.chart_name == "coredns":
            yield from _coredns(release.owner, values, _is_for_cluster(release, values))
        elif release.chart_name == "rke2-coredns":
            yield from _rke2(cluster, release.owner, values)
        elif release.chart_name in _CACHES:
            yield _cache(release)
    if not cluster.named("HelmChart", "rke2-coredns"):
        for config in cluster.named("HelmChartConfig", "rke2-coredns"):
            content = config.spec["valuesContent"]
            try:
                values = parse_embedded(content) if content.text else config.spec["values"]
            except InputError as error:
                yield from () if content.unresolved else unreadable(error)
            else:
                yield from _rke2(cluster, config, values)


def _is_for_cluster(release: Release, values: Field) -> bool:
    """The chart calls every release a cluster service, so that alone shows nothing."""
    names = (values["k8sAppLabelOverride"].text, values["service"]["name"].text)
    is_pinned = bool(values["service"]["clusterIP"].text) and release.namespace == "kube-system"
    return values["isClusterService"].value is not False and ("kube-dns" in names or is_pinned)


def _coredns(
    owner: Resource, values: Field, for_cluster: bool, domain: str = ""
) -> Iterator[CorefileOutline]:
    """`domain` is one that the chart adds to the zones of `kubernetes`."""
    deployment, servers = values["deployment"], values["servers"]
    if deployment["skipConfig"].value or deployment["enabled"].value is False:
        return
    if not isinstance(servers.value, list):
        return
    parts = []
    for _, entry in values["extraConfig"].items():
        parts += corefile_line(entry, entry.key.text, entry["parameters"])
    for server in servers:
        parts += _block(server, domain)
    yield CorefileOutline(
        f"the CoreDNS of {owner}",
        owner.id,
        servers.key,
        parts,
        for_cluster,
        sets_domain=not domain,
        files={file["filename"].text: file["contents"] for file in values["zoneFiles"]},
    )


def _block(server: Field, domain: str) -> Iterator[Field]:
    """The chart writes the port after the last zone only."""
    keys = [(z["zone"] or z, z["scheme"].text + (z["zone"].text or ".")) for z in server["zones"]]
    *others, (at, last) = keys or [(server, ".")]
    port = f":{server['port'].text}" if server["port"].value else ""
    written = [place.with_value(text) for place, text in (*others, (at, last + port))]
    yield from corefile_line(server, *written, "{")
    for plugin in server["plugins"]:
        line, name, body = partial(corefile_line, plugin), plugin["name"], plugin["configBlock"]
        added = domain if name.text == "kubernetes" and plugin["parameters"].text else ""
        block: list[str | Field] = ["{\n", body, "\n}"] if body.text else []
        yield from line(name, added, plugin["parameters"], *block)
    yield from corefile_line(server, "}")


def _rke2(cluster: Cluster, owner: Resource, values: Field) -> Iterator[CorefileOutline]:
    domain = stated_domain(cluster)
    yield from _coredns(owner, values, True, domain)
    if (switch := values["nodelocal"]["enabled"]).value is True:
        text = f"{domain} {{\nforward . __PILLAR__CLUSTER__DNS__\n}}\n"
        text += ". {\nforward . __PILLAR__UPSTREAM__SERVERS__\n}"
        parts = corefile_line(switch, text)
        yield CorefileOutline("RKE2's node-local cache", owner.id, switch, parts, cache=True)


def _cache(release: Release) -> CorefileOutline:
    """Several charts have this name, and their keys differ. Some take a whole Corefile."""
    whole = [
        value
        for _, value, _ in release.texts_in_use()
        if "forward " in value.text and "bind " in value.text and ".:53" in value.text.split()
    ]
    name, at = f"the cache of {release.owner}", whole[0] if whole else release.chart
    return CorefileOutline(name, release.owner.id, at, whole[:1], cache=True)
