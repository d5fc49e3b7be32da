"""Load balancers: how each behaves, its pools, and how it makes addresses known to the network."""

from collections.abc import Mapping, Sequence
from enum import Enum

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.settings import Setting
from auditor.model.versions import Behaviour, Version
from auditor.model.workloads import Workload

# One that comes with the distribution, and gives nodes' addresses to each Service without a class.
# `by` is the name under which it is switched off.
BUILT_IN_BALANCER = Setting[str]("built-in balancer")
CILIUM_L2 = Setting[bool]("Cilium's L2 announcements")
CILIUM_BGP = Setting[bool]("Cilium's BGP control plane")


class Annotations(Struct, frozen=True, kw_only=True):
    """What a balancer reads from a Service. Of the names for one purpose, the first present counts.

    Any annotation under one of the `prefixes` shows that a Service is meant for this balancer.
    """

    prefixes: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    pool: tuple[str, ...] = ()
    sharing_key: tuple[str, ...] = ()
    # If it has these, sharing across namespaces, or by different pods under Local, needs them.
    sharing_namespaces: tuple[str, ...] = ()
    sharing_different_pods: tuple[str, ...] = ()
    reported_pool: tuple[str, ...] = ()  # its output, which asks for nothing
    since: Mapping[str, Behaviour] = {}  # the names that older releases do not read


class Balancer(Struct, frozen=True, eq=False):
    """How a load-balancer product behaves, whether or not a cluster runs it.

    The other facts refer to it by `name`. A `Behaviour` gives the releases that do something, and
    `None` says that none does.
    """

    name: str
    annotations: Annotations = Annotations()
    # A gap that may supply one of these kinds may add to its pools, or to its advertisements.
    pool_kind: str = "AddressPool"
    advertisement_kinds: tuple[str, ...] = ()
    peer_kind: str = ""  # if it announces over BGP only to the routers given as `Peer`s
    how_to_announce: str = "add an advertisement that covers it"
    keyword: str = ""  # means this balancer in a class, or at the start of any annotation
    version: Setting[Version] | None = None
    # Its plugin reports invalid pools, refused requests, and that it has no pool at all.
    has_own_rules: bool = False

    # Handing out addresses
    takes_any_address: bool = False  # in a pool or not
    # It wants one address for each family, all from one pool, asked for in one place.
    strict_requests: bool = False
    skips_invalid_addresses: bool = False
    grants_field_and_annotation: bool = False
    pools_may_overlap: bool = False
    address_overrides_pool: Behaviour | None = None
    empty_audience_admits_none: Behaviour | None = None
    shares_without_key: bool = False  # Services share an address whenever their ports differ
    local_sharing_needs_selector: bool = False

    # Announcing them
    runs_as_static_pod: bool = False  # so a repository seldom shows what it announces
    needs_strict_arp: bool = False
    elects_by_hash: bool = False  # of node and address, on layer 2; others race for a lease
    elects_among_pod_nodes: Behaviour | None = None  # whatever the traffic policy
    skips_excluded_nodes: Behaviour | None = None
    skips_unavailable_nodes: Behaviour | None = None
    exclusion_flag: str = ""  # makes its speakers announce from excluded nodes too
    exclusion_value: str = ""  # the same in its chart

    def __str__(self) -> str:
        return self.name


class BalancerInstance(Struct, frozen=True, eq=False):
    """A balancer that the input installs or configures.

    `blind_reason` says why it sends traffic to nodes without a pod; empty if it does not.
    `service_class` is the `loadBalancerClass` it serves; empty for Services without one. One that
    serves several has a fact for each. The class is only a guess unless the balancer is
    `installed` by the input, rather than just configured.
    """

    name: str
    at: Field
    blind_reason: str = ""
    service_class: str = ""
    installed: bool = False
    class_at: Field | None = None


class Audience(Struct, frozen=True, eq=False):
    """The Services that a pool is kept for. Each part that is empty admits all."""

    namespaces: tuple[Field, ...] = ()
    namespace_selectors: tuple[Field, ...] = ()
    service_selectors: tuple[Field, ...] = ()


class AddressPool(Struct, frozen=True, eq=False):
    """`entries` is the list of CIDRs and `A-B` ranges as written; `notations` says which may be.

    `source` is as for `Resource`: pools of one name from two sources are alternatives.
    Of the pools that admit a Service, only those of the lowest `rank` are tried.
    A `disabled` pool hands out nothing more. One that `reserves_ends` keeps back the first and
    last address of each CIDR that has others. Unless it `allows_spaces`, one spoils an entry.
    """

    balancer: str
    name: str
    at: Field
    entries: Field
    source: str
    auto_assign: bool = True
    avoid_buggy_ips: bool = False
    audience: Audience | None = None
    labels: Field | None = None
    rank: int = 0
    notations: tuple[str, ...] = ("CIDR", "range")
    disabled: bool = False
    reserves_ends: bool = False
    allows_spaces: bool = True

    def __str__(self) -> str:
        return f"pool {self.name}"


class Protocol(Enum):
    L2 = "layer 2"
    BGP = "BGP"


class Flaw(Struct, frozen=True, eq=False):
    """Why an advertisement does nothing. `cause` is a clause, and `at` the line to edit."""

    cause: str
    at: Field
    remedy: str
    evidence: Sequence[tuple[Field, str]] = ()


class Advertisement(Struct, frozen=True, eq=False):
    """An order to announce addresses. Selectors of one kind are ORed, and none selects all.

    One that is `by_pool` covers only pools of its own balancer: those in `pools` or matching
    `pool_selectors`, else all. Any other covers a Service whoever gave it its address.
    It does nothing if it has a `flaw`, or if the feature that it `needs` is off.
    It `follows_pods` if, under a Local policy, only nodes with a pod announce.
    `aggregation` is the length of its IPv4 routes, where no object of the input states it.
    """

    balancer: str
    title: str
    at: Field
    protocol: Protocol
    by_pool: bool = False
    pools: tuple[Field, ...] = ()
    pool_selectors: tuple[Field, ...] = ()
    node_selectors: tuple[Field, ...] = ()
    service_selectors: tuple[Field, ...] = ()
    service_classes: tuple[str, ...] = ()
    peers: tuple[Field, ...] = ()
    follows_pods: bool = True
    needs: Setting[bool] | None = None
    flaw: Flaw | None = None
    aggregation: Field | None = None

    def __str__(self) -> str:
        return self.title


class Peer(Struct, frozen=True, eq=False):
    """A router to which a balancer announces over BGP."""

    name: str
    at: Field
    node_selectors: tuple[Field, ...] = ()


class Speaker(Struct, frozen=True, eq=False):
    """The pods that do a balancer's announcing. Without `pods`, they are switched off.

    Unless they `elect_among_themselves`, a node without one can win the layer 2 election.
    They announce only Services of `service_class`, which is `None` where it is not known.
    """

    balancer: str
    at: Field
    pods: Workload | None
    ignores_exclusion: bool = False
    elect_among_themselves: bool = True
    service_class: str | None = None


class ArpResponder(Struct, frozen=True, eq=False):
    """Something that answers ARP for an address which kube-proxy must leave to it.

    `checked_mode` is the proxy mode by which an installer refuses to go on without strict ARP.
    """

    name: str
    at: Field
    checked_mode: Field | None = None


class NodePortTarget(Struct, frozen=True, eq=False):
    """A `proxy` outside the cluster sends to a port of the node that `host` names."""

    proxy: str
    host: Field
    port: int
    is_probed: bool


class UndefinedCommunity(Struct, frozen=True, eq=False):
    """A BGP community that an installer's variables give to a `peer`, and do not define."""

    peer: str
    name: Field
    remedy: str
