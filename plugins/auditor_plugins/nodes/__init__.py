"""Files of a node's operating system: sysctl settings, Docker's and ufw's configuration."""

from collections.abc import Iterator

from auditor.api import Source, hookimpl
from auditor_plugins.nodes import docker, dumps, sysctl, ufw


@hookimpl
def cluster_auditor_sources() -> Iterator[Source]:
    yield Source("sysctl", sysctl.discover, order=60)
    yield Source("Docker", docker.discover, order=60)
    yield Source("ufw", ufw.discover, order=60)
    yield Source("node dumps", dumps.discover, order=61)
