"""Reads an Ingress, at any API version."""

from auditor.documents.fields import Field
from auditor.model.conventions import ACTION_PORTS, CONDITIONS, REDIRECTS, REGEX_PATHS
from auditor.model.resources import Resource
from auditor.model.services import Backend, Match, PathType, Route

CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_PATH_TYPES = {"Exact": PathType.EXACT, "Prefix": PathType.SEGMENTS}


def read_ingress(ingress: Resource) -> Route:
    spec = ingress.spec
    written = ingress.metadata["annotations"]
    annotations = [str(name) for name, value in written.items() if value.text != "false"]
    conditional = any(mark in name for name in annotations for mark in CONDITIONS)
    regex = any(name.endswith(REGEX_PATHS) for name in annotations)
    matches: list[Match] = []
    hosts: list[Field] = []
    for rule in spec["rules"]:
        own = (host,) if (host := rule["host"]).text else ()
        hosts += own
        for entry in rule["http"]["paths"]:
            at, backends = entry["path"] or entry, _backends(entry["backend"], ingress)
            matches.append(Match(at, backends, own, *_path(entry, regex), conditional))
    if default := spec["defaultBackend"] or spec["backend"]:
        matches.insert(
            0, Match(default.key, _backends(default, ingress), tuple(hosts), fallback=True)
        )
    named = (spec["ingressClassName"], written[CLASS_ANNOTATION])
    return Route(
        ingress,
        tuple(backend for match in matches for backend in match.backends),
        matches=tuple(matches),
        hosts=tuple(hosts),
        tls_hosts=tuple(host for entry in spec["tls"] for host in entry["hosts"] if host.text),
        class_name=next((name for name in named if name.text or name.unresolved), None),
    )


def _path(entry: Field, regex: bool) -> tuple[str, PathType]:
    path = entry["path"].text or "/"
    if regex:
        return f"(?i){path}.*", PathType.REGEX
    if path_type := _PATH_TYPES.get(entry["pathType"].text):
        return path, path_type
    # Cloud balancers write a prefix as `/*`.
    return path.removesuffix("*"), PathType.PREFIX


def _backends(backend: Field, ingress: Resource) -> tuple[Backend, ...]:
    service = backend["service"]
    name = service["name"] or backend["serviceName"]
    port = service["port"] if service else backend["servicePort"]
    port = port["number"] or port["name"] or port
    redirects = any(ingress.annotation(key).text for key in REDIRECTS)
    if not name.text or port.text in ACTION_PORTS or redirects:
        return ()
    return (Backend(name, port, ingress.namespace),)
