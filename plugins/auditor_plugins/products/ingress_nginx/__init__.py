"""ingress-nginx: which Ingresses it takes, and the Services that its flags name."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import Backend, Cluster, Field, Resource, Route, hookimpl
from auditor.documents.fields import is_true
from auditor.model.invocation import Invocation
from auditor.model.routing import (
    BackendScheme,
    Consulted,
    Controller,
    ControllerPort,
    TakesTargetPorts,
)
from auditor.model.services import Prerequisite, RouteApi, Stream
from auditor.network.load_balancer.reading import has_all_values
from auditor_plugins.products.ingress_nginx import versions
from auditor_plugins.products.ingress_nginx.validation import PREFIX, objections

_PRODUCT = "ingress-nginx"
_IMAGES = ("ingress-nginx/controller", "ingress-nginx/controller-chroot")
# Copies and rebuilds go by other names, which keep at least one of these words.
_IMAGE_WORDS = ("ingress", "nginx", "controller")
_PROTOCOL = f"{PREFIX}backend-protocol"
_USES_TLS = {"": False, "HTTP": False, "GRPC": False, "HTTPS": True, "GRPCS": True}
# With these that annotation does not decide.
_OVERRIDES = ("ssl-passthrough", "configuration-snippet", "server-snippet", "canary")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    for workload, container in dict.fromkeys(p for w in _IMAGE_WORDS for p in cluster.running(w)):
        invocation = cluster.invocation(workload, container)
        if container.image_name.endswith(_IMAGES) or any(
            word.text == "/nginx-ingress-controller" for word in invocation.words
        ):
            options = _options(cluster, invocation)
            yield replace(
                _controller(invocation), ports=tuple(_ports(cluster, invocation, options))
            )
            yield TakesTargetPorts(workload.resource)
            yield from _prerequisites(invocation)
            yield from _streams(cluster, invocation)
            if options is not None:
                yield from objections(cluster, invocation, options)
    for found in _meant_for_it(cluster):
        yield TakesTargetPorts(found)
        if url := found.annotation(f"{PREFIX}auth-url"):
            # Kept-alive connections go through an `upstream`, which the system's resolver fills.
            is_kept = found.annotation(f"{PREFIX}auth-keepalive").text not in ("", "0")
            yield Consulted(found, url, absolute=not is_kept)
    for route in cluster.routes:
        if route.api is RouteApi.INGRESS:
            yield from _scheme(route)


def _scheme(route: Route) -> Iterator[BackendScheme]:
    ingress = route.resource
    sends_tls = _USES_TLS.get(ingress.annotation(_PROTOCOL).text.strip().upper())
    overrides = {ingress.annotation(PREFIX + name).text for name in _OVERRIDES}
    if sends_tls is not None and overrides <= {"", "false"}:
        is_named = route.class_name is not None and "nginx" in route.class_name.text
        # F5's controller goes by the same class name, and has annotations of its own.
        keys = (str(key) for key, _ in ingress.metadata["annotations"].items())
        is_presumed = is_named and not any(key.startswith("nginx.org/") for key in keys)
        yield BackendScheme(ingress, _PRODUCT, _PROTOCOL, sends_tls, is_presumed)


def _meant_for_it(cluster: Cluster) -> Iterator[Resource]:
    """Its classes, and the Ingresses that have its annotations."""
    for found in cluster.of_kind("IngressClass", "networking.k8s.io"):
        if _PRODUCT in found.spec["controller"].text:
            yield found
    for found in cluster.of_kind("Ingress", "networking.k8s.io", "extensions"):
        if any(str(key).startswith(PREFIX) for key, _ in found.metadata["annotations"].items()):
            yield found


def _controller(invocation: Invocation) -> Controller:
    container, is_on = invocation.container, invocation.may_be_on
    at = container.root["args"].key if container.root["args"] else container.image

    annotation = invocation.flag("ingress-class") or at.with_value("nginx")
    namespace = _namespaced(invocation, "watch-namespace")
    old = versions.CLASS_BY_NAME.holds_in(container.version)
    return Controller(
        _PRODUCT,
        invocation.workload,
        at,
        ids=(invocation.flag("controller-class") or at.with_value("k8s.io/ingress-nginx"),),
        class_name=annotation.text if old or is_on("ingress-class-by-name") else "",
        annotation=annotation,
        takes_unclassed=is_on("watch-ingress-without-class")
        or (old and annotation.text == "nginx"),
        namespaces=(namespace,) if namespace and namespace.text else (),
        header_remedy='put `use-proxy-protocol: "true"` in the controller\'s ConfigMap',
    )


def _ports(
    cluster: Cluster, invocation: Invocation, options: Field | None
) -> Iterator[ControllerPort]:
    at, release = (
        invocation.container.image,
        cluster.release_outlining(invocation.workload.resource),
    )
    switch = at.with_value(None) if options is None else options["use-proxy-protocol"]
    is_known = not (options is None or options.unresolved or switch.unresolved or invocation.open)
    is_known = is_known and (release is None or has_all_values(cluster, release))
    header = (switch or at).with_value(is_true(switch) if is_known else None)
    has_protocols = (
        release and release.value("controller", "service", "appProtocol").value is not False
    )
    # A default backend of the user's may answer anything.
    health = invocation.flag("health-check-path") or at.with_value("/healthz")
    is_open = invocation.flag("default-backend-service") or health.unresolved
    for scheme, usual in (("http", "80"), ("https", "443")):
        number = invocation.flag(f"{scheme}-port") or at.with_value(usual)
        yield ControllerPort(
            number,
            header,
            tls=number if scheme == "https" else None,
            needs_header=True,
            health_path="" if is_open else health.text,
            app_protocol=scheme if has_protocols else "",
        )


def _namespaced(invocation: Invocation, flag: str) -> Field | None:
    """It does not start without `POD_NAMESPACE`, so an excerpt that omits it is taken to set it."""
    value, namespace = invocation.flag(flag), invocation.workload.namespace
    if value is None or namespace is None:
        return value
    return value.with_value(value.text.replace("$(POD_NAMESPACE)", namespace))


def _named_by(invocation: Invocation, flag: str) -> tuple[str | None, Field] | None:
    """The namespace and name in a flag's `namespace/name`."""
    value = _namespaced(invocation, flag)
    return _split(value) if value and "/" in value.text else None


def _split(value: Field) -> tuple[str | None, Field]:
    namespace, _, name = value.text.partition("/")
    return None if value.with_value(namespace).unresolved else namespace, value.with_value(name)


def _config_map(cluster: Cluster, invocation: Invocation, flag: str) -> Resource | None:
    named = _named_by(invocation, flag)
    return named and cluster.referenced(
        invocation.workload.resource, "ConfigMap", named[1].text, named[0]
    )


def _options(cluster: Cluster, invocation: Invocation) -> Field | None:
    """The data of its ConfigMap: empty if it names none, and `None` if that is not in the input."""
    if invocation.flag("configmap") is None:
        return invocation.container.image.with_value({})
    found = _config_map(cluster, invocation, "configmap")
    return found.root["data"] if found else None


def _prerequisites(invocation: Invocation) -> Iterator[Prerequisite]:
    for flag in ("publish-service", "default-backend-service"):
        if named := _named_by(invocation, flag):
            namespace, name = named
            backend = Backend(name, name.with_value(None), namespace, name)
            yield Prerequisite(invocation.workload.resource, f"--{flag}", backend)


def _streams(cluster: Cluster, invocation: Invocation) -> Iterator[Route | Stream]:
    """Each entry of these ConfigMaps is `port: namespace/service:port[:PROXY[:PROXY]]`."""
    for protocol in ("TCP", "UDP"):
        found = _config_map(cluster, invocation, f"{protocol.lower()}-services-configmap")
        if not found:
            continue
        backends = []
        for _, entry in found.root["data"].items():
            target, _, rest = entry.text.partition(":")
            if "/" in target:
                namespace, name = _split(entry.with_value(target))
                port = entry.with_value(rest.partition(":")[0])
                backends.append(Backend(name, port, namespace, entry, protocol))
                yield Stream(invocation.workload, entry.key, backends[-1])
        yield Route(found, tuple(backends), RouteApi.PROXY, product=_PRODUCT)
