"""What installers bring, from `installers.toml`, and the settings of theirs that are not read."""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from msgspec import Struct, toml

from auditor.documents.fields import Field
from auditor.findings.wording import listing
from auditor.model.cni import RUNTIME_BIN_DIRS, RUNTIME_CONF_DIRS
from auditor.model.gaps import Gap
from auditor.model.load_balancer import BUILT_IN_BALANCER
from auditor.model.settings import Strength

_CLASS_KINDS = frozenset({"IngressClass", "GatewayClass"})


class _Folders(Struct, frozen=True):
    bin: tuple[str, ...]
    conf: tuple[str, ...]


class _Addon(Struct, frozen=True, forbid_unknown_fields=True):
    names: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    renamed: Mapping[str, str] = {}
    balancer: str = ""
    cni: _Folders | None = None


class _Installer(Struct, frozen=True, forbid_unknown_fields=True):
    addons: Mapping[str, _Addon]
    cni: _Folders | None = None


@cache
def _table() -> dict[str, _Installer]:
    return toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, _Installer])


def brought_by(
    installer: str, at: Field, off: Container[str] = (), unsure: Container[str] = ()
) -> Iterator[object]:
    """The facts of the add-ons that are not `off`. The `unsure` ones give only their gaps."""
    folders = _table()[installer].cni
    for name, addon in _table()[installer].addons.items():
        if name in off:
            continue
        is_sure = name not in unsure
        subject, reason = f"Addon/{name}", f"{installer} installs {name}"
        remedy = "add the output of `kubectl get -o yaml` for it"
        if addon.names or addon.labels:
            yield Gap(
                subject,
                reason,
                remedy,
                at,
                namespace="kube-system",
                names=addon.names,
                labels=addon.labels,
                listed=False,
                renamed=tuple(addon.renamed.items()) if is_sure else (),
            )
        if addon.classes:
            classes = addon.classes
            yield Gap(
                subject,
                reason,
                remedy,
                at,
                _CLASS_KINDS,
                None,
                classes,
                listed=False,
                advisory=True,
            )
        if addon.balancer and is_sure:
            yield BUILT_IN_BALANCER.claim(addon.balancer, at, name)
        if addon.cni:
            folders = addon.cni if is_sure else None
    if folders:
        yield RUNTIME_BIN_DIRS.claim(folders.bin, at, installer, Strength.DEFAULT)
        yield RUNTIME_CONF_DIRS.claim(folders.conf, at, installer, Strength.DEFAULT)


def unread_settings(installer: str, settings: Iterable[Field]) -> Iterator[Gap]:
    """Lists those that are set. Nearly every configuration has some, so the gap is advisory."""
    if written := [setting for setting in settings if setting.value not in (None, "", [], {})]:
        names = listing(f"`{setting.key.text}`" for setting in written)
        reason = f"what {installer} makes of {names} is not known"
        remedy = "check these settings by hand"
        yield Gap(f"Setting/{installer}", reason, remedy, written[0], frozenset(), advisory=True)
