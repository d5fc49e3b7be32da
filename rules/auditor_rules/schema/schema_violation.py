"""An object does not fit the schema of its kind.

A value of the wrong type or a missing field makes the API server refuse the object. An unknown
field is refused by `kubectl apply` and dropped by laxer clients, so the setting has no effect. Most
are misspelt or indented one level off.

Correct the field's name, indentation or type; `kubectl explain` lists what its kind takes.

Built-in kinds are checked against the cluster's Kubernetes version, and custom resources against
the CustomResourceDefinitions in the input. Where the version is assumed, a field that another
version accepts is only a note, and so is a required field that a chart leaves blank, or that is
left blank with a comment.
"""

import re
from collections.abc import Iterator
from typing import Any

from auditor.api import (
    AtVersion,
    Breaks,
    Cluster,
    Doubt,
    Finding,
    Gap,
    Label,
    Level,
    NotChecked,
    Resource,
    Unseen,
    rule,
    settings,
)
from auditor.findings.wording import listing
from auditor.model import schemas
from auditor.model.appliers import HELM, Applier
from auditor.model.versions import NEWEST_KUBERNETES
from auditor_rules.schema.custom import definitions, looks_built_in, translate
from auditor_rules.schema.quick_check import where_unmet
from auditor_rules.schema.violations import Violation, violations

# The server sets `status` itself, and SOPS removes its own key when it decrypts.
_NOT_SENT = ("status", "sops")
_COMMENTED_BLANK = re.compile(r":\s+#")
_NO_SCHEMA = Gap(
    "Schema/custom",
    "the input has no schema for them",
    "add their CustomResourceDefinitions",
    advisory=True,
)


@rule("schema-violation", level=Level.ERROR, admission=True)
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    if not cluster.resources:
        return
    claim = cluster.setting(settings.KUBERNETES_VERSION)
    series = (claim.value if claim else NEWEST_KUBERNETES).series
    built_in, custom = schemas.for_series(series), definitions(cluster)
    assumed = cluster.stated(settings.KUBERNETES_VERSION) is None
    unchecked, unserved = set(), set()
    for resource in cluster.resources:
        key = resource.api_version, resource.kind
        if built_in and key in built_in.kinds:
            for found in resource.once(_of_built_in, built_in):
                doubt = _unset_value(cluster, resource, found)
                if found.missing and _has_twin(cluster, resource):
                    doubt = Unseen("uses it as a patch for the object of the same name")
                elif assumed and _is_accepted_at_an_end(resource, found):
                    doubt = AtVersion(f"the cluster runs Kubernetes {series}")
                yield _finding(resource, found, doubt)
        elif key in custom:
            for found in resource.once(_of_custom, custom[key]):
                doubt = _unset_value(cluster, resource, found)
                yield _finding(resource, found, doubt, Label(custom[key].at, "has its schema"))
        elif built_in and looks_built_in(resource):
            unserved.add(resource.kind)
        elif resource.name:
            unchecked.add(resource.kind)
    if unserved:
        reason = f"Kubernetes {series} has no such kind at that API version"
        gap = Gap("Schema/unserved", reason, advisory=True)
        yield NotChecked(gap.subject, f"the fields of {listing(sorted(unserved))}", gap)
    if built_in is None:
        oldest, *_, newest = schemas.known_versions()
        reason = f"there are schemas for Kubernetes {oldest} to {newest}, not for {series}"
        yield NotChecked(f"Schema/{series}", "the fields of objects", Gap("Schema", reason))
    elif unchecked:
        yield NotChecked(
            _NO_SCHEMA.subject, f"the fields of {listing(sorted(unchecked))}", _NO_SCHEMA
        )


def _unset_value(cluster: Cluster, resource: Resource, found: Violation) -> Doubt | None:
    """A chart may count on a value that is given when it is installed, and a file on its reader."""
    if not found.blank:
        return None
    blanks = [value.key for _, value in found.at.items() if value.value is None]
    if blanks and all(_COMMENTED_BLANK.search(key.locate().line_text) for key in blanks):
        return Unseen("fills in the blank, as its comment asks")
    in_chart = any(
        applier.unit == resource.unit and applier.name == HELM.name
        for applier in cluster.facts(Applier)
    )
    return Unseen("gives the chart a value for it") if in_chart else None


def _has_twin(cluster: Cluster, resource: Resource) -> bool:
    return len(cluster.named_in(resource.kind, resource.name, resource.namespace)) > 1


def _sent(resource: Resource) -> dict[str, Any]:
    return {key: value for key, value in resource.root.value.items() if key not in _NOT_SENT}


def _of_custom(resource: Resource, definition: Resource) -> list[Violation]:
    schema = definition.once(translate, (resource.api_version, resource.kind))
    return list(violations(resource.root, _sent(resource), schema))


def _of_built_in(resource: Resource, known: schemas.BuiltInSchemas) -> list[Violation]:
    data = _sent(resource)
    unmet = where_unmet(data, known.of(resource.api_version, resource.kind) or {})
    return list(violations(resource.root, data, unmet)) if unmet else []


def _is_accepted_at_an_end(resource: Resource, found: Violation) -> bool:
    """By the oldest or the newest Kubernetes."""
    return any(
        all(other.problem != found.problem for other in resource.once(_of_built_in, known))
        for known in schemas.at_both_ends()
        if (resource.api_version, resource.kind) in known.kinds
    )


def _finding(resource: Resource, found: Violation, doubt: Doubt | None, *related: Label) -> Finding:
    return Finding(
        f"{resource} is invalid: {found.problem}",
        at=Label(found.at),
        related=related,
        help=found.remedy,
        unless=[doubt] if doubt else [],
        breaks=[Breaks(resource)],
    )
