"""A host in a rendered release's values counts only if the chart writes it out."""

from tests.builders import text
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
