"""An ExternalName Service stands for a name that DNS cannot resolve.

The Service is a CNAME record. Its target is looked up as it stands, without the pod's search path,
so `db.shop` or `db.shop.svc` fails, and an IP address is taken for a host name. Clients get "no
such host".

Write the full name. For an address, use a Service without a selector and an EndpointSlice. It is
only a note if a route uses the Service, as ingress controllers dial the target themselves.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Edit,
    Field,
    Finding,
    Label,
    Level,
    Service,
    Stage,
    rule,
    settings,
)
from auditor.model.addresses import parse_address
from auditor.model.conventions import RENAMING
from auditor.model.lookup import Named, NearMiss, resolve
from auditor.network.dns.domain import domain_instead_of
from auditor.network.dns.names import DEFAULT_DOMAIN
from auditor.network.service import is_routed


@rule("external-name-unresolvable", level=Level.WARNING)
def check(cluster: Cluster) -> Iterator[Finding]:
    for service in cluster.services_of_type("ExternalName"):
        at = service.spec["externalName"]
        annotations = service.resource.metadata["annotations"]
        if any(key.startswith(RENAMING) for key, _ in annotations.items()):
            continue
        if at.text and not at.unresolved and (found := _judged(cluster, service, at)):
            yield found


def _judged(cluster: Cluster, service: Service, at: Field) -> Finding | None:
    name = at.text.removesuffix(".")
    # A route's controller dials the name itself, so an address or a short name works for it.
    is_dialled = is_routed(cluster, service)
    if parse_address(name):
        return _finding(service, "DNS takes the address for a host name", is_dialled=is_dialled)
    claim = cluster.setting(settings.CLUSTER_DOMAIN)
    domain = claim.value if claim else DEFAULT_DOMAIN
    target, _, rest = name.partition(".")
    namespace, _, suffix = rest.partition(".")
    home = namespace or service.namespace
    exists = any(found.namespace == home for found in cluster.named("Service", target))
    if suffix == "svc" or (exists and not suffix):
        full = f"{target}.{home}.svc.{domain}" if home else ""
        return _finding(service, "a CNAME needs the full name", full, is_dialled=is_dialled)
    if not suffix.startswith("svc."):
        return None
    if (target, namespace) == (service.name, service.namespace):
        return _finding(service, "it is an alias for itself")
    written = suffix.removeprefix("svc.")
    if written != domain and (actual := domain_instead_of(cluster, written, at)):
        full = f"{target}.{namespace}.svc.{actual.name}"
        return _finding(service, f"the cluster's domain is {actual.name}", full)
    miss = resolve(cluster, service.resource, Named("Service", at.with_value(target), namespace))
    if (
        isinstance(miss, NearMiss)
        and miss.similar.namespace
        and miss.similar is not service.resource
    ):
        full = f"{miss.correction}.{rest}" if miss.correction else ""
        return _finding(service, f"namespace {namespace} has no Service `{target}`", full)
    return None


def _finding(service: Service, cause: str, meant: str = "", *, is_dialled: bool = False) -> Finding:
    at = service.spec["externalName"]
    otherwise = "write a full host name; for an address, use an EndpointSlice"
    return Finding(
        f"{service} stands for `{at.text}`, which does not resolve: {cause}",
        at=Label(at, "looked up as it stands"),
        help=f"write `{meant}`" if meant else otherwise,
        level=Level.NOTE if is_dialled else Level.WARNING,
        fix=Edit(at, meant) if meant else None,
        unless=[Assumes("pods look the Service up by its name")],
        breaks=[Breaks(service, Stage.NAME_LOOKUP, Clients.DIRECT if is_dialled else Clients.ALL)],
    )
