"""The benchmark's repositories hold the faults that it expects, and no others."""

import pytest

from benchmarks import repositories


@pytest.mark.parametrize(
    "shape", ["files", "stream", "namespaces", "policies", "nodes", "clusters", "flux"]
)
def test_planted_faults(audit, shape):
    files = getattr(repositories, shape)(repositories.FAULT_PERIOD)
    assert audit(dict(files)).verdicts == ["error target-port-missing"]
