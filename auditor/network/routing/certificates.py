"""TLS Secrets that an Ingress just misses. Most are made elsewhere, so absence says nothing."""

from collections.abc import Iterator

from auditor.documents.fields import Field
from auditor.documents.workspace import parent
from auditor.model.cluster import Cluster, grouped, per_cluster
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.services import Route, RouteApi
from auditor.network.routing.lookup import mentioning
from auditor.network.siblings import is_slip
from auditor.records import record

# With one of these on an Ingress, something issues the certificate under the name that it gives.
_ISSUING = ("cert-manager.io/", "certmanager.k8s.io/", "kubernetes.io/tls-acme", "cert.gardener.")


@record
class MissedSecret:
    """`similar` is the name of a TLS Secret that `maker` provides and that no Ingress uses."""

    route: Route
    name: Field
    maker: Resource
    similar: Field


@per_cluster
def missed_secrets(cluster: Cluster) -> list[MissedSecret]:
    wanted = [
        (route, entry["secretName"])
        for route in cluster.routes
        if route.api is RouteApi.INGRESS
        for entry in route.resource.spec["tls"]
        if entry["secretName"].text
    ]
    if not wanted:
        return []
    used = {name.text for _, name in wanted}
    spare = (made for made in _tls_secrets(cluster) if made[1].text not in used)
    by_folder = grouped(spare, lambda made: parent(made[0].source))
    provided = _provided_names(cluster)
    found = []
    for route, name in wanted:
        ingress = route.resource
        if name.text in provided or name.unresolved or _is_made_unseen(cluster, ingress, name.text):
            continue
        near = (
            MissedSecret(route, name, maker, similar)
            for maker, similar in by_folder.get(parent(ingress.source), ())
            if may_share_namespace(maker.namespace, ingress.namespace)
            and _resembles(name.text, similar)
        )
        if missed := next(near, None):
            found.append(missed)
    return found


def _tls_secrets(cluster: Cluster) -> Iterator[tuple[Resource, Field]]:
    for secret in cluster.of_kind("Secret"):
        if secret.root["type"].text == "kubernetes.io/tls":
            yield secret, secret.at
    for certificate in cluster.of_kind("Certificate", "cert-manager.io"):
        yield certificate, certificate.spec["secretName"]


def _provided_names(cluster: Cluster) -> set[str]:
    """Of Secrets, and of what sealed, external and copied ones become; in any namespace."""
    names = {name.text for _, name in _tls_secrets(cluster)}
    for found in (each for each in cluster.resources if "Secret" in each.kind):
        spec = found.spec
        targets = (spec["target"], spec["destination"], spec["externalSecretSpec"]["target"])
        names |= {found.name, *(target["name"].text for target in targets)}
        names |= {entry["secretName"].text for entry in spec["secretObjects"]}
    return names


def _is_made_unseen(cluster: Cluster, ingress: Resource, name: str) -> bool:
    if any(str(key).startswith(_ISSUING) for key, _ in ingress.metadata["annotations"].items()):
        return True
    namespace = ingress.namespace
    return bool(cluster.gap_for("Secret", namespace, name) or mentioning(cluster, name, namespace))


def _resembles(written: str, made: Field) -> bool:
    shorter, longer = sorted((written, made.text), key=len)
    is_extended = longer.endswith(f"-{shorter}") or longer in (
        f"{shorter}-tls",
        f"{shorter}-secret",
    )
    return not made.unresolved and (is_extended or is_slip(written, made.text))
