"""Modes, names and addresses that only look wrong."""

from tests.builders import node, service
from tests.rules.addressing.builders import kube_proxy, proxy
from tests.tables import cases, evidence


@cases(
    of_windows=("kernelspace",),
    in_capitals=("IPVS", "error proxy-mode-unsupported"),
)
def test_a_mode(ask, given, expected):
    assert ask("proxy-mode-unsupported", kube_proxy(mode=given)).verdicts == expected


def test_a_version_from_a_flag_is_no_line_to_show(check):
    (found,) = check(kube_proxy(mode="nftables"), flags=["--kubernetes-version", "1.28"]).findings
    assert (found["rule"], list(evidence(found))) == ("proxy-mode-unsupported", [])


@cases(
    one_for_all=("--hostname-override=a", "warning proxy-node-name-wrong"),
    from_a_shell_variable=("--hostname-override=$host",),
    in_a_file_that_is_not_shown=("--config=/etc/kube-proxy/config.yaml",),
)
def test_the_name_that_a_daemon_set_is_given(ask, given, expected):
    assert ask("proxy-node-name-wrong", node("a"), node("b"), proxy(given)).verdicts == expected


def scraping(**spec):
    ports = [{"port": 10249}]
    return service("proxy", {"k8s-app": "kube-proxy"}, namespace="kube-system", ports=ports, **spec)


@cases(
    through_a_service=([scraping()], "warning metrics-on-loopback"),
    an_alias=([scraping(type="ExternalName", externalName="a.example")],),
    a_flag_beats_the_default=([scraping(), proxy("--metrics-bind-address=0.0.0.0")],),
)
def test_metrics(ask, given, expected):
    assert ask("metrics-on-loopback", kube_proxy(), *given).verdicts == expected
