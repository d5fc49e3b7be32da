"""Who uses the nodes' own network, and what Pod Security admission allows."""

from collections.abc import Iterator

from auditor.api import Cluster, hookimpl


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    if releases := cluster.unrendered():
        from auditor_plugins.products.host_network.charts import chart_facts

        yield from (fact for release in releases for fact in chart_facts(release))
    whole = cluster.of_kind("AdmissionConfiguration", "apiserver.config.k8s.io")
    parts = cluster.of_kind("PodSecurityConfiguration", "pod-security.admission.config.k8s.io")
    if whole or parts:
        from auditor.network.pod_security import admission_claims, pod_security_claims

        yield from (claim for each in whole for claim in admission_claims(each.root["plugins"]))
        yield from (claim for each in parts for claim in pod_security_claims(each.root))
