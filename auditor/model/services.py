"""Services, and the routes that lead to them."""

from dataclasses import dataclass
from functools import cached_property

from auditor.documents.fields import Field
from auditor.model.resources import Resource


@dataclass(frozen=True, slots=True)
class ServicePort:
    root: Field
    name: str
    number: int | None
    protocol: str

    @property
    def target_omitted(self) -> bool:
        return self.root["targetPort"].value in (None, 0, "")

    @property
    def target(self) -> Field:
        """The name or number on the pod: `targetPort`, else `port`."""
        return self.root["port" if self.target_omitted else "targetPort"]

    def __str__(self) -> str:
        return f"{self.root['port'].text}/{self.protocol}"


@dataclass(frozen=True, slots=True, eq=False)
class ServiceOutline:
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

    @property
    def type(self) -> str:
        return self.spec["type"].text or "ClusterIP"

    @property
    def outline(self) -> ServiceOutline:
        return ServiceOutline(self.resource, self.spec, self.resource.metadata["annotations"])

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


@dataclass(frozen=True, slots=True)
class Backend:
    """A route's reference to a Service. `port` holds a Service port's name or number."""

    name: Field
    port: Field
    namespace: str | None


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    """An object that sends requests to Services, such as an Ingress."""

    resource: Resource
    backends: tuple[Backend, ...]

    def __str__(self) -> str:
        return str(self.resource)
