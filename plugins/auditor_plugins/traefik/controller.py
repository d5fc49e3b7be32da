"""Which routes a Traefik takes, as far as its flags tell."""

from collections.abc import Iterator

from auditor.api import Cluster, Container, Field, Workload
from auditor.model.routing import Controller, part_of

PRODUCT = "Traefik"
_IDS = ("traefik.io/ingress-controller", "traefik.io/gateway-controller")
GROUPS = ("traefik.io", "traefik.containo.us")
_INGRESS = "providers.kubernetesingress"
_GROUPS_BY_PROVIDER = {
    _INGRESS: ("networking.k8s.io", "extensions"),
    "providers.kubernetescrd": GROUPS,
}


def containers(cluster: Cluster) -> Iterator[tuple[Workload, Container]]:
    for workload, container in cluster.running("traefik"):
        if container.image_name.rpartition("/")[2] in ("traefik", "mirrored-library-traefik"):
            yield workload, container


def controllers(cluster: Cluster) -> Iterator[Controller]:
    return (_controller(workload, container) for workload, container in containers(cluster))


def _flags(container: Container) -> dict[str, Field]:
    """Traefik ignores the case of its flags."""
    flags = {}
    for word in container.words:
        name, equals, value = word.text.partition("=")
        if name.startswith("--"):
            flags[name[2:].lower()] = part_of(word, value if equals else "true")
    return flags


def _controller(workload: Workload, container: Container) -> Controller:
    flags = _flags(container)
    at = container.root["args"].key if container.root["args"] else container.image
    enabled = [
        p
        for p in _GROUPS_BY_PROVIDER
        if any(name.partition(f"{p}.")[0] in ("", p) for name in flags)
    ]
    # A file or the environment may hold the settings instead, and the nginx provider has its own.
    understood = bool(enabled) and not any(
        name == "configfile" or name.startswith("providers.kubernetesingressnginx")
        for name in flags
    )
    only_class = flags.get("providers.kubernetesingress.ingressclass")
    watched = [flags.get(f"{provider}.namespaces") for provider in enabled]
    crosses = flags.get("providers.kubernetescrd.allowcrossnamespace")
    return Controller(
        PRODUCT,
        workload,
        at,
        ids=tuple(part_of(at, name) for name in _IDS),
        annotation=only_class or part_of(at, "traefik"),
        takes_unclassed=understood and _INGRESS in enabled and only_class is None,
        namespaces=tuple(
            part_of(listed, name)
            for listed in watched
            if listed and understood and all(watched)
            for name in listed.text.split(",")
        ),
        crosses_namespaces=(
            crosses.text != "false" if crosses else not understood or _is_lenient(container)
        ),
        entry_points=_entry_points(flags, container) if understood else (),
        refuses_external_names=frozenset(
            group
            for provider, groups in _GROUPS_BY_PROVIDER.items()
            if understood and not _is_lenient(container)
            if not _is_on(flags.get(f"{provider}.allowexternalnameservices"))
            for group in groups
        ),
        understood=understood,
    )


def _is_on(flag: Field | None) -> bool:
    return flag is not None and flag.text != "false"


def _entry_points(flags: dict[str, Field], container: Container) -> tuple[Field, ...]:
    """Traefik adds one of its own name for its dashboard, ping and metrics."""
    names = {
        name.split(".")[1]: flag for name, flag in flags.items() if name.startswith("entrypoints.")
    }
    names = {**names, "traefik": container.image} if names else {}
    return tuple(part_of(flag, name) for name, flag in names.items())


def _is_lenient(container: Container) -> bool:
    """Before 2.5, it may cross namespaces and follow ExternalNames by default."""
    major, minor, *_ = [*container.image_tag.lstrip("v").split("."), ""]
    return major == "1" or (major == "2" and minor in ("0", "1", "2", "3", "4"))
