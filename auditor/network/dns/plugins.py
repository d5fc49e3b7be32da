"""What the lines of a server block say: CoreDNS's plugins, their order, zones and options."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from auditor.documents.dialects import go_pattern
from auditor.documents.fields import Field
from auditor.model.addresses import parse_address
from auditor.network.dns.corefile import Directive, absolute, is_under, word_lines, zone, zones

# Those that may answer or change a question, in the order of plugin.cfg, whatever the order in
# which they are written. It is the same in every release. `proxy` is the `forward` of old ones.
ORDER = (
    *("acl", "rewrite", "template", "hosts", "route53", "azure", "clouddns", "k8s_external"),
    *("kubernetes", "file", "auto", "secondary", "etcd", "forward", "proxy", "grpc", "erratic"),
    *("whoami", "nomad"),
)
# None of these decides which plugin answers for a host's name. An `import` is a gap of its own.
BYSTANDERS = frozenset(
    """any autopath bind bufsize cache cancel chaos debug dns64 dnssec dnstap errors federation
    geoip grpc_server header health https https3 import loadbalance local log loop metadata minimal
    multisocket nsid on pprof prometheus proxyproto quic ready reload root shed sign timeouts tls
    trace transfer tsig""".split()  # noqa: SIM905
)
FORWARDERS = ("forward", "proxy")
# Where a plugin's zones are among its arguments.
_ZONES = {
    **dict.fromkeys(("acl", "auto", "etcd", "k8s_external", "kubernetes"), slice(0, None)),
    "secondary": slice(0, None),
    **dict.fromkeys(("file", "hosts"), slice(1, None)),
    **dict.fromkeys((*FORWARDERS, "grpc"), slice(0, 1)),
    "template": slice(2, None),
}
_MATCH_TYPES = ("exact", "prefix", "suffix", "substring", "regex")


def chain(block: Directive) -> list[Directive]:
    """In the order in which they get a query. The place of another build's plugin is not known."""
    active = [plugin for plugin in block.body if plugin.name not in BYSTANDERS]
    return sorted(active, key=lambda p: ORDER.index(p.name) if p.name in ORDER else -1)


def plugin_zones(block: Directive, plugin: Directive) -> list[str]:
    """Those that it names, or else its block's."""
    if plugin.name not in _ZONES:
        return [""]
    written = plugin.arguments[_ZONES[plugin.name]]
    return [key.name for key in list(map(zone, written)) or zones(block)]


def falls_through(plugin: Directive, name: str) -> bool:
    return any(not o.arguments or _lists(o, name) for o in plugin.all("fallthrough"))


def excepts(plugin: Directive, name: str) -> bool:
    return any(_lists(option, name) for option in plugin.all("except"))


def _lists(option: Directive, name: str) -> bool:
    return any(is_under(name, zone(word).name) for word in option.arguments)


def plain(name: str) -> str:
    return name.lower().removesuffix(".")


def host_lines(plugin: Directive, files: Mapping[str, Field]) -> list[list[Field]]:
    """The names on each line of a `hosts`, in its block and in its file."""
    file = files.get(absolute(plugin.arguments[0].text)) if plugin.arguments else None
    lines = [line.words for line in plugin.body] + (word_lines(file) if file else [])
    return [names for first, *names in lines if first.unresolved or parse_address(first.text)]


def host_names(plugin: Directive, files: Mapping[str, Field]) -> set[str]:
    return {plain(word.text) for line in host_lines(plugin, files) for word in line}


def takes_addresses(template: Directive) -> bool:
    """Whether it is for queries of type A."""
    kinds = [word.text for word in template.arguments[:2]]
    return len(kinds) == 2 and kinds[0] in ("IN", "ANY") and kinds[1] in ("A", "ANY")


def template_patterns(template: Directive) -> list[Field]:
    return [word for option in template.all("match") for word in option.arguments]


class Rewrite(Struct, frozen=True):
    """A `rewrite name` rule. `answer` are the words after its target."""

    plugin: Directive
    how: str
    source: Field
    target: Field
    answer: Sequence[str]
    stops: bool

    @property
    def restores_answer(self) -> bool:
        """Whether the records of the answer get back the name that was asked for."""
        return self.how == "exact" or "auto" in self.answer or "name" in self.answer

    def apply(self, name: str) -> str | None:
        """`None` if it does not match. CoreDNS ends both names with a dot, but for a pattern."""
        name, old, new = f"{name}.", f"{plain(self.source.text)}.", f"{plain(self.target.text)}."
        match self.how:
            case "exact" if name == old:
                return plain(new)
            case "prefix" if name.startswith(old):
                return plain(new + name.removeprefix(old))
            case "suffix" if name.endswith(old):
                return plain(name.removesuffix(old) + new)
            case "substring" if old in name:
                return plain(name.replace(old, new))
            case "regex" if (p := go_pattern(self.source.text)) and (found := p.search(name)):
                new = self.target.text
                for number, group in enumerate((found[0], *found.groups())):
                    new = new.replace(f"{{{number}}}", group or "")
                return plain(new)
        return None


def rewrite_words(plugin: Directive) -> tuple[bool, list[Field]]:
    """Whether it is the last rule to apply, and its words from the type on."""
    words = plugin.arguments
    if len(words) < 2:
        words = words + [word for line in plugin.body for word in line.words]
    mode = words[0].text.lower() if words else ""
    return mode != "continue", words[1:] if mode in ("stop", "continue") else words


def name_rewrite(plugin: Directive) -> Rewrite | None:
    stops, words = rewrite_words(plugin)
    if plugin.name != "rewrite" or len(words) < 3 or words[0].text.lower() != "name":
        return None
    if len(words) == 3:
        return Rewrite(plugin, "exact", words[1], words[2], (), stops)
    how, answer = words[1].text.lower(), [word.text for word in words[4:]]
    return Rewrite(plugin, how, words[2], words[3], answer, stops) if how in _MATCH_TYPES else None


def name_rewrites(block: Directive) -> Iterator[Rewrite]:
    return filter(None, map(name_rewrite, block.all("rewrite")))


def name_matching(pattern: str, label: str) -> str | None:
    """A name that a simple pattern matches, with `label` for each wildcard."""
    text = re.sub(r"\(\?P?<\w+>|\(\?:", "(", pattern[:253])
    text = re.sub(r"(?:(?<!\\)\.|\[[^\]\[]*\]|\\w)[*+]\??", label, text)
    text = re.sub(r"\|[^()]*", "", text.replace("[.]", "."))
    name = plain(re.sub(r"[\\^$()?]", "", text)).lstrip(".")
    compiled = go_pattern(pattern)
    is_name = re.fullmatch(r"[\w-]+(\.[\w-]+)+", name)
    return name if is_name and compiled and compiled.search(f"{name}.") else None


def exposed_namespaces(kubernetes: Directive) -> list[str]:
    return [word.text for option in kubernetes.all("namespaces") for word in option.arguments]
