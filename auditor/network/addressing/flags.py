"""What the flags of Kubernetes' own components state, whichever installer passes them."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from auditor.documents.fields import Field, is_true
from auditor.model import addressing, proxy, settings
from auditor.model.addressing import PortRange, Use
from auditor.model.proxy import MetricsAddress, RequestedMode
from auditor.model.settings import Setting, Strength
from auditor.network.addressing.reading import (
    entries,
    host_address,
    host_and_port,
    number_in,
    range_facts,
)

METRICS_PORTS = {
    "kube-proxy": 10249,
    "kube-controller-manager": 10257,
    "kube-scheduler": 10259,
    "etcd": 2381,
}


def flag_values(arguments: Field) -> dict[str, Field]:
    """From a mapping, a list of `name` and `value`, or a list of `--name=value`."""
    values = dict(arguments.items())
    for entry in arguments if isinstance(arguments.value, list) else [arguments]:
        if entry.text:
            name, equals, value = entry.text.lstrip("-").partition("=")
            values[name] = entry.with_value(value.strip("\"'") if equals else "true")
        elif entry is not arguments:
            values[entry["name"].text] = entry["value"]
    return values


class Flags(Struct, frozen=True):
    """The flags of one component, without their dashes."""

    component: str
    values: Mapping[str, Field]
    source: str
    strength: Strength = Strength.EXPLICIT

    def facts(self) -> Iterator[object]:
        match self.component:
            case "kube-apiserver":
                yield from self._api_server()
            case "kube-controller-manager":
                yield from self._controller_manager()
                yield from self._secure_port()
            case "kube-scheduler":
                yield from self._secure_port()
            case "kube-proxy":
                yield from self._proxy()
            case "kubelet":
                yield from self._number("max-pods", addressing.MAX_PODS)
                if servers := self._known("cluster-dns"):
                    listed = tuple(entries(servers))
                    yield settings.CLUSTER_DNS.claim(
                        listed, servers, "--cluster-dns", self.strength
                    )
            case "etcd":
                yield from self._listeners("listen-metrics-urls")

    def _known(self, name: str) -> Field | None:
        value = self.values.get(name)
        return value if value and value.text and not value.unresolved else None

    def _number(self, name: str, setting: Setting[int]) -> Iterator[object]:
        if (value := self._known(name)) and (number := number_in(value)):
            yield setting.claim(number, value, f"--{name}", self.strength)

    def _ranges(self, name: str, use: Use) -> Iterator[object]:
        if value := self.values.get(name):
            yield from range_facts(use, value, f"--{name}", self.source, self.strength)

    def _api_server(self) -> Iterator[object]:
        yield from self._ranges("service-cluster-ip-range", Use.SERVICES)
        if address := self._known("advertise-address"):
            yield from host_address(address, "--advertise-address", self.source)
        name = "service-node-port-range"
        if (value := self._known(name)) and (ports := PortRange.parse(value.text)):
            yield addressing.NODE_PORT_RANGE.claim(ports, value, f"--{name}", self.strength)

    def _controller_manager(self) -> Iterator[object]:
        yield from self._ranges("cluster-cidr", Use.PODS)
        yield from self._ranges("service-cluster-ip-range", Use.SERVICES)
        if value := self._known("allocate-node-cidrs"):
            allocates, by = is_true(value), "--allocate-node-cidrs"
            yield addressing.ALLOCATES_POD_CIDRS.claim(allocates, value, by, self.strength)
        for family, setting in addressing.NODE_PREFIXES.items():
            yield from self._number(f"node-cidr-mask-size-ipv{family}", setting)
        if value := self._known("node-cidr-mask-size"):
            # It serves a single-stack cluster of either family.
            family = 6 if (number_in(value) or 0) > 32 else 4
            yield from self._number("node-cidr-mask-size", addressing.NODE_PREFIXES[family])

    def _secure_port(self) -> Iterator[object]:
        port = self._known("secure-port")
        yield from self._listeners("bind-address", number_in(port) if port else None)

    def _listeners(self, name: str, port: int | None = None) -> Iterator[MetricsAddress]:
        if value := self._known(name):
            for entry in entries(value):
                host, own_port = host_and_port(entry.text)
                number = own_port or port or METRICS_PORTS[self.component]
                yield MetricsAddress(
                    self.component, host, number, entry, f"--{name}", self.strength
                )

    def _proxy(self) -> Iterator[object]:
        if "config" in self.values:
            return  # The file wins over these flags.
        yield from self._ranges("cluster-cidr", Use.LOCAL_TRAFFIC)
        yield from self._listeners("metrics-bind-address")
        if mode := self._known("proxy-mode"):
            gates = self._known("feature-gates")
            opened = (bool(gates and f"{name}=true" in gates.text) for name in proxy.MODE_GATES)
            yield settings.PROXY_MODE.claim(mode.text, mode, "--proxy-mode", self.strength)
            yield RequestedMode(mode, *opened)
        by = "--ipvs-strict-arp"
        if value := self._known("ipvs-strict-arp"):
            yield settings.STRICT_ARP.claim(is_true(value), value, by, self.strength)
        elif mode and "ipvs-strict-arp" not in self.values:
            yield settings.STRICT_ARP.claim(False, mode, by, Strength.DEFAULT)
        if value := self._known("masquerade-all"):
            is_on = is_true(value)
            yield proxy.MASQUERADE_ALL.claim(is_on, value, "--masquerade-all", self.strength)
        if value := self._known("nodeport-addresses"):
            ranges = tuple(entry.text for entry in entries(value))
            yield proxy.NODE_PORT_ADDRESSES.claim(ranges, value, "--nodeport-addresses")
