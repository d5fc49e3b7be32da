"""Which routes a Traefik takes, as far as its flags and its version tell."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import Cluster, Container, Field, Gap, Version, Workload
from auditor.documents.fields import is_false
from auditor.model.invocation import Invocation
from auditor.model.releases import Release
from auditor.model.resources import may_share_namespace
from auditor.model.routing import Controller, ControllerPort, Refusal
from auditor.network.load_balancer.reading import has_all_values
from auditor_plugins.products.traefik import versions

PRODUCT = "Traefik"
_IDS = ("traefik.io/ingress-controller", "traefik.io/gateway-controller")
GROUPS = _NEW, _OLD = ("traefik.io", "traefik.containo.us")
_INGRESS = "providers.kubernetesingress"
_CRD = "providers.kubernetescrd"
_GATEWAY = "providers.kubernetesgateway"
_HEADER_REMEDY = "give the entry point `proxyProtocol.trustedIPs` with the balancer's addresses"
_GROUPS_BY_PROVIDER = {_INGRESS: ("networking.k8s.io", "extensions"), _CRD: GROUPS}
# Where a file is looked for that takes the place of all flags.
_FILE_MOUNTS = r"/etc/traefik/?|(/etc/traefik)?/traefik\.(toml|ya?ml)"


def _containers(cluster: Cluster) -> Iterator[tuple[Workload, Container]]:
    for workload, container in cluster.running("traefik"):
        if container.image_name.rpartition("/")[2] in ("traefik", "mirrored-library-traefik"):
            yield workload, container


def controllers(cluster: Cluster) -> Iterator[Controller | Gap]:
    for workload, container in _containers(cluster):
        invocation = cluster.invocation(workload, container)
        flags = _flags(invocation)
        yield (
            controller := _with_ports(cluster, _controller(invocation, flags), invocation, flags)
        )
        # It turns to its variables only if it has neither a file nor a flag.
        if not flags or _has_other_settings(flags, invocation):
            reason = "not all of its settings are read, so it is not known which routes it refuses"
            remedy = "give its settings as flags"
            yield Gap(workload.resource.id, reason, remedy, controller.at, frozenset())
        elif _version(container) is None:
            reason = "its image's tag is no version, so it is not known which routes it refuses"
            remedy = "tag the image with its version"
            yield Gap(workload.resource.id, reason, remedy, container.image, frozenset())


def _version(container: Container) -> Version | None:
    """A tag such as `v3` follows the newest release of that major version."""
    tag = container.image_tag
    return Version.parse(f"{tag}.9999" if re.fullmatch(r"v?\d", tag) else tag)


def _flags(invocation: Invocation) -> dict[str, Field]:
    """Traefik ignores the case of its flags, and joins a list that is given in parts."""
    flags: dict[str, Field] = {}
    name = ""
    for word in invocation.words:
        value = word.text
        if value.startswith("-"):
            name, equals, value = value.lstrip("-").partition("=")
            name = name.lower()
            if not equals:
                # A switch, unless the next word gives it a value.
                flags.setdefault(name, word.with_value("true"))
                continue
        if name.endswith(".namespaces") and name in flags and flags[name].text != "true":
            value = f"{flags[name].text},{value}"
        if name:
            flags[name], name = word.with_value(value), ""
    return flags


def _is_on(flag: Field | None) -> bool:
    return flag is not None and not is_false(flag)


def _is_enabled(provider: str, flags: dict[str, Field]) -> bool:
    if provider in flags:
        return _is_on(flags[provider])
    return any(name.startswith(f"{provider}.") for name in flags)


def _has_other_settings(flags: dict[str, Field], invocation: Invocation) -> bool:
    """A file or a variable may hold them instead, and the nginx provider has its own."""
    mounts = (mount["mountPath"].text for mount in invocation.container.root["volumeMounts"])
    return (
        "configfile" in flags
        or invocation.hides_flag
        or any(re.fullmatch(_FILE_MOUNTS, path) for path in mounts)
        or _is_enabled("providers.kubernetesingressnginx", flags)
    )


def _controller(invocation: Invocation, flags: dict[str, Field]) -> Controller:
    workload, container = invocation.workload, invocation.container
    at = container.root["args"].key if container.root["args"] else container.image
    ids = tuple(at.with_value(name) for name in _IDS)
    only_class = flags.get(f"{_INGRESS}.ingressclass")
    annotation = only_class or at.with_value("traefik")
    enabled = [provider for provider in _GROUPS_BY_PROVIDER if _is_enabled(provider, flags)]
    if not enabled or _has_other_settings(flags, invocation):
        return Controller(PRODUCT, workload, at, ids, annotation=annotation, understood=False)
    watched = [flags.get(f"{provider}.namespaces") for provider in enabled]
    crosses, own_class = flags.get(f"{_CRD}.allowcrossnamespace"), flags.get(f"{_CRD}.ingressclass")
    version = _version(container)
    is_strict = version and versions.REFERENCES_RESTRICTED.holds_in(version)
    filters_classes = version and versions.FILTERS_INGRESS_CLASSES.holds_in(version)
    return Controller(
        PRODUCT,
        workload,
        at,
        ids,
        annotation=annotation,
        only_class=only_class if filters_classes else None,
        own_classes=(own_class,) if own_class else (at.with_value("traefik"), at.with_value("")),
        takes_unclassed=_INGRESS in enabled and only_class is None,
        namespaces=tuple(
            listed.with_value(name)
            for listed in watched
            if listed and all(watched)
            for name in listed.text.split(",")
        ),
        crosses_namespaces=_is_on(crosses) if crosses else not is_strict,
        entry_points=_entry_points(flags, container),
        needs_alias_ports=frozenset(_GROUPS_BY_PROVIDER[_INGRESS]),
        refuses_external_names=frozenset(
            group
            for provider, groups in _GROUPS_BY_PROVIDER.items()
            if is_strict and not _is_on(flags.get(f"{provider}.allowexternalnameservices"))
            for group in groups
        ),
    )


def _with_ports(
    cluster: Cluster, controller: Controller, invocation: Invocation, flags: dict[str, Field]
) -> Controller:
    """The outline of a chart has the addresses of its entry points, and its values the rest."""
    at, release = controller.at, cluster.release_outlining(controller.resource)
    if not flags or _has_other_settings(flags, invocation):
        return controller
    if release and not has_all_values(cluster, release):
        return controller
    switch = release.value("providers", "kubernetesGateway", "enabled") if release else None
    serves = flags.get(_GATEWAY) or switch or at
    is_serving = _is_enabled(_GATEWAY, flags) or _is_on(switch or None)
    return replace(
        controller,
        ports=tuple(_ports(flags, at, release)),
        serves_gateways=serves.with_value(is_serving),
        gateway_class="traefik",
        header_remedy=_HEADER_REMEDY,
    )


def _ports(flags: dict[str, Field], at: Field, release: Release | None) -> Iterator[ControllerPort]:
    named = (re.fullmatch(r"entrypoints\.([^.]+)\.address", name) for name in flags)
    given = {found[1]: flags[found[0]] for found in named if found}
    stock = {"traefik": ":8080"} | ({} if given.keys() - {"traefik"} else {"http": ":80"})
    for name, address in ({k: at.with_value(v) for k, v in stock.items()} | given).items():
        own = f"entrypoints.{name}"
        number, _, protocol = address.text.rpartition(":")[2].partition("/")
        header = _header_in(release, name) if release else None
        reads_header = _is_enabled(f"{own}.proxyprotocol", flags) or header is not None
        tls = (flag for key, flag in flags.items() if key.startswith(f"{own}.http.tls"))
        yield ControllerPort(
            address if address.unresolved else address.with_value(number),
            (header or address).with_value(reads_header),
            protocol.upper() or "TCP",
            next(tls) if _is_enabled(f"{own}.http.tls", flags) else None,
            health_path="/ping",
        )


def _header_in(release: Release, name: str) -> Field | None:
    ports = (pair for layer in release.values for pair in layer["ports"].items())
    given = (port["proxyProtocol"] for key, port in ports if str(key).lower() == name)
    return next(
        (each for each in given if each["trustedIPs"].value or each["insecure"].value), None
    )


def _entry_points(flags: dict[str, Field], container: Container) -> tuple[Field, ...]:
    """Traefik adds one of its own name for its dashboard, ping and metrics."""
    names = {
        name.split(".")[1]: flag for name, flag in flags.items() if name.startswith("entrypoints.")
    }
    names = {**names, "traefik": container.image} if names else {}
    return tuple(flag.with_value(name) for name, flag in names.items())


def unread_objects(cluster: Cluster) -> Iterator[Refusal]:
    """Those that no Traefik of the input reads, and that have no twin in the other group."""
    running = list(_containers(cluster))
    unread = {_unread_group(_version(container)) for _, container in running}
    if len(unread) != 1 or not (group := unread.pop()):
        return
    (workload, container), other = running[0], _NEW if group == _OLD else _OLD
    for found in (resource for resource in cluster.resources if resource.group == group):
        twins = (each for each in cluster.named(found.kind, found.name) if each.group == other)
        if not any(may_share_namespace(twin.namespace, found.namespace) for twin in twins):
            cause = f"Traefik {container.image_tag} does not read the group `{group}`"
            remedy = f"write `apiVersion: {other}/v1alpha1`"
            yield Refusal(workload, found, found.root["apiVersion"], cause, remedy, container.image)


def _unread_group(version: Version | None) -> str:
    if version is None:
        return ""
    if not versions.READS_OLD_GROUP.holds_in(version):
        return _OLD
    return "" if versions.READS_NEW_GROUP.holds_in(version) else _NEW
