"""F5's NGINX Ingress Controller, whose flags and settings are not those of ingress-nginx."""

from collections.abc import Iterator

from auditor.api import Cluster, Field, hookimpl
from auditor.documents.fields import is_true
from auditor.model.invocation import Invocation
from auditor.model.routing import Controller, ControllerPort

_IMAGES = ("nginx/nginx-ingress", "nginx-plus-ingress")
# A template may give the listeners other options than the ConfigMap's switch does.
_TEMPLATES = ("main-template", "ingress-template", "virtualserver-template")


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[Controller]:
    for workload, container in cluster.running("nginx"):
        invocation, at = cluster.invocation(workload, container), container.image
        if container.image_name.endswith(_IMAGES) or invocation.flag("nginx-configmaps"):
            header = _reads_header(cluster, invocation)
            plain = invocation.flag("default-http-listener-port") or at.with_value("80")
            secure = invocation.flag("default-https-listener-port") or at.with_value("443")
            name = invocation.flag("ingress-class") or at.with_value("nginx")
            yield Controller(
                "NGINX Ingress Controller",
                workload,
                at,
                ids=(at.with_value("nginx.org/ingress-controller"),),
                class_name=name.text,
                annotation=name,
                understood=False,  # Which Ingresses it takes differs by release.
                ports=(
                    ControllerPort(plain, header, needs_header=True),
                    ControllerPort(secure, header, tls=secure, needs_header=True),
                ),
                header_remedy='put `proxy-protocol: "True"` in the controller\'s ConfigMap',
            )


def _reads_header(cluster: Cluster, invocation: Invocation) -> Field:
    """The line that decides it, as true or false; empty if that is not known."""
    at, named = invocation.container.image, invocation.flag("nginx-configmaps")
    if invocation.open or any(invocation.flag(f"{name}-path") for name in _TEMPLATES):
        return at.with_value(None)
    if named is None:
        return at.with_value(False)
    namespace, _, name = named.text.rpartition("/")
    is_own = namespace == "$(POD_NAMESPACE)" or named.with_value(namespace).unresolved
    owner = invocation.workload.resource
    found = cluster.referenced(owner, "ConfigMap", name, None if is_own else namespace)
    if found is None:
        return at.with_value(None)
    options = found.root["data"]
    switch = options["proxy-protocol"]
    if options.unresolved or switch.unresolved or any(options[name] for name in _TEMPLATES):
        return at.with_value(None)
    # The key of ingress-nginx is not read, but is the line to change.
    return (switch or options["use-proxy-protocol"] or found.at).with_value(is_true(switch))
