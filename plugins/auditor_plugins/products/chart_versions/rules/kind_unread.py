"""The pinned version of a product does not read a custom resource, or a field of one.

A kind that a release removed keeps its definition in a running cluster, so the object still
applies, and does nothing. Cilium 1.19 thus ends every BGP session of a CiliumBGPPeeringPolicy.
An API version that came with a later release is refused with "no matches for kind".

Move to the kind or the API version that the release reads. Cilium's are known.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.documents.fields import descend
from auditor.model.cluster import grouped
from auditor_plugins.products.chart_versions.pins import pins


@rule("kind-unread-at-version", level=Level.WARNING, family="upgrade")
def check(cluster: Cluster) -> Iterator[Finding]:
    for alike in grouped(pins(cluster), lambda pin: pin.table.name).values():
        pin = alike[0]
        rows = [row for row in pin.table.kinds if not any(row.holds_in(p.version) for p in alike)]
        for row, resource in ((row, resource) for row in rows for resource in cluster.resources):
            if resource.kind not in row.kinds or row.api not in ("", resource.api_version):
                continue
            at, what = resource.root["apiVersion" if row.api else "kind"], row.api or "that kind"
            if row.field:
                written = descend(resource.root, row.field.split("."))
                if not written.value:
                    continue
                at, what = written.key, f"`{written.key.text}`"
            when = f"was removed in {row.until}" if row.until else f"came with {row.since}"
            yield Finding(
                f"{resource} has no effect under {pin}: {what} {when}",
                at=Label(at, "not read"),
                related=[pin.label],
                help=row.help,
            )
