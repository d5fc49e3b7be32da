"""Calls to the cluster's own Services go to an outbound proxy, as `NO_PROXY` lacks their range.

Pods and Calico's CNI binary call the API server by its Service's address, not by a name, and the
API server calls aggregated APIs the same way. The proxy cannot reach such an address, so
controllers time out at start, or no pod sandbox is made. kubespray lists the ranges by itself only
while `no_proxy` is not set.

Add the service range, the pod range and `.svc` to `NO_PROXY`.
"""

from collections.abc import Iterator

from auditor.api import Assumes, Cluster, Finding, Label, Level, rule, settings
from auditor.model.accounts import bound_accounts
from auditor.model.addresses import Network, parse_address, parse_network
from auditor.model.cluster import grouped
from auditor.model.datapaths import datapath_of
from auditor.model.nodes import OutboundProxy
from auditor.model.resources import may_share_namespace
from auditor.network.addressing.reading import entries, host_and_port


@rule("proxy-takes-service-range", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    plugin = cluster.setting(settings.NETWORK_PLUGIN)
    claims = cluster.claims(settings.SERVICE_RANGES)
    ranges = [claim.value[0] for claim in claims if claim.value]
    for proxy in (*cluster.facts(OutboundProxy), *_of_api_clients(cluster)):
        client = proxy.client
        if proxy.is_runtime:
            if not (plugin and datapath_of(cluster, plugin.value).calls_api_service):
                continue
            client = f"the CNI binary of {plugin.value}, which {client} starts,"
        if _may_exempt(proxy, ranges):
            continue
        wanted = ranges[0] if ranges else "the service range"
        yield Finding(
            f"{client} calls the cluster's own Services through the proxy: NO_PROXY lacks {wanted}",
            at=Label(proxy.exempt, "lacks it") if proxy.exempt else Label(proxy.at.key, "for all"),
            related=[Label(claim.at, "the service range") for claim in claims[:1]],
            help=f"add {wanted} to NO_PROXY",
            unless=[Assumes("the proxy cannot reach the cluster's addresses")],
        )


def _of_api_clients(cluster: Cluster) -> Iterator[OutboundProxy]:
    """Workloads whose service account is given a role."""
    accounts = grouped(bound_accounts(cluster), lambda account: account.name.text)
    for workload in cluster.workloads if accounts else ():
        homes = (each.namespace for each in accounts.get(workload.service_account, ()))
        # Of several containers, any may be the one that uses the account.
        running = [each for each in workload.containers if not each.init]
        if len(running) == 1 and any(may_share_namespace(h, workload.namespace) for h in homes):
            started = cluster.invocation(workload, running[0])
            if not (started.unseen_sources or "KUBERNETES_SERVICE_HOST" in started.variables):
                yield from OutboundProxy.told(str(workload), started.variables)


def _may_exempt(proxy: OutboundProxy, ranges: list[Network]) -> bool:
    """The API server has a range's first address. Without a range, any but loopback may be it."""
    if proxy.exempt is None:
        return False
    if not proxy.exempt or proxy.exempt.unresolved:
        return True
    for entry in entries(proxy.exempt):
        address = None if "/" in entry.text else parse_address(host_and_port(entry.text)[0])
        network = parse_network(f"{address}/{address.max_prefixlen}" if address else entry.text)
        if entry.text == "*" or (network and not ranges and not network.is_loopback):
            return True
        if network and any(r.num_addresses > 1 and r[1] in network for r in ranges):
            return True
    return False
