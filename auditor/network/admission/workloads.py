"""The network settings of a pod template."""

from collections.abc import Iterator

from auditor.model.cluster import grouped
from auditor.model.workloads import Container, Workload
from auditor.network.admission import values
from auditor.network.admission.values import PROTOCOLS, Refusal

_DNS_POLICIES = ("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
_MAX_NAMESERVERS = 3


def workload_refusals(workload: Workload) -> Iterator[Refusal]:
    if workload.resource.kind != "Pod":
        yield from values.labels(workload.labels_at)
    for container in workload.containers:
        yield from _port_references(container)
    yield from _ports(workload)
    yield from _repeated_ports(workload)
    yield from _dns(workload)


def _port_references(container: Container) -> Iterator[Refusal]:
    for _, port in container.probe_ports:
        yield from values.port_number(port)
        yield from values.port_name(port)


def _ports(workload: Workload) -> Iterator[Refusal]:
    host_network = workload.pod_spec["hostNetwork"]
    for port in workload.ports:
        host_port = port.root["hostPort"]
        yield from values.choice(port.root["protocol"], PROTOCOLS)
        yield from values.port_number(port.root["containerPort"])
        yield from values.port_number(host_port, zero_omits=True)
        yield from values.port_name(port.root["name"])
        differs = port.number and host_port.integer not in (None, 0, port.number)
        if host_network.value is True and differs and not port.container.init:
            cause = f"on the host's network, port {port.number} cannot map to {host_port.text}"
            yield Refusal(host_port, cause, "make the two equal", other=host_network)


def _repeated_ports(workload: Workload) -> Iterator[Refusal]:
    if len(workload.ports) < 2:
        return
    named = [port for port in workload.ports if port.name]
    for first, *others in grouped(named, lambda port: (id(port.container), port.name)).values():
        for again in others[:1]:
            cause = f"container `{first.container.name}` has two ports named `{first.name}`"
            yield Refusal(again.root["name"], cause, "rename one", other=first.root["name"])
    mapped = [p for p in workload.ports if p.root["hostPort"].integer and not p.container.init]
    on_host = grouped(
        mapped, lambda p: (p.root["hostPort"].text, p.protocol, p.root["hostIP"].text)
    )
    for (number, protocol, _), (first, *others) in on_host.items():
        for again in others[:1]:
            cause = f"it takes host port {number}/{protocol} twice"
            remedy = "change the port or the protocol of one"
            yield Refusal(again.root["hostPort"], cause, remedy, other=first.root["hostPort"])


def _dns(workload: Workload) -> Iterator[Refusal]:
    spec = workload.pod_spec
    policy, servers = spec["dnsPolicy"], spec["dnsConfig"]["nameservers"]
    yield from values.choice(policy, _DNS_POLICIES)
    if policy.value == "None" and not servers.value:
        remedy = "list one under `dnsConfig.nameservers`"
        yield Refusal(policy, "`dnsPolicy: None` leaves it with no nameserver", remedy)
    if len(servers.texts) > _MAX_NAMESERVERS:
        cause = f"it has {len(servers.texts)} nameservers"
        yield Refusal(servers[_MAX_NAMESERVERS], cause, f"keep at most {_MAX_NAMESERVERS}")
    for address in (*servers, *(alias["ip"] for alias in spec["hostAliases"])):
        yield from values.address(address)
    for key in ("hostname", "subdomain"):
        yield from values.dns_label(spec[key], f"a pod's {key}")
