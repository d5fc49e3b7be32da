"""Calico, from its manifests or its operator's objects."""

from collections.abc import Iterator

from auditor.api import (
    AtVersion,
    Cluster,
    Container,
    Field,
    Gap,
    Resource,
    Strength,
    Version,
    Workload,
    settings,
)
from auditor.model.addressing import BGP_MESH_PORT, TUNNEL_PORT, USES_POD_CIDRS, Use
from auditor.model.cni import HOST_PORTS, PluginConflict, PodNetwork
from auditor.model.invocation import Invocation
from auditor.model.proxy import REPLACES_PROXY
from auditor.network.addressing.reading import number_in, range_facts
from auditor.network.node_agents import agents_named
from auditor_plugins.products.cni import calico_pools, versions

_NODE = "calico-node"
_STOCK_POOL = "192.168.0.0/16"
_VXLAN_PORT, _BGP_PORT = 4789, 179
_BIRD_CHECKS = ("bird-ready", "bird-live", "bird6-ready", "bird6-live")
_GROUPS = ("projectcalico.org", "crd.projectcalico.org")


def objects(cluster: Cluster, *kinds: str) -> list[Resource]:
    return [found for kind in kinds for found in cluster.of_kind(kind, *_GROUPS)]


def runs_calico(workload: Workload) -> bool:
    return any(container.name == _NODE for container in workload.containers)


def claims(cluster: Cluster) -> Iterator[object]:
    written = objects(cluster, "IPPool")
    pools = [pool for found in written for pool in calico_pools.from_object(found)]
    bgp_off, shows_version = None, True
    birds: list[Field] = []
    for owner, spec, at, version in _installations(cluster):
        yield from _installation(cluster, owner, spec, at)
        from auditor_plugins.products.cni.calico_nodes import of_installation

        yield from of_installation(spec, at)
        own = list(calico_pools.from_installation(spec, owner.source))
        pools += own
        bgp, routing = (spec["calicoNetwork"][key] for key in ("bgp", "clusterRoutingMode"))
        if (bgp.text == "Enabled" or not bgp) and calico_pools.has_own_ipam(spec):
            birds.append(bgp or at)
        if bgp.text == "Disabled" and calico_pools.has_own_ipam(spec):
            if not (routes := _felix_routes_ipip(cluster, routing, version)):
                bgp_off, shows_version = bgp, routes is False
            if routing.text != "Felix" and not routing.unresolved:
                yield from calico_pools.unrouted(own, bgp)
    for workload, node in agents_named(cluster, _NODE):
        invocation = cluster.invocation(workload, node)
        is_canal = any("flannel" in container.image.text for container in workload.containers)
        yield from _installed(node.image, "canal" if is_canal else "calico")
        backend = invocation.env("CALICO_NETWORKING_BACKEND")
        yield from _bird_probes(node, backend)
        from auditor_plugins.products.cni.calico_nodes import of_agent

        yield from of_agent(invocation)
        if is_canal or (backend and backend.text == "none"):
            continue
        yield from _manifest(cluster, invocation)
        if backend is None or backend.text == "bird":
            birds.append(backend or node.image)
        if backend and backend.text == "vxlan":
            switch = invocation.env("FELIX_PROGRAMCLUSTERROUTES")
            if not (routes := _felix_routes_ipip(cluster, switch, node.version)):
                bgp_off, shows_version = backend, routes is False
        # The environment is read only while no pool exists.
        no_default = invocation.env("NO_DEFAULT_POOLS")
        if not (written or (no_default and no_default.text == "true")):
            pools += calico_pools.from_environment(invocation)
            yield from _stock_pool(cluster, invocation)
    doubt = AtVersion(f"the cluster runs {versions.IPIP_NEEDS_BGP.releases}")
    yield from calico_pools.pool_facts(pools, bgp_off, [] if shows_version else [doubt])
    yield from _vxlan_port(cluster, pools)
    if birds and any(pool.ipip or pool.plain for pool in pools):
        yield from _mesh_port(cluster, birds[0])


def _mesh_port(cluster: Cluster, bird: Field) -> Iterator[object]:
    """Without the mesh, a node may open every session itself."""
    specs = [found.spec for found in objects(cluster, "BGPConfiguration")]
    port = next(filter(None, (spec["listenPort"] for spec in specs)), bird.with_value(_BGP_PORT))
    is_mesh = all(spec["nodeToNodeMeshEnabled"].value in (None, True) for spec in specs)
    if is_mesh and (number := number_in(port)):
        yield BGP_MESH_PORT.claim(number, port, "Calico's BGP")


def _felix_routes_ipip(cluster: Cluster, own: Field | None, version: Version | None) -> bool | None:
    """Whether IPIP pools may do without BGP: on request from 3.31, and by default from 3.33."""
    configurations = objects(cluster, "FelixConfiguration")
    stated = [own, *(found.spec["programClusterRoutes"] for found in configurations)]
    if modes := [mode.text for mode in stated if mode and mode.text]:
        return modes[0] not in ("BIRD", "Disabled", "EnabledNoEncapOnly")
    return None if version is None else not versions.IPIP_NEEDS_BGP.holds_in(version)


def _bird_probes(node: Container, backend: Field | None) -> Iterator[PluginConflict]:
    if backend is None or backend.text not in ("vxlan", "none"):
        return
    probes = (node.root[name]["exec"]["command"] for name in ("readinessProbe", "livenessProbe"))
    for word in (word for command in probes for word in command):
        if word.text.lstrip("-") in _BIRD_CHECKS:
            cause = f"its probe asks `{word.text}`, and the {backend.text} backend runs no BIRD"
            remedy = "take `-bird-ready` and `-bird-live` out of the probes"
            yield PluginConflict("Calico", cause, remedy, word, backend)
            return


def _vxlan_port(cluster: Cluster, pools: list[calico_pools.Pool]) -> Iterator[object]:
    always = [p.vxlan for p in pools if p.vxlan and "subnet" not in p.vxlan.text.lower()]
    if not always:
        return
    stated = [found.spec["vxlanPort"] for found in objects(cluster, "FelixConfiguration")]
    agents = (cluster.invocation(*agent) for agent in agents_named(cluster, _NODE))
    stated += filter(None, (agent.env("FELIX_VXLANPORT") for agent in agents))
    port = next(filter(None, stated), always[0].with_value(_VXLAN_PORT))
    if number := number_in(port):
        yield TUNNEL_PORT.claim(number, port, "Calico's VXLAN")


def _installations(cluster: Cluster) -> Iterator[tuple[Resource, Field, Field, Version | None]]:
    for installation in cluster.of_kind("Installation", "operator.tigera.io"):
        running = installation.root["status"]["calicoVersion"]
        yield installation, installation.spec, installation.at, Version.parse(running.text)
    for release in cluster.unrendered("tigera-operator"):
        spec = release.merged_values["installation"]
        if (
            release.values
            and spec["enabled"].value is not False
            and release.decides("Installation")
        ):
            yield release.owner, spec, release.chart, release.chart_version


def _installed(at: Field, name: str) -> Iterator[object]:
    yield settings.NETWORK_PLUGIN.claim(name, at, "its manifest")
    yield settings.FORWARD_ACCEPTS.claim(settings.Accepts.POD_INTERFACES, at, "Calico")


def _installation(cluster: Cluster, owner: Resource, spec: Field, at: Field) -> Iterator[object]:
    yield from _installed(at, "calico")
    network, cni = spec["calicoNetwork"], spec["cni"]
    if not calico_pools.is_the_cni(spec):
        return
    yield PodNetwork("calico", at, owner)
    yield USES_POD_CIDRS.claim(cni["ipam"]["type"].text == "HostLocal", at, "Calico")
    if network["hostPorts"].text == "Disabled" and network["linuxDataplane"].text != "BPF":
        yield HOST_PORTS.claim(False, network["hostPorts"], "Calico has `hostPorts: Disabled`")
    if not (dataplane := network["linuxDataplane"]).unresolved:
        replaces = dataplane.text in ("BPF", "VPP") or _felix_uses_bpf(cluster)
        yield REPLACES_PROXY.claim(replaces, dataplane or at, "Calico without its eBPF data plane")


def _felix_uses_bpf(cluster: Cluster) -> bool:
    configurations = objects(cluster, "FelixConfiguration")
    return any(found.spec["bpfEnabled"].value is True for found in configurations)


def _manifest(cluster: Cluster, invocation: Invocation) -> Iterator[object]:
    node = invocation.container
    yield PodNetwork("calico", node.image, invocation.workload.resource)
    host_local = invocation.env("USE_POD_CIDR")
    yield USES_POD_CIDRS.claim(bool(host_local and host_local.text == "true"), node.image, "Calico")
    bpf = invocation.env("FELIX_BPFENABLED")
    replaces = (bpf is not None and bpf.text != "false") or _felix_uses_bpf(cluster)
    yield REPLACES_PROXY.claim(replaces, node.image, "Calico without its eBPF data plane")


def _stock_pool(cluster: Cluster, invocation: Invocation) -> Iterator[object]:
    """Calico falls back on it only where kubeadm has no pod range to offer."""
    node = invocation.container
    version = node.version
    if version and versions.STOCK_POOL_AVOIDS_NODES.holds_in(version):
        return
    kubeadm = cluster.of_kind("ClusterConfiguration", "kubeadm.k8s.io")
    offered = any(found.root["networking"]["podSubnet"].text for found in kubeadm)
    if not kubeadm or offered or invocation.env("CALICO_IPV4POOL_CIDR") is not None:
        return
    owner, at = invocation.workload.resource, node.image.with_value(_STOCK_POOL)
    if version is None:
        reason = "its image's tag is no version, so it is not known which pod range Calico picks"
        yield Gap(owner.id, reason, "set `CALICO_IPV4POOL_CIDR`", node.image, frozenset())
        return
    yield from range_facts(Use.POD_POOL, at, "CALICO_IPV4POOL_CIDR", owner.source, Strength.DEFAULT)
