"""Callers that can never share a node with a node-local Service's pods."""

import pytest

from tests.builders import service, workload


def on(pool, key="pool"):
    return {"nodeSelector": {key: pool}}


def affinity(operator, *terms):
    expressions = [{"key": "pool", "operator": operator, "values": values} for values in terms]
    required = {"nodeSelectorTerms": [{"matchExpressions": [each]} for each in expressions]}
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
    }


def tolerant(*values, **more):
    return {"tolerations": [{"key": "dedicated", "value": value, **more} for value in values]}


@pytest.mark.parametrize(
    ("agent", "caller", "called", "found"),
    [
        (on("system"), on("apps"), "web:80", True),
        (affinity("In", ["system", "edge"]), on("apps"), "web:80", True),
        (affinity("NotIn", ["apps"]), on("apps"), "web:80", True),
        (on("system"), affinity("NotIn", ["system"]), "web:80", True),
        (on("system"), on("system"), "web:80", False),
        (on("system"), on("ssd", "disk"), "web:80", False),
        (on("system"), {}, "web:80", False),
        (on("system"), on("apps"), "example.com:80", False),
        (affinity("In", ["system"], ["apps"]), on("apps"), "web:80", False),
        (affinity("NotIn", ["gpu"]), affinity("NotIn", ["system"]), "web:80", False),
        ({}, on("gpu") | tolerant("gpu"), "web:80", True),
        (tolerant("batch"), on("gpu") | tolerant("gpu"), "web:80", True),
        (tolerant("batch", "gpu"), on("gpu") | tolerant("gpu"), "web:80", False),
        ({"tolerations": [{"operator": "Exists"}]}, on("gpu") | tolerant("gpu"), "web:80", False),
        ({}, on("gpu") | tolerant("gpu", effect="PreferNoSchedule"), "web:80", False),
        ({}, on("gpu") | tolerant("spot"), "web:80", False),
        ({}, tolerant("gpu"), "web:80", False),
        ({"tolerations": "${TOLERATIONS}"}, on("gpu") | tolerant("gpu"), "web:80", False),
        (tolerant("${POOL}"), on("gpu") | tolerant("gpu"), "web:80", False),
    ],
)
def test_without_nodes(check, agent, caller, called, found):
    told = {"env": [{"name": "STATS_URL", "value": f"http://{called}"}]}
    run = check(
        workload(kind="DaemonSet", **agent),
        service(internalTrafficPolicy="Local"),
        workload("till", container=told, **caller),
    )
    assert run.verdicts == ["warning local-policy-podless-node"] * found
