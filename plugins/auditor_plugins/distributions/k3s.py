"""`config.yaml` of k3s and RKE2, whose keys are the server's flags."""

from collections.abc import Iterator

from auditor.api import Field, settings
from auditor.model.addressing import Use
from auditor.network.addressing.flags import Flags, flag_values
from auditor.network.addressing.reading import range_facts

_COMPONENTS = (
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
    "kubelet",
)


def facts(root: Field, source: str) -> Iterator[object]:
    yield from range_facts(Use.PODS, root["cluster-cidr"], "cluster-cidr", source)
    yield from range_facts(Use.SERVICES, root["service-cidr"], "service-cidr", source)
    if (switch := root["disable-kube-proxy"]).text == "true":
        yield settings.PROXY_MODE.claim("none", switch, "disable-kube-proxy")
    name = "service-node-port-range"
    yield from Flags("kube-apiserver", {name: root[name]}, source).facts()
    for component in _COMPONENTS:
        yield from Flags(component, flag_values(root[f"{component}-arg"]), source).facts()
