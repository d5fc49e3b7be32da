"""Chooses the sets of values with which a chart is tried."""

import re
from collections.abc import Callable, Iterator, Sequence

from auditor.external.cache import digest
from auditor.sources.variations import Change, Offer, Variation
from auditor_plugins.sources.helm.release import invalid_output_label
from auditor_plugins.sources.helm.rendering import TEMPLATE_POSITION
from auditor_plugins.sources.helm.settings import Key, Settings, is_networking

MAX_TRIES = 12  # renders to find the switches that a chart accepts together
_MIXTURE_PAIRS = 2
_NAMESPACE = Change("--namespace", "apps", places=True)
_RELEASE = Change("--release-name", "blue", moves=True)
# Keys that are generated make each render slow.
_TLS = re.compile(r"tls|ssl|https|cert|auth|encrypt", re.IGNORECASE)
_OF_PODS = re.compile(r"target|container|internal|pod", re.IGNORECASE)
_OF_SERVICES = re.compile(r"service|svc", re.IGNORECASE)

Refusal = Callable[[Sequence[Change]], str]


def offer(settings: Settings, refusal: Refusal) -> Offer:
    """`refusal` renders the chart, and gives Helm's error if there is one."""
    wanted = {key: settings.change(key, "true") for key in settings.switches()}
    wanted |= settings.hosts()
    on, spent = _accepted(wanted, settings, refusal)
    plain = {key: change for key, change in on.items() if not _TLS.search(".".join(key))}
    base = (*plain.values(), _NAMESPACE)
    variations = [
        Variation("every switch on", (*on.values(), _NAMESPACE)),
        Variation("every switch on but TLS", base),
        *(Variation(name, (*base, *more)) for name, more in _moves(settings) if more),
        *(
            Variation(name, (*_with_kin(keys, plain), _NAMESPACE), partial=True)
            for name, keys in _mixtures([key for key in plain if not key[-1].startswith("host")])
            if keys
        ),
    ]
    distinct: dict[frozenset[Change], Variation] = {}
    for variation in variations:
        distinct.setdefault(frozenset(variation.changes), variation)
    return Offer(list(distinct.values()), spent)


def _accepted(
    wanted: dict[Key, Change], settings: Settings, refusal: Refusal
) -> tuple[dict[Key, Change], int]:
    """As many as render together. Those that an error points at go first; else it is halved."""
    accepted: list[Key] = []
    waiting, tries = [list(wanted)] if wanted else [], 0
    while waiting and tries < MAX_TRIES:
        batch, tries = waiting.pop(), tries + 1
        error = refusal([*(wanted[key] for key in sorted(accepted + batch)), _NAMESPACE])
        if not error:
            accepted += batch
        elif len(batch) > 1:
            suspects = _suspects(batch, error, settings)
            if not 0 < len(suspects) < len(batch):
                suspects = sorted(batch, key=lambda key: not is_networking(key))[len(batch) // 2 :]
            waiting.insert(0, suspects)
            waiting.append([key for key in batch if key not in suspects])
    return {key: wanted[key] for key in sorted(accepted)}, max(tries - 1, 0)


def _suspects(batch: list[Key], error: str, settings: Settings) -> list[Key]:
    """Those beside a key that the error names, or the failing line; else those of its template."""
    positions = [
        (settings.templates.get(at, ""), int(n)) for at, n in TEMPLATE_POSITION.findall(error)
    ]
    if label := invalid_output_label(error):
        positions.append((settings.templates.get(label, ""), 0))
    lines = [line for text, n in positions for line in text.split("\n")[max(n - 3, 0) : n]]
    said = re.sub(r"\S*/templates/\S*", "", error).replace("/", ".")
    for text in (said, " ".join(lines), *(text for text, _ in reversed(positions))):
        named = [key for key in batch if _names(text, key)]
        if beside := named or [key for key in batch if key[1:] and _names(text, key[:-1])]:
            return beside
    return []


def _names(text: str, key: Key) -> bool:
    return bool(re.search(rf"(?:(?<![\w.])\.?|Values\.){re.escape('.'.join(key))}\b", text))


def _moves(settings: Settings) -> Iterator[tuple[str, list[Change]]]:
    def moved(keys: Sequence[Key], value: Callable[[Key], object]) -> list[Change]:
        return [settings.change(key, value(key), moves=True) for key in keys]

    def renamed(word: str, name: str) -> list[Change]:
        return moved(settings.named(word), lambda key: "-".join((name, *key[:-1])).lower())

    ports = settings.ports()
    outer = [key for key in ports if _is_service_port(key)]
    # Values that repeat a number move together. A target moves only with the port that it names.
    inner = {ports[key] for key in ports if key not in outer and "target" not in key[-1].lower()}
    repeating = [key for key in ports if ports[key] in inner]
    yield "Services on other ports", moved(outer, lambda key: _other_port(ports[key]))
    yield "pods on other ports", moved(repeating, lambda key: _other_port(ports[key]))
    monitors = moved(settings.monitor_namespaces(), lambda _: "monitoring")
    yield "other names", [_RELEASE, *renamed("nameOverride", "green"), *monitors]
    whole = [key for key in settings.named("namespaceOverride") if key[:-1] in ((), ("global",))]
    spaces = moved(whole, lambda _: "other")
    yield "other full names and namespace", [*renamed("fullnameOverride", "amber"), *spaces]


def _is_service_port(key: Key) -> bool:
    return bool(_OF_SERVICES.search(".".join(key))) and not _OF_PODS.search(".".join(key[-2:]))


def _other_port(port: int) -> int:
    return port + 10_000 if port < 20_000 else port - 1_111


def _mixtures(keys: list[Key]) -> Iterator[tuple[str, list[Key]]]:
    """Halves, each with its opposite. A hash picks them, so that they are the same on each run."""
    yield "networking switches on", list(filter(is_networking, keys))
    for seed in range(_MIXTURE_PAIRS):
        order = sorted(keys, key=lambda key: digest(str(seed), *key))
        yield f"mixture {2 * seed + 1}", order[::2]
        yield f"mixture {2 * seed + 2}", order[1::2]


def _with_kin(keys: list[Key], on: dict[Key, Change]) -> list[Change]:
    """A switch needs those above it, and the hosts beside it."""
    holders = {key[:end] for key in keys for end in range(1, len(key))}
    return [
        change
        for key, change in on.items()
        if key in keys or (key[:-1] in holders and key[-1].startswith(("enabled", "host")))
    ]
