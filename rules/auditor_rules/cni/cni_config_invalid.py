"""The first CNI configuration file cannot be loaded.

containerd does not go on to the next file. The node stays NotReady with "cni plugin not
initialized", and only pods on the host's network start.

A `.conflist` needs a `name` and a list of `plugins`, each with a `type`. A `.conf` holds a single
plugin. Both are strict JSON.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.cni.choice import unloadable_files


@rule("cni-config-invalid", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for file in unloadable_files(cluster):
        yield Finding(
            f"no pod gets a network: the runtime cannot load {file.name}, as {file.fault}",
            at=Label(file.at, "loading stops here"),
            help="mend the file, or delete it if it is left over",
        )
