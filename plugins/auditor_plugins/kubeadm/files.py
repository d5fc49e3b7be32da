"""One configuration document."""

from auditor.api import Field, Strength
from auditor.records import record


@record
class ConfigFile:
    """A `stored` one comes from a ConfigMap, so kubeadm has run already."""

    root: Field
    source: str
    strength: Strength
    stored: bool
