"""Reads an Ingress, at any API version."""

from auditor.documents.fields import Field
from auditor.model.resources import Resource
from auditor.model.services import Backend, Match, PathType, Route

CLASS_ANNOTATION = "kubernetes.io/ingress.class"
_REDIRECTS = [f"nginx.ingress.kubernetes.io/{how}-redirect" for how in ("permanent", "temporal")]
_PATH_TYPES = {"Exact": PathType.EXACT, "Prefix": PathType.SEGMENTS}
# Controllers' annotations that narrow which requests an Ingress takes.
_CONDITIONS = ("/canary", "/conditions.", "/router.priority", "konghq.com/headers", "/methods")


def read_ingress(ingress: Resource) -> Route:
    spec = ingress.spec
    written = ingress.metadata["annotations"]
    annotations = [str(name) for name, value in written.items() if value.text != "false"]
    conditional = any(mark in name for name in annotations for mark in _CONDITIONS)
    regex = any(name.endswith(("/use-regex", "/rewrite-target")) for name in annotations)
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
    # With this port, the AWS load balancer controller takes the name for an action.
    if not name.text or port.text == "use-annotation":
        return ()
    # An Ingress that only redirects must name a backend, which is never asked.
    if any(ingress.annotation(key).text for key in _REDIRECTS):
        return ()
    return (Backend(name, port, ingress.namespace),)
