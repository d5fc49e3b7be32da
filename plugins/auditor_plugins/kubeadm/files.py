"""One configuration document."""

from dataclasses import dataclass

from auditor.api import Field, Strength


@dataclass(frozen=True, slots=True)
class ConfigFile:
    """A `stored` one comes from a ConfigMap, so kubeadm has run already."""

    root: Field
    source: str
    strength: Strength
    stored: bool
