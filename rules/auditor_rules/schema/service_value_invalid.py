"""A Service or container port has a value that fits the schema but that the API server refuses.

Names such as `LoadBalancer`, `Local` and `TCP` are case-sensitive, a port lies between 1 and 65535,
and each of several Service ports needs a name. `kubectl apply` or the Helm release fails.

Write the value as the finding shows it.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Label, Level, Service, rule
from auditor.network import is_typo
from auditor_rules.phrases import listing

_PROTOCOLS = ("TCP", "UDP", "SCTP")
_CHOICES = {
    "type": ("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
    "externalTrafficPolicy": ("Cluster", "Local"),
    "internalTrafficPolicy": ("Cluster", "Local"),
    "sessionAffinity": ("None", "ClientIP"),
}
_MAX_PORT = 65535

Problem = tuple[Field, str, str]


@rule("service-value-invalid", level=Level.ERROR, covers=("target-port-undeclared",))
def check(cluster: Cluster) -> Iterator[Finding]:
    problems = [(str(s), found) for s in cluster.services for found in _of_service(s)]
    for workload in cluster.workloads:
        for port in workload.ports:
            found = (
                *_choice(port.root["protocol"], _PROTOCOLS),
                *_range(port.root["containerPort"], 1),
            )
            problems += [(str(workload), problem) for problem in found]
    for owner, (at, cause, remedy) in problems:
        yield Finding(f"{owner} will be refused: {cause}", at=Label(at), help=remedy)


def _of_service(service: Service) -> Iterator[Problem]:
    for key, choices in _CHOICES.items():
        yield from _choice(service.spec[key], choices)
    for port in service.ports:
        yield from _choice(port.root["protocol"], _PROTOCOLS)
        yield from _range(port.root["port"], 1)
        # For these two, 0 means that the value is left out.
        yield from _range(port.root["targetPort"], 0)
        yield from _range(port.root["nodePort"], 0)
    unnamed = [port for port in service.ports if not port.name and port.number]
    if unnamed and len(service.ports) > 1:
        yield unnamed[0].root["port"], f"{unnamed[0]} has no name", "name each of several ports"


def _choice(field: Field, choices: tuple[str, ...]) -> Iterator[Problem]:
    if isinstance(field.value, str) and field.value not in ("", *choices) and not field.unresolved:
        meant = [choice for choice in choices if is_typo(field.text, choice)]
        remedy = f"write `{meant[0]}`" if meant else f"the choices are {listing(choices)}"
        yield field, f"`{field.text}` is no value of `{field.key.text}`", remedy


def _range(field: Field, lowest: int) -> Iterator[Problem]:
    if field.integer is not None and not lowest <= field.integer <= _MAX_PORT:
        yield field, f"{field.integer} is no port number", f"use 1 to {_MAX_PORT}"
