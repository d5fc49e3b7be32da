"""The selector of an Istio Gateway just misses the pods of the gateway's proxy.

No proxy gets the Gateway's servers, so connections to its ports are refused.

Make `selector` equal to the labels of the proxy's pods. Istio's Helm chart derives them from the
release's name, so they are often `istio: ingress` where examples have `istio: ingressgateway`.

It is an error when a label differs by a typo, and a warning when it differs by a suffix. Where no
workload comes close, the proxy is listed as not checked: most are installed by other means.
"""

from collections.abc import Iterator

from auditor.api import (
    Breaks,
    Cluster,
    Field,
    Finding,
    Found,
    Label,
    Level,
    NotChecked,
    Unknown,
    Unseen,
    rule,
)
from auditor.model.label_index import pod_index
from auditor.model.labels import Mismatch, compare
from auditor.model.lookup import NearMiss, Selected, resolve
from auditor.model.lookup.gaps import none_of_kind, presumed
from auditor.model.routing import Gateway
from auditor_rules.phrases import difference, pod_label


@rule("gateway-selects-no-pods", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    for gateway in cluster.facts(Gateway):
        if not (selector := gateway.selector) or not (entries := dict(selector.items())):
            continue
        wanted = Selected(pod_index(cluster), entries, None, wide=True)
        verdict = resolve(cluster, gateway.resource, wanted)
        if isinstance(verdict, Found):
            continue
        gap = verdict.gap if isinstance(verdict, Unknown) else None
        if isinstance(verdict, NearMiss) and verdict.mismatch and verdict.mismatch.is_typo:
            yield _finding(gateway, selector, verdict.mismatch, [])
        elif not gap and (alike := _look_alike(cluster, entries)):
            yield _finding(gateway, selector, alike, [Unseen("runs such a proxy", expected=True)])
        # Most proxies are installed with Istio itself, whatever else is applied with the Gateway.
        elif gap := gap or presumed(cluster, none_of_kind("Pod", "proxy with such labels")):
            yield NotChecked(gateway.resource.id, f"the proxy of {gateway}", gap, selector)
        else:
            yield _finding(gateway, selector, None, [Unseen("runs such a proxy")])


def _look_alike(cluster: Cluster, entries: dict[str, Field]) -> Mismatch | None:
    """Istio's charts label the same proxy `ingress` or `ingressgateway`, by the release's name."""
    pairs = {key: value.text for key, value in entries.items()}
    for key, wanted in pairs.items():
        for workload in pod_index(cluster).matching_rest(pairs, key, None):
            if (carried := workload.labels.get(key)) and wanted[:-1].startswith(carried):
                return compare(workload, entries, key)
    return None


def _finding(
    gateway: Gateway, selector: Field, closest: Mismatch | None, unless: list[Unseen]
) -> Finding:
    cause = difference(closest) if closest else "nothing carries its labels"
    return Finding(
        f"{gateway} selects no pods: {cause}",
        at=Label(closest.selector_side if closest else selector, "matches no pod"),
        related=[pod_label(closest)] if closest else [],
        help="select the labels of the proxy's pods",
        unless=unless,
        breaks=[Breaks(gateway)],
    )
