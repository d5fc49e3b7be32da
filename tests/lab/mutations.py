"""Random edits of an object, of which some are mistakes and some only look like it."""

from copy import deepcopy

_NAMES = ("web", "http", "dns", "Web", "my_web", "web-", "a--b", "8080", "a.b", "a" * 16, "a" * 64)
_NUMBERS = (0, -1, 53, 80, 8080, 65535, 65536)
_PORTS = (*_NUMBERS, "http", "80", "Http", "http_alt", "a--b", "a" * 15, "a" * 16, "1-2")
_ADDRESSES = (
    *("192.0.2.9", "192.0.2.9/32", "192.0.2.256", "192.0.2.09", "2001:db8::9", "db.example.com"),
    *("127.0.0.1", "0.0.0.0", "169.254.1.1", "224.0.0.1"),
)
_RANGES = ("192.0.2.0/24", "192.0.2.9/28", "192.0.2.9", "0.0.0.0/0", "10.0.0.0/33", "2001:db8::/64")
_HOSTS = (
    *("example.com", "Example.com", "example.com.", "*.example.com", "a.*.example.com", "*"),
    *("https://example.com", "example.com:443", "192.0.2.9", "my_host.example.com", "localhost"),
)
_LABEL_KEYS = ("app", "example.com/app", "Example.com/app", "a/b/c", "my app", "app-", "a" * 64)
_LABEL_VALUES = ("web", "api", "Web_1.x", "", "1.0+build", "-web", "a/b", "a" * 64, 1, True)
_POLICIES = ("Cluster", "Local", "local")
_LABEL_MAPS = ("labels", "matchLabels", "nodeSelector", "selector")

# By the key that holds the value, or the list of values.
_VALUES = {
    "addressType": ("IPv4", "IPv6", "ipv4"),
    "addresses": _ADDRESSES,
    "appProtocol": ("HTTP", "kubernetes.io/h2c", "http 2"),
    "cidr": _RANGES,
    "clusterIP": ("None", "none", "", "10.233.0.77", "10.233.0.77/18", "10.96.0.77", "10.233.0.1"),
    "containerPort": (*_NUMBERS, "80"),
    "dnsPolicy": ("None", "Default", "ClusterFirstWithHostNet", "ClusterFirstWithHostNetwork"),
    "effect": ("NoSchedule", "NoExecute", "PreferNoSchedule", "noSchedule", ""),
    "endPort": _NUMBERS,
    "except": _RANGES,
    "externalIPs": _ADDRESSES,
    "externalName": _HOSTS,
    "externalTrafficPolicy": _POLICIES,
    "healthCheckNodePort": (0, 80, 30080, 30082, 70000),
    "host": _HOSTS,
    "hostNetwork": (True, False),
    "hostPort": _NUMBERS,
    "hostname": _NAMES,
    "hostnames": _HOSTS,
    "hosts": _HOSTS,
    "ingressClassName": _NAMES,
    "internalTrafficPolicy": _POLICIES,
    "ip": _ADDRESSES,
    "ipFamilies": ("IPv4", "ipv4"),
    "ipFamilyPolicy": ("SingleStack", "PreferDualStack", "DualStack"),
    "key": _LABEL_KEYS,
    "loadBalancerClass": _LABEL_KEYS,
    "loadBalancerSourceRanges": _RANGES,
    "name": _NAMES,
    "nameservers": _ADDRESSES,
    "nodePort": (0, 80, 29999, 30000, 30081, 32768, 70000),
    "number": (*_NUMBERS, "80"),
    "operator": ("In", "NotIn", "Exists", "DoesNotExist", "Equal", "Gt", "in", "exists"),
    "path": ("/", "", "shop", "/a//b", "/a/../b", "/a/..", "/a/.", "/a%2Fb", "/a(/|x)(.*)"),
    "pathType": ("Exact", "Prefix", "ImplementationSpecific", "prefix"),
    "policyTypes": ("Ingress", "Egress", "ingress"),
    "port": _PORTS,
    "protocol": ("TCP", "UDP", "SCTP", "tcp", "HTTP"),
    "scheme": ("HTTPS", "https", "TCP"),
    "searches": _HOSTS,
    "secretName": _NAMES,
    "sessionAffinity": ("None", "ClientIP", "clientIP"),
    "subdomain": _NAMES,
    "targetPort": _PORTS,
    "timeoutSeconds": (0, 1, 86400, 86401),
    "trafficDistribution": ("PreferClose", "PreferSameZone", "preferClose"),
    "type": ("ClusterIP", "NodePort", "LoadBalancer", "ExternalName", "Loadbalancer", "Headless"),
    "value": ("edge", "", "a b"),
    "values": _LABEL_VALUES,
}
_OPTIONAL_IN_SERVICES = ("clusterIP", "externalTrafficPolicy", "healthCheckNodePort", "type")
# Without these it is no object, or the fault has nothing to do with traffic.
_KEPT = ("apiVersion", "kind", "metadata", "namespace", "spec", "template", "containers", "image")


def mutated(random, specimen):
    """A copy with one or two edits, and their description."""
    item = deepcopy(specimen)
    edits = [_edit(random, item) for _ in range(random.choice((1, 1, 2)))]
    return item, f"{item['kind']}: {', '.join(edits)}"


def _places(holder, path=()):
    for step, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, (*path, step)
        if isinstance(value, dict | list):
            yield from _places(value, (*path, step))


def _edit(random, item):
    places = [(holder, path) for holder, path in _places(item) if _is_in_scope(path)]
    if item["kind"] == "Service":
        places += [(item["spec"], ("spec", key)) for key in _OPTIONAL_IN_SERVICES]
    while True:
        holder, path = random.choice(places)
        if change := _change(random, holder, path):
            return f"{'.'.join(map(str, path))} {change}"


def _is_in_scope(path):
    is_container = path[-3:-2] in (("containers",), ("initContainers",)) and path[-1] == "name"
    return path[-1] not in _KEPT and not is_container and path[-2:] != ("containers", 0)


def _change(random, holder, path):
    step, in_list = path[-1], isinstance(holder, list)
    value = holder[step] if in_list else holder.get(step)
    luck = random.random()
    # The API server can hang on a Service that has no name.
    if luck < 0.15 and value is not None and path != ("metadata", "name"):
        del holder[step]
        return "removed"
    if luck < 0.4 and in_list and path[-2] != "initContainers":
        holder.append(deepcopy(value))
        return "repeated"
    if isinstance(value, dict | list):
        return None
    is_label = path[-2] in _LABEL_MAPS if len(path) > 1 else False
    if is_label and luck < 0.55:
        key = random.choice(_LABEL_KEYS)
        holder[key] = holder.pop(step)
        return f"renamed to {key!r}"
    if choices := _LABEL_VALUES if is_label else _VALUES.get(path[-2] if in_list else step):
        holder[step] = random.choice(choices)
        return f"= {holder[step]!r}"
    return None
