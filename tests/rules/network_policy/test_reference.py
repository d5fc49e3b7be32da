"""Random NetworkPolicies, against a plain reading of the API that has no index and no cache."""

import random
from itertools import product

import pytest

from auditor.network.network_policy.evaluation import Allowed, Denied, may_reach
from auditor.network.network_policy.matching import pod_port
from tests.builders import port, text, workload
from tests.rules.network_policy.objects import namespace, policy
from tests.tables import expression

NAME = "kubernetes.io/metadata.name"
NAMESPACES = {"shop": {"team": "red"}, "edge": {"team": "blue"}, "data": {}}
OF_PODS = {"app": ["web", "api", "db"], "tier": ["front", "back"]}
OF_NAMESPACES = {"team": ["red", "blue"], NAME: list(NAMESPACES)}
PORTS = [("http", 8080, "TCP"), ("admin", 8081, "TCP"), ("stats", 8080, "UDP")]
SIDES = {"ingress": "from", "egress": "to"}


def some(chance, items, least=0):
    return chance.sample(items, chance.randint(least, min(2, len(items))))


def selector(chance, known):
    key = chance.choice(list(known))
    values = some(chance, known[key], 1)
    tests = [(key, each, *values) for each in ("In", "NotIn")]
    tests += [(key, each) for each in ("Exists", "DoesNotExist")]
    plain = {
        "matchLabels": {each: chance.choice(known[each]) for each in some(chance, list(known), 1)}
    }
    general = {"matchExpressions": [expression(*chance.choice(tests))]}
    return chance.choice([{}, plain, plain, general, plain | general])


def peer(chance):
    pods = {"podSelector": selector(chance, OF_PODS)}
    homes = {"namespaceSelector": selector(chance, OF_NAMESPACES)}
    return chance.choice([pods, homes, pods | homes])


def rules(chance, side):
    entries = [{"port": each} for each in (8080, 8081, "http", "stats")]
    entries += [{"protocol": "UDP"}, {"port": "stats", "protocol": "UDP"}]
    entries += [{"port": first, "endPort": last} for first, last in ((8000, 8080), (8081, 8090))]
    for _ in range(chance.randint(0, 2)):
        peers = [peer(chance) for _ in range(chance.choice([0, 1, 1, 2]))]
        yield {side: peers, "ports": [dict(each) for each in some(chance, entries)]}


def any_policy(chance, number):
    spec = {way: list(rules(chance, side)) for way, side in SIDES.items() if chance.random() < 0.7}
    spec["policyTypes"] = some(chance, ["Ingress", "Egress"])
    return policy(selector(chance, OF_PODS), f"p{number}", chance.choice(list(NAMESPACES)), **spec)


def selects(asked, labels):
    def holds(key, operator, values=()):
        is_among = key in labels if "Exist" in operator else labels.get(key) in values
        return is_among != ("Not" in operator)

    has_pairs = asked.get("matchLabels", {}).items() <= labels.items()
    return has_pairs and all(holds(**each) for each in asked.get("matchExpressions", ()))


def is_peer(asked, home, pods):
    labels = NAMESPACES[pods.namespace] | {NAME: pods.namespace}
    homes = asked.get("namespaceSelector", {"matchLabels": {NAME: home}})
    return selects(homes, labels) and selects(asked.get("podSelector", {}), dict(pods.labels))


def is_listed(entry, name, number, protocol):
    first = entry.get("port", number)
    fits = (
        first == name if isinstance(first, str) else first <= number <= entry.get("endPort", first)
    )
    return fits and entry.get("protocol", "TCP") == protocol


def admits(policies, way, own, other, dialled):
    verdicts = []
    for each in policies:
        spec, home = each["spec"], each["metadata"]["namespace"]
        types = spec["policyTypes"] or ["Ingress", *["Egress"] * bool(spec.get("egress"))]
        if way.title() in types and is_peer({"podSelector": spec["podSelector"]}, home, own):
            verdicts.append(
                any(
                    (not rule["ports"] or any(is_listed(e, *dialled) for e in rule["ports"]))
                    and (not peers or any(is_peer(p, home, other) for p in peers))
                    for rule in spec.get(way, ())
                    for peers in [rule[SIDES[way]]]
                )
            )
    return not verdicts or any(verdicts)


@pytest.mark.parametrize("seed", range(12))
def test_every_connection_is_decided_as_the_api_says(model, seed):
    chance = random.Random(seed)
    policies = [any_policy(chance, number) for number in range(4 + seed)]
    pods = [
        workload(
            f"w{number}",
            {key: chance.choice(OF_PODS[key]) for key in some(chance, list(OF_PODS), 1)},
            namespace=chance.choice(list(NAMESPACES)),
            ports=[port(*each) for each in PORTS],
        )
        for number in range(8)
    ]
    homes = [namespace(name, **labels) for name, labels in NAMESPACES.items()]
    cluster = model({"all.yaml": text(*homes, *pods, *policies)})
    for source, target, dialled in product(cluster.workloads, cluster.workloads, PORTS):
        ends = ("egress", source, target), ("ingress", target, source)
        is_open = all(admits(policies, *end, dialled) for end in ends)
        decision = may_reach(cluster, source, target, pod_port(target, *dialled[1:]))
        assert type(decision) is (Allowed if is_open else Denied), f"{source} {target} {dialled}"
