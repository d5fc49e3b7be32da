"""The feature gates, flags and plugins that releases of Kubernetes refuse, from `options.toml`."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec import toml

from auditor.model.versions import Behaviour
from auditor.model.versions.kubernetes import KUBERNETES


@cache
def refusals(section: str, kind: str) -> Mapping[str, Behaviour]:
    """By name, the releases that refuse each option of one table."""
    rows = _tables()[section][kind].items()
    return {name: KUBERNETES.since(first) for first, names in rows for name in names.split()}


@cache
def _tables() -> dict[str, dict[str, dict[str, str]]]:
    return toml.decode(
        Path(__file__).with_suffix(".toml").read_bytes(), type=dict[str, dict[str, dict[str, str]]]
    )
