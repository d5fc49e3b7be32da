"""Inputs in which one condition of a rule decides."""

from tests.builders import resource, saved, service, workload
from tests.route_builders import labelled
from tests.tables import cases, said

NETWORKING = "networking.k8s.io/v1"
TYPO = "error schema-violation: "
BACKEND = {"service": {"name": "web", "port": {"number": 80}}}


def policy(**entry):
    return resource(NETWORKING, "NetworkPolicy", "in", spec={"podSelector": {}, "ingress": [entry]})


def site(**spec):
    return resource(NETWORKING, "Ingress", "site", spec=spec)


def outside(**spec):
    return resource("v1", "Service", "out", spec=spec)


def probing(probe):
    return workload("other", container={"readinessProbe": probe})


@cases(
    rules=(site(rulse=[{"host": "a.example.com"}]), f"{TYPO}rulse:"),
    port=(
        site(defaultBackend={"service": {"name": "web", "prot": {"number": 80}}}),
        f"{TYPO}prot:",
    ),
    peer=(policy(**{"from": [{"podSelecter": {}}]}), f"{TYPO}- podSelecter: {{}}"),
    type=(outside(tpye="ExternalName", externalName="a.example.com"), f"{TYPO}tpye: ExternalName"),
    external_name=(
        outside(type="ExternalName", externalname="a.example.com"),
        f"{TYPO}externalname: a.example.com",
    ),
    addresses=(
        resource("v1", "Endpoints", "out", subsets=[{"adresses": [{"ip": "192.0.2.1"}]}]),
        f"{TYPO}- adresses:",
    ),
    handler=(probing({"httpget": {"port": 8080}}), f"{TYPO}httpget:"),
    probe_as_text=(probing("http"), f"{TYPO}readinessProbe: http"),
    option=(workload("other", dnsConfig={"options": [{"nmae": "edns0"}]}), f"{TYPO}- nmae: edns0"),
    toleration_as_text=(workload("other", tolerations=["gpu"]), f"{TYPO}- gpu"),
)
def test_what_is_misspelt_is_not_also_missing(check, given, expected):
    assert said(check(workload(), service(), given, flags=["--select", "schema"])) == expected


@cases(
    a_range_from_a_variable=(policy(ports=[{"port": "${FIRST}", "endPort": 9000}]),),
    an_exception_from_a_variable=(
        policy(**{"from": [{"ipBlock": {"cidr": "${LAN}", "except": ["10.0.0.0/24"]}}]}),
    ),
    a_service_without_ports=(
        outside(selector={"app": "web"}),
        "error service-value-invalid: name: out",
    ),
    a_kind_that_the_removed_version_never_had=(resource("extensions/v1beta1", "Widget", "a"),),
    an_alpha_of_its_own_group=(
        resource("batch/v1alpha9", "CronJob", "a"),
        "note api-version-unserved: apiVersion: batch/v1alpha9",
    ),
    a_beta_of_another_group=(
        resource("batch/v1beta9", "ConfigMap", "a"),
        "error api-version-unserved: apiVersion: batch/v1beta9",
    ),
)
def test_values(check, given, expected):
    assert said(check(workload(), given, flags=["--select", "schema"])) == expected


def adding(capability):
    return workload(container={"securityContext": {"capabilities": {"add": [capability]}}})


ENFORCE = "pod-security.kubernetes.io/enforce"
BASELINE = labelled(resource("v1", "Namespace", "shop", None), **{ENFORCE: "baseline"})
REFUSED = f"warning pod-security-refuses: {ENFORCE}: baseline"
ON_HOST = workload(hostNetwork=True)
POD = resource("v1", "Pod", "web", spec=ON_HOST["spec"]["template"]["spec"])


@cases(
    a_pod=(POD, REFUSED),
    a_pod_that_runs=(saved(POD),),
    a_saved_deployment=(saved(ON_HOST), REFUSED),
    scaled_to_nothing=(workload(hostNetwork=True, replicas=0),),
    a_runtime_class=(workload(hostNetwork=True, runtimeClassName="kata"),),
    net_raw=(adding("NET_RAW"), REFUSED),
    a_capability_that_baseline_allows=(adding("NET_BIND_SERVICE"),),
)
def test_pod_security(check, given, expected):
    assert said(check(BASELINE, given)) == expected
