"""The components whose version an inventory may pin, and which pins a release takes."""

import re
from collections.abc import Sequence

from msgspec import Struct

from auditor.api import Version
from auditor.sources.ansible.variables import Variables
from auditor_plugins.sources.kubespray import versions
from auditor_plugins.sources.kubespray.releases import table
from auditor_plugins.sources.kubespray.releases.release import Release
from auditor_plugins.sources.kubespray.variable_names import is_in_use, runs_assertions

KUBERNETES = "kube_version"
THREE_NUMBERS = re.compile(r"v?\d+\.\d+\.\d+([-+].*)?")
# Values of `cilium_kube_proxy_replacement` that Cilium has dropped, with what replaces each.
OLD_REPLACEMENT_MODES = {"strict": "true", "partial": "false", "disabled": "false", "probe": ""}

# Installed only where a variable has one of these values.
_ONLY_WITH: dict[str, tuple[object, ...]] = {
    **dict.fromkeys(("containerd", "runc", "nerdctl"), ("container_manager", "containerd")),
    "crictl": ("container_manager", "containerd", "crio"),
    "multus": ("kube_network_plugin_multus", True),
    "crio": ("container_manager", "crio"),
    "cri_dockerd": ("container_manager", "docker"),
    "etcd": ("etcd_deployment_type", "host"),
    **{
        name: (f"{name}_enabled", True)
        for name in (
            *("helm", "argocd", "crun", "youki", "kata_containers", "gateway_api"),
            *("local_path_provisioner", "local_volume_provisioner"),
            *("node_feature_discovery", "scheduler_plugins"),
        )
    },
}
_OTHERS = (
    *("kube", "cni", "coredns", "calico", "cilium", "cilium_cli", "flannel", "flannel_cni"),
    *("kube_ovn", "kube_router", "metallb", "ingress_nginx", "cert_manager", "metrics_server"),
    *("calico_ctl", "calico_typha", "calico_apiserver"),
)
# One release stops on a leading `v` in these, whether or not it installs them.
_ASSERTED = (
    *("argocd", "aws_ebs_csi_plugin", "azure_csi_plugin", "calico"),
    *("calico_apiserver", "calico_ctl", "calico_typha", "cert_manager"),
    *("cilium", "cilium_cli", "cinder_csi_plugin", "cni"),
    *("dnsautoscaler", "etcd", "flannel", "flannel_cni"),
    *("gateway_api", "gcp_pd_csi_plugin", "helm", "kube"),
    *("kube_ovn", "kube_router", "kube_vip", "local_path_provisioner"),
    *("local_volume_provisioner", "metallb", "metrics_server", "multus"),
    *("netcheck", "pod_infra", "runc", "skopeo", "yq"),
)
PINS = tuple(f"{name}_version" for name in dict.fromkeys((*_OTHERS, *_ONLY_WITH, *_ASSERTED)))
_MINIMA = {KUBERNETES: "kube_version_min_required", "cilium_version": "cilium_min_version_required"}
_ALWAYS_ALIKE = (*_MINIMA, "calico_version", "coredns_version", "etcd_version", "crictl_version")
# How the names of a component's checksums begin, where not with its own.
_CHECKSUM_STEMS = {"kube": "kubelet", "cilium_cli": "ciliumcli"}


class Refusal(Struct, frozen=True):
    """`right` is the nearest version that the release takes, as it must be written."""

    problem: str
    label: str
    right: str
    only_spelling: bool = False


def is_installed(name: str, variables: Variables) -> bool:
    component = name.removesuffix("_version")
    if component in _ONLY_WITH:
        switch, *values = _ONLY_WITH[component]
        return variables[str(switch)].value in values
    return component in _OTHERS and is_in_use(name, variables)


def downloadable(name: str, release: Release) -> list[Version]:
    """Oldest first. Empty if the component comes as an image, which needs no checksum."""
    listed = release.kubernetes if name == KUBERNETES else release.checksums.get(name, ())
    return sorted(filter(None, map(Version.parse, listed)), key=table.order)


def spelt(name: str, version: object, release: Release, variables: Variables) -> str:
    # A checkout from between two releases shows its convention in its own defaults.
    usual = variables[_MINIMA[KUBERNETES]].field.text
    has_v = usual.startswith("v") if usual else release.has(versions.VERSIONS_START_WITH_V)
    if has_v and name not in _ALWAYS_ALIKE:
        # Some components, such as containerd, never had it.
        default = str(release.defaults.get(name))
        has_v = (default if Version.parse(default) else str(version)).startswith("v")
    return "v" * has_v + str(version).removeprefix("v")


def refusal(
    name: str, text: str, release: Release, variables: Variables, *, is_tag: bool
) -> Refusal | None:
    """Why the playbook stops on a pin. Unless it `is_tag`, a release may have gained patches."""
    version = Version.parse(text)
    if not (version and THREE_NUMBERS.fullmatch(text) and release.knows(name)):
        return None
    if not is_installed(name, variables):
        is_asserted = release.has(versions.LEADING_V_ASSERTED)
        is_judged = is_asserted and name.removesuffix("_version") in _ASSERTED
        return _misspelt(name, text, release, variables) if is_judged else None
    listed = [] if _has_own_checksums(name, variables) else downloadable(name, release)
    least = _minimum(name, variables)
    if least and not version.reaches(least):
        offered = listed or [each for each in _once_default(name) if each.reaches(least)]
        right = spelt(name, _nearest(version, offered or [least]), release, variables)
        problem = f"refuses `{name}: {text}`: it needs at least {least}"
        return Refusal(problem, f"older than {least}", right)
    if listed and version not in listed:
        nearest = _nearest(version, listed)
        if is_tag or nearest.series != version.series or not version.reaches(nearest):
            label = f"it installs {listed[0]} to {listed[-1]}"
            right = spelt(name, nearest, release, variables)
            return Refusal(f"has no checksums for `{name}: {text}`", label, right)
    return _misspelt(name, text, release, variables)


def _misspelt(name: str, text: str, release: Release, variables: Variables) -> Refusal | None:
    right = spelt(name, text, release, variables)
    if right == text:
        return None
    form = "with" if right.startswith("v") else "without"
    problem = f"cannot install `{name}: {text}`: it takes versions {form} a leading `v`"
    return Refusal(problem, "the `v` was dropped in 2.28", right, only_spelling=True)


def _minimum(name: str, variables: Variables) -> Version | None:
    if name not in _MINIMA or not runs_assertions(variables):
        return None
    return Version.parse(variables[_MINIMA[name]].field.text)


def _has_own_checksums(name: str, variables: Variables) -> bool:
    component = name.removesuffix("_version")
    stem = _CHECKSUM_STEMS.get(component, component)
    return any(
        key == "downloads" or (key.startswith(stem) and "checksum" in key)
        for layer in variables.layers
        for key in layer.variables
    )


def _once_default(name: str) -> list[Version]:
    found = (Version.parse(str(release.defaults.get(name))) for release in table.releases())
    return sorted(filter(None, found), key=table.order)


def _nearest(version: Version, offered: Sequence[Version]) -> Version:
    """The last patch of its own series, else of the next one."""
    start = Version(version.major, version.minor, 0)
    series = next((each for each in offered if each.reaches(start)), offered[-1]).series
    return [each for each in offered if each.series == series][-1]
