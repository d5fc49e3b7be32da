"""Each field that the API server tests, with a value that it takes and one that it refuses."""

import pytest

from tests.builders import ingress, resource, service, workload
from tests.tables import changed

POD, PATH = "spec.template.spec", "spec.rules.0.http.paths.0"
BOX = f"{POD}.containers.0"
PORT = {"name": "a", "port": 80}
BACKEND = {"service": {"name": "web", "port": {"number": 80}}}

BALANCED = service(type="LoadBalancer", externalTrafficPolicy="Local")
ALIAS = resource("v1", "Service", "web", spec={"type": "ExternalName", "externalName": "a.example"})
ADDRESSES = {"addresses": [{"ip": "192.0.2.1"}], "notReadyAddresses": [{"ip": "192.0.2.2"}]}
ENDPOINTS = resource("v1", "Endpoints", "db", subsets=[ADDRESSES | {"ports": [PORT]}])
SLICE = resource("discovery.k8s.io/v1", "EndpointSlice", "db", addressType="IPv4", ports=[PORT])
SLICE["endpoints"] = [{"addresses": ["192.0.2.1"]}]
SITE = changed(changed(ingress(), "spec.defaultBackend", BACKEND), "spec.tls", [{}])
PROBED = workload(
    container={"readinessProbe": {"httpGet": {"port": 8080}}}, tolerations=[{"key": "a"}]
)

FIELDS = [
    *(
        (made, f"metadata.{key}", good, bad)
        for made in (BALANCED, SITE, PROBED)
        for key, good, bad in (
            ("name", "a-b", "A"),
            ("namespace", "a-b", "a.b"),
            ("labels.app", "A_b", "a/b"),
        )
    ),
    (workload(kind="StatefulSet"), "metadata.name", "a-b", "a.b"),
    (BALANCED, "spec.healthCheckNodePort", 0, 65536),
    (BALANCED, "spec.ports.0.nodePort", 0, 65536),
    (BALANCED, "spec.ports.0.protocol", "SCTP", "tcp"),
    (BALANCED, "spec.loadBalancerClass", "a.example/b", "a b"),
    (BALANCED, "spec.loadBalancerSourceRanges", [" 010.0.0.0/8 "], ["10.0.0.1"]),
    (BALANCED, "spec.clusterIP", "10.096.0.1", "None"),
    (BALANCED, "spec.externalIPs", ["224.0.1.1"], ["ff02::1"]),
    (BALANCED, "spec.externalIPs", ["192.0.2.1"], ["127.0.0.1"]),
    (service(), "spec.clusterIP", "None", "none"),
    (service(), "spec.clusterIP", "10.96.0.1", "10.96.0.1/32"),
    (service(), "spec.externalTrafficPolicy", None, "Cluster"),
    (service(externalIPs=["192.0.2.1"]), "spec.externalTrafficPolicy", "Local", "Near"),
    (service(), "spec.loadBalancerClass", None, "a.example/b"),
    (service(), "spec.loadBalancerSourceRanges", [], ["10.0.0.0/8"]),
    (service(), "spec.healthCheckNodePort", 0, 30000),
    (service(), "spec.ipFamilies", ["IPv6"], ["ipv4"]),
    (service(), "spec.ipFamilies", ["IPv4"], ["IPv4", "IPv6"]),
    (service(ipFamilyPolicy="PreferDualStack"), "spec.ipFamilies", ["IPv6", "IPv4"], ["IPv4"] * 2),
    (
        service(ipFamilies=["IPv4", "IPv6"]),
        "spec.ipFamilyPolicy",
        "RequireDualStack",
        "SingleStack",
    ),
    (service(), "spec.ports", [PORT], []),
    (ALIAS, "spec.externalName", "a.example.", "a.example:80"),
    (ALIAS, "spec.externalName", "${HOST}", ""),
    (ALIAS, "spec.clusterIP", "", "10.96.0.1"),
    (ALIAS, "spec.ipFamilies", [], ["IPv4"]),
    (ALIAS, "spec.ipFamilyPolicy", None, "SingleStack"),
    *(
        (made, f"{ports}.0.{key}", good, bad)
        for made, ports in ((ENDPOINTS, "subsets.0.ports"), (SLICE, "ports"))
        for key, good, bad in (
            ("protocol", "UDP", "udp"),
            ("name", "a-b", "a_b"),
            ("appProtocol", "a.example/b", "a b"),
        )
    ),
    (ENDPOINTS, "subsets.0.ports.0.port", 65535, 0),
    (ENDPOINTS, "subsets.0.ports", [{"port": 80}], [PORT, {"port": 81, "name": ""}]),
    (ENDPOINTS, "subsets.0.addresses.0.hostname", "a-b", "a.b"),
    (ENDPOINTS, "subsets.0.notReadyAddresses.0.ip", "192.0.2.3", "127.0.0.1"),
    (SLICE, "addressType", "FQDN", "IP"),
    (SLICE, "endpoints.0.hostname", "a-b", "a.b"),
    (SLICE, "endpoints.0.addresses", ["192.0.2.2"], []),
    (SLICE, "endpoints.0.addresses", ["${ADDRESS}"], ["2001:db8::1"]),
    (SITE, "spec.ingressClassName", "a.b", "a_b"),
    (SITE, "spec.tls.0.secretName", "a.b", "a_b"),
    (SITE, "spec.tls.0.hosts", ["*.example.com"], ["*"]),
    (SITE, "spec.rules.0.host", "a.example", "192.0.2.1"),
    (SITE, "spec.rules.0.host", "HOST.example", "a.example:80"),
    (SITE, f"{PATH}.pathType", "Exact", "prefix"),
    (changed(SITE, f"{PATH}.pathType", "Exact"), f"{PATH}.path", "/a.", "/a//b"),
    (changed(SITE, f"{PATH}.pathType", "ImplementationSpecific"), f"{PATH}.path", "/a//.", "a"),
    *(
        (SITE, f"{backend}.service.{key}", good, bad)
        for backend in ("spec.defaultBackend", f"{PATH}.backend")
        for key, good, bad in (
            ("name", "a-b", "a.b"),
            ("port", {"name": "a", "number": 0}, {"number": 0}),
            ("port", {"name": "a"}, {"name": "80"}),
            ("port", {"number": 1}, {"name": "a", "number": 1}),
        )
    ),
    (SITE, "spec", {"defaultBackend": BACKEND}, {"tls": [{}]}),
    (PROBED, "spec.template.metadata.labels.tier", "a", "a b"),
    (PROBED, f"{POD}.nodeSelector.zone", "a", "a b"),
    (PROBED, f"{POD}.hostname", "a-b", "a.b"),
    (PROBED, f"{POD}.subdomain", "a-b", "a.b"),
    *(
        (PROBED, f"{POD}.dnsPolicy", policy, policy.lower())
        for policy in ("ClusterFirst", "ClusterFirstWithHostNet", "Default")
    ),
    (PROBED, f"{POD}.dnsConfig.nameservers", ["192.0.2.1"], ["dns"]),
    (PROBED, f"{POD}.dnsConfig.searches", ["_a.example.", "."], ["*.example"]),
    (PROBED, f"{POD}.dnsConfig.options", [{"name": "edns0"}], [{"name": ""}]),
    (PROBED, f"{POD}.tolerations.0.key", "a.example/b", "a b"),
    (PROBED, f"{POD}.tolerations.0.effect", "NoSchedule", "Never"),
    (PROBED, f"{POD}.tolerations.0", {"operator": "Exists"}, {"operator": "Equal"}),
    (
        PROBED,
        f"{POD}.tolerations.0",
        {"key": "a", "value": "b"},
        {"operator": "Exists", "value": "b"},
    ),
    (PROBED, f"{BOX}.ports.0.protocol", "UDP", "udp"),
    (PROBED, f"{BOX}.ports.0.containerPort", 65535, 0),
    (PROBED, f"{BOX}.ports.0.hostPort", 0, 65536),
    (workload(hostNetwork=True), f"{BOX}.ports.0.hostPort", 8080, 8081),
    (workload(hostNetwork=True), f"{BOX}.ports.0.hostPort", 0, 1),
    (PROBED, f"{BOX}.readinessProbe.httpGet.scheme", "HTTPS", "https"),
    (PROBED, f"{BOX}.readinessProbe.httpGet.scheme", "HTTP", "TCP"),
    (PROBED, f"{BOX}.readinessProbe.httpGet.port", 1, 0),
    (PROBED, f"{BOX}.readinessProbe.httpGet.port", "http", "8080"),
    *(
        (PROBED, f"{BOX}.readinessProbe", {key: handler}, {key: handler, "httpGet": {"port": 1}})
        for key, handler in (("tcpSocket", {"port": 1}), ("grpc", {"port": 1}), ("exec", {}))
    ),
    *(
        (PROBED, f"{BOX}.readinessProbe", {"exec": {}, key: 1}, {key: 1, "exec": None})
        for key in ("periodSeconds", "failureThreshold")
    ),
]


@pytest.mark.parametrize(
    ("made", "path", "good", "bad"), FIELDS, ids=[f"{m['kind']}.{path}" for m, path, *_ in FIELDS]
)
def test_field(check, made, path, good, bad):
    rules = ("--select", "service-value-invalid,ingress-value-invalid,workload-value-invalid")
    counts = [len(check(changed(made, path, value), flags=rules).summary) for value in (good, bad)]
    assert counts == [0, 1]
