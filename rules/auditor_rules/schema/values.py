"""The API server's tests of single values. A value that a variable will fill in passes them all."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from auditor.api import Breaks, Cluster, Edit, Field, Finding, Label, Resource, Service, Workload
from auditor.documents.fields import is_unresolved
from auditor.model.addresses import MAX_PORT, Address, parse_address, parse_network
from auditor.model.near_miss import has_typo_of, is_typo
from auditor.model.versions.kubernetes import SERVICE_NAMES_START_WITH_LETTER

S = TypeVar("S", Resource, Service, Workload)

PROTOCOLS = ("TCP", "UDP", "SCTP")
SET_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
COMPARISONS = ("Gt", "Lt")
_MAX_PORT_NAME = 15
_MAX_LABEL = 63
_MAX_SUBDOMAIN = 253
_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_QUALIFIED = r"[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?"
_REPLACED = re.compile(r"[A-Z]{4}|[$<>%@]")
_PLAIN_NAME = "use lower-case letters, digits and inner dashes"


def refusal(
    at: Field, cause: str, remedy: str, meant: str = "", other: Field | None = None
) -> Finding:
    """`meant` is the one value that would do instead. `refused` says whose value it is."""
    related = [Label(other, "conflicts with this")] if other else []
    return Finding(cause, Label(at), related, remedy, fix=Edit(at, meant) if meant else None)


def refused(
    cluster: Cluster, subject: S, refusals: Callable[[Cluster, S], Iterable[Finding]]
) -> Iterator[Finding]:
    """Its `refusals`, and those of its name and labels."""
    resource = subject if isinstance(subject, Resource) else subject.resource
    for found in cluster.about(resource, _all_refusals, resource, subject, refusals):
        message = f"{resource} will be refused: {found.message}"
        yield replace(found, message=message, breaks=[Breaks(resource)])


def _all_refusals(
    cluster: Cluster,
    resource: Resource,
    subject: S,
    refusals: Callable[[Cluster, S], Iterable[Finding]],
) -> tuple[Finding, ...]:
    return *_metadata(cluster, resource), *refusals(cluster, subject)


def _metadata(cluster: Cluster, resource: Resource) -> Iterator[Finding]:
    metadata = resource.metadata
    name = metadata["name"]
    if name.value in (None, ""):
        # Without a `spec`, it is more likely a patch.
        if resource.spec and not metadata["generateName"]:
            at = name or (metadata.key if metadata else resource.root["kind"])
            yield refusal(at, "it has no name", "set `metadata.name`")
    elif resource.kind == "Service":
        yield from service_name(cluster, name)
    elif resource.kind == "StatefulSet":
        # It becomes its pods' hostname.
        yield from dns_label(name, "a StatefulSet's name")
    else:
        yield from subdomain(name, "its name")
    yield from dns_label(metadata["namespace"], "a namespace")
    yield from labels(metadata["labels"])


def is_sole_definition(cluster: Cluster, resource: Resource) -> bool:
    """Otherwise it may be a patch for the object of the same name, and so lack fields."""
    return len(cluster.named(resource.kind, resource.name)) == 1


def service_name(cluster: Cluster, name: Field) -> Iterator[Finding]:
    if malformed := next(dns_label(name, "a Service's name"), None):
        yield malformed
    elif final(name)[:1].isdigit():
        doubts = cluster.version_doubts(SERVICE_NAMES_START_WITH_LETTER)
        if doubts or cluster.has(SERVICE_NAMES_START_WITH_LETTER):
            cause = f"the Service name `{name.text}` starts with a digit"
            yield replace(refusal(name, cause, "start it with a letter"), unless=doubts)


def written(field: Field) -> str:
    """The text of a string that is known; else empty."""
    return field.value if isinstance(field.value, str) and not is_unresolved(field.value) else ""


def final(field: Field) -> str:
    """Like `written`, but also empty for what a script will replace: `web-REPLACEME`, `@name@`."""
    text = written(field)
    return "" if _REPLACED.search(text) else text


def choice(field: Field, choices: Sequence[str], name: str = "") -> Iterator[Finding]:
    if field.value is not None and field.value not in choices and (text := written(field)):
        meant = next((one for one in choices if is_typo(text, one)), "")
        remedy = f"write `{meant}`" if meant else f"the choices are {', '.join(choices)}"
        cause = f"`{text}` is no value of `{name or field.key.text}`"
        yield refusal(field, cause, remedy, meant)


def port_number(field: Field, *, zero_omits: bool = False) -> Iterator[Finding]:
    number = field.integer
    if number is not None and not (0 if zero_omits else 1) <= number <= MAX_PORT:
        yield refusal(field, f"{number} is no port number", f"use 1 to {MAX_PORT}")


def port_name(field: Field) -> Iterator[Finding]:
    """The name of a container's port, or a reference to one."""
    if not isinstance(field.value, str) or _is_port_name(field.value):
        return
    name = written(field)
    if name.isdecimal():
        yield refusal(field, f'the quoted "{name}" is read as a port name', "remove the quotes")
    elif len(name) > _MAX_PORT_NAME:
        cause = f"the port name `{name}` has more than {_MAX_PORT_NAME} characters"
        yield refusal(field, cause, "shorten it, here and wherever it is used")
    elif name:
        yield refusal(field, f"`{name}` is no port name", _PLAIN_NAME)


def _is_port_name(name: str) -> bool:
    return len(name) <= _MAX_PORT_NAME and _is_label(name) and "--" not in name and name.islower()


def dns_label(field: Field, noun: str) -> Iterator[Finding]:
    if field.value is None or _is_label(field.text):
        return
    name = final(field)
    if len(name) > _MAX_LABEL:
        yield refusal(field, f"{noun} has {len(name)} characters", f"use at most {_MAX_LABEL}")
    elif name:
        yield refusal(field, f"`{name}` is not valid as {noun}", _PLAIN_NAME)


@lru_cache(1024)
def _is_label(name: str) -> bool:
    return len(name) <= _MAX_LABEL and re.fullmatch(_LABEL, name) is not None


@lru_cache(1024)
def is_subdomain(name: str) -> bool:
    return len(name) <= _MAX_SUBDOMAIN and re.fullmatch(_SUBDOMAIN, name) is not None


def subdomain(field: Field, noun: str) -> Iterator[Finding]:
    if not is_subdomain(field.text) and (text := final(field)):
        remedy = "use lower-case letters, digits, and inner dashes or dots"
        yield refusal(field, f"`{text}` is not valid as {noun}", remedy)


def labels(mapping: Field) -> Iterator[Finding]:
    for key, value in mapping.items():
        if not (_is_label_key(str(key)) and _is_qualified(value.text)):
            yield from [*label_key(value.key), *label_value(value)][:1]


def label_key(field: Field, noun: str = "label key") -> Iterator[Finding]:
    """Or another name of that form."""
    if field and not _is_label_key(field.text) and final(field):
        remedy = f"use [PREFIX/]NAME, with at most {_MAX_LABEL} letters, digits, `-`, `_` or `.`"
        yield refusal(field, f"`{field.text}` is no {noun}", remedy)


def label_value(field: Field) -> Iterator[Finding]:
    if not _is_qualified(field.text) and final(field):
        remedy = f"use at most {_MAX_LABEL} letters, digits and inner `-`, `_` or `.`"
        yield refusal(field, f"`{field.text}` is no label value", remedy)


def label_selector(selector: Field) -> Iterator[Finding]:
    yield from labels(selector["matchLabels"])
    yield from expressions(selector)


def expressions(selector: Field) -> Iterator[Finding]:
    for expression in selector["matchExpressions"]:
        yield from requirement(expression, SET_OPERATORS)
        for value in expression["values"]:
            yield from label_value(value)


def requirement(expression: Field, operators: Sequence[str]) -> Iterator[Finding]:
    operator, given = expression["operator"], expression["values"]
    yield from label_key(expression["key"])
    yield from choice(operator, operators)
    if operator.text not in operators or given.unresolved or has_typo_of(expression, "values"):
        return
    if operator.text in ("In", "NotIn") and not given.value:
        yield refusal(operator, f"`{operator.text}` has no values", "list some, or use `Exists`")
    elif operator.text in ("Exists", "DoesNotExist") and given.value:
        yield refusal(operator, f"`{operator.text}` takes no values", "remove them, or use `In`")
    elif operator.text in COMPARISONS and len(given.texts) != 1:
        yield refusal(operator, f"`{operator.text}` takes exactly one value", "list one number")


def address(field: Field) -> Iterator[Finding]:
    if (text := final(field)) and not _reads_as(text, network=False):
        yield refusal(field, f"`{text}` is no IP address", "write one address, with no mask")


def reachable_address(field: Field) -> Iterator[Finding]:
    yield from address(field)
    parsed = parse_address(field.text)
    if parsed and (parsed.is_unspecified or parsed.is_loopback or _is_link_local(parsed)):
        cause = f"{parsed} means something else on each machine"
        yield refusal(field, cause, "use an address that the nodes can route to")


def _is_link_local(parsed: Address) -> bool:
    return parsed.is_link_local or str(parsed).startswith(("224.0.0.", "ff02:"))


def network(field: Field) -> Iterator[Finding]:
    if (text := final(field).strip()) and not _reads_as(text, network=True):
        single = parse_address(text)
        meant = f"{single}/{single.max_prefixlen}" if single else ""
        remedy = f"write `{meant}`" if meant else "write ADDRESS/LENGTH"
        yield refusal(field, f"`{text}` is no CIDR", remedy)


def _reads_as(text: str, *, network: bool) -> bool:
    # Kubernetes has long put up with leading zeros.
    plain = re.sub(r"(?<![\da-fA-F])0+(?=\d)", "", text)
    return (parse_network(plain) if network else parse_address(plain)) is not None


@lru_cache(1024)
def _is_label_key(text: str) -> bool:
    prefix, slash, name = text.rpartition("/")
    return _is_qualified(name) and (not slash or is_subdomain(prefix))


@lru_cache(1024)
def _is_qualified(text: str) -> bool:
    return len(text) <= _MAX_LABEL and re.fullmatch(_QUALIFIED, text, re.ASCII) is not None
