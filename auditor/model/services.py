"""Services, and the routes that lead to them."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.resources import Resource
from auditor.model.routing import Parent
from auditor.model.workloads import Workload

_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_OMITTED = (None, 0, "")


class ServicePort(Struct, frozen=True):
    root: Field
    name: str
    number: int | None
    protocol: str

    @property
    def target_omitted(self) -> bool:
        return self.root["targetPort"].value in _OMITTED

    @property
    def target(self) -> Field:
        """The name or number on the pod: `targetPort`, else `port`."""
        written = self.root["targetPort"]
        return self.root["port"] if written.value in _OMITTED else written

    def __str__(self) -> str:
        return f"{self.root['port'].text}/{self.protocol}"


class ServiceOutline(Struct, frozen=True, eq=False):
    """How a Service is exposed. For a chart that cannot be rendered, its values may say as much.

    `spec` has a Service's keys. `replicas` is set where the values show that no DaemonSet backs it.
    """

    owner: Resource
    spec: Field
    annotations: Field
    replicas: Field | None = None

    @property
    def may_be_load_balancer(self) -> bool:
        """A chart has its own default for `type`."""
        written = self.spec["type"].text
        return written == "LoadBalancer" or not (written or self.owner.kind == "Service")

    @property
    def ingress(self) -> Field:
        """The addresses that a balancer has given it, if it was read back from a cluster."""
        return self.owner.root["status"]["loadBalancer"]["ingress"]

    @property
    def source_ranges(self) -> tuple[Field, list[str]]:
        """The line that limits a balancer's clients, and its entries. An empty field gives way."""
        listed, annotation = self.spec["loadBalancerSourceRanges"], self.annotations[_SOURCE_RANGES]
        written = listed if listed.value else annotation or listed
        return written, [text.strip() for text in written.texts or written.text.split(",") if text]

    def __str__(self) -> str:
        return str(self.owner) if self.owner.kind == "Service" else f"the Service of {self.owner}"


@dataclass(eq=False)
class Service:
    resource: Resource

    @property
    def name(self) -> str:
        return self.resource.name

    @property
    def namespace(self) -> str | None:
        return self.resource.namespace

    @cached_property
    def spec(self) -> Field:
        return self.resource.spec

    @cached_property
    def type(self) -> str:
        return self.spec["type"].text or "ClusterIP"

    @property
    def labels_at(self) -> Field:
        return self.resource.metadata["labels"]

    @cached_property
    def labels(self) -> dict[str, str]:
        return {key: value.text for key, value in self.labels_at.items()}

    @property
    def added_labels(self) -> dict[str, str]:
        """No controller labels a Service."""
        return {}

    @property
    def outline(self) -> ServiceOutline:
        return ServiceOutline(self.resource, self.spec, self.resource.metadata["annotations"])

    @property
    def is_exposed(self) -> bool:
        """Whether it has an address or a port that a client outside the cluster can use."""
        return self.type in ("NodePort", "LoadBalancer") or bool(self.spec["externalIPs"].value)

    @property
    def headless(self) -> bool:
        return self.spec["clusterIP"].text == "None"

    @property
    def cluster_ips(self) -> list[Field]:
        written = list(self.spec["clusterIPs"]) or [self.spec["clusterIP"]]
        return [address for address in written if address.text not in ("", "None")]

    @cached_property
    def selector(self) -> dict[str, Field]:
        """Empty where Kubernetes manages no endpoints: no selector, or an ExternalName."""
        return {} if self.type == "ExternalName" else dict(self.spec["selector"].items())

    @cached_property
    def selected_labels(self) -> dict[str, str]:
        return {key: value.text for key, value in self.selector.items()}

    @cached_property
    def ports(self) -> list[ServicePort]:
        return [
            ServicePort(
                port,
                port["name"].text,
                port["port"].integer,
                port["protocol"].text.upper() or "TCP",
            )
            for port in self.spec["ports"]
        ]

    def __str__(self) -> str:
        return str(self.resource)


class PortNaming(Enum):
    """How a backend picks a port of its Service."""

    REQUIRED = auto()  # by the port's name or number
    OPTIONAL = auto()  # likewise; it may be left out
    BY_TARGET = auto()  # by the port's name or the pods' number; it may be left out


class Backend(Struct, frozen=True):
    """A route's reference to a Service. `port` holds a Service port's name or number.

    `namespace_at` is where a namespace is or may be written; `None` where the API has no such
    field. An `idle` backend has a weight of zero. One that `needs_alias_port` takes only the ports
    that an ExternalName lists.
    """

    name: Field
    port: Field
    namespace: str | None
    namespace_at: Field | None = None
    protocol: str = "TCP"
    naming: PortNaming = PortNaming.REQUIRED
    subset: Field | None = None
    idle: bool = False
    needs_alias_port: bool = False


class PathType(Enum):
    EXACT = auto()
    SEGMENTS = auto()  # a prefix that ends at a slash
    PREFIX = auto()
    REGEX = auto()


class Match(Struct, frozen=True, eq=False):
    """The requests that go to `backends`. With no `hosts`, those for any host.

    One that is `conditional` also depends on what a URL does not show, such as a header. A
    `fallback` takes what nothing else does. Where the API has a `priority`, the highest wins.
    """

    at: Field
    backends: tuple[Backend, ...]
    hosts: tuple[Field, ...] = ()
    path: str = "/"
    path_type: PathType = PathType.PREFIX
    conditional: bool = False
    fallback: bool = False
    priority: int | None = None


class RouteApi(Enum):
    INGRESS = auto()
    GATEWAY = auto()
    MESH = auto()  # names its backends by host, as Istio does
    PROXY = auto()  # a proxy's own configuration
    API_SERVER = auto()  # webhooks and aggregated APIs


class Route(Struct, frozen=True, eq=False):
    """An object that sends requests to Services, such as an Ingress or a webhook configuration.

    `hosts` are those that it asks of its `parents`. `product` names the only controller that
    reads it. `schemes` is set where the route itself decides which it serves.
    """

    resource: Resource
    backends: tuple[Backend, ...]
    api: RouteApi = RouteApi.INGRESS
    matches: tuple[Match, ...] = ()
    hosts: tuple[Field, ...] = ()
    tls_hosts: tuple[Field, ...] = ()
    parents: tuple[Parent, ...] = ()
    class_name: Field | None = None
    product: str = ""
    schemes: tuple[str, ...] = ("http", "https")
    entry_points: tuple[Field, ...] = ()

    def __str__(self) -> str:
        return str(self.resource)


class Stream(Struct, frozen=True, eq=False):
    """A port that a controller opens, and whose connections it hands to `backend`."""

    controller: Workload
    port: Field
    backend: Backend


class Prerequisite(Struct, frozen=True, eq=False):
    """A Service that a controller's `flag` names, and without which it does not start."""

    owner: Resource
    flag: str
    backend: Backend
