"""Hosts that look missing and are not: in values that no template reads, or the installer's own."""

from tests.builders import text, workload
from tests.deployers.gitops import CHART, application
from tests.tables import cases

SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  url: {{ %s | b64enc }}"


@cases(unread=('"none"',), in_a_secret=(".Values.url", "warning hostname-unresolvable"))
def test_a_host_in_the_values(audit, given, expected):
    values = {"valuesObject": {"url": "http://wbe.shop.svc:80"}}
    files = {
        "app.yaml": text(application("web", "charts/web", helm=values)),
        "charts/web/templates/secret.yaml": SECRET % given,
    }
    assert audit(CHART | files).verdicts == expected


@cases(installers=("coredns",), own=("cache", "warning hostname-unresolvable"))
def test_the_dns_service_may_go_by_either_name(check, given, expected):
    env = [{"name": "URL", "value": f"http://{given}.kube-system.svc:9153"}]
    assert check(workload(namespace="kube-system", container={"env": env})).verdicts == expected
