"""The patches that a deployer lays over what a chart renders."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.model.gaps import Gap, Unreadable
from auditor.model.releases import Release
from auditor.model.resources import Resource
from auditor.sources.references import ModelledChart, OverlayReference
from auditor.sources.units import LoadContext

# A patch that is written as JSON starts with a brace.
_KIND = r'(?m)^kind: *(\w+)|\A\{[^{]*"kind": "(\w+)"'


def post_rendered(
    facts: Sequence[object],
    overlays: tuple[Field, ...],
    origin: Field,
    subject: str,
    context: LoadContext,
) -> list[object]:
    """The facts of a release, with each of the `overlays` applied as a kustomization."""
    kinds = [kind for overlay in overlays for kind in _patched_kinds(overlay)]
    facts = [fact.with_patches(kinds) if isinstance(fact, Release) else fact for fact in facts]
    resources = tuple(fact for fact in facts if isinstance(fact, Resource))
    if not (overlays and resources):
        return facts
    patched = context.load(OverlayReference(resources, overlays, origin, subject))
    refusal = next((fact for fact in patched if isinstance(fact, Unreadable)), None)
    if refusal and any(isinstance(fact, ModelledChart) for fact in facts):
        # The patch may need a field that the model leaves out.
        reason = "its chart is remote, and only a render can tell whether its patches apply"
        gap = Gap(subject, reason, "pass `--fetch`", refusal.at)
        asked = (replace(fact, rendered=False) for fact in facts if isinstance(fact, Release))
        return [*asked, replace(gap, namespace=resources[0].namespace)]
    return [*(fact for fact in facts if not isinstance(fact, Resource)), *patched]


def _patched_kinds(overlay: Field) -> Iterator[str]:
    """Empty for a patch that may be for any kind."""
    yield from (patch["kind"].text for patch in overlay["patchesStrategicMerge"])
    for entry in (*overlay["patches"], *overlay["patchesJson6902"]):
        named = [] if entry["target"] else re.findall(_KIND, entry["patch"].text)
        yield from list(map("".join, named)) or [entry["target"]["kind"].text]
