"""CoreDNS cannot load its Corefile.

New pods exit at once with "Error during parsing". Running ones keep their old configuration, so the
fault may show only at the next restart or upgrade. `proxy` was removed in CoreDNS 1.5.0;
`federation`, and the `upstream` and `resyncperiod` options, in 1.7.0; the `transfer` option in
1.8.0. `forward` takes a host's name only from 1.14.4. Where no image shows the version, those
are notes. Unpaired braces, a zone defined twice, a misspelt plugin and a malformed `rewrite` count
too. So does a second `hosts` or `cache` in a block, which an import often brings.

Replace `proxy` with `forward`, and `transfer` with the plugin of that name. Delete the other three.
Give further `hosts` a server block of their own.
"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import AtVersion, Cluster, Field, Finding, Label, Level, rule
from auditor.documents.dialects import go_pattern
from auditor.model.addresses import parse_address
from auditor.model.near_miss import is_typo
from auditor.network.dns import plugins, versions
from auditor.network.dns.corefile import Directive, zones
from auditor.network.dns.servers import DnsServer, distinct_servers, lookups_through

# By plugin and option: the releases that have it, and what to do instead.
_REMOVED = {
    ("proxy", ""): (versions.PROXY_PLUGIN, "use `forward`"),
    ("federation", ""): (versions.FEDERATION_PLUGIN, "delete it"),
    ("kubernetes", "upstream"): (versions.UPSTREAM_AND_RESYNC_OPTIONS, "delete it"),
    ("kubernetes", "resyncperiod"): (versions.UPSTREAM_AND_RESYNC_OPTIONS, "delete it"),
    ("kubernetes", "transfer"): (versions.TRANSFER_OPTION, "use the `transfer` plugin"),
}
# A build may have any other plugin, so only a typo for one of these counts as unknown.
_COMMON = ("errors", "forward", "health", "kubernetes", "loadbalance", "prometheus", "rewrite")
_LOOK_ALIKES = ("kubernetai",)
_ONCE = ("cache", "errors", "hosts", "kubernetes", "loop", "prometheus", "ready")
_REWRITE_TYPES = ("class", "cname", "edns0", "name", "rcode", "ttl", "type")
_HOST_NAME = r"(?i)(?:[a-z0-9-]+\.)+[a-z]{2,}\.?(?::[0-9]+)?"


@rule("corefile-refused", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for server in distinct_servers(cluster):
        for found in _refusals(server):
            doubts = [*found.unless, *server.doubts]
            yield replace(found, unless=doubts, breaks=lookups_through(cluster, server))


def _refused(server: DnsServer, at: Field, cause: str, remedy: str) -> Finding:
    return Finding(f"{server} will not start: {cause}", Label(at, "refused"), help=remedy)


def _refused_by_version(server: DnsServer, at: Field, cause: str, remedy: str) -> Finding:
    image = server.container.image if server.container else None
    return Finding(
        f"{server} {'will' if server.version else 'may'} not start: {cause}",
        at=Label(at, "refused"),
        related=[Label(image, "the version that runs")] if image else [],
        help=remedy,
        unless=[] if server.version else [AtVersion("the CoreDNS that runs refuses it")],
    )


def _refusals(server: DnsServer) -> Iterator[Finding]:
    corefile = server.corefile
    if corefile.unbalanced and not corefile.at.unresolved:
        remedy = "pair the braces, with a space on each side"
        yield _refused(server, corefile.unbalanced, "a brace has no partner", remedy)
    seen = set()
    for block in corefile.blocks:
        bound = tuple(word.text for bind in block.all("bind") for word in bind.arguments)
        for key in zones(block) if block.body and not block.all("view", "import") else ():
            identity = (key.scheme, key.name, key.port_number(server.default_port), bound)
            if identity in seen and not key.at.unresolved:
                yield _refused(
                    server, key.at, f"zone `{key.at.text}` is defined twice", "merge the blocks"
                )
            seen.add(identity)
        yield from _repeated(server, block)
        yield from list(_misplaced(server, block))[:1]
        for plugin in block.body:
            yield from _of_plugin(server, plugin)
            yield from _of_hosts(server, plugin) if plugin.name == "hosts" else ()
            yield from _of_rewrite(server, plugin) if plugin.name == "rewrite" else ()
            if not server.cache:
                yield from _by_version(server, plugin)


def _repeated(server: DnsServer, block: Directive) -> Iterator[Finding]:
    has_several = versions.SEVERAL_FORWARDS.holds_in(server.version)
    for name in _ONCE if has_several else (*_ONCE, "forward"):
        if len(uses := block.all(name)) > 1:
            cause = f"`{name}` can be used only once in a server block"
            found = _refused(server, uses[1].at, cause, "merge them, or use a block of its own")
            yield replace(found, related=[Label(uses[0].at, "the block has it already")])


def _misplaced(server: DnsServer, block: Directive) -> Iterator[Finding]:
    """Lines that no build has a plugin for: an option, an address or a zone."""
    for line in block.body:
        is_data = line.name == "fallthrough" or re.fullmatch(r"[\w:/-]*[.:][\w.:/-]*", line.name)
        if is_data and not line.at.unresolved:
            remedy = "move it into the braces of its plugin, with a space before the `{`"
            if line.body:
                remedy = "move the server block out of this one"
            yield _refused(server, line.at, f"`{line.name}` stands where a plugin must", remedy)


def _of_hosts(server: DnsServer, hosts: Directive) -> Iterator[Finding]:
    names = [line.name for line in hosts.body]
    after = hosts.body[names.index("fallthrough") :] if "fallthrough" in names else []
    for line in [line for line in after if parse_address(line.name)][:1]:
        cause = "`hosts` takes no entry after `fallthrough`"
        yield _refused(server, line.at, cause, "make `fallthrough` the last line")


def _is_variable(word: Field) -> bool:
    """CoreDNS fills in `{$name}` from its environment."""
    return word.unresolved or "{$" in word.text


def _of_rewrite(server: DnsServer, plugin: Directive) -> Iterator[Finding]:
    _, words = plugins.rewrite_words(plugin)
    if any(map(_is_variable, words)):
        return
    words = words or [plugin.at]
    kind, rewrite = words[0].text.lower(), plugins.name_rewrite(plugin)
    if kind not in _REWRITE_TYPES or (kind == "name" and not rewrite):
        remedy = "write `rewrite name [exact|prefix|suffix|substring|regex] FROM TO`"
        yield _refused(server, words[0], "a `rewrite` is malformed", remedy)
    elif rewrite and rewrite.how == "regex" and not go_pattern(rewrite.source.text):
        cause = "the pattern of a `rewrite` is no regular expression"
        yield _refused(server, rewrite.source, cause, "use Go's syntax; a wildcard is `(.*)`")
    elif rewrite and "auto" in rewrite.answer and not versions.ANSWER_AUTO.holds_in(server.version):
        cause = f"CoreDNS {server.version} has no `answer auto` yet"
        yield _refused_by_version(server, words[-1], cause, "upgrade CoreDNS")


def _of_plugin(server: DnsServer, plugin: Directive) -> Iterator[Finding]:
    for name in () if plugin.name in _LOOK_ALIKES else _COMMON:
        if is_typo(plugin.name, name):
            yield _refused(
                server, plugin.at, f"there is no plugin `{plugin.name}`", f"write `{name}`"
            )
    if plugin.name != "forward" or any(map(_is_variable, plugin.words)):
        return
    if len(plugin.arguments) < 2:
        remedy = "write `forward . ADDRESS`"
        yield _refused(server, plugin.at, "`forward` needs a zone and then a server", remedy)
    takes_names = versions.FORWARD_TAKES_NAMES
    if server.version and takes_names.holds_in(server.version):
        return
    for word in plugin.arguments[1:]:
        if re.fullmatch(_HOST_NAME, word.text) and not word.text.endswith(".conf"):
            cause = f"before {takes_names.first}, `forward` cannot look up the name "
            cause += f"`{word.text}`"
            yield _refused_by_version(
                server, word, cause, "give its address: a Service's clusterIP"
            )


def _by_version(server: DnsServer, plugin: Directive) -> Iterator[Finding]:
    if plugin.name == "ready" and not versions.READY_PLUGIN.holds_in(server.version):
        cause = f"CoreDNS {server.version} has no `ready` yet"
        yield _refused_by_version(server, plugin.at, cause, "upgrade CoreDNS")
    for option, at in (("", plugin.at), *((line.name, line.at) for line in plugin.body)):
        if (plugin.name, option) in _REMOVED:
            feature, remedy = _REMOVED[plugin.name, option]
            if not feature.holds_in(server.version):
                cause = f"`{at.text}` was removed in CoreDNS {feature.gone}"
                yield _refused_by_version(server, at, cause, remedy)
