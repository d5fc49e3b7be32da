"""Calico and Cilium as enforcers of network policies."""

from collections.abc import Iterator

from auditor.api import Cluster
from auditor.model.policies import POLICIES_OFF, PluginProxy, PolicySupport
from auditor.model.policy_peers import Reach
from auditor_plugins.products.cni import calico
from auditor_plugins.products.cni.cilium_options import Options, options_in

_CALICO_REACH = Reach(pods=True, nodes=True)
_CILIUM_KINDS = ("CiliumNetworkPolicy", "CiliumClusterwideNetworkPolicy")
_CILIUM_PROXIES = ("io.cilium/gateway-controller", "cilium.io/ingress-controller")
_ADMIT_PROXY = "admit `fromEntities: [ingress]` in a CiliumNetworkPolicy; no selector or CIDR does"


def facts(cluster: Cluster) -> Iterator[object]:
    yield from _calico(cluster)
    yield from _cilium(cluster)


def _calico(cluster: Cluster) -> Iterator[object]:
    yield from (PolicySupport(name, True, _CALICO_REACH) for name in ("calico", "canal"))
    if found := calico.objects(cluster, "NetworkPolicy", "GlobalNetworkPolicy"):
        from auditor_plugins.products.cni.calico_policies import Reader

        reader = Reader(cluster, _CALICO_REACH)
        yield from filter(None, map(reader.policy, found))


def _cilium(cluster: Cluster) -> Iterator[object]:
    all_options = list(options_in(cluster))
    reaches = set(map(_reach, all_options))
    reach = reaches.pop() if len(reaches) == 1 else Reach(None if reaches else False, None)
    yield PolicySupport("cilium", True, reach)
    yield from (PluginProxy(name, "cilium", _ADMIT_PROXY) for name in _CILIUM_PROXIES)
    found = [each for kind in _CILIUM_KINDS for each in cluster.of_kind(kind, "cilium.io")]
    modes = set(map(_mode, all_options))
    # A second installation is often only the one that a cluster is started with.
    for options in (each for each in all_options if _mode(each) == "never"):
        key = "enable-policy" if options["enable-policy"].text == "never" else "policy-audit-mode"
        yield POLICIES_OFF.claim("cilium", options[key], options.name(key))
    if found or modes == {"always"}:
        from auditor_plugins.products.cni.cilium_policies import default_deny, policies

        yield from (policy for resource in found for policy in policies(cluster, resource, reach))
        for options in all_options[:1] if modes == {"always"} else ():
            key = "enable-policy"
            yield default_deny(options.owner, options[key], options.name(key))


def _mode(options: Options) -> str:
    is_auditing = options["policy-audit-mode"].text == "true"
    return "never" if is_auditing else options["enable-policy"].text


def _reach(options: Options) -> Reach:
    """Cilium knows pods and nodes by identity, and matches their addresses only on request."""
    mode = options.get("policy-cidr-match-mode", "")
    asked = mode.text or " ".join(mode.texts)
    return Reach(None if "pods" in asked else False, "nodes" in asked if mode else None)
