from tests.builders import resource, text, workload
from tests.rules.network_policy.objects import admit, namespace
from tests.tables import cases

WARNING, NOTE = "warning policy-port-undeclared", "note policy-port-undeclared"
ARGO = "argoproj.io/v1alpha1"
PODS, GONE = workload("api"), admit(ports=[{"port": "controller"}])


@cases(
    declared=([PODS, admit(ports=[{"port": "http"}])],),
    only_name_gone=([PODS, GONE], WARNING),
    beside_a_number=([PODS, admit(ports=[{"port": "controller"}, {"port": 8080}])], NOTE),
    typo=([PODS, admit(ports=[{"port": "htpp"}, {"port": 9090}])], WARNING),
    spare_beside_its_like=([PODS, admit(ports=[{"port": "http"}, {"port": "https"}])], NOTE),
    opened_by_another_policy=([PODS, GONE, admit(name="more", ports=[{"port": 8080}])], NOTE),
    nothing_to_close=([workload("api", ports=[]), GONE], NOTE),
    injected_proxy=([PODS, GONE, namespace("shop", **{"istio-injection": "enabled"})], NOTE),
    refused_proxy=([PODS, GONE, namespace("shop", **{"istio-injection": "disabled"})], WARNING),
)
def test_a_port_name_that_no_pod_declares(check, given, expected):
    assert check(*given, flags=("--select", "policy-port-undeclared")).verdicts == expected


@cases(with_its_pods=("api.yaml", WARNING), apart=("policy.yaml",))
def test_beside_a_source_that_may_hold_any_pod(audit, given, expected):
    source = {"repoURL": "https://example.com/other.git", "path": "{{path}}"}
    spec = {"source": source, "destination": {"namespace": "shop"}}
    files = {"api.yaml": [PODS], "app.yaml": [resource(ARGO, "Application", "more", spec=spec)]}
    files.setdefault(given, []).append(GONE)
    written = {name: text(*objects) for name, objects in files.items()}
    assert audit(written, "--select", "policy-port-undeclared").verdicts == expected
