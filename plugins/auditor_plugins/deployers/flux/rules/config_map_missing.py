"""A Flux object takes values or variables from a ConfigMap or key that does not exist.

Flux applies nothing of it unless the entry of `valuesFrom` or `substituteFrom` is `optional`. The
ConfigMap must be in the object's own namespace. A `configMapGenerator` adds a hash to its name, and
kustomize writes that into a HelmRelease only if a `nameReference` tells it to.

Correct the name or `valuesKey`, or deploy the ConfigMap to that namespace. For a generator, add the
`nameReference` or set `disableNameSuffixHash`.

It is an error for a typo or a missing key, and a warning if the ConfigMap has a hash or is in
another namespace. Otherwise it is a note, since an installer often makes it. Secrets are not
judged.
"""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Field, Finding, Found, Label, Level, Resource, rule
from auditor.findings.misses import missing_object
from auditor.model.conventions import CONTENT_HASH
from auditor.model.lookup import Miss, Named, resolve
from auditor.model.relation import applied_together
from auditor.sources.signs import Sign
from auditor_plugins.deployers.flux.kinds import of_kinds
from auditor_plugins.deployers.flux.references import is_active, is_synced

# Annotations by which a controller copies an object to other namespaces.
_COPIED = re.compile(r"reflect|replicat|kubed\.|synator")


@rule("flux-config-map-missing", level=Level.ERROR, family="gitops")
def check(cluster: Cluster) -> Iterator[Finding]:
    for owner in filter(is_active, of_kinds(cluster, "Kustomization", "HelmRelease")):
        for entry in (*owner.spec["valuesFrom"], *owner.spec["postBuild"]["substituteFrom"]):
            is_needed = entry["optional"].value in (None, False)
            if entry["kind"].text == "ConfigMap" and entry["name"].text and is_needed:
                yield from _judged(cluster, owner, entry)


def _judged(cluster: Cluster, owner: Resource, entry: Field) -> Iterator[Finding]:
    name = entry["name"]

    def has_hash(item: Resource) -> bool:
        return item.name != name.text and CONTENT_HASH.sub("", item.name) == name.text

    hashed = [i for i in cluster.of_kind("ConfigMap") if applied_together(owner, i) and has_hash(i)]
    if hashed and Sign.BASE.marks(owner.source) and not is_synced(cluster, owner):
        return  # an overlay's `configurations` may add the hash to the reference
    wanted = Named(
        "ConfigMap", name, owner.namespace, resembles=has_hash, signs=hashed, written_out=True
    )
    verdict = resolve(cluster, owner, wanted)
    if isinstance(verdict, Miss) and not _may_be_copied(cluster, name.text):
        message = f"Flux never applies {owner}: its namespace has no ConfigMap `{name.text}`"
        yield missing_object(message, name, verdict, "deploy it, or mark the entry `optional`")
    elif isinstance(verdict, Found) and owner.kind == "HelmRelease":
        key = entry["valuesKey"].text or "values.yaml"
        if not entry["valuesKey"].unresolved and all(_lacks(each, key) for each in verdict.value):
            yield Finding(
                f"Flux never applies {owner}: {verdict.value[0]} has no key `{key}`",
                at=Label(entry["valuesKey"] or name, "no such key"),
                related=[Label(verdict.value[0].at, "the ConfigMap")],
                help="name one of its keys in `valuesKey`",
            )


def _lacks(config_map: Resource, key: str) -> bool:
    """One that is empty is filled by some program."""
    keys = [value.key for _, value in config_map.root["data"].items()]
    return bool(keys) and not any(each.text == key or each.unresolved for each in keys)


def _may_be_copied(cluster: Cluster, name: str) -> bool:
    originals = cluster.named("ConfigMap", name)
    annotations = (key for item in originals for key, _ in item.metadata["annotations"].items())
    policies = (item for item in cluster.resources if item.group.endswith("kyverno.io"))
    return any(map(_COPIED.search, annotations)) or any(name in str(p.spec.value) for p in policies)
