"""The options of a k3s or RKE2 server: `config.yaml` with its drop-ins, or its flags."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from auditor.api import Field, Includes, LoadContext, Workspace, settings
from auditor.documents.assembled import Implied, assemble
from auditor.documents.fields import is_true
from auditor.model.addressing import Use
from auditor.model.dns import RESOLV_CONF
from auditor.model.nodes import KEEPS_MASTER_LABEL
from auditor.network.addressing.flags import Flags, flag_values
from auditor.network.addressing.reading import NODE_PORT_FLAG, domain_claims, entries, range_facts
from auditor.sources.installers import brought_by, unread_settings
from auditor_plugins.sources.distributions.files import read, written_elsewhere

_COMPONENTS = (
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
    "kubelet",
)
# Keys and add-ons that only the one has.
_SIGNS = {
    "RKE2": r"cni|profile|enable-servicelb|ingress-controller|rke2-.*",
    "k3s": r"flannel-.*|cluster-init|servicelb|traefik|local-storage",
}
_OF_SERVERS = r"cluster-.*|service-.*|disable.*|tls-san|write-kubeconfig.*|cni|enable-servicelb"
_OF_CLUSTER = r"cluster-.*|service-cidr|tls-san"
_UNREAD = r"flannel-(?!backend).*|egress-selector-mode|vpn-auth.*|node-external-ip|bind-address"
# How flags that are kept elsewhere would switch off an add-on of k3s.
_SWITCHES = {
    "servicelb": "servicelb",
    "--no-extras": "servicelb",
    "flannel-backend": "flannel",
    "flannel_backend": "flannel",
}


class Options(Struct, frozen=True):
    """Each option's values in order: there are several where it is appended to, or repeated."""

    values: Mapping[str, Sequence[Field]]
    root: Field

    def __getitem__(self, name: str) -> Field:
        parts = self.values.get(name) or [self.root[name]]
        if len(parts) == 1:
            return parts[0]
        items = [item for part in parts for item in list(part) or [part] * bool(part.text)]
        return assemble(Implied(parts[-1], {name: Implied(parts[-1], items)})).root[name]

    def words(self, name: str) -> list[str]:
        return [entry.text for entry in entries(self[name])]


class Server(Struct, frozen=True):
    """A fact: a configuration file with options that only a server reads."""

    options: Options
    path: str


def load(paths: Sequence[str], context: LoadContext) -> Iterator[object]:
    """Of the files in order, a later key replaces an earlier one, unless it ends in `+`."""
    yield Includes(frozenset(paths[1:]))
    roots: list[Field] = []
    for path in paths:
        roots += yield from read(path, context.workspace)
    values: dict[str, list[Field]] = {}
    for key, value in (entry for root in roots for entry in root.items()):
        name = str(key).removesuffix("+")
        values[name] = [*(values.get(name, ()) if name != key else ()), value]
    if roots:
        options = Options(values, roots[0])
        yield from facts(options, paths[0])
        if any(re.fullmatch(_OF_CLUSTER, name) for name in values):
            yield Server(options, paths[0])
        product = _product(options, paths[0])
        if product and any(re.fullmatch(_OF_SERVERS, name) for name in values):
            at = options["disable"] or next(iter(values.values()))[0].key
            yield from addons(product, options, at, context.workspace, paths)


def facts(options: Options, source: str) -> Iterator[object]:
    yield from range_facts(Use.PODS, options["cluster-cidr"], "cluster-cidr", source)
    yield from range_facts(Use.SERVICES, options["service-cidr"], "service-cidr", source)
    yield KEEPS_MASTER_LABEL.claim(True, options.root, "k3s or RKE2")
    yield from domain_claims(options["cluster-domain"], "cluster-domain")
    yield from _dns(options)
    if is_true(switch := options["disable-kube-proxy"]):
        yield settings.PROXY_MODE.claim("none", switch, "disable-kube-proxy")
    name = NODE_PORT_FLAG
    yield from Flags("kube-apiserver", {name: options[name]}, source).facts()
    for component in _COMPONENTS:
        yield from Flags(component, flag_values(options[f"{component}-arg"]), source).facts()
    unread = (parts[-1] for name, parts in options.values.items() if re.fullmatch(_UNREAD, name))
    yield from unread_settings("k3s or RKE2", unread)


def _dns(options: Options) -> Iterator[object]:
    """`cluster-dns` is both what the kubelets hand out and where the packaged CoreDNS is put."""
    by = "cluster-dns"
    if servers := tuple(entries(options[by])):
        yield settings.CLUSTER_DNS.claim(servers, options[by], by)
        if not any(word.endswith("coredns") for word in options.words("disable")):
            addresses = tuple(server.text for server in servers)
            yield settings.DNS_SERVICE_ADDRESSES.claim(addresses, options[by], by)
    if (path := options["resolv-conf"]).text and not path.unresolved:
        yield RESOLV_CONF.claim(path.text, path, "resolv-conf")


def _product(options: Options, path: str) -> str | None:
    words = [*options.values, *options.words("disable")]
    shown = (name for name, sign in _SIGNS.items() if any(re.fullmatch(sign, w) for w in words))
    named = [name for step in path.split("/") for name in _SIGNS if name.lower() in step.lower()]
    return next(shown, named[-1] if named else None)


def addons(
    product: str, options: Options, at: Field, workspace: Workspace, own: Sequence[str]
) -> Iterator[object]:
    """`own` are the files of which `options` hold everything."""
    off, unsure = set(options.words("disable")), set[str]()
    if options["flannel-backend"].text == "none":
        off.add("flannel")
    if product == "RKE2":
        if is_true(options["enable-servicelb"]):
            at = options["enable-servicelb"]
        else:
            off.add("servicelb")
        if chosen := options.words("ingress-controller"):
            off.update(
                f"rke2-{name}" for name in ("ingress-nginx", "traefik") if name not in chosen
            )
    elif not off.issuperset(_SWITCHES.values()):
        words = written_elsewhere("|".join(_SWITCHES), workspace, own)
        unsure.update(_SWITCHES[word] for word in words)
    deciding = (*entries(options["disable"]), options["flannel-backend"], options["data-dir"])
    if any(each.unresolved for each in deciding) or "" in options.values:
        unsure.update(("servicelb", "flannel", "coredns", "rke2-coredns"))
    if options["data-dir"] or options["docker"] or options["container-runtime-endpoint"]:
        unsure.add("flannel")
        off.discard("flannel")
    yield from brought_by(product, at, off, unsure)
