"""Every pairing of a taint and a toleration, and of a label and a requirement."""

from itertools import product

from auditor.network.placement import barrier
from tests.builders import node, text, workload
from tests.rules.traffic_policy.test_conditions import requiring

EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


def barred(model, nodes, specs):
    """The pairs of a node's and a pod's place in the lists."""
    pods = [workload(f"w{index}", **spec) for index, spec in enumerate(specs)]
    cluster = model({"all.yaml": text(*nodes, *pods)})
    return {
        (int(each.name[1:]), int(pod.resource.name[1:]))
        for each, pod in product(cluster.nodes, cluster.workloads)
        if barrier(pod, each)
    }


def tolerates(toleration, taint):
    """As `ToleratesTaint` of the API has it."""
    is_meant = all(toleration[key] in ("", taint[key]) for key in ("key", "effect"))
    return is_meant and (
        toleration["operator"] == "Exists" or toleration["value"] == taint["value"]
    )


def test_taints(model):
    taints = [{"key": "a", "value": v, "effect": e} for v, e in product(("", "x"), EFFECTS)]
    forms = [
        ("", "Exists", ""),
        *product("ab", ["Exists"], [""]),
        *product("ab", ["Equal", ""], ["", "x"]),
    ]
    tolerations = [
        {"key": key, "operator": operator, "value": value, "effect": effect}
        for (key, operator, value), effect in product(forms, ("", *EFFECTS))
    ]
    nodes = [node(f"n{index}", taints=[each]) for index, each in enumerate(taints)]
    assert barred(model, nodes, [{"tolerations": [each]} for each in tolerations]) == {
        (n, w)
        for (n, taint), (w, toleration) in product(enumerate(taints), enumerate(tolerations))
        if taint["effect"] != "PreferNoSchedule" and not tolerates(toleration, taint)
    }


def test_node_affinity(model):
    values = [None, "1", "2", "3", "x"]
    admitted = {
        ("In", "1", "2"): {"1", "2"},
        ("NotIn", "1", "2"): {None, "3", "x"},
        ("Exists",): {"1", "2", "3", "x"},
        ("DoesNotExist",): {None},
        ("Gt", "2"): {"3"},
        ("Lt", "2"): {"1"},
    }
    nodes = [node(f"n{index}", each and {"size": each}) for index, each in enumerate(values)]
    assert barred(model, nodes, [requiring("size", *each) for each in admitted]) == {
        (n, w)
        for (n, value), (w, some) in product(enumerate(values), enumerate(admitted.values()))
        if value not in some
    }
