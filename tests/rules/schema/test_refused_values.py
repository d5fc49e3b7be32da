import pytest

from tests.builders import ingress, port, resource, service, workload

HTTP = {"name": "http", "port": 80}


def refusals(run):
    assert run.report["failures"] == []
    found = [f for f in run.findings if f["rule"].endswith("-value-invalid")]
    return [f["message"].partition("will be refused: ")[2] for f in found]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"ports": [HTTP | {"nodePort": 30080}]}, "`nodePort` is not allowed on a ClusterIP"),
        ({"externalTrafficPolicy": "Local"}, "`externalTrafficPolicy` is not allowed"),
        ({"type": "NodePort", "clusterIP": "None"}, "cannot have `clusterIP: None`"),
        ({"clusterIP": "none"}, "`none` is no value of `clusterIP`"),
        ({"clusterIP": "10.96.0.0/12"}, "is no IP address"),
        ({"loadBalancerClass": "a.example/b"}, "`loadBalancerClass` is not allowed"),
        ({"type": "NodePort", "loadBalancerSourceRanges": ["10.0.0.0/8"]}, "is not allowed"),
        ({"type": "LoadBalancer", "loadBalancerSourceRanges": ["10.0.0.1"]}, "is no CIDR"),
        ({"type": "LoadBalancer", "healthCheckNodePort": 30001}, "needs a LoadBalancer with"),
        ({"externalIPs": ["127.0.0.1"]}, "means something else on each machine"),
        ({"ports": []}, "it has no ports"),
        ({"ports": [HTTP | {"targetPort": "8080"}]}, "is read as a port name"),
        ({"ports": [HTTP | {"targetPort": "a-very-long-name"}]}, "more than 15 characters"),
        ({"ports": [HTTP | {"name": "http_port"}]}, "not valid as a port's name"),
        ({"ipFamilies": ["IPv4", "IPv6"]}, "single-stack with two families"),
        ({"type": "ExternalName"}, "no `externalName`"),
        ({"type": "ExternalName", "externalName": "https://a.example"}, "is no host name"),
        ({"selector": {"app": "a b"}}, "is no label value"),
    ],
)
def test_refused_service(check, spec, cause):
    (found,) = refusals(check(service(**spec)))
    assert cause in found


@pytest.mark.parametrize(
    "spec",
    [
        {"clusterIP": "None", "ports": []},
        {"externalTrafficPolicy": "Local", "externalIPs": ["192.0.2.9"]},
        {"ports": [HTTP | {"nodePort": 0}]},
        {"ports": [HTTP | {"name": "a-name-longer-than-fifteen"}]},
        {"type": "LoadBalancer", "loadBalancerIP": "anything"},
        {"type": "LoadBalancer", "loadBalancerSourceRanges": [" 10.0.0.0/8 ", "${OFFICE}"]},
        {"type": "ExternalName", "externalName": "db.example.com."},
        {"type": "${TYPE}", "ports": [HTTP | {"nodePort": 30080}]},
    ],
)
def test_accepted_service(check, spec):
    assert refusals(check(service(**spec))) == []


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--kubernetes-version", "1.35"], ["error service-value-invalid"]),
        (["--kubernetes-version", "1.36"], []),
        ([], ["note service-value-invalid"]),
    ],
)
def test_service_name_may_start_with_a_digit_from_1_36(check, flags, expected):
    assert check(service("3scale"), flags=flags).verdicts == expected


@pytest.mark.parametrize(("name", "count"), [("Web_1", 1), ("web-REPLACEME", 0), ("@name@", 0)])
def test_name_that_a_script_replaces_is_not_judged(check, name, count):
    assert len(refusals(check(service(name, {"app": "web"})))) == count


def test_object_without_a_name(check):
    assert refusals(check(service("", {"app": "web"}))) == ["it has no name"]


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (workload(ports=[port("a", 1), port("a", 2)]), "two ports named `a`"),
        (workload(ports=[port("a_b", 1)]), "`a_b` is no port name"),
        (workload(ports=[port("a", 1) | {"hostPort": 2}], hostNetwork=True), "cannot map to 2"),
        (workload(ports=[port(n, 1) | {"hostPort": 2} for n in "ab"]), "host port 2/TCP twice"),
        (workload(dnsPolicy="None"), "no nameserver"),
        (workload(dnsPolicy="ClusterFirstWithHostnet"), "no value of `dnsPolicy`"),
        (workload(dnsConfig={"nameservers": [f"10.0.0.{n}" for n in range(4)]}), "4 nameservers"),
        (workload(container={"livenessProbe": {"tcpSocket": {"port": "80"}}}), "as a port name"),
    ],
)
def test_refused_workload(check, made, cause):
    run = check(made)
    assert run.verdicts == ["error workload-value-invalid"]
    assert cause in refusals(run)[0]


def edited_ingress(path=None, host=None, annotations=None, **spec):
    made = ingress(annotations=annotations)
    rule = made["spec"]["rules"][0]
    rule["http"]["paths"][0].update(path or {})
    rule.update({"host": host} if host else {})
    made["spec"].update(spec)
    return made


BOTH = {"backend": {"service": {"name": "web", "port": {"name": "http", "number": 80}}}}
CLASS = {"kubernetes.io/ingress.class": "nginx"}


@pytest.mark.parametrize(
    ("made", "causes"),
    [
        (edited_ingress(host="192.0.2.1"), ["its host 192.0.2.1 is an address"]),
        (edited_ingress(host="a.example:8443"), ["`a.example:8443` is no host name"]),
        (edited_ingress(host="*.a.example"), []),
        (edited_ingress(host="enter your domain"), []),
        (edited_ingress(host="a.example b.example"), ["`a.example b.example` is no host name"]),
        (edited_ingress(host="a.${DOMAIN}"), []),
        (edited_ingress({"path": "api"}), ["the path `api` is not absolute"]),
        (edited_ingress({"path": "/a//b"}), ["the path `/a//b` holds `//`"]),
        (edited_ingress(BOTH), ["a backend gives its port by both name and number"]),
        (edited_ingress(annotations=CLASS, ingressClassName="nginx"), []),
        (
            edited_ingress(annotations=CLASS, ingressClassName="edge"),
            ["its class is both `edge` and `nginx`"],
        ),
    ],
)
def test_ingress(check, made, causes):
    assert refusals(check(made)) == causes


BLOCK = {"cidr": "10.0.0.0/8"}


@pytest.mark.parametrize(
    ("entry", "causes"),
    [
        ({"to": [{}]}, ["a peer is empty"]),
        ({"to": [{"podSelector": {}}]}, []),
        ({"to": [{"podSelector": None}]}, ["a peer is empty"]),
        (
            {"to": [{"ipBlock": BLOCK, "podSelector": {}}]},
            ["a peer has both an `ipBlock` and a selector"],
        ),
        ({"to": [{"ipBlock": BLOCK | {"except": ["10.1.0.0/16"]}}]}, []),
        (
            {"to": [{"ipBlock": BLOCK | {"except": ["10.0.0.0/8"]}}]},
            ["the exception 10.0.0.0/8 is not a part of 10.0.0.0/8"],
        ),
        ({"ports": [{"port": 90, "endPort": 80}]}, ["the ports 90 to 80 run backwards"]),
        ({"ports": [{"port": "dns", "endPort": 80}]}, ["`endPort` needs a numeric `port`"]),
    ],
)
def test_network_policy(check, entry, causes):
    spec = {"podSelector": {}, "egress": [entry]}
    assert (
        refusals(check(resource("networking.k8s.io/v1", "NetworkPolicy", "p", spec=spec))) == causes
    )


def tolerating(**toleration):
    return workload(tolerations=[toleration])


def with_affinity(*expressions):
    terms = [{"matchExpressions": [expression]} for expression in expressions]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    return workload(affinity={"nodeAffinity": required})


def selecting(selector):
    made = workload()
    made["spec"]["selector"] = selector
    return made


def endpoints(**subset):
    return resource("v1", "Endpoints", "db", subsets=[{"addresses": [ADDRESS]} | subset])


def endpoint_slice(family="IPv4", ports=(HTTP,), **endpoint):
    entries = [{"addresses": [ADDRESS["ip"]]} | endpoint]
    fields = {"addressType": family, "endpoints": entries, "ports": [dict(p) for p in ports]}
    return resource("discovery.k8s.io/v1", "EndpointSlice", "db", **fields)


ADDRESS = {"ip": "192.0.2.7"}
ZONE = {"key": "zone", "operator": "In", "values": ["a"]}
TWICE = {"name": "setup", "image": "a", "ports": [port(n, 1) | {"hostPort": 2} for n in "ab"]}
ONCE = TWICE | {"ports": TWICE["ports"][:1]}
EXTERNAL = {"type": "ExternalName", "externalName": "db.example.com"}


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (tolerating(key="a", operator="Exists", value="b"), "with `Exists` has a value"),
        (tolerating(effect="NoSchedule"), "a toleration has no key"),
        (tolerating(key="a", operator="exists"), "no value of `operator`"),
        (tolerating(key="a", effect="noSchedule"), "no value of `effect`"),
        (tolerating(key="a", tolerationSeconds=60), "needs `effect: NoExecute`"),
        (tolerating(key="a/b/c"), "is no label key"),
        (workload(nodeSelector={"pool": "a/b"}), "is no label value"),
        (with_affinity(), "has no terms"),
        (with_affinity(ZONE | {"values": []}), "`In` has no values"),
        (with_affinity(ZONE | {"operator": "Gt", "values": ["1", "2"]}), "exactly one value"),
        (selecting({}), "its selector is empty"),
        (workload(initContainers=[TWICE]), "host port 2/TCP twice"),
        (workload(dnsConfig={"searches": ["https://a.example"]}), "is no search domain"),
        (workload(dnsConfig={"options": [{"value": "2"}]}), "option has no name"),
        (workload(hostAliases=[ADDRESS | {"hostnames": ["*.example"]}]), "as a host alias"),
        (workload(container={"livenessProbe": {"periodSeconds": 5}}), "tests nothing"),
        (workload(container={"livenessProbe": {"exec": {}, "grpc": {"port": 1}}}), "has both"),
        (workload(subdomain="web-"), "as a pod's subdomain"),
        (workload("a.b", kind="StatefulSet"), "as a StatefulSet's name"),
        (service(trafficDistribution="preferClose"), "no value of `trafficDistribution`"),
        (service(ports=[HTTP | {"appProtocol": "http 2"}]), "is no `appProtocol`"),
        (service(ipFamilies=["IPv4", "IPv4"]), "has IPv4 twice"),
        (service(**EXTERNAL, ipFamilyPolicy="SingleStack"), "`ipFamilyPolicy` is not allowed"),
        (service(externalIPs=["224.0.0.1"]), "means something else on each machine"),
        (edited_ingress({"path": "/a/.."}), "ends in dots"),
        (edited_ingress(ingressClassName="my_class"), "as an ingress class"),
        (edited_ingress(tls=[{"secretName": "my_tls"}]), "as a Secret's name"),
        (edited_ingress(rules=[]), "it routes nothing"),
        (ingress("8080"), "starts with a digit"),
        (endpoints(addresses=[]), "has no addresses"),
        (endpoints(ports=[HTTP, {"port": 81}]), "port 81 has no name"),
        (endpoints(addresses=[ADDRESS | {"hostname": "a.b"}]), "as a hostname"),
        (endpoint_slice("IPv6"), "is no IPv6 address"),
        (endpoint_slice(ports=[HTTP, HTTP]), "two ports are named `http`"),
        (endpoint_slice(addresses=[]), "has no address"),
    ],
)
def test_refused_by_a_real_api_server(check, made, cause):
    (found,) = refusals(check(made))
    assert cause in found


@pytest.mark.parametrize(
    "made",
    [
        tolerating(operator="Exists"),
        tolerating(key="a", operator="Exists", value=""),
        tolerating(key="a", effect="NoExecute", tolerationSeconds=60),
        tolerating(key="${TAINT}", operator="${HOW}", effect="${WHAT}", tolerationSeconds=60),
        workload(nodeSelector={"node-role.kubernetes.io/edge": ""}),
        with_affinity(ZONE, {"key": "cores", "operator": "Gt", "values": ["4"]}),
        workload(ports=ONCE["ports"], initContainers=[ONCE]),
        workload(dnsConfig={"searches": ["example.com.", "_tcp.example.com", "."]}),
        workload(kind="StatefulSet", subdomain="web-"),
        edited_ingress({"path": "/a/..", "pathType": "ImplementationSpecific"}),
        endpoints(addresses=[], notReadyAddresses=[ADDRESS]),
        endpoint_slice("FQDN", addresses=["db.example.com"]),
    ],
)
def test_look_alikes_are_accepted(check, made):
    assert refusals(check(made)) == []


@pytest.mark.parametrize(("version", "count"), [("1.34", 1), ("1.35", 0)])
def test_tolerations_may_compare_from_1_35(check, version, count):
    made = tolerating(key="a", operator="Gt", value="1")
    assert len(refusals(check(made, flags=["--kubernetes-version", version]))) == count
