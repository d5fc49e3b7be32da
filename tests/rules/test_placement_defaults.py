import pytest

from auditor.network import barrier
from tests.lab.product import model_of, write_cluster
from tests.objects import node, workload

NOT_READY = "node.kubernetes.io/not-ready"


@pytest.mark.parametrize(
    ("effect", "tolerations", "may_run"),
    [
        ("NoExecute", [], True),
        ("NoSchedule", [], False),
        ("NoExecute", [{"key": NOT_READY, "value": "other"}], False),
    ],
)
def test_every_pod_gets_a_default_toleration(tmp_path, effect, tolerations, may_run):
    ailing = node("a", taints=[{"key": NOT_READY, "effect": effect}])
    write_cluster(tmp_path, [ailing, workload(tolerations=tolerations)])
    cluster = model_of(tmp_path)
    assert (barrier(cluster.workloads[0], cluster.nodes[0]) is None) == may_run
