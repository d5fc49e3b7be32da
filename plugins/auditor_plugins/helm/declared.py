"""What the object that asks for a release says of it, whether or not the chart renders."""

from collections.abc import Iterator
from contextlib import suppress

from auditor.api import ChartReference, Field, InputError, Workspace
from auditor.model.releases import Release
from auditor_plugins.helm.parameters import read_parameters
from auditor_plugins.helm.release import known_namespace
from auditor_plugins.helm.values import given_layers


def declared(reference: ChartReference, workspace: Workspace, rendered: bool) -> Iterator[Release]:
    owner, chart, version = reference.owner, reference.origin, reference.version
    if owner is None or chart is None or version is None:
        return
    values: list[Field] = []
    # Rendering reports the values that are broken.
    for item in reference.values:
        with suppress(InputError):
            values += [layer.root for layer in given_layers((item,), workspace)]
    with suppress(InputError):
        values += [parameter.root for parameter in read_parameters(reference.parameters)]
    yield Release(owner, chart, version, known_namespace(reference), tuple(values), rendered)
