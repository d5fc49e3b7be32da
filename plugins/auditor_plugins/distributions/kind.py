"""kind's cluster configuration.

It often lies beside the manifests of a real cluster, of which it says nothing. So its ranges are
compared with other ranges, but it claims no setting.
"""

from collections.abc import Iterator

from auditor.api import Field
from auditor.model.addressing import InvalidRange, StatedRange, Use
from auditor.network.addressing.reading import range_facts


def facts(root: Field, source: str) -> Iterator[object]:
    networking = root["networking"]
    for key, use in (("podSubnet", Use.PODS), ("serviceSubnet", Use.SERVICES)):
        for fact in range_facts(use, networking[key], key, source, checked_by="kubeadm"):
            if isinstance(fact, StatedRange | InvalidRange):
                yield fact
