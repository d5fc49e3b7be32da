"""A range or an address in a kubespray inventory is malformed.

The pod and service ranges must be networks of the right family, with no bit set after the prefix;
kubespray stops otherwise. A node's `ip` and the DNS addresses must be plain addresses, since they
are written into certificates, the kubelet's configuration and Services.

Write a range as its first address and a prefix length, and an address without a prefix length.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.addresses import parse_address, parse_network
from auditor_plugins.kubespray.ansible.variables import Variable
from auditor_plugins.kubespray.review.review import Definition, Review, reviews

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
        for definition in review.known(*_ADDRESSES):
            switch = _ADDRESSES[definition.name]
            if not switch or definition.variables[switch].value is True:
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
    elif _is_on(inventory["ipv4_stack"]):
        yield (None if inventory.choice.assumed else 4), ""
    if any(_is_on(inventory[name]) for name in ("ipv6_stack", "enable_dual_stack_networks")):
        yield 6, "_ipv6"


def _is_on(switch: Variable) -> bool:
    return switch.known and bool(switch.value)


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
