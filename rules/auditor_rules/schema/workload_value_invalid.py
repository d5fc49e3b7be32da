"""A pod template has a network setting that fits the schema but that the API server refuses.

A port's name has at most 15 characters and is unique in its container. On the host's network,
`hostPort` must equal `containerPort`. `dnsPolicy: None` needs one to three nameservers. Labels,
names, selectors and tolerations have a fixed form. `kubectl apply` or the Helm release fails.

Write the value as the finding shows it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Container, ContainerPort, Field, Finding, Level, Workload, rule
from auditor.model.cluster import grouped
from auditor.model.near_miss import has_typo_of
from auditor.model.versions.kubernetes import AFFINITY_VALUES_VALIDATED, TOLERATIONS_MAY_COMPARE
from auditor_rules.schema import values
from auditor_rules.schema.values import PROTOCOLS, is_sole_definition, refusal, refused

_DNS_POLICIES = ("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None")
_DNS_KEYS = ("dnsPolicy", "dnsConfig", "hostAliases", "hostname", "subdomain")
_MAX_NAMESERVERS = 3
_HANDLERS = ("httpGet", "tcpSocket", "grpc", "exec")
_TIMINGS = ("Seconds", "Threshold")
_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


@rule("workload-value-invalid", level=Level.ERROR, covers=("probe-port-missing",), admission=True)
def check(cluster: Cluster) -> Iterator[Finding]:
    for workload in cluster.workloads:
        if not workload.resource.observed:
            yield from refused(cluster, workload, _workload_refusals)


def _workload_refusals(cluster: Cluster, workload: Workload) -> Iterator[Finding]:
    if workload.resource.kind != "Pod":
        yield from values.labels(workload.labels_at)
    yield from _own_selector(workload)
    yield from _node_choice(cluster, workload.pod_spec)
    for container in workload.containers:
        yield from _port_references(container)
        handlers = _probe_handlers(container)
        yield from (each for each in handlers if is_sole_definition(cluster, workload.resource))
    yield from _ports(workload)
    yield from _repeated_ports(workload)
    yield from _dns(workload)


def _own_selector(workload: Workload) -> Iterator[Finding]:
    selector = workload.resource.spec["selector"]
    if workload.resource.api_version != "apps/v1" or not isinstance(selector.value, dict):
        return
    if not any(selector.value.values()):
        yield refusal(selector.key, "its selector is empty", "select the template's labels")
    # A faulty entry of `matchLabels` is in the template too, or does not match it.
    yield from values.expressions(selector)


def _port_references(container: Container) -> Iterator[Finding]:
    for probe, port in container.probe_ports:
        yield from values.choice(container.root[probe]["httpGet"]["scheme"], ("HTTP", "HTTPS"))
        yield from values.port_number(port)
        yield from values.port_name(port)


def _probe_handlers(container: Container) -> Iterator[Finding]:
    for _, probe in container.probes:
        if not isinstance(probe.value, dict):
            continue
        given = [key for key in _HANDLERS if probe.value.get(key) is not None]
        if len(given) > 1:
            first, second = (probe[key].key for key in given[:2])
            cause = f"a probe has both `{first.text}` and `{second.text}`"
            yield refusal(second, cause, "keep one of the two", other=first)
        elif not given and all(
            key in _HANDLERS or str(key).endswith(_TIMINGS) for key in probe.value
        ):
            remedy = f"add one of {', '.join(_HANDLERS)}, or remove the probe"
            yield refusal(probe.key, f"its `{probe.key.text}` tests nothing", remedy)


def _ports(workload: Workload) -> Iterator[Finding]:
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
            yield refusal(host_port, cause, "make the two equal", other=host_network)


def _repeated_ports(workload: Workload) -> Iterator[Finding]:
    if len(workload.ports) < 2:
        return
    named = [port for port in workload.ports if port.name]
    for first, *others in grouped(named, lambda port: (id(port.container), port.name)).values():
        for again in others[:1]:
            cause = f"container `{first.container.name}` has two ports named `{first.name}`"
            yield refusal(again.root["name"], cause, "rename one", other=first.root["name"])
    mapped = [port for port in workload.ports if port.root["hostPort"].integer]
    for (number, protocol, *_), (first, *others) in grouped(mapped, _host_socket).items():
        for again in others[:1]:
            cause = f"it takes host port {number}/{protocol} twice"
            remedy = "change the port or the protocol of one"
            yield refusal(again.root["hostPort"], cause, remedy, other=first.root["hostPort"])


def _host_socket(port: ContainerPort) -> tuple[str, str, str, str]:
    """Each init container is judged on its own."""
    apart = port.container.name if port.container.init else ""
    return port.root["hostPort"].text, port.protocol, port.root["hostIP"].text, apart


def _dns(workload: Workload) -> Iterator[Finding]:
    spec = workload.pod_spec
    if not (isinstance(spec.value, dict) and spec.value.keys() & _DNS_KEYS):
        return
    policy, servers = spec["dnsPolicy"], spec["dnsConfig"]["nameservers"]
    yield from values.choice(policy, _DNS_POLICIES)
    if policy.value == "None" and not servers.value:
        remedy = "list one under `dnsConfig.nameservers`"
        yield refusal(policy, "`dnsPolicy: None` leaves it with no nameserver", remedy)
    if len(servers.texts) > _MAX_NAMESERVERS:
        cause = f"it has {len(servers.texts)} nameservers"
        yield refusal(servers[_MAX_NAMESERVERS], cause, f"keep at most {_MAX_NAMESERVERS}")
    for address in (*servers, *(alias["ip"] for alias in spec["hostAliases"])):
        yield from values.address(address)
    for name in (name for alias in spec["hostAliases"] for name in alias["hostnames"]):
        yield from values.subdomain(name, "a host alias")
    for domain in spec["dnsConfig"]["searches"]:
        # Newer versions allow underscores, and a lone dot.
        plain = values.final(domain).removesuffix(".").replace("_", "x")
        if plain and not values.is_subdomain(plain):
            remedy = "write a domain in lower case, with no scheme, port or wildcard"
            yield refusal(domain, f"`{domain.text}` is no search domain", remedy)
    for option in spec["dnsConfig"]["options"]:
        if option["name"].value in (None, "") and not has_typo_of(option, "name"):
            yield refusal(option, "a DNS option has no name", "write it as `name` and `value`")
    # A StatefulSet's controller overwrites both.
    for key in () if workload.resource.kind == "StatefulSet" else ("hostname", "subdomain"):
        yield from values.dns_label(spec[key], f"a pod's {key}")


def _node_choice(cluster: Cluster, pod_spec: Field) -> Iterator[Finding]:
    yield from values.labels(pod_spec["nodeSelector"])
    affinity = pod_spec["affinity"]["nodeAffinity"]
    terms = affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    if terms.value == []:
        yield refusal(
            terms.key, "its node affinity has no terms", "add one, or remove the affinity"
        )
    for expression in (one for term in terms for one in term["matchExpressions"]):
        yield from values.requirement(expression, values.SET_OPERATORS + values.COMPARISONS)
        if cluster.has(AFFINITY_VALUES_VALIDATED) and not cluster.version_doubts(
            AFFINITY_VALUES_VALIDATED
        ):
            for value in expression["values"]:
                yield from values.label_value(value)
    for toleration in pod_spec["tolerations"]:
        yield from _toleration(cluster, toleration)


def _toleration(cluster: Cluster, toleration: Field) -> Iterator[Finding]:
    key, operator, value, effect = (toleration[k] for k in ("key", "operator", "value", "effect"))
    yield from values.label_key(key)
    yield from values.choice(effect, _EFFECTS)
    if not (operator.text in values.COMPARISONS and cluster.has(TOLERATIONS_MAY_COMPARE)):
        yield from values.choice(operator, ("Equal", "Exists"))
    if not isinstance(toleration.value, dict) or any(
        has_typo_of(toleration, name) for name in ("key", "operator", "effect")
    ):
        return
    if operator.text == "Exists" and values.written(value):
        remedy = "remove it, or use `operator: Equal`"
        yield refusal(value, "a toleration with `Exists` has a value", remedy, other=operator)
    elif operator.value in (None, "", "Equal"):
        yield from values.label_value(value)
        if key.value in (None, ""):
            remedy = "name the taint's key, or use `operator: Exists` for every key"
            yield refusal(operator or toleration, "a toleration has no key", remedy)
    seconds = toleration["tolerationSeconds"]
    if seconds and effect.value in (None, "", "NoSchedule", "PreferNoSchedule"):
        cause = "`tolerationSeconds` needs `effect: NoExecute`"
        yield refusal(seconds, cause, "remove it, or set that effect", other=effect or None)
