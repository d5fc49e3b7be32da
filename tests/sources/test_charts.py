"""How deployers spell a remote chart and its `--set` arguments."""

import pytest
from msgspec.structs import astuple

from auditor.sources.charts import assignments, in_repositories, remote_chart

DIGEST = "sha256:" + "0" * 64
URL, OCI = "https://charts.example.org", "oci://example.org/charts"


@pytest.mark.parametrize(
    ("given", "chart", "obstacle"),
    [
        (("", "shop/web", "1.2.3"), (URL, "web", "1.2.3"), ""),
        (("", "shop.io/web", ""), (URL, "web", ""), ""),
        ((URL, "web", ""), (URL, "web", ""), ""),
        (("", f"{OCI}/web:1.2.3", ""), (OCI, "web", "1.2.3"), ""),
        (("", f"{OCI}/web@{DIGEST}", ""), (OCI, "web", DIGEST), ""),
        ((f"{OCI}/web", "", "1.2.3"), (OCI, "web", "1.2.3"), ""),
        (("", "other/web", ""), ("", "web", ""), "does not add"),
        (("", "shop/web", "${VERSION}"), (URL, "web", ""), "deploy time"),
        (("", f"{URL}/web-1.2.3.tgz", ""), ("", "web", ""), "chart repository"),
    ],
)
def test_an_address_gives_repository_name_and_version(given, chart, obstacle):
    found = in_repositories(remote_chart(*given), {"shop": URL, "shop.io": URL})
    assert astuple(found)[:3] == chart
    assert obstacle in found.obstacle if obstacle else not found.obstacle


def test_a_comma_in_a_list_or_after_a_backslash_divides_nothing():
    assert assignments(r"a={x,y},b=1\,2,c=3") == ["a={x,y}", r"b=1\,2", "c=3"]
