"""Which of Istio's protocols can share a port of one proxy."""

import pytest

from tests.rules.mesh.test_gateways import edge, proxy, server

HTTP = "HTTP", "HTTP2", "GRPC", "GRPC-WEB", "HTTP_PROXY"
TCP = "TCP", "MONGO", "MYSQL", "REDIS"


@pytest.mark.parametrize("protocol", [*HTTP, *TCP])
@pytest.mark.parametrize("first", ["HTTP", "TCP"])
def test_only_http_servers_share_a_plain_port(ask, first, protocol):
    servers = server(80, first), server(80, protocol, "other.example.com")
    gateways = edge(servers[0]), edge(servers[1], name="more")
    shares = first == "HTTP" and protocol in HTTP
    run = ask("gateway-server-conflict", proxy(), *gateways)
    assert run.verdicts == ([] if shares else ["error gateway-server-conflict"])
