"""An Ingress has a value that fits the schema but that the API server refuses.

A host is a lower-case name, never an address or a URL. A path starts with `/`. A backend gives its
port by name or by number, not both, and the class annotation must agree with `ingressClassName`.
`kubectl apply` or the Helm release fails.

Write the value as the finding shows it.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Level, Resource, rule
from auditor.model.addresses import parse_address
from auditor.model.near_miss import has_typo_of
from auditor_rules.schema import values
from auditor_rules.schema.values import is_sole_definition, refusal, refused, written

_PATH_TYPES = ("Exact", "Prefix", "ImplementationSpecific")
_NOT_IN_PLAIN_PATHS = ("//", "/./", "/../", "%2f", "%2F")


@rule(
    "ingress-value-invalid",
    level=Level.ERROR,
    covers=("backend-port-missing", "backend-service-missing"),
    admission=True,
)
def check(cluster: Cluster) -> Iterator[Finding]:
    for ingress in cluster.of_kind("Ingress", "networking.k8s.io"):
        if ingress.api_version.endswith("/v1"):
            yield from refused(cluster, ingress, _ingress_refusals)


def _ingress_refusals(cluster: Cluster, ingress: Resource) -> Iterator[Finding]:
    spec = ingress.spec
    by_field, by_annotation = (
        spec["ingressClassName"],
        ingress.annotation("kubernetes.io/ingress.class"),
    )
    classes = {written(by_field), written(by_annotation)} - {""}
    # The test is made only on creation.
    if len(classes) > 1 and not ingress.observed:
        cause = f"its class is both `{by_field.text}` and `{by_annotation.text}`"
        yield refusal(by_annotation, cause, "remove the annotation", other=by_field)
    yield from _backend(cluster, spec["defaultBackend"])
    yield from values.subdomain(by_field, "an ingress class")
    routing = ("rules", "defaultBackend")
    if (
        spec
        and not any(spec[key].value or has_typo_of(spec, key) for key in routing)
        and is_sole_definition(cluster, ingress)
    ):
        yield refusal(spec.key, "it routes nothing", "add `rules` or a `defaultBackend`")
    for entry in spec["tls"]:
        yield from values.subdomain(entry["secretName"], "a Secret's name")
        for host in entry["hosts"]:
            yield from _host(host)
    for entry in spec["rules"]:
        if parse_address(entry["host"].text):
            cause = f"its host {entry['host'].text} is an address"
            yield refusal(entry["host"], cause, "use a name, or leave `host` out to match any")
        yield from _host(entry["host"])
        if entry["http"]["paths"].value == []:
            yield refusal(entry["http"]["paths"].key, "a rule has no paths", "add one")
        for path in entry["http"]["paths"]:
            yield from _path(path)
            yield from _backend(cluster, path["backend"])


def _host(field: Field) -> Iterator[Finding]:
    host = values.final(field)
    is_prose = re.search(r"\w \w+ \w", host)  # such as "enter your domain"
    if host and not is_prose and not values.is_subdomain(host.removeprefix("*.")):
        remedy = "write a name in lower case, with no scheme, port or path; only `*.` may lead it"
        yield refusal(field, f"`{host}` is no host name", remedy)


def _path(entry: Field) -> Iterator[Finding]:
    kind, field = entry["pathType"], entry["path"]
    yield from values.choice(kind, _PATH_TYPES)
    path, is_plain = written(field), kind.text in ("Exact", "Prefix")
    if path and not path.startswith("/"):
        yield refusal(field, f"the path `{path}` is not absolute", "start it with `/`")
    elif is_plain and field.value in (None, ""):
        yield refusal(kind, f"`pathType: {kind.text}` needs a path", "add `path: /`")
    elif is_plain and (odd := next((part for part in _NOT_IN_PLAIN_PATHS if part in path), "")):
        remedy = "remove it, or use `pathType: ImplementationSpecific`"
        yield refusal(field, f"the path `{path}` holds `{odd}`", remedy, other=kind)
    elif is_plain and path.endswith(("/.", "/..")):
        yield refusal(field, f"the path `{path}` ends in dots", "write the path that they lead to")


def _backend(cluster: Cluster, backend: Field) -> Iterator[Finding]:
    service = backend["service"]
    name, number = service["port"]["name"], service["port"]["number"]
    yield from values.service_name(cluster, service["name"])
    yield from values.port_name(name)
    yield from values.port_number(number, zero_omits=bool(name.text))
    if name.text and number.integer:
        cause = "a backend gives its port by both name and number"
        yield refusal(number, cause, "keep one of the two", other=name)
    elif backend.value == {}:
        yield refusal(backend.key, "a backend is empty", "name a `service` and its port")
    elif (
        service["name"] and service["port"].value in (None, {}) and not has_typo_of(service, "port")
    ):
        yield refusal(service["name"], "a backend has no port", "add `port.number` or `port.name`")
