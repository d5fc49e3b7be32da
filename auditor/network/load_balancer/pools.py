"""The addresses that a pool holds."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.addresses import Address, parse_address, parse_network
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.gaps import Gap
from auditor.model.load_balancer import AddressPool, Balancer
from auditor.network.load_balancer.balancers import balancer_named

BUGGY_ENDS = (0, 255)


class AddressRange(Struct, frozen=True):
    pool: AddressPool
    at: Field
    first: Address
    last: Address

    def __contains__(self, address: Address) -> bool:
        same_family = address.version == self.first.version
        return same_family and int(self.first) <= int(address) <= int(self.last)

    @property
    def size(self) -> int:
        return int(self.last) - int(self.first) + 1

    @property
    def reserved(self) -> tuple[Address, ...]:
        keeps_ends = self.pool.reserves_ends and "/" in self.at.text and self.size > 2
        return (self.first, self.last) if keeps_ends else ()

    @property
    def usable(self) -> int:
        """How many of its addresses the pool hands out."""
        if not self.pool.avoid_buggy_ips or self.first.version != 4:
            return self.size - len(self.reserved)
        first, last = int(self.first), int(self.last)
        avoided = sum((last - end) // 256 - (first - 1 - end) // 256 for end in BUGGY_ENDS)
        return self.size - avoided


class InvalidEntry(Struct, frozen=True):
    pool: AddressPool
    at: Field
    cause: str
    remedy: str


class PoolContents(Struct, frozen=True):
    """`undecided` holds the entries that a variable will fill in."""

    ranges: list[AddressRange]
    invalid: list[InvalidEntry]
    undecided: list[Field]

    def __contains__(self, address: Address) -> bool:
        return any(address in found for found in self.ranges)

    @property
    def families(self) -> set[int]:
        return {found.first.version for found in self.ranges}

    @property
    def is_known(self) -> bool:
        return not (self.invalid or self.undecided)


@per_cluster
def pool_contents(cluster: Cluster) -> dict[AddressPool, PoolContents]:
    return {pool: _contents(pool) for pool in cluster.facts(AddressPool)}


def pool_ranges(cluster: Cluster, balancer: str = "") -> list[AddressRange]:
    """Those of one balancer's pools, or of all."""
    pools = pools_of(cluster, balancer) if balancer else pool_contents(cluster)
    return [each for held in pools.values() for each in held.ranges]


def pools_of(cluster: Cluster, balancer: str) -> dict[AddressPool, PoolContents]:
    return _by_balancer(cluster).get(balancer, {})


@per_cluster
def _by_balancer(cluster: Cluster) -> dict[str, dict[AddressPool, PoolContents]]:
    pools: dict[str, dict[AddressPool, PoolContents]] = {}
    for pool, held in pool_contents(cluster).items():
        pools.setdefault(pool.balancer, {})[pool] = held
    return pools


def _contents(pool: AddressPool) -> PoolContents:
    contents, entries = PoolContents([], [], []), pool.entries
    if entries.unresolved:
        contents.undecided.append(entries)
    elif not (isinstance(entries.value, list) and entries.value):
        cause = "it has no list of addresses"
        contents.invalid.append(InvalidEntry(pool, entries, cause, "list at least one range"))
    for entry in entries:
        if entry.unresolved:
            contents.undecided.append(entry)
        elif isinstance(parsed := _parse(pool, entry), AddressRange):
            contents.ranges.append(parsed)
        else:
            contents.invalid.append(parsed)
    return contents


def _parse(pool: AddressPool, entry: Field) -> AddressRange | InvalidEntry:
    text = entry.text

    def invalid(cause: str, remedy: str) -> InvalidEntry:
        return InvalidEntry(pool, entry, f"`{text}` {cause}", remedy)

    if not pool.allows_spaces and text and text.split() != [text]:
        return invalid("has a space in or around it", "write the list without spaces")
    if network := parse_network(text):
        if "CIDR" not in pool.notations:
            return invalid("is a CIDR where a range belongs", "write `first-last`")
        return AddressRange(pool, entry, network.network_address, network.broadcast_address)
    start, dash, end = text.partition("-")
    first, last = parse_address(start), parse_address(end)
    if first and not dash:
        single = f"{first}/{first.max_prefixlen}" if "CIDR" in pool.notations else f"{text}-{text}"
        return invalid("is a bare address", f"write `{single}`")
    if last and not start:
        cause, remedy = f"the range up to {last} has no start", "give both ends in one entry"
        return InvalidEntry(pool, entry, cause, remedy)
    if not first or not last:
        return invalid("is neither a CIDR nor a range", "write a CIDR, or both ends in full")
    if "range" not in pool.notations:
        return invalid("is a range where a CIDR belongs", "write a CIDR")
    if first.version != last.version:
        return invalid("mixes IPv4 and IPv6", "give each family an entry of its own")
    if int(first) > int(last):
        return invalid("runs backwards", "put the lower address first")
    return AddressRange(pool, entry, first, last)


def overlaps(cluster: Cluster) -> Iterator[tuple[AddressRange, AddressRange]]:
    """Pairs of ranges that share an address; the second of each pair is the one written later."""
    lenient = {each.name for each in cluster.facts(Balancer) if each.pools_may_overlap}
    strict = (held for pool, held in pool_contents(cluster).items() if pool.balancer not in lenient)
    ranges = [found for held in strict for found in held.ranges]
    order = {id(found): index for index, found in enumerate(ranges)}
    reaching: list[AddressRange] = []
    for current in sorted(ranges, key=lambda found: (found.first.version, int(found.first))):
        reaching = [earlier for earlier in reaching if current.first in earlier]
        other = next((each for each in reaching if _coexist(each.pool, current.pool)), None)
        if other:
            yield (other, current) if order[id(other)] < order[id(current)] else (current, other)
        reaching.append(current)


def _coexist(one: AddressPool, other: AddressPool) -> bool:
    """Two definitions of one pool are alternatives."""
    return one is other or (one.balancer == other.balancer and one.name != other.name)


def pools_gap(cluster: Cluster, balancer: str) -> Gap | None:
    return cluster.gap_for(balancer_named(cluster, balancer).pool_kind)
