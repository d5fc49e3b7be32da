"""Each way to name a peer, against each kind of client."""

import pytest

from tests.builders import node, resource, service, workload
from tests.rules.network_policy.objects import admit, calico, cilium, client, labelled, named, pods

CLIENTS = (
    *(workload("api"), service("api", type="NodePort"), node("a")),
    *(client(serviceAccountName="front"), service("web")),
    workload("agent", hostNetwork=True, ports=()),
    workload("far", namespace="edge"),
)
ORIGINS = ("web", "edge/far", "agent", "node:a", "outside")
STATES = {"ok": "+", "unknown": "?", "broken": "-"}
ACCOUNT = resource("v1", "ServiceAccount", "front")
ACCOUNT["metadata"]["labels"] = {"team": "a"}


def entity(name):
    return [cilium(ingress=[{"fromEntities": [name]}])]


def source(*more, **fields):
    return [calico({"action": "Allow", "source": fields}), *more]


# The columns are ORIGINS: a pod, one of another namespace, one on the host, a node, a stranger.
PEERS = {
    "pods": ([admit(pods("web"))], "+ - - - -"),
    "pods on the host": ([admit(pods("agent"))], "- - - - -"),
    "namespace": ([admit(named("edge"))], "- + - - -"),
    "world": (entity("world"), "- - - - +"),
    "host": (entity("host"), "- - ? ? ?"),
    "remote-node": (entity("remote-node"), "- - + + ?"),
    "kube-apiserver": (entity("kube-apiserver"), "- - ? ? -"),
    "ingress": (entity("ingress"), "- - - - -"),
    "cluster": (entity("cluster"), "+ + + + ?"),
    "endpoints": ([cilium(ingress=[{"fromEndpoints": [labelled(app="web")]}])], "+ - - - -"),
    "selector": (source(selector="app == 'web'"), "+ - - - -"),
    "account": (source(serviceAccounts={"names": ["front"]}), "+ - - - -"),
    "account's label": (source(ACCOUNT, serviceAccounts={"selector": "team == 'a'"}), "+ - - - -"),
    "other account": (source(ACCOUNT, serviceAccounts={"selector": "team == 'b'"}), "- - - - -"),
    "service": (source(services={"name": "web", "namespace": "shop"}), "+ - - ? ?"),
    "unseen service": (source(services={"name": "db", "namespace": "shop"}), "? - ? ? ?"),
    "the API's service": (
        source(services={"name": "kubernetes", "namespace": "default"}),
        "- - ? ? -",
    ),
}


@pytest.mark.parametrize("peer", PEERS)
def test_who_is_admitted(state, peer):
    objects, expected = PEERS[peer]
    states = [STATES[state([*CLIENTS, *objects], origin)] for origin in ORIGINS]
    assert " ".join(states) == expected
