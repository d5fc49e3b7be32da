"""The Corefiles that kubespray writes for CoreDNS and nodelocaldns, from its variables.

Only lines that decide an answer, or that a block may have only once, are in the outlines.
"""

from collections.abc import Iterator
from functools import partial

from auditor.api import Field
from auditor.model.dns import CorefileOutline, corefile_line
from auditor_plugins.sources.kubespray.facts.reading import Reading, attempt
from auditor_plugins.sources.kubespray.layout import COREDNS_SERVERS


def corefile_outlines(reading: Reading) -> Iterator[CorefileOutline]:
    for derive in (_coredns, _cache) if reading.peek("dns_domain").field.text else ():
        yield from attempt(derive, reading)


def _value(reading: Reading, name: str) -> Field:
    """Empty unless the inventory sets the variable, and the release reads it."""
    return (
        reading[name].field if reading.stated(name) else reading.peek(name).field.with_value(None)
    )


def _items(reading: Reading, field: Field, name: str) -> list[Field]:
    return [reading.known(item, name) for item in reading.known(field, name)]


def _list(reading: Reading, name: str) -> list[Field]:
    return _items(reading, _value(reading, name), name)


def _upstream(reading: Reading) -> list[str | Field]:
    """An upstream that cannot be told is no reason to leave the rest unread."""
    servers = reading.peek("upstream_dns_servers")
    known = [server for server in servers.field if server.text]
    return [*known] or ["/etc/resolv.conf"]


def _hosts(reading: Reading) -> list[Field]:
    entries = _value(reading, "dns_etchosts")
    return corefile_line(entries, "hosts hosts {\nfallthrough\n}") if entries.text else []


def _external_zones(reading: Reading, name: str, *common: str | Field) -> Iterator[Field]:
    for block in _list(reading, name):
        line = partial(corefile_line, block)
        zones, servers = (_items(reading, block[key], name) for key in ("zones", "nameservers"))
        if not (zones and servers):
            continue
        yield from line(*zones, "{\n", *common)
        for rule in _items(reading, block["rewrite"], name):
            yield from corefile_line(rule, "rewrite", rule)
        yield from line("forward .", *servers)
        yield from _hosts(reading)
        yield from line("}")


def _coredns(reading: Reading) -> Iterator[CorefileOutline]:
    mode = reading["dns_mode"].field
    if mode.text not in COREDNS_SERVERS or _value(reading, "deploy_coredns").value is False:
        return
    line, domain = partial(corefile_line, mode), reading["dns_domain"].field
    parts = [*_external_zones(reading, "coredns_external_zones")]
    parts += line(".:53 {\nerrors\nready\nprometheus\nloop")
    parts += line(_value(reading, "coredns_default_zone_cache_block") or "cache")
    parts += line("kubernetes", domain, _value(reading, "coredns_kubernetes_extra_domains"), "{")
    for option in _list(reading, "coredns_kubernetes_extra_opts"):
        parts += line(option)
    parts += line("}") + _hosts(reading)
    for name in ("coredns_additional_configs", "coredns_rewrite_block"):
        parts += line(_value(reading, name))
    for old in _list(reading, "old_dns_domains"):
        parts += corefile_line(old, "rewrite name suffix", old, domain, "answer auto")
    if (switch := _value(reading, "enable_coredns_k8s_external")).value:
        zone = _value(reading, "coredns_k8s_external_zone").text or "k8s_external.local"
        parts += corefile_line(switch, "k8s_external", zone)
    parts += line("forward .", *_upstream(reading), "\n}")
    files = {"hosts": _value(reading, "dns_etchosts")}
    name = "kubespray's CoreDNS"
    yield CorefileOutline(name, "Addon/coredns", mode, parts, for_cluster=True, files=files)


def _cache(reading: Reading) -> Iterator[CorefileOutline]:
    switch, mode = reading["enable_nodelocaldns"].field, reading["dns_mode"].field
    if not (switch.value and mode.text in COREDNS_SERVERS):
        return
    line = partial(corefile_line, switch)
    common = ("errors\ncache\nloop\nprometheus\nbind", reading["nodelocaldns_ip"].field)
    servers = [reading[name].field for name in COREDNS_SERVERS[mode.text]]
    parts = [*_external_zones(reading, "nodelocaldns_external_zones", *common)]
    parts += line(reading["dns_domain"].field, *_list(reading, "old_dns_domains"), "{\n", *common)
    parts += line("forward .", *servers) + _hosts(reading) + line("}")
    parts += line(".:53 {\n", *common) + _hosts(reading)
    parts += line(_value(reading, "nodelocaldns_additional_configs"))
    parts += line("forward .", *_upstream(reading), "\n}")
    files = {"hosts": _value(reading, "dns_etchosts")}
    name = "kubespray's nodelocaldns"
    yield CorefileOutline(name, "Addon/nodelocaldns", switch, parts, cache=True, files=files)
