"""What the search for input came across."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from auditor.sources.units import Unit


@dataclass
class Listing:
    """It is filled in as an audit goes on.

    `taken` are the `files` that sources took to make up larger units, and `blank` those that were
    read and hold nothing of Kubernetes. `uses` gives the paths that a kustomization names.
    `unplaced` are the units that no cluster of the config file takes, if `--cluster` skips them.
    `spared` are the paths of the units that nothing asked for depends on, and that were not loaded.
    """

    files: Sequence[str] = ()
    excluded: Mapping[str, str] = field(default_factory=dict)
    taken: Collection[str] = ()
    units: Sequence[Unit] = ()
    uses: Mapping[str, Sequence[str]] = field(default_factory=dict)
    blank: Collection[str] = ()
    unplaced: Sequence[Unit] = ()
    spared: Collection[str] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)  # why each is not the user's
