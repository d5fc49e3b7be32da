"""Network policies of any API, in no vendor's terms."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.policy_peers import Condition, Domain, Peer, Reach
from auditor.model.resources import Resource
from auditor.model.settings import Setting

# The name of a network plugin that is set to let everything through.
POLICIES_OFF = Setting[str]("plugin with policies switched off")


class Direction(StrEnum):
    INGRESS = "ingress"
    EGRESS = "egress"


class Action(Enum):
    ALLOW = auto()
    DENY = auto()
    PASS = auto()  # on to the next tier


class Tier(Struct, frozen=True, order=True):
    """Tiers are asked from the lowest `order` on, until one decides."""

    order: float
    name: str


# Calico's numbers, since its users can put tiers and policies between these.
ADMIN_TIER = Tier(1e3, "admin")
STANDARD_TIER = Tier(1e6, "default")
BASELINE_TIER = Tier(1e7, "baseline")
STANDARD_ORDER = 1000.0
FIRST_ORDER = float("-inf")  # No rule can be put before such a one.


class PolicyPort(Struct, frozen=True):
    """`port` is a number or a name on the pod; without one, every port of the protocol.

    An empty `protocol` is any. It is `undecided` if a part is encrypted or holds a variable.
    """

    root: Field
    protocol: str
    port: Field
    end: int | None
    undecided: bool = False

    def carries(self, protocol: str) -> bool:
        return self.protocol in ("", protocol)


class PolicyRule(Struct, frozen=True, eq=False):
    """Acts on any of the peers with any of the ports. No peers means all, and so does no ports.

    `peers_at` and `ports_at` are where they are listed. `condition` must hold of the policy's own
    pods. With `lookups`, DNS queries go through a proxy, which answers only for these names.
    """

    root: Field
    peers: tuple[Peer, ...]
    ports: tuple[PolicyPort, ...]
    peers_at: Field
    ports_at: Field
    action: Action = Action.ALLOW
    order: float = STANDARD_ORDER
    except_ports: tuple[PolicyPort, ...] = ()
    condition: Condition | None = None
    lookups: tuple[Domain, ...] = ()


class PolicyApi(Struct, frozen=True):
    """Who reads an API's policies, and how its users say things. No `readers` means any enforcer.

    Each text is a remedy, in which `{}` is an address or a namespace.
    """

    add_address: str
    add_nodes: str
    add_namespace: str
    name_namespace: str = "select on `kubernetes.io/metadata.name: {}`"
    split_peer: str = ""
    add_lookups: str = ""
    readers: tuple[str, ...] = ()


class Policy(Struct, frozen=True, eq=False):
    """Rules for the pods of `subject`. In a tier, the first to match decides, by their `order`.

    Policies whose rules have one order go by `tie_break`, or in any order if one lacks it. If no
    rule matches, the tier denies in each direction that a policy `isolates`, by the line given.
    `types` is where directions can be listed; the rules of the others are `ignored`.
    """

    resource: Resource
    api: PolicyApi
    spec: Field
    subject: Peer
    isolates: Mapping[Direction, Field]
    rules: Mapping[Direction, tuple[PolicyRule, ...]]
    types: Field | None = None
    ignored: Mapping[Direction, tuple[PolicyRule, ...]] = {}
    tier: Tier = STANDARD_TIER
    tie_break: str = ""
    title: str = ""

    @property
    def pods(self) -> Field:
        return self.subject.pods

    @property
    def cluster_wide(self) -> bool:
        return bool(self.subject.namespaces)

    @property
    def namespace(self) -> str | None:
        """kustomize gives one even to objects of a kind that has none."""
        return None if self.cluster_wide else self.resource.namespace

    @property
    def directions(self) -> frozenset[Direction]:
        return frozenset(way for way in Direction if way in self.isolates or self.rules.get(way))

    @property
    def peers(self) -> list[Peer]:
        return [peer for rules in self.rules.values() for rule in rules for peer in rule.peers]

    def admitting(self, direction: Direction) -> list[PolicyRule]:
        return [rule for rule in self.rules.get(direction, ()) if rule.action is not Action.DENY]

    def __str__(self) -> str:
        whole = f"{self.resource.kind} {self.resource.name}"
        return self.title or (whole if self.cluster_wide else str(self.resource))


class OpaquePolicy(Struct, frozen=True, eq=False):
    """A policy whose rules are not evaluated, so that it may admit anything for its pods.

    `pods` has no value where it may select any. One that `may_deny` can override other policies.
    """

    resource: Resource
    pods: Field
    directions: frozenset[Direction]
    cluster_wide: bool
    may_deny: bool


class RefusedPolicy(Struct, frozen=True, eq=False):
    """The API server stores it, but the plugin that reads it does not. `cause` follows "it"."""

    resource: Resource
    at: Field
    cause: str
    remedy: str


class PluginProxy(Struct, frozen=True):
    """Routes of this controller, or of its stock class, are served by the network plugin itself."""

    controller: str
    class_name: str
    remedy: str


class PolicySupport(Struct, frozen=True):
    """Whether a network plugin enforces policies, and what an `ipBlock` covers under it.

    One that does may also run beside another, as an image or a chart with `name` in its own.
    """

    name: str
    enforces: bool
    reach: Reach = Reach()


class LocalRedirect(Struct, frozen=True):
    """Sends packets for an address on to pods of the same node, to which selectors apply again."""

    resource: Resource


class KnownProxy(Struct, frozen=True):
    """A word in the image of a program that may serve routes."""

    word: str
