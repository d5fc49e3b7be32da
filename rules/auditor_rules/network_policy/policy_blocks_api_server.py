"""A network policy keeps a controller from the API server.

The workload's service account may list or watch objects, but no egress rule covers the API server.
That is no pod, so no selector matches it, and policies see its own port, usually 6443, not the 443
of Service `kubernetes`. The controller logs "dial tcp ...:443: i/o timeout" and restarts.

Admit the API server's port, without `to` or with an `ipBlock` for the control plane.

It is a warning, since a policy that the input lacks may admit the connection. It is an error if the
cluster is declared `complete`. A rule that selects the namespace `openshift-kube-apiserver` on 6443
is listed as not checked, since whether it matches depends on the network plugin.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Level, NotChecked, rule
from auditor.network.network_policy.needs import Need
from auditor_rules.network_policy.blocks import blocks_of, cut, left_open


@rule("policy-blocks-api-server", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    yield from left_open(cluster, Need.API_SERVER)
    for block in blocks_of(cluster, Need.API_SERVER):
        outcome = f"{block.owner} cannot reach the API server"
        yield cut(block, outcome, "its account may watch objects")
