"""Inputs in which one condition of a rule about the `master` role decides."""

from tests.builders import resource, workload
from tests.tables import cases, expression, said

MASTER, CONTROL_PLANE = (f"node-role.kubernetes.io/{name}" for name in ("master", "control-plane"))
TAINT = f"warning node-taint-replaced: - key: {MASTER}"
LABEL = f"warning node-label-removed: {MASTER}: ''"
RANCHER = resource("management.cattle.io/v3", "Setting", "a")


def requiring(*parts):
    terms = {"nodeSelectorTerms": [{"matchExpressions": list(parts)}]}
    return {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}


def agent(*more, kind="DaemonSet", **pod):
    return workload(kind=kind, tolerations=[{"key": MASTER, "operator": "Exists"}, *more], **pod)


ON_MASTERS = workload(nodeSelector={MASTER: ""})


@cases(
    only_the_old_taint=([agent()], TAINT),
    a_key_from_a_variable=([agent({"key": "${TAINT}", "operator": "Exists"})],),
    every_taint_of_another_effect=([agent({"operator": "Exists", "effect": "NoExecute"})], TAINT),
    every_taint_that_bars=([agent({"operator": "Exists", "effect": "NoSchedule"})],),
    past_the_scheduler=(
        [agent(kind="Deployment", nodeName="a", nodeSelector={CONTROL_PLANE: ""})],
    ),
    kept_off_those_nodes=([agent(affinity=requiring(expression(CONTROL_PLANE, "DoesNotExist")))],),
    confined_by_affinity=([agent(affinity=requiring(expression("gpu", "Exists")))],),
    the_old_label=([ON_MASTERS], LABEL),
    the_old_label_under_rancher=([ON_MASTERS, RANCHER],),
    excluded_under_both_names=(
        [
            workload(
                affinity=requiring(
                    *(expression(k, "DoesNotExist") for k in (MASTER, CONTROL_PLANE))
                )
            )
        ],
    ),
)
def test_the_master_role(check, given, expected):
    assert said(check(*given, flags=["--kubernetes-version", "1.30"])) == expected


@cases(
    kubeadm=("v1.30.1", LABEL),
    k3s=("v1.30.1+k3s1",),
    rke2=("v1.30.1+rke2r1",),
)
def test_a_distribution_that_keeps_the_label(ask, given, expected):
    shown = resource("v1", "Node", "a", None, status={"nodeInfo": {"kubeletVersion": given}})
    assert said(ask("node-label-removed", shown, ON_MASTERS)) == expected


@cases(
    alone=(f"has({MASTER})", "warning"),
    as_one_of_two=(f"has({MASTER}) || has(edge)", "note"),
)
def test_calicos_selector_of_nodes(check, given, expected):
    peer = resource("projectcalico.org/v3", "BGPPeer", "a", None, spec={"nodeSelector": given})
    run = check(peer, flags=["--select", "node-label-removed", "--kubernetes-version", "1.30"])
    assert [each["level"] for each in run.findings] == expected
