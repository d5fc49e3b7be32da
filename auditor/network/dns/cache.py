"""The node-local DNS cache, and the addresses that it binds."""

from auditor.documents.fields import Field
from auditor.model.addresses import Address, parse_address
from auditor.model.workloads import Workload
from auditor.records import record


@record
class DnsCache:
    """A NodeLocal DNSCache workload. `addresses` is its `-localip` flag."""

    workload: Workload
    addresses: Field

    def may_bind(self, address: Address) -> bool:
        return self.addresses.unresolved or address in bound_addresses(self)


def bound_addresses(cache: DnsCache) -> list[Address]:
    return list(filter(None, map(parse_address, cache.addresses.text.split(","))))
