"""Compares one repository at its present versions and at others."""

from collections.abc import Sequence
from dataclasses import replace

from auditor.engine.assembly import Assembled
from auditor.engine.clusters import assembled_clusters
from auditor.engine.comparison import Side, compare
from auditor.engine.registry import Registry
from auditor.engine.request import Request, open_project
from auditor.findings.report import Report
from auditor.model.settings import (
    KUBERNETES_VERSION,
    KUBESPRAY_VERSION,
    METALLB_VERSION,
    Claim,
    Setting,
    Strength,
)
from auditor.model.versions import Version
from auditor.sources.units import Target, UsageError

_NAMED = 3


def upgrade(request: Request, target: Target, registry: Registry) -> Report:
    """Raises `UsageError`."""
    project = open_project(request, registry)
    before = list(assembled_clusters(project, request, registry))
    if target.moves_kubespray:
        _require_present(before, KUBESPRAY_VERSION)
    if target.metallb_version:
        _require_present(before, METALLB_VERSION)
    upgraded = replace(request, options=replace(request.options, target=target))
    after = list(assembled_clusters(project, upgraded, registry))
    moving = {
        KUBESPRAY_VERSION: target.moves_kubespray,
        KUBERNETES_VERSION: target.kubernetes_version is not None,
        METALLB_VERSION: target.metallb_version is not None,
    }
    products = [product for product, moves in moving.items() if moves]
    old, new = (Side(_name(side, products), project, side) for side in (before, after))
    return compare(old, new, request, registry)


def _claims(clusters: Sequence[Assembled], product: Setting[Version]) -> list[Claim[Version]]:
    return [claim for each in clusters if (claim := each.cluster.setting(product))]


def _require_present(clusters: Sequence[Assembled], product: Setting[Version]) -> None:
    """Against the newest release, which is otherwise assumed, nothing would seem to change."""
    claims = _claims(clusters, product)
    # A default that no line implies is that assumption.
    if not any(claim.strength > Strength.DEFAULT or claim.at for claim in claims):
        flag = f"--{product.name.lower()}-version"
        raise UsageError(f"nothing says which {product.name} runs now; give it with {flag}")


def _name(clusters: Sequence[Assembled], products: Sequence[Setting[Version]]) -> str:
    names = []
    for product in products:
        numbers = list(dict.fromkeys(str(claim.value) for claim in _claims(clusters, product)))
        listed = "/".join(numbers[:_NAMED]) + ("/..." if numbers[_NAMED:] else "")
        names.append(f"{product.name} {listed}" if numbers else f"the present {product.name}")
    return " and ".join(names)
