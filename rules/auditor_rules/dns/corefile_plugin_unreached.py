"""Names never reach the plugin of the Corefile that would answer them.

A query goes to the one server block with the longest zone. There the plugins run in a fixed order,
however they are written: `rewrite`, `template`, `hosts`, `k8s_external`, `kubernetes`, `file`, then
each `forward` in turn. A plugin that names no zone takes every name of its block, and without
`fallthrough` it hands none on. So one `hosts` entry can stop all other lookups.
`fallthrough` never leads to another block; one that leads nowhere is a note.

Add `fallthrough`, or give the plugin its own zones. Put a narrow `forward` before `forward .`, and
a line for a name in the block that gets that name.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Breaks,
    Cluster,
    Finding,
    Gap,
    Label,
    Level,
    NotChecked,
    Stage,
    rule,
)
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor.network.dns import plugins
from auditor.network.dns.answering import Fate
from auditor.network.dns.corefile import Directive, is_under, zones
from auditor.network.dns.purposes import Purpose, purposes
from auditor.network.dns.servers import DnsServer, lookups_through

_UNDERSTOOD = ("rewrite", "template", "hosts", "k8s_external", "kubernetes", "file")


@rule("corefile-plugin-unreached", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for server, wanted in purposes(cluster).items():
        yield from _not_understood(server, wanted)
        missed = [each for each in wanted if not each.is_met and _is_decided(each)]
        stopped = [each for each in missed if _is_stopped(each)]
        for plugin, some in grouped(stopped, lambda each: each.visit.plugin).items():
            if plugin and not all(map(_is_meant, some)):
                yield _stopped(cluster, server, plugin, some)
        misplaced = [each for each in missed if _goes_elsewhere(each)]
        for some in grouped(misplaced, lambda each: each.plugin).values():
            yield _misplaced(server, some)
        yield from _falls_to_nothing(server)
        yield from _forwards_in_unknown_order(server, wanted)


def _is_decided(purpose: Purpose) -> bool:
    visit = purpose.visit
    return visit.fate is not Fate.UNKNOWN and not visit.rewrites


def _in_own_zones(purpose: Purpose) -> bool:
    own = plugins.plugin_zones(purpose.block, purpose.plugin)
    return any(is_under(purpose.name, zone) for zone in own)


def _is_stopped(purpose: Purpose) -> bool:
    """By a plugin that runs before it."""
    order = plugins.chain(purpose.block)
    return purpose.visit.plugin in order[: order.index(purpose.plugin)] and _in_own_zones(purpose)


def _is_meant(purpose: Purpose) -> bool:
    """Whether a `forward` is only left over, behind a plugin that is meant to replace it."""
    plugin, fate = purpose.visit.plugin, purpose.visit.fate
    if plugin is None or purpose.plugin.name not in plugins.FORWARDERS:
        return False
    if plugin.name == "hosts":
        # A block for one host: nothing asks for names below it.
        listed = plugins.host_names(plugin, purpose.visit.server.files)
        return purpose.name.partition(".")[2] in listed
    if plugin.name == "template":
        return fate is not Fate.FAILED
    if plugin.name in plugins.FORWARDERS:
        # An import, or an installer's variable, is the way to replace the stock `forward .`.
        server = purpose.visit.server
        is_added = _is_imported(server, plugin) or bool(server.outline)
        return purpose.is_for_the_rest and is_added and not _is_imported(server, purpose.plugin)
    return not purpose.is_for_the_rest


def _is_imported(server: DnsServer, plugin: Directive) -> bool:
    document, path = plugin.at.identity
    return any(file.identity == (document, path[:-1]) for file in server.corefile.imported)


def _stopped(
    cluster: Cluster, server: DnsServer, plugin: Directive, some: list[Purpose]
) -> Finding:
    first, for_services = some[0], any(each.is_for_services for each in some)
    is_asked = server.for_cluster or server.cache
    is_wide = is_asked and (for_services or any(each.is_for_the_rest for each in some))
    names, later = listing(some), listing(f"`{each.plugin.name}`" for each in some)
    if plugin.name in plugins.FORWARDERS:
        cause = f"{server} never uses a `forward` for {names}: an earlier one takes them"
        at, other = Label(first.plugin.at, "never used"), Label(plugin.at, "is tried first")
        remedy, is_wide = "put the narrower `forward` first, or give it a server block", False
        if first.is_for_the_rest:
            remedy = "keep one `forward .`, with all its servers"
    else:
        cause = f"in {server}, `{plugin.name}` keeps {names} from {later}: it runs first"
        at, other = Label(plugin.at, "hands no name on"), Label(first.plugin.at, "never reached")
        remedy = f"give `{plugin.name}` its own zones"
        if first.visit.fate is not Fate.ANSWERED:
            cause += ", and has no `fallthrough` for them"
            remedy = f"add `fallthrough` to its block, or {remedy}"
    breaks = [Breaks(each.plugin, Stage.NAME_LOOKUP) for each in some]
    return Finding(
        cause,
        at=at,
        related=[other],
        help=remedy,
        level=Level.ERROR if is_wide else Level.WARNING,
        unless=_doubts(server),
        breaks=lookups_through(cluster, server) if for_services else breaks,
    )


def _goes_elsewhere(purpose: Purpose) -> bool:
    """Whether the name goes to another block, or lies outside the plugin's zones."""
    words = (purpose.at, *purpose.block.words, *purpose.plugin.arguments)
    if any(word.unresolved for word in words) or purpose.is_for_services:
        return False
    # A rewrite may bring it the name, and a file may serve several blocks.
    is_fed = purpose.plugin.name != "rewrite" and any(plugins.name_rewrites(purpose.block))
    lines = (purpose.plugin, *purpose.plugin.body)
    if is_fed or not any(word is purpose.at for line in lines for word in line.words):
        return False
    return purpose.visit.block is not purpose.block or not _in_own_zones(purpose)


def _misplaced(server: DnsServer, some: list[Purpose]) -> Finding:
    first = some[0]
    block, name = first.visit.block, first.plugin.name
    if block is first.block:
        cause, remedy = "it is limited to other zones", f"add the zone to `{name}`"
        evidence = Label(first.plugin.words[-1], "its zones")
    elif block and any(key.covers(first.name) for key in zones(first.block)):
        cause, remedy = f"the block for `{block.name}` gets the query", "move it to that block"
        evidence = Label(block.at, "the longer zone wins")
    else:
        cause, remedy = f"its block is for `{first.block.name}`", "add the zone to its block"
        evidence = Label(first.block.at, "gets only these names")
    return Finding(
        f"in {server}, `{name}` is never asked for {listing(some)}: {cause}",
        at=Label(first.at, "has no effect"),
        related=[evidence],
        help=remedy,
        level=Level.WARNING,
        unless=_doubts(server),
        breaks=[Breaks(each.name, Stage.NAME_LOOKUP) for each in some],
    )


def _falls_to_nothing(server: DnsServer) -> Iterator[Finding]:
    for block, hosts in server.corefile.plugins("hosts"):
        if (
            not hosts.all("fallthrough")
            or block.all("import")
            or plugins.chain(block)[-1] is not hosts
        ):
            continue
        listed = plugins.host_names(hosts, server.files)
        for key in [key for key in zones(block) if key.name and key.name not in listed][:1]:
            yield Finding(
                f"in {server}, other names under `{key.name}` fail: no plugin comes after `hosts`",
                at=Label(hosts.all("fallthrough")[0].at, "does not lead to another server block"),
                help="add a `forward` to this block",
                level=Level.NOTE,
                unless=[Assumes("the zone has names that are not listed")],
            )


def _forwards_in_unknown_order(server: DnsServer, wanted: list[Purpose]) -> Iterator[NotChecked]:
    """Where the Corefile around an import is only assumed, so is the import's place in it."""
    for each in wanted if server.doubts else ():
        is_added = _is_imported(server, each.plugin) and each.plugin.name in plugins.FORWARDERS
        if is_added and not all(_is_imported(server, p) for p in each.block.all("forward")):
            reason = "some releases import it after their own `forward .`, which takes every name"
            gap = Gap(server.subject, reason, "add the ConfigMap kube-system/coredns")
            yield NotChecked(gap.subject, f"whether {server} uses a `forward`", gap, each.plugin.at)


def _doubts(server: DnsServer) -> list[Assumes]:
    hidden = [Assumes("what it imports adds no block for these names")]
    return server.doubts + (hidden if server.corefile.imports else [])


def _not_understood(server: DnsServer, wanted: list[Purpose]) -> Iterator[NotChecked]:
    undecided = [each for each in wanted if each.visit.fate is Fate.UNKNOWN]
    unknown = [
        plugin
        for block in server.corefile.blocks
        for plugin in plugins.chain(block)
        if plugin.name not in (*_UNDERSTOOD, *plugins.FORWARDERS) and not plugin.at.unresolved
    ]
    if unknown := unknown or list(filter(None, (each.visit.plugin for each in undecided))):
        names = listing(f"`{p.name}`" if p.name.isidentifier() else "a line" for p in unknown)
        is_vital = (server.for_cluster or server.cache) and any(
            each.is_for_services or each.is_for_the_rest for each in undecided
        )
        gap = Gap(
            server.subject,
            f"what {names} does with a query is not known",
            "try the names from a pod",
            advisory=not is_vital,
            cause="a plugin of its Corefile is not understood",
        )
        yield NotChecked(gap.subject, f"which plugin of {server} answers", gap, unknown[0].at)
