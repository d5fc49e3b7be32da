"""A range or an address in a kubespray inventory is malformed.

The pod and service ranges must be networks of the right family, with no bit set after the prefix;
kubespray stops otherwise. A node's `ip` and the DNS addresses must be plain addresses, since they
are written into certificates, the kubelet's configuration and Services. The ranges of kube-proxy
and of the network plugin are passed on unchecked: the run fails where kubeadm or `calicoctl` reads
them, or the plugin's pods crash and the nodes stay NotReady.

Write a range as its first address and a prefix length, and an address without a prefix length.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Label, Level, rule
from auditor.model.addresses import parse_address, parse_network
from auditor.network.node_agents import proxy_mode
from auditor_plugins.sources.kubespray.review import Definition, Review, reviews

_RANGES = ("kube_service_addresses", "kube_pods_subnet", "calico_pool_cidr")
# Each with the switch that brings it into use.
_ADDRESSES = {
    "ip": "",
    "ip6": "",
    "skydns_server": "",
    "nodelocaldns_ip": "enable_nodelocaldns",
}


@rule("kubespray-address-invalid", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        for family, suffix in _families(review):
            for definition in review.known(*(name + suffix for name in _RANGES)):
                yield from _range(definition, family)
        for definition, entry in _passed_on(cluster, review):
            yield from _passed_on_range(definition, entry)
        for definition in review.known(*_ADDRESSES):
            switch = _ADDRESSES[definition.name]
            if not switch or definition.variables[switch].is_on:
                yield from _address(definition, definition.field.text)
        for definition in review.known("manual_dns_server"):
            if definition.variables["dns_mode"].value == "manual":
                for text in definition.field.text.split(","):
                    yield from _address(definition, text.strip())


def _families(review: Review) -> Iterator[tuple[int | None, str]]:
    """Before `ipv4_stack`, an IPv6 cluster was made by giving the plain variables IPv6 ranges."""
    inventory = review.inventory
    if "ipv4_stack" not in review.release.declared:
        yield None, ""
    elif inventory["ipv4_stack"].is_on:
        yield (None if inventory.choice.assumed else 4), ""
    if any(inventory[name].is_on for name in ("ipv6_stack", "enable_dual_stack_networks")):
        yield 6, "_ipv6"


def _passed_on(cluster: Cluster, review: Review) -> Iterator[tuple[Definition, Field]]:
    """Each range that kubespray hands to a component in use."""
    inventory, proxy = review.inventory, proxy_mode(cluster)
    of_each_family = ["cilium_native_routing_cidr", "kube_ovn_node_switch_cidr"]
    if inventory["cilium_ipam_mode"].value == "cluster-pool":
        of_each_family.append("cilium_pool_cidr")
    names = [name + suffix for _, suffix in _families(review) for name in of_each_family]
    names += ["calico_advertise_service_external_ips", "calico_advertise_service_loadbalancer_ips"]
    if inventory["cilium_ip_masq_agent_enable"].is_on:
        names.append("cilium_non_masquerade_cidrs")
    if proxy:
        names.append("kube_proxy_nodeport_addresses")
    if proxy and proxy.value == "ipvs":
        names.append("kube_proxy_exclude_cidrs")
    for definition in review.known(*filter(inventory.may_read, names)):
        field = definition.field
        yield from ((definition, e) for e in (field if isinstance(field.value, list) else [field]))


def _passed_on_range(definition: Definition, entry: Field) -> Iterator[Finding]:
    """These components ignore host bits, and kube-proxy also takes a word such as `primary`."""
    name, text = definition.name, entry.text
    is_word = name == "kube_proxy_nodeport_addresses" and text.isalpha()
    # Text in brackets becomes a list in the file that it is written to.
    if not text or entry.unresolved or is_word or text.startswith("[") or parse_network(text):
        return
    address = parse_address(text)
    if not (address and name.startswith("calico_")):
        yield Finding(
            f"the cluster cannot be set up: `{text}` in `{name}` is not a range in CIDR form",
            at=Label(entry, "is not a range in CIDR form"),
            help=f"write `{address}/{address.max_prefixlen}`, or a shorter prefix"
            if address
            else "write an address and a prefix length, such as `10.0.0.0/24`",
        )


def _range(definition: Definition, family: int | None) -> Iterator[Finding]:
    text = definition.field.text
    network = parse_network(text) if "/" in text else None
    if network is None:
        fault, remedy = "is not a range in CIDR form", "write one range, such as `10.233.0.0/18`"
    elif parse_address(text.partition("/")[0]) != network.network_address:
        fault, remedy = "has host bits set", f"write `{network}`, or a longer prefix"
    elif family and network.version != family:
        fault, remedy = f"is not an IPv{family} range", "only the `_ipv6` variables take IPv6"
    else:
        return
    yield Finding(
        f"the cluster cannot be set up: `{definition.name}: {text}` {fault}",
        at=Label(definition.written, fault),
        help=remedy,
    )


def _address(definition: Definition, text: str) -> Iterator[Finding]:
    if text and not parse_address(text):
        bare = parse_address(text.partition("/")[0])
        yield Finding(
            f"the cluster cannot be set up: `{text}` in `{definition.name}` is not an IP address",
            at=Label(definition.written, "must be an IP address"),
            help=f"write `{bare}`" if bare else "write an address, not a name or a range",
        )
