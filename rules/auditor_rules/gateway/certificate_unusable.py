"""The Secret or ConfigMap that a Gateway or BackendTLSPolicy names holds no certificate.

A listener with such a certificate is not served, and has the reason `InvalidCertificateRef`. With
such a certificate authority, every connection fails, and the reason is `InvalidCACertificateRef`.

A certificate needs the keys `tls.crt` and `tls.key`, and an authority `ca.crt`. Their content is
PEM, which `data` of a Secret holds in base64, encoded once.

An authority under another key is a note, since some controllers take any. An object that is
encrypted, has no `data` field, or is marked to be filled in by another program is not judged.
"""

import binascii
from collections.abc import Iterator

from auditor.api import (
    Assumes,
    AtVersion,
    Breaks,
    Cluster,
    Doubt,
    Field,
    Finding,
    Label,
    Level,
    Resource,
    rule,
)
from auditor.model.conventions import CERTIFICATE, COPYING
from auditor.model.routing import Purpose, TypedReference

_KEYS = {Purpose.CERTIFICATE: ("tls.crt", "tls.key"), Purpose.AUTHORITY: ("ca.crt",)}
# In the annotations and labels by which other programs are asked to fill one in.
_FILLING = (*COPYING, "inject", "cert-manager.io", "avp.", "vault")
_AS_WRITTEN = Assumes("it is applied as it is written")


@rule("certificate-unusable", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for typed in cluster.facts(TypedReference):
        reference = typed.reference
        if typed.purpose not in _KEYS or reference.kind not in ("Secret", "ConfigMap"):
            continue
        holders = cluster.named_in(reference.kind, reference.name.text, reference.namespace)
        faults = [_fault(cluster, holder, typed.purpose) for holder in holders]
        # Of several definitions, any may be the one that is applied.
        if not reference.group and all(faults) and (fault := next(iter(faults), None)):
            cause, doubt = fault
            yield Finding(
                f"{typed.owner} cannot use its {typed.purpose.value}: {holders[0]} {cause}",
                at=Label(reference.name, "holds no certificate"),
                related=[Label(holders[0].at, "defined here")],
                help=f"give it {' and '.join(f'`{key}`' for key in _KEYS[typed.purpose])}, in PEM",
                unless=[doubt],
                breaks=[Breaks(each) for each in typed.stops],
            )


def _fault(cluster: Cluster, holder: Resource, purpose: Purpose) -> tuple[str, Doubt] | None:
    parts = [holder.root[key] for key in ("data", "binaryData", "stringData")]
    entries = {key: value for part in parts for key, value in part.items()}
    # A Secret of a controller's own type says where the certificate comes from.
    is_plain = holder.root["type"].text in ("", "Opaque", "kubernetes.io/tls")
    is_hidden = holder.observed or not any(parts) or any(part.unresolved for part in parts)
    if is_hidden or not is_plain or _is_filled_in(cluster, holder):
        return None
    for key in _KEYS[purpose]:
        if any(gap.subject.endswith(f"/{key}") for gap in cluster.gaps):
            return None  # a generator's file that is not in the repository
        if key not in entries:
            any_key = AtVersion(f"its controller reads only `{key}`")
            is_lenient = entries and purpose is Purpose.AUTHORITY
            return f"has no key `{key}`", any_key if is_lenient else _AS_WRITTEN
        if _is_other_text(holder, entries[key]):
            return f"has no PEM under `{key}`", _AS_WRITTEN
    return None


def _is_filled_in(cluster: Cluster, holder: Resource) -> bool:
    keys = (str(k) for part in ("annotations", "labels") for k, _ in holder.metadata[part].items())
    certificates = cluster.of_kind(*CERTIFICATE)
    return (
        bool(holder.root["sops"])
        or any(word in key for key in keys for word in _FILLING)
        or any(each.spec["secretName"].text == holder.name for each in certificates)
    )


def _is_other_text(holder: Resource, value: Field) -> bool:
    """An empty value, or one that does not decode, stands in for what is kept elsewhere."""
    content = value.with_value(value.text)
    if value.path[-2] == ("data" if holder.kind == "Secret" else "binaryData"):
        try:
            content = value.with_value(binascii.a2b_base64(value.text).decode())
        except ValueError:
            return False
    is_hidden = value.unresolved or content.unresolved
    return bool(content.text.strip()) and not is_hidden and "-----BEGIN" not in content.text
