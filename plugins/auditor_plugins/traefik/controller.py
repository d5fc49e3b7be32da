"""Which routes a Traefik takes, as far as its flags tell."""

from collections.abc import Iterator

from auditor.api import Cluster, Container, Field, Workload
from auditor.network.routing import Controller, part_of

PRODUCT = "Traefik"
_IDS = ("traefik.io/ingress-controller", "traefik.io/gateway-controller")
_PROVIDERS = ("providers.kubernetesingress", "providers.kubernetescrd")


def controllers(cluster: Cluster) -> Iterator[Controller]:
    for workload in cluster.workloads:
        for container in workload.containers:
            if container.image_name.rpartition("/")[2] in ("traefik", "mirrored-library-traefik"):
                yield _controller(workload, container)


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
        p for p in _PROVIDERS if any(name.partition(f"{p}.")[0] in ("", p) for name in flags)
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
        takes_unclassed=understood and _PROVIDERS[0] in enabled and only_class is None,
        namespaces=tuple(
            part_of(listed, name)
            for listed in watched
            if listed and understood and all(watched)
            for name in listed.text.split(",")
        ),
        crosses_namespaces=(
            crosses.text != "false" if crosses else not understood or _crosses_by_default(container)
        ),
        understood=understood,
    )


def _crosses_by_default(container: Container) -> bool:
    """It did until 2.5."""
    major, minor, *_ = [*container.image_tag.lstrip("v").split("."), ""]
    return major == "1" or (major == "2" and minor in ("0", "1", "2", "3", "4"))
