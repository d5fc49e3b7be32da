"""Anything that makes pods."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, cached_property

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.resources import Resource
from auditor.model.versions import Version

_PROBES = ("readinessProbe", "startupProbe", "livenessProbe")


@cache
def _without_tag(image: str) -> str:
    return re.sub(r"(:[^:/]*)?(@.*)?$", "", image, count=1)


class Spread(Enum):
    """How a workload's pods come to be on nodes."""

    REPLICAS = auto()
    EVERY_NODE = auto()
    ONE_POD = auto()
    UNTIL_DONE = auto()


class Container(Struct, frozen=True):
    root: Field
    init: bool

    @property
    def name(self) -> str:
        return self.root["name"].text

    @property
    def sidecar(self) -> bool:
        """An init container that keeps running."""
        return self.init and self.root["restartPolicy"].text == "Always"

    @property
    def keeps_running(self) -> bool:
        return self.sidecar or not self.init

    @property
    def image(self) -> Field:
        return self.root["image"]

    @property
    def image_name(self) -> str:
        """The image without tag or digest."""
        return _without_tag(self.image.text)

    @property
    def image_tag(self) -> str:
        return self.image.text[len(self.image_name) :].partition("@")[0].removeprefix(":")

    @property
    def version(self) -> Version | None:
        """That of its image, if the tag is one."""
        return Version.parse(self.image_tag)

    @property
    def probes(self) -> list[tuple[str, Field]]:
        """Each with its key."""
        written = self.root.value if isinstance(self.root.value, dict) else {}
        return [(key, self.root[key]) for key in _PROBES if written.get(key) is not None]

    @property
    def probe_ports(self) -> list[tuple[str, Field]]:
        """The port that each probe connects to, with the probe's key."""
        return [
            (key, port)
            for key, probe in self.probes
            for _, how in probe.items()
            if (port := how["port"])
        ]


class ContainerPort(Struct, frozen=True):
    root: Field
    container: Container
    name: str
    number: int | None
    protocol: str

    def __str__(self) -> str:
        number = f"{self.root['containerPort'].text}/{self.protocol}"
        return f"{self.name} ({number})" if self.name else number


@dataclass(eq=False)
class Workload:
    """A pod template and its owner.

    `added_labels` are those that a controller puts on each pod, with a pattern for the value.
    """

    resource: Resource
    template: Field
    spread: Spread
    added_labels: Mapping[str, str] = field(default_factory=dict)

    @property
    def namespace(self) -> str | None:
        return self.resource.namespace

    @property
    def labels_at(self) -> Field:
        return self.template["metadata"]["labels"]

    @cached_property
    def labels(self) -> dict[str, str]:
        return {key: value.text for key, value in self.labels_at.items()}

    @cached_property
    def pod_spec(self) -> Field:
        return self.template["spec"]

    @property
    def on_host_network(self) -> bool:
        return self.pod_spec["hostNetwork"].value is True

    @property
    def service_account(self) -> str:
        """Empty for the namespace's default. The API server still takes the older key."""
        return self.pod_spec["serviceAccountName"].text or self.pod_spec["serviceAccount"].text

    @property
    def replicas(self) -> int | None:
        """`None` where the number is not known, or follows from the nodes."""
        if self.spread is Spread.EVERY_NODE:
            return None
        written = self.resource.spec["replicas"]
        return written.integer if written else 1

    @property
    def readiness(self) -> Field:
        """The status of a running pod's Ready condition; without a value for any other workload."""
        conditions = self.template["status"]["conditions"]
        ready = (each["status"] for each in conditions if each["type"].value == "Ready")
        return next(ready, conditions["Ready"])

    @property
    def is_unready(self) -> bool:
        return self.readiness.text.lower() in ("false", "unknown")

    @cached_property
    def containers(self) -> list[Container]:
        """Regular containers first, then init containers."""
        return [
            *(Container(item, init=False) for item in self.pod_spec["containers"]),
            *(Container(item, init=True) for item in self.pod_spec["initContainers"]),
        ]

    @cached_property
    def ports(self) -> list[ContainerPort]:
        return list(self._ports())

    def _ports(self) -> Iterator[ContainerPort]:
        for container in self.containers:
            for port in container.root["ports"]:
                number, protocol = (
                    port["containerPort"].integer,
                    port["protocol"].text.upper() or "TCP",
                )
                yield ContainerPort(port, container, port["name"].text, number, protocol)

    def __str__(self) -> str:
        return str(self.resource)
