"""An Ingress or a webhook has a certificate for one host, and is called by another.

The routed host gets the controller's default certificate, so browsers warn and clients refuse to
connect. cert-manager requests a certificate for the listed host, which nothing serves.

Make `tls[].hosts` equal to the rules' `host`. A wildcard covers one label: `*.example.com` covers
neither `example.com` nor `a.b.example.com`. It is an error when the two are almost the same.

The API server calls a webhook or an APIService as `SERVICE.NAMESPACE.svc`. If the Certificate that
its pods mount, and from which it takes its authority, lacks that name, each call fails with an
x509 error. Add the name to `dnsNames`; kustomize's `namePrefix` and `namespace` do not change them.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Field,
    Finding,
    Found,
    Label,
    Level,
    Resource,
    Route,
    Service,
    rule,
)
from auditor.model.conventions import CERTIFICATE, TRUSTED_CERTIFICATE
from auditor.model.near_miss import is_typo
from auditor.model.resources import UNKNOWN_NAMESPACE
from auditor.model.routing import Handshake
from auditor.model.services import RouteApi
from auditor.network import backend_paths, selected_workloads
from auditor.network.routing.hostnames import covers


@rule("tls-host-mismatch", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    secured = [route for route in cluster.routes if route.tls_hosts]
    # Controllers pool certificates, so any Ingress may bring the one for a host.
    listed = {host.text.lower() for route in secured for host in route.tls_hosts}
    routed = {host.text.lower() for route in cluster.routes for host in route.hosts}
    for route in secured:
        if any(host.unresolved for host in (*route.hosts, *route.tls_hosts)):
            continue
        uncovered = [
            host
            for host in route.hosts
            if listed.isdisjoint((host.text.lower(), f"*.{host.text.partition('.')[2]}"))
        ]
        unused = [
            name
            for name in route.tls_hosts
            if name.text.lower() not in routed
            if not any(covers(name.text, host.text, one_label=True) for host in route.hosts)
        ]
        if uncovered and unused:
            yield _finding(route, unused[0], uncovered)
    if cluster.of_kind(*CERTIFICATE):
        yield from _of_webhooks(cluster)


def _finding(route: Route, listed: Field, uncovered: list[Field]) -> Finding:
    meant = next((host for host in uncovered if is_typo(listed.text, host.text)), None)
    routed = meant or uncovered[0]
    return Finding(
        f"{route} has a certificate for `{listed.text}`, but routes `{routed.text}`",
        at=Label(listed, "no rule has this host"),
        related=[Label(routed, "no `tls` entry has this host")],
        help="use the same host in both places",
        unless=[] if meant else [Assumes(f"no certificate is also valid for {routed.text}")],
        breaks=[Breaks(Handshake(route.resource, routed.text))],
    )


def _of_webhooks(cluster: Cluster) -> Iterator[Finding]:
    seen: set[Service] = set()
    for path in backend_paths(cluster):
        if path.route.api is not RouteApi.API_SERVER or not isinstance(path.verdict, Found):
            continue
        service, mounted = path.verdict.value, _mounted(cluster, path.verdict.value)
        trusted = path.route.resource.annotation(TRUSTED_CERTIFICATE).text
        serving = [each for each in mounted if trusted.endswith(f"/{each.name}")]
        namespace = path.backend.namespace or UNKNOWN_NAMESPACE
        host = f"{service.name}.{namespace}.svc"
        names = [name for each in mounted for name in each.spec["dnsNames"]]
        if not serving or not serving[0].spec["dnsNames"].value or service in seen:
            continue
        if not any(_may_cover(name, host, service.name) for name in names):
            seen.add(service)
            yield Finding(
                f"the API server cannot call {path.route}: {serving[0]} is not valid for `{host}`",
                at=Label(serving[0].spec["dnsNames"].key, "lacks this name"),
                related=[Label(path.backend.name, "the Service that is called")],
                help=f"add `{host}`",
                unless=[Assumes("the pods serve this certificate")],
                breaks=[Breaks(Handshake(path.route.resource))],
            )


def _mounted(cluster: Cluster, service: Service) -> list[Resource]:
    """The Certificates whose Secrets its pods mount."""
    volumes = [v for pods in selected_workloads(cluster, service) for v in pods.pod_spec["volumes"]]
    secrets = {volume["secret"]["secretName"].text for volume in volumes}
    secrets |= {s["secret"]["name"].text for v in volumes for s in v["projected"]["sources"]}
    return [
        each
        for each in cluster.of_kind(*CERTIFICATE)
        if each.spec["secretName"].text in secrets and each.namespace == service.namespace
    ]


def _may_cover(name: Field, host: str, service: str) -> bool:
    if UNKNOWN_NAMESPACE in host and name.text.startswith(f"{service}."):
        return name.text.endswith(".svc")
    is_open = name.with_value(name.text.replace(UNKNOWN_NAMESPACE, "")).unresolved
    return is_open or covers(name.text, host, one_label=True)
