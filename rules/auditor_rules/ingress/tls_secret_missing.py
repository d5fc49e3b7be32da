"""An Ingress or a listener just misses its TLS Secret: that has a similar name, or is elsewhere.

The controller serves its own self-signed certificate, and browsers refuse the site. An Ingress can
use only Secrets of its own namespace. A Gateway's listener is not served at all. The
`credentialName` of an Istio Gateway is looked for in the namespace of its proxy's pods.

Make `secretName` the name of the Secret, or the `secretName` of the Certificate, and keep them in
one namespace.

It is an error when an unused Secret that is applied with it is named almost so. It is a
warning when that differs by a prefix or suffix, or is in another namespace. A Secret that is merely
absent is not reported, since most are kept out of the repository.
"""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from auditor.api import (
    Breaks,
    Cluster,
    Field,
    Finding,
    Label,
    Level,
    NotChecked,
    Resource,
    Unknown,
    per_cluster,
    rule,
)
from auditor.model.conventions import CERTIFICATE, COPYING
from auditor.model.lookup import Miss, Named, resolve
from auditor.model.lookup.gaps import unseen_installation
from auditor.model.routing import Controller, Gateway, Handshake
from auditor.model.services import RouteApi
from auditor.network.routing.controllers import proxy_of
from auditor_rules.phrases import fix_for

# With one of these on its owner, something issues the certificate under the name that it gives.
_ISSUING = ("cert-manager.io/", "certmanager.k8s.io/", "kubernetes.io/tls-acme", "cert.gardener.")
# Kinds by which a Secret is copied or serves as the default certificate.
_SHARING_KINDS = frozenset({"ClusterPolicy", "TLSStore", "TLSCertificateDelegation"})


class _Wanted(Struct, frozen=True):
    owner: Resource
    name: Field
    namespace: str | None
    subject: object


@rule("tls-secret-missing", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    # An input without any leaves them all to others, as a dump of a cluster does.
    if not (makers := _makers(cluster)):
        return
    wanted = list(_wanted(cluster))
    taken = {each.name.text for each in wanted}
    for gateway in cluster.facts(Gateway):
        taken.update(each.name.text for each in gateway.certificates_for(gateway.listeners))
    secrets = cluster.with_facts(makers)
    for each in wanted:
        owner, name = each.owner, each.name
        if _is_made_otherwise(cluster, owner, name.text):
            continue
        named = Named("Secret", name, each.namespace, among=secrets, taken=taken)
        verdict = resolve(cluster, owner, named)
        if isinstance(verdict, Unknown):
            yield NotChecked(owner.id, f"Secret `{name.text}` of {owner}", verdict.gap, name)
        elif isinstance(verdict, Miss):
            elsewhere = secrets.named("Secret", name.text)
            if not any(_may_be_shared(cluster, makers[other], name.text) for other in elsewhere):
                yield _finding(each, verdict, verdict.similar and makers[verdict.similar])


def _wanted(cluster: Cluster) -> Iterator[_Wanted]:
    for ingress in (route.resource for route in cluster.routes if route.api is RouteApi.INGRESS):
        for name in (entry["secretName"] for entry in ingress.spec["tls"]):
            if name.text:
                yield _Wanted(ingress, name, ingress.namespace, Handshake(ingress))
    for gateway in cluster.facts(Gateway):
        proxy = proxy_of(cluster, gateway) if gateway.selector else None
        ending = (
            e for e in gateway.listeners if e.root["tls"]["mode"].text.lower() != "passthrough"
        )
        for each in dict.fromkeys(item for listener in ending for item in listener.certificates):
            if (each.kind, each.group) == ("Secret", "") and each.name.text:
                namespace = proxy.namespace if proxy else each.namespace
                yield _Wanted(gateway.resource, each.name, namespace, each)


def _finding(wanted: _Wanted, miss: Miss, maker: Resource | None) -> Finding:
    name = wanted.name
    cause, remedy = f"there is no Secret `{name.text}`", "create it, or list it under `provided`"
    related = []
    if maker:
        meant = _secret_name(maker)
        related, remedy = [Label(meant, f"there is {maker}")], f"did you mean `{meant.text}`?"
        if meant.text == name.text:
            cause = f"Secret `{name.text}` is in namespace {maker.namespace}"
            remedy = f"create the {maker.kind} in namespace {wanted.namespace}"
            related.append(Label(maker.metadata["namespace"], "it is here"))
    return Finding(
        f"{wanted.owner} has no certificate: {cause}",
        at=Label(name, "no such Secret in this namespace"),
        related=related,
        help=remedy,
        fix=fix_for(miss),
        unless=miss.doubts,
        breaks=[Breaks(wanted.subject)],
    )


def _makers(cluster: Cluster) -> dict[Resource, Resource]:
    """Each TLS Secret that there will be, with the Secret or Certificate that stands for it."""
    makers = [s for s in cluster.of_kind("Secret") if s.root["type"].text == "kubernetes.io/tls"]
    makers += cluster.of_kind(*CERTIFICATE)
    return {
        replace(maker, api_version="v1", kind="Secret", name=_secret_name(maker).text): maker
        for maker in makers
    }


def _secret_name(maker: Resource) -> Field:
    return maker.at if maker.kind == "Secret" else maker.spec["secretName"]


def _is_made_otherwise(cluster: Cluster, owner: Resource, name: str) -> bool:
    annotations = (str(key) for key, _ in owner.metadata["annotations"].items())
    return name in _other_secrets(cluster) or any(key.startswith(_ISSUING) for key in annotations)


@per_cluster
def _other_secrets(cluster: Cluster) -> set[str]:
    """The names of Secrets of other types, and of what sealed and external ones become."""
    names: set[str] = set()
    for found in cluster.resources:
        if "Secret" in found.kind and found.root["type"].text != "kubernetes.io/tls":
            spec = found.spec
            targets = (spec["target"], spec["destination"], spec["externalSecretSpec"]["target"])
            names |= {found.name, *(target["name"].text for target in targets)}
            names |= {entry["secretName"].text for entry in spec["secretObjects"]}
    return names


def _may_be_shared(cluster: Cluster, maker: Resource, name: str) -> bool:
    holders = (maker.metadata, maker.spec["secretTemplate"])
    keys = (str(key) for holder in holders for key, _ in holder["annotations"].items())
    workloads = (controller.workload for controller in cluster.facts(Controller))
    words = (
        word for w in workloads for c in w.containers for word in cluster.invocation(w, c).words
    )
    return (
        any(word in key for key in keys for word in COPYING)
        or any(word.text.endswith(f"/{name}") for word in words)
        or _has_means_of_sharing(cluster)
    )


@per_cluster
def _has_means_of_sharing(cluster: Cluster) -> bool:
    kinds = (resource.kind for resource in cluster.resources)
    return bool(unseen_installation(cluster, "Secret")) or not _SHARING_KINDS.isdisjoint(kinds)
