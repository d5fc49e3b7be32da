"""Selectors for the pods of an operator that is known to set only some labels."""

from tests.builders import resource, service, workload
from tests.tables import cases

WRONG = "warning service-selects-no-pods"
OWN, TEAM = {"prometheus": "main"}, {"team": "ops"}


def operated(kind="Prometheus", **spec):
    return resource("monitoring.coreos.com/v1", kind, "main", spec=spec)


BROKER = resource("rabbitmq.com/v1beta1", "RabbitmqCluster", "main", spec={})
DATABASE = resource("postgresql.cnpg.io/v1", "Cluster", "main", spec={})


@cases(
    further_key=([operated(), service(selector=OWN | TEAM)], WRONG),
    alertmanager=(
        [operated("Alertmanager"), service(selector={"alertmanager": "main"} | TEAM)],
        WRONG,
    ),
    its_own_keys=([operated(), service(selector=OWN | {"app.kubernetes.io/name": "prometheus"})],),
    one_replica=([operated(), service(selector=OWN | {"apps.kubernetes.io/pod-index": "0"})],),
    listed_for_the_pods=([operated(podMetadata={"labels": TEAM}), service(selector=OWN | TEAM)],),
    other_pods_match=([operated(), workload(labels=OWN | TEAM), service(selector=OWN | TEAM)],),
    broker=([BROKER, workload(), service(selector={"app.kubernetes.io/component": "rabbitmq"})],),
    may_inherit_labels=([DATABASE, service(selector={"cnpg.io/cluster": "main"} | TEAM)],),
)
def test_keys(check, given, expected):
    assert check(*given).verdicts == expected
