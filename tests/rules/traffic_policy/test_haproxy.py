"""An HAProxy in front of a Local node port."""

import pytest

from tests.builders import node, service, text, workload


@pytest.mark.parametrize(
    ("servers", "level"),
    [
        ("server a 192.0.2.1:30080", "note"),
        ("server a a.example.com:30080", "note"),
        ("server a 192.0.2.1:30080\nserver b 192.0.2.2:30080", "warning"),
        ("server b 192.0.2.2:30080 check", "note"),
        ("default-server inter 2s check\nserver b 192.0.2.2:30080", "note"),
        ("default-server check\nserver b 192.0.2.2:30080 no-check", "warning"),
        ("default-server check\nbackend next\nserver b 192.0.2.2:30080", "warning"),
        ("server b 192.0.2.2:30080 check port 10256", "warning"),
        ("server b 192.0.2.2:30080 # check", "warning"),
        ("server {{ host }} {{ hostvars[host].ip }}:30080 check", "note"),
        ("server {{ host }} {{ hostvars[host].ip }}:30080", "warning"),
        ("server b 192.0.2.2:30999 check", "warning"),
    ],
)
def test_only_unprobed_servers_without_a_pod_count(audit, servers, level):
    ports = [{"name": "http", "port": 80, "targetPort": 8080, "nodePort": 30080}]
    objects = text(
        node("a", address="192.0.2.1"),
        node("b", address="192.0.2.2"),
        workload(kind="DaemonSet", nodeSelector={"kubernetes.io/hostname": "a"}),
        service(type="NodePort", externalTrafficPolicy="Local", ports=ports),
    )
    files = {"all.yaml": objects, "lb/haproxy.cfg": f"backend web\n{servers}\n"}
    run = audit(files, "--select", "traffic-policy")
    assert run.verdicts == [f"{level} local-policy-podless-node"]
