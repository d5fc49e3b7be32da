"""What routes attach to and depend on: classes, controllers, gateways, grants and subsets."""

import re
from collections.abc import Iterable
from enum import Enum

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.resources import Resource
from auditor.model.workloads import Workload


class Reference(Struct, frozen=True, eq=False):
    """One object's mention of another. `namespace_at` is where the namespace is, or would go.

    A `joined` name is the namespace, a hyphen and the name. `suffix` is what is written after it.
    `group` is its API group, where the mention states one; the core group is empty.
    """

    kind: str
    name: Field
    namespace: str | None
    namespace_at: Field | None = None
    joined: bool = False
    suffix: str = ""
    group: str = ""

    @staticmethod
    def written(kind: str, entry: Field, by: Resource) -> "Reference":
        """From a mapping with a `name`, and an optional `namespace` and `group`."""
        group = "" if entry["group"].text == "core" else entry["group"].text
        namespace = namespace_in(entry, by)
        return Reference(kind, entry["name"], namespace, entry["namespace"], group=group)


def namespace_in(entry: Field, by: Resource) -> str | None:
    """The `namespace` of a reference, which defaults to that of the object that holds it."""
    written = entry["namespace"]
    return None if written.unresolved else written.text or by.namespace


def joined_name(resource: Resource) -> str:
    return hyphenated(f"{resource.namespace or 'NAMESPACE'}-{resource.name}")


def hyphenated(name: str) -> str:
    """Each run of characters other than letters and digits becomes one hyphen."""
    return re.sub(r"[\W_]+", "-", name)


class Parent(Struct, frozen=True, eq=False):
    """The gateway that a route asks for, and perhaps one listener of it by name or port.

    Each is also a fact of its own, so that rules can ask whether any route has a parent.
    """

    reference: Reference
    section: Field | None = None
    port: Field | None = None


class Dependency(Struct, frozen=True, eq=False):
    """An object without which a route is not served. It is in one of the API `groups`."""

    owner: Resource
    reference: Reference
    groups: tuple[str, ...]


class Purpose(Enum):
    CERTIFICATE = "certificate"
    AUTHORITY = "certificate authority"
    PARAMETERS = "parameters"
    BACKEND = "backend"
    FILTER = "filter"
    TARGET = "target"


class TypedReference(Struct, frozen=True, eq=False):
    """A mention whose group and kind are its author's choice. `entry` is the mapping with them.

    `stops` are the things that a path goes through, and that fail with it.
    """

    owner: Resource
    purpose: Purpose
    entry: Field
    reference: Reference
    stops: tuple[object, ...]


class BackendTls(Struct, frozen=True, eq=False):
    """A policy has gateways speak TLS to the Service `name`: on the port `section`, or on all."""

    resource: Resource
    name: Field
    section: Field


class RouteClass(Struct, frozen=True, eq=False):
    """An IngressClass or GatewayClass. `default` is the line that makes it the default.

    `needs_naming` is set where its controller is known to ignore an Ingress without a class.
    """

    resource: Resource
    controller: Field
    default: Field | None = None
    needs_naming: bool = False


class ControllerPort(Struct, frozen=True, eq=False):
    """A port on which a controller takes clients' connections. `tls` makes it end TLS for all.

    `proxy_protocol` is true if it reads the PROXY header, false if not, and empty if that is not
    known. One that `needs_header` then turns away connections without it.
    Unless a route takes the request, it answers 200 only under `health_path`.
    `app_protocol` is what its chart's Service says of it, where that is known only in outline.
    """

    number: Field
    proxy_protocol: Field
    protocol: str = "TCP"
    tls: Field | None = None
    needs_header: bool = False
    health_path: str = ""
    app_protocol: str = ""


class Controller(Struct, frozen=True, eq=False):
    """A workload that serves routes, and which of them it takes.

    It takes the classes whose controller is among `ids`, the class called `class_name`, and
    Ingresses whose legacy annotation is `annotation`. `only_class` narrows its IngressClasses to
    one, and a route of its own kinds must name one of any `own_classes`, of which one may be empty.
    Empty `namespaces` means all of them.
    `entry_points` are its named ports, where routes choose among them and all are known.
    It serves a gateway's listener only on one of its `ports`, and if `serves_gateways` is true.
    `gateway_class` is the class that its chart makes. `header_remedy` turns the PROXY protocol on.
    Unless it is `understood`, it has settings that the input does not show.
    """

    product: str
    workload: Workload
    at: Field
    ids: tuple[Field, ...]
    class_name: str = ""
    annotation: Field | None = None
    only_class: Field | None = None
    own_classes: tuple[Field, ...] = ()
    takes_unclassed: bool = False
    namespaces: tuple[Field, ...] = ()
    crosses_namespaces: bool = True
    entry_points: tuple[Field, ...] = ()
    refuses_external_names: frozenset[str] = frozenset()  # in routes of these API groups
    needs_alias_ports: frozenset[str] = frozenset()  # likewise; an ExternalName must list the port
    understood: bool = True
    ports: tuple[ControllerPort, ...] = ()
    serves_gateways: Field | None = None
    gateway_class: str = ""
    header_remedy: str = ""

    @property
    def resource(self) -> Resource:
        return self.workload.resource

    def watches(self, namespace: str | None) -> bool:
        return not (namespace and self.namespaces) or any(
            watched.unresolved or watched.text == namespace for watched in self.namespaces
        )

    def __str__(self) -> str:
        return str(self.workload)


class TakesTargetPorts(Struct, frozen=True, eq=False):
    """Says of a controller, a class or an Ingress that a backend may name a `targetPort`."""

    resource: Resource


class BackendScheme(Struct, frozen=True, eq=False):
    """Whether `product` would speak TLS to a route's backends, as the annotation `key` tells it.

    It `is_presumed` to serve the route where the input shows no class or controller for it.
    """

    route: Resource
    product: str
    key: str
    sends_tls: bool
    is_presumed: bool


class Consulted(Struct, frozen=True, eq=False):
    """A URL that a proxy asks before it passes a request on, on behalf of `owner`.

    The proxy runs in a namespace of its own. An `absolute` name is tried with no search domain.
    """

    owner: Resource
    url: Field
    absolute: bool = False


class Handshake(Struct, frozen=True):
    """What a client over TLS passes: the certificate of a route for a `host`, or for any."""

    route: Resource
    host: str = ""


class Refusal(Struct, frozen=True, eq=False):
    """A controller will not act on `owner`, which is a route or something that routes name.

    `cause` is a clause, and `setting` the line that makes the controller so. One that is not
    `enforced` would hold if the controller's admission webhook were on.
    """

    controller: Workload
    owner: Resource
    at: Field
    cause: str
    remedy: str
    setting: Field
    enforced: bool = True


class Listener(Struct, frozen=True, eq=False):
    """One port and hostname of a gateway. Without `kinds`, it takes routes of any kind.

    `admits` is `All`, `Same`, `Selector` or the name of one namespace; `admits_at` is where that
    is written, or would be. `address` is the one that it binds, unless it binds all.
    """

    root: Field
    name: str
    port: Field
    protocol: str
    hostname: Field
    admits: str
    admits_at: Field
    selector: Field | None = None
    kinds: frozenset[str] | None = None
    kinds_at: Field | None = None
    certificates: tuple[Reference, ...] = ()
    address: str = ""

    def __str__(self) -> str:
        return f"listener `{self.name}`" if self.name else f"the listener on port {self.port.text}"


class Gateway(Struct, frozen=True, eq=False):
    """Its proxy is made for its class, or is the pods that `selector` picks in any namespace.

    `certificates` are those that belong to no one listener. One with a `parent` is a set of further
    listeners for that gateway, whose `admits_sets` has the `from` and `selector` of namespaces.
    """

    resource: Resource
    listeners: tuple[Listener, ...]
    class_name: Field | None = None
    selector: Field | None = None
    certificates: tuple[Reference, ...] = ()
    parent: Reference | None = None
    admits_sets: Field | None = None

    def certificates_for(self, listeners: Iterable[Listener]) -> list[Reference]:
        return [*self.certificates, *(item for each in listeners for item in each.certificates)]

    def __str__(self) -> str:
        return str(self.resource)


class GatewayFrontend(Struct, frozen=True, eq=False):
    """The annotations of the LoadBalancer Service that a controller makes for a gateway.

    `proxy_protocol` and `needs_header` are as for a `ControllerPort`; a `policy_kind` sets them.
    """

    gateway: Resource
    annotations: Field
    proxy_protocol: Field
    needs_header: bool
    policy_kind: str


class Grant(Struct, frozen=True, eq=False):
    """Lets `sources` (kind, namespace) refer to `targets` (kind, name) in its own namespace."""

    resource: Resource
    sources: tuple[tuple[str, Field], ...]
    targets: tuple[tuple[str, Field], ...]
