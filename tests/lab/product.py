"""What cluster-auditor makes of a folder."""

from functools import cache

from auditor.engine.clusters import assembled_clusters
from auditor.engine.registry import Registry
from auditor.engine.request import Request, open_project
from tests.lab.control_plane import VERSION

CONFIG = f'[clusters.lab]\nkubernetes-version = "{VERSION}"\ncomplete = true\n'

_registry = cache(Registry)


def model_of(folder):
    request = Request(paths=[folder], root=folder)
    project = open_project(request, _registry())
    (assembled,) = assembled_clusters(project, request, _registry())
    assert not _registry().failures.sorted()
    return assembled.cluster
