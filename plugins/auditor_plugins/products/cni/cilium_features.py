"""What Cilium's options need of each other, and what they do to the nodes."""

import re
from collections.abc import Iterator, Mapping

from auditor.api import AtVersion, Cluster, Field, Version
from auditor.model import cni
from auditor.model.addresses import parse_network
from auditor.model.nodes import LinkChoice
from auditor.network.addressing.reading import entries, number_in
from auditor.network.node_agents import agents_named
from auditor_plugins.products.cni import versions
from auditor_plugins.products.cni.cilium_options import Options
from auditor_plugins.products.cni.cilium_prerequisites import ANY, DEFAULTS, UNMET, Outcome, Unmet

_OLD_WORDS = {"strict": "true", "disabled": "false"}
_MESH_LABELS = {"istio-injection": "enabled", "istio.io/dataplane-mode": "ambient"}


def feature_facts(cluster: Cluster, all_options: list[Options], chained: bool) -> Iterator[object]:
    for options in all_options:
        yield from _prerequisites(options, _version(cluster, options))
        if not chained:
            yield from _datapath(options)
    # An installation that bootstraps the cluster may have fewer options than the one that follows.
    for derive in (_beside_mesh, _egress_policies, _exclusivity, _host_routing):
        found = [list(derive(cluster, options)) for options in all_options]
        yield from found[-1] if all(found) else ()


def _prerequisites(options: Options, version: Version | None) -> Iterator[object]:
    reported = set()
    for row in UNMET:
        feature = next(iter(row.given))
        found = _given(options, row.given) if feature not in reported else None
        if found and (version is None or row.releases.holds_in(version)):
            reported.add(feature)
            yield _unmet(options, row, found, version)


def _version(cluster: Cluster, options: Options) -> Version | None:
    if options.release:
        return options.release.chart_version
    return next(
        filter(None, (agent.version for _, agent in agents_named(cluster, "cilium-agent"))), None
    )


def _value(options: Options, key: str) -> Field:
    """Empty if it is not known."""
    release = options.release
    if release:
        own = repr([release.value(name).value for name in ("extraArgs", "extraEnv")])
        if key in own.lower().replace("_", "-"):
            return options.at.with_value(None)
    if key in ("routing-mode", "tunnel-protocol") and options["tunnel"].text:
        return options.at.with_value(None)  # the one option that older releases have for both
    found = options.get(key, DEFAULTS.get(key, "false"))
    if key == "enable-node-port" and found and not options.is_on(key):
        return found.with_value("false")
    if key == "enable-egress-gateway" and not release:
        found = options.owner.root["data"]["enable-ipv4-egress-gateway"] or found
    if key == "kube-proxy-replacement" and found.text in _OLD_WORDS:
        return found.with_value(_OLD_WORDS[found.text])
    return found


def _given(options: Options, wanted: Mapping[str, str]) -> list[Field] | None:
    """The lines of the options, if each is known to have one of its values."""
    found = []
    for key, values in wanted.items():
        found.append(_value(options, key))
        text = found[-1].text.lower()
        if not (text not in ("", DEFAULTS[key]) if values == ANY else text in values.split()):
            return None
    return found


def _unmet(options: Options, row: Unmet, found: list[Field], version: Version | None) -> object:
    cause, remedy = (
        re.sub(r"\{(.+?)\}", lambda key: options.name(key[1]), text)
        for text in (row.cause, row.remedy)
    )
    if row.outcome is not Outcome.EXITS:
        return cni.IdleFeature(cause, remedy, found[0], found[1], row.outcome is Outcome.IDLE)
    is_sure = version is not None or row.releases.holds_in(None)
    unless = [] if is_sure else [AtVersion(f"the cluster runs {row.releases.releases}")]
    return cni.PluginConflict("Cilium", cause, remedy, found[0], found[1], unless)


def _beside_mesh(cluster: Cluster, options: Options) -> Iterator[cni.IdleFeature]:
    key = "bpf-lb-sock-hostns-only"
    found = _given(options, {"kube-proxy-replacement": "true", key: "false"})
    labels = (each.metadata["labels"] for each in cluster.of_kind("Namespace"))
    meshed = (
        own[name] for own in labels for name, on in _MESH_LABELS.items() if own[name].text == on
    )
    if found and (label := next(meshed, None)):
        cause = "Cilium picks a Service's pod before Istio's proxy sees the connection"
        remedy = f"set `{options.name(key)}: true`"
        yield cni.IdleFeature(cause, remedy, label, found[0], known_to_fail=False)


def _egress_policies(cluster: Cluster, options: Options) -> Iterator[cni.IdleFeature]:
    key = "enable-egress-gateway"
    for policy in cluster.of_kind("CiliumEgressGatewayPolicy", "cilium.io")[:1]:
        if off := _given(options, {key: "false"}):
            cause = f"{policy} does nothing while Cilium's egress gateway is off"
            yield cni.IdleFeature(cause, f"set `{options.name(key)}: true`", policy.at, off[0])


def _exclusivity(_: Cluster, options: Options) -> Iterator[object]:
    """The agent leaves the folder alone unless it writes its own file there."""
    key = "cni-exclusive"
    found = _given(options, {key: "true", "custom-cni-conf": "false"})
    if found and (options.release or options[key]):
        yield cni.OWNS_CNI_FOLDER.claim("Cilium", found[0], options.name(key))


def _host_routing(cluster: Cluster, options: Options) -> Iterator[object]:
    key = "enable-host-legacy-routing"
    in_bpf = {"enable-bpf-masquerade": "true", "kube-proxy-replacement": "true", key: "false"}
    found = _given(options, in_bpf)
    if found and versions.HOST_ROUTING_SKIPS_LINK_LOCAL.holds_in(_version(cluster, options)):
        yield cni.BYPASSES_HOST_STACK.claim("Cilium", found[0], options.name(key))


def _datapath(options: Options) -> Iterator[object]:
    yield cni.NEEDS_RP_FILTER_OFF.claim("Cilium", options.at, "Cilium")
    key = "enable-ipv4-masquerade"
    if switch := _value(options, key):
        yield cni.MASQUERADES.claim(switch.text != "false", switch, options.name(key))
    # The agent for masquerading has a list of its own.
    if _given(options, {"routing-mode": "native", key: "true", "enable-ip-masq-agent": "false"}):
        key = "ipv4-native-routing-cidr"
        if network := parse_network(options[key].text):
            yield cni.NATIVE_RANGE.claim(network, options[key], options.name(key))
    if mtu := number_in(options["mtu"]):
        yield cni.UNDERLAY_MTU.claim(mtu, options["mtu"], "Cilium")
    names = entries(options["devices"])
    if names and not any(name.unresolved or name.text.startswith("!") for name in names):
        patterns = tuple(f"^{re.escape(name.text)}$".replace(r"\+$", "") for name in names)
        yield LinkChoice(
            "Cilium", patterns, options["devices"], "it serves no traffic from outside"
        )
