"""A joining server's options against those of the first."""

import pytest

FIRST = "cluster-init: true\ntls-san: [k3s.example.com]\nservice-cidr: 10.53.0.0/16\n"
JOINS = "server: https://k3s.example.com:6443\n"
SAME = f"{JOINS}service-cidr: 10.53.0.0/16\n"


@pytest.mark.parametrize(
    ("folder", "text", "found"),
    [
        ("b", SAME, False),
        ("b", f"{SAME}cluster-dns: 10.53.0.10\ndisable-network-policy: false\n", False),
        ("b", f"{SAME}cluster-dns: 169.254.20.10\n", True),
        ("b", f"{SAME}disable-network-policy: true\n", True),
        ("b", f"{JOINS}tls-san: [k3s.example.com]\n", True),
        ("b", f"{JOINS}service-cidr: ${{RANGE}}\n", False),
        ("b", f"{JOINS}service-cidr: 255.255.255.255/32\n", True),
        ("b", f"{JOINS}write-kubeconfig-mode: '0644'\n", False),
        ("b", f"{JOINS}service-cidr: 10.53.0.1/16\n", False),
        ("b", f"{SAME}cluster-domain: a.local\ndatastore-endpoint: https://db:2379\n", False),
        ("agent", f"{JOINS}tls-san: [k3s.example.com]\n", False),
        ("b", "server: https://other.example.com:6443\ntls-san: [other.example.com]\n", False),
    ],
)
def test_settings_must_agree(audit, folder, text, found):
    files = {"a/config.yaml": FIRST, f"{folder}/config.yaml": text}
    run = audit(files, "--select", "k3s-servers-disagree")
    assert run.verdicts == ["warning k3s-servers-disagree"] * found


@pytest.mark.parametrize(("address", "found"), [("fd00::2", False), ("192.0.2.2,fd00::2", True)])
def test_the_default_ranges_follow_the_nodes_first_address(audit, address, found):
    own = "tls-san: [k3s.example.com]\nnode-ip: "
    first = f"{own}fd00::1\ncluster-cidr: fd00:0042::/56\n"
    files = {"a/config.yaml": first, "b/config.yaml": f"{JOINS}{own}{address}\n"}
    run = audit(files, "--select", "k3s-servers-disagree")
    assert run.verdicts == ["warning k3s-servers-disagree"] * found
