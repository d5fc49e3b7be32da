"""The gap that a remote chart, base or manifest leaves, as narrow as its name allows."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec import Struct, toml
from msgspec.structs import replace

from auditor.documents.fields import Field, is_unresolved
from auditor.model.gaps import PODS_AND_SERVICES, Gap, Install

_DEFINITIONS = re.compile(r"(?<![a-z])crds?(?![a-z])")
_DEFINITION_CHARTS = re.compile(r".+-crds?")
_ONLY_DEFINITIONS = frozenset({"CustomResourceDefinition"})
_SAMPLES = re.compile(r"/(examples?|samples?|tests?|demos?)/")
_NAMING_KEY = re.compile(r"name|.*(nameoverride|fullname|servicename|rename)|cluster_?name")
_ONLY_REFER = ("env", "envvars", "envfrom", "ports", "volumes", "mounts", "ref", "refs", "secrets")
# Words of an address or a chart's name that say nothing of what it installs.
_FILLERS = re.compile(
    r"v?\d.*|.{0,2}|charts?|helm|k8s|kube(rnetes)?|ya?ml|git|raw|blob|tree|refs?|heads|tags|main"
    r"|master|stable|latest|releases?|download|deploy|install|manifests?|config|default|base"
)
_CLASSES = frozenset({"IngressClass", "GatewayClass"})
# Words of a chart's name that give it a job other than routing, and words that put this in doubt.
_OTHER_JOBS = re.compile(
    r"(exporter|metric|monitor|alert|dashboard|log|backup|snapshot|provisioner|driver|plugin|issuer"
    r"|cert|secret|webhook|runner|bot|scheduler|autoscaler|scanner|database)s?|monitoring|logging"
    r"|csi|nfs|storage|gpu|dns|ddns|\w*(db|sql)|postgres|redis|kafka|elasticsearch|opensearch"
    r"|prometheus|grafana"
)
_MAY_ROUTE = re.compile(
    r"ingress|gateway|proxy|rout(e|ing)|balanc|mesh|tunnel|edge|nginx|traefik|envoy|kong|istio"
    r"|caddy|apisix|platform|addons|bundle|umbrella|(^|-)(and|with|[aen]?lb)(-|$)"
)


class Product(Struct, frozen=True, forbid_unknown_fields=True):
    """A row of remote.toml, which explains the fields."""

    charts: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    namespace: str | None = None
    names: tuple[str, ...] = ()
    brings: frozenset[str] = frozenset()
    configured_by: frozenset[str] = frozenset()
    only_definitions: bool = False


def remote_gap(subject: str, address: str, at: Field | None, namespace: str | None) -> Gap:
    """For a manifest or a kustomize base at a URL. `namespace` is the one it is applied to."""
    reason, remedy = "it is remote", "save a copy in the repository, and apply that"
    gap = Gap(subject, reason, remedy, at, namespace=namespace)
    address = address.lower().partition("?")[0].rstrip("/")
    path = address.rpartition("://")[2].partition("/")[2]
    install = Install(() if is_unresolved(path) else tuple(telling_words(path)))
    return _known(gap, address) or replace(gap, install=install)


def kinds_in_missing(path: str) -> frozenset[str]:
    """Pods and Services, and what its name speaks of, as `metallb-config` or `ip-pool` does."""
    words = tuple(telling_words("/".join(path.lower().split("/")[-2:])))
    return PODS_AND_SERVICES.union(
        kind
        for product in _products()
        for kind in product.configured_by
        if kind.lower().endswith(words) or not set(words).isdisjoint(product.charts)
    )


def repository_gap(gap: Gap, repository: str, path: str) -> Gap:
    """Narrows the gap of another repository, if it is a well-known product's."""
    address = f"{repository.lower().rstrip('/').removesuffix('.git')}/"
    if is_unresolved(path) or not _product_at(address):
        return gap
    return _known(gap, f"{address}{path.lower().strip('/')}/") or gap


def _known(gap: Gap, address: str) -> Gap | None:
    product = None if _SAMPLES.search(address) else _product_at(address)
    if _names_definitions(address) or (product and product.only_definitions):
        return replace(gap, kinds=_ONLY_DEFINITIONS, install=Install(brings=frozenset()))
    if product:
        install = Install((*product.charts, *product.names), product.brings)
        return replace(gap, namespace=gap.namespace or product.namespace, install=install)
    return None


def _product_at(address: str) -> Product | None:
    return next((p for p in _products() if any(a in address for a in p.addresses)), None)


def chart_install(
    chart: str, release: str, values: Sequence[Field] | None, *, alias: str | None = None
) -> Install | None:
    """What a chart of that name supplies; `None` if it may be anything.

    `values` is `None` if some are hidden. Only a dependency has an `alias`.
    """
    chart = chart.lower().rstrip("/").rpartition("/")[2]
    if _DEFINITION_CHARTS.fullmatch(chart):
        return Install((chart,), frozenset())
    # Most charts have a value that takes whole objects.
    if is_unresolved(chart) or any("apiVersion" in repr(layer.value) for layer in values or ()):
        return None
    product = next((each for each in _products() if chart in each.charts), None)
    own = (*product.charts, *product.names) if product else (chart, *telling_words(chart))
    # A dependency shares its release's name with the chart that was read.
    given = [alias] if product and alias else [release, alias or ""]
    given += [name for layer in values or () for name in _names_in(layer)]
    is_hidden = values is None or any(is_unresolved(name) or "{{" in name for name in given)
    names = () if is_hidden else tuple(dict.fromkeys(n.lower() for n in (*own, *given) if n))
    return Install(names, product.brings if product else None, _ruled_out(chart, values))


def _ruled_out(chart: str, values: Sequence[Field] | None) -> frozenset[str]:
    """An exporter or a database is no ingress controller, unless its values set one up."""
    has_other_job = any(map(_OTHER_JOBS.fullmatch, re.findall(r"[a-z\d]+", chart)))
    if not has_other_job or _MAY_ROUTE.search(chart):
        return frozenset()
    keys = (str(key).lower() for layer in values or () for key, _ in layer.items())
    controllers = [name for p in _products() if p.brings & _CLASSES for name in p.charts]
    return frozenset() if any(key in controllers for key in keys) else _CLASSES


def joined(installs: Sequence[Install | None]) -> Install | None:
    """What any of them supplies."""
    known = list(filter(None, installs))
    if len(known) < len(installs):
        return None
    names, kinds = [each.named_after for each in known], [each.brings for each in known]
    return Install(
        tuple(chain(*names)) if all(names) else (),
        None if None in kinds else frozenset(chain(*filter(None, kinds))),
        frozenset(kind for kind in _CLASSES if not any(each.may_bring(kind) for each in known)),
    )


def _names_definitions(address: str) -> bool:
    """Such as `cert-manager.crds.yaml` or `config/crd/bases/x.yaml`, but not `crds-and-app`."""
    *folders, last = address.split("/")
    names = [*filter(_DEFINITIONS.search, [last]), *filter(_DEFINITION_CHARTS.fullmatch, folders)]
    in_name = any(not re.search(r"(?<![a-z])(and|with|no)(?![a-z])", name) for name in names)
    return in_name or any(map(_DEFINITIONS.fullmatch, folders))


def telling_words(text: str) -> Iterator[str]:
    return (word for word in re.findall(r"[a-z\d]+", text) if not _FILLERS.fullmatch(word))


def _names_in(values: Field) -> Iterator[str]:
    """What a chart may make a name or a label of."""
    for key, value in values.items():
        word = str(key).lower()
        if word.endswith("labels"):
            yield from (_name(label) for _, label in value.items())
        elif _NAMING_KEY.fullmatch(word) and not isinstance(value.value, dict | list):
            yield _name(value)
        elif not word.endswith(_ONLY_REFER):
            yield from _names_in(value)
    for item in values:
        yield from _names_in(item)


def _name(value: Field) -> str:
    return "{{ }}" if value.unresolved else value.text


@cache
def _products() -> list[Product]:
    rows = toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, Product])
    return list(rows.values())
