from pathlib import Path

import pytest

from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from tests.remembering import fresh_registry

FAMILIES = ("--select", "node-dump,forward")


@pytest.fixture
def judge(audit):
    return lambda files: audit(files, *FAMILIES)


@pytest.fixture
def model(write):
    def cluster_of(files):
        write(files)
        request, registry = Request([Path()]), fresh_registry()
        (assembled,) = assembled_clusters(open_project(request, registry), request, registry)
        return assembled.cluster

    return cluster_of
