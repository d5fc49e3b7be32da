"""A variable is written in the form that another kubespray release takes.

It keeps its name, so nothing calls it unknown. From 2.27 `kubeadm_patches` is a list of patches:
the playbook stops on the mapping of older samples, even with `enabled: false`. From 2.27
`kubelet_custom_flags` must be a list too, or the kubelet gets the text letter by letter.

Write the value in the form that the finding names.
"""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.model.versions import Behaviour
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.review import reviews


class WrongType(Struct, frozen=True):
    name: str
    matches: Callable[[Any], object]
    applies: Behaviour
    problem: str
    help: str
    runtime: str = ""  # the only one with which it is read


_WRONG_TYPES = (
    WrongType(
        "containerd_insecure_registries",
        lambda value: isinstance(value, list) and value,
        versions.INSECURE_REGISTRIES_MAPPED,
        "stops on `containerd_insecure_registries`: it is a list, and must be a mapping",
        "map each registry's name to its URL",
        runtime="containerd",
    ),
    WrongType(
        "crio_registries",
        lambda value: isinstance(value, list) and any(isinstance(each, str) for each in value),
        versions.CRIO_REGISTRIES_DESCRIBED,
        "stops on `crio_registries`: its items are names, and must be mappings",
        "give each its `prefix` and `location`, and `unqualified: true`",
        runtime="crio",
    ),
    WrongType(
        "kubeadm_patches",
        lambda value: isinstance(value, dict) and value,
        versions.KUBEADM_PATCHES_INLINE,
        "stops on `kubeadm_patches`: it is a mapping, and must be a list",
        "delete it if it is not enabled; else list each patch with its `target` and `patch`",
    ),
    WrongType(
        "kubelet_custom_flags",
        lambda value: isinstance(value, str) and value,
        versions.KUBELET_FLAGS_ARE_LIST,
        "passes `kubelet_custom_flags` to the kubelet letter by letter: it must be a list",
        "write one flag in each item of a list",
    ),
    WrongType(
        "kube_apiserver_enable_admission_plugins",
        lambda value: isinstance(value, list) and value and "," in str(value[0]),
        versions.ADMISSION_PLUGINS_ASSERTED,
        "stops on `kube_apiserver_enable_admission_plugins`: its first item has commas",
        "write one plugin in each item",
    ),
)


@rule("kubespray-variable-wrong-type", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        for wrong in _WRONG_TYPES:
            for definition in review.definitions.get(wrong.name, ()):
                is_read = wrong.runtime in ("", definition.variables["container_manager"].value)
                if is_read and wrong.matches(definition.field.value):
                    finding = Finding(
                        f"{review.installer} {wrong.problem}",
                        at=Label(definition.written.key, "the form of an older release"),
                        help=wrong.help,
                    )
                    yield from review.at_release(finding, wrong.applies)
