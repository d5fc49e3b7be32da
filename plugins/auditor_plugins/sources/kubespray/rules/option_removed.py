"""The inventory gives Kubernetes a feature gate, flag or plugin that its version no longer has.

kubespray passes these on unchecked, and Kubernetes' programs exit on a name that they do not know.
A feature gate goes a few releases after its feature has become stable; until then it is locked, and
only its default is taken. An upgrade stops at the first node, with that program down.

Delete it, and apply that with the present version first: kubeadm upgrades from the configuration
that the cluster has stored.
"""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from auditor.api import AtVersion, Cluster, Field, Finding, Label, Level, Strength, rule, settings
from auditor.model.settings import Claim
from auditor.model.versions import Version
from auditor.model.versions.options import refusals
from auditor.network.change.versions import configured
from auditor_plugins.sources.kubespray.review import Review, reviews


class Option(Struct, frozen=True):
    name: str
    value: str
    at: Field


def _listed(field: Field) -> Iterator[Option]:
    """A list or a text of `name` or `name=value`, which kubespray joins with commas."""
    for item in field if isinstance(field.value, list) else [field]:
        for name, value in re.findall(r"([\w-]+)(?:=(\w*))?", item.text):
            yield Option(name, value, item)


def _flags(field: Field) -> Iterator[Option]:
    for item in field if isinstance(field.value, list) else [field]:
        for name, value in re.findall(r"(?<!\S)--([\w-]+)(?:[= ](?!--)(\S*))?", item.text):
            yield Option(name, value, item)


def _keys(field: Field) -> Iterator[Option]:
    return (Option(key, value.text, value.key) for key, value in field.items())


class Passed(Struct, frozen=True):
    """A variable whose options, of one `kind` of `options.toml`, reach a `program`."""

    read: Callable[[Field], Iterator[Option]]
    kind: str
    program: str


_API, _MANAGER, _SCHEDULER = "kube-apiserver", "kube-controller-manager", "kube-scheduler"
_PASSED = {
    "kube_feature_gates": Passed(_listed, "gate", "Kubernetes"),
    "kube_apiserver_feature_gates": Passed(_listed, "gate", _API),
    "kube_controller_feature_gates": Passed(_listed, "gate", _MANAGER),
    "kube_scheduler_feature_gates": Passed(_listed, "gate", _SCHEDULER),
    "kube_proxy_feature_gates": Passed(_listed, "gate", "kube-proxy"),
    "kubelet_feature_gates": Passed(_listed, "gate", "kubelet"),
    "kubelet_config_extra_args": Passed(lambda it: _keys(it["featureGates"]), "gate", "kubelet"),
    "kubeadm_feature_gates": Passed(_listed, "kubeadm-gate", "kubeadm"),
    "kube_apiserver_enable_admission_plugins": Passed(_listed, "admission-plugin", _API),
    "kube_apiserver_disable_admission_plugins": Passed(_listed, "admission-plugin", _API),
    "cloud_provider": Passed(_listed, "cloud-provider", "kubelet"),
    "kube_kubeadm_apiserver_extra_args": Passed(_keys, _API, _API),
    "kube_kubeadm_controller_extra_args": Passed(_keys, _MANAGER, _MANAGER),
    "kube_kubeadm_scheduler_extra_args": Passed(_keys, _SCHEDULER, _SCHEDULER),
    "kubelet_custom_flags": Passed(_flags, "kubelet", "kubelet"),
    "kubelet_node_custom_flags": Passed(_flags, "kubelet", "kubelet"),
}
# Flags that hold options of their own.
_INNER = {
    "feature-gates": "gate",
    "enable-admission-plugins": "admission-plugin",
    "disable-admission-plugins": "admission-plugin",
}
_NOUNS = {
    "gate": "feature gate",
    "kubeadm-gate": "feature gate",
    "admission-plugin": "admission plugin",
    "cloud-provider": "built-in cloud provider",
}


@rule("kubespray-option-removed", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for version in configured(cluster, settings.KUBERNETES_VERSION)[:1]:
        for review in reviews(cluster):
            for kind, option, program in _options(review):
                yield from _refused(kind, option, program, version, review)


def _options(review: Review) -> Iterator[tuple[str, Option, str]]:
    for name, passed in _PASSED.items():
        accepted = review.release.choices.get(name)  # `kubespray-value-refused` has the others
        for definition in review.definitions.get(name, ()):
            if not review.inventory.may_read(name):
                continue
            for option in passed.read(definition.field):
                if accepted is None or option.name in accepted:
                    yield passed.kind, option, passed.program
                if passed.kind == passed.program and (kind := _INNER.get(option.name)):
                    inner = _listed(option.at.with_value(option.value))
                    yield from ((kind, each, passed.program) for each in inner)


def _refused(
    kind: str, option: Option, program: str, version: Claim[Version], review: Review
) -> Iterator[Finding]:
    name, is_flag = option.name, kind == program
    if is_flag:
        name = name.replace("_", "-")
    gone = refusals("removed", kind).get(name)
    if is_flag:
        gone = gone or refusals("removed", "logging").get(name)
    other = {"true": "false", "false": "true"}.get(option.value.lower())
    locked = refusals("locked", other).get(name) if other and kind == "gate" else None
    what = f"the flag `--{name}`" if is_flag else f"the {_NOUNS[kind]} `{name}`"
    if gone and gone.holds_in(version.value):
        since, problem, level = gone, f"no longer has {what}", Level.ERROR
    elif locked and locked.holds_in(version.value):
        since, problem, level = locked, f"takes {what} only as {other}", Level.WARNING
    else:
        return
    is_guess = version.strength is Strength.DEFAULT and review.inventory.choice.assumed
    is_provider = kind == "cloud-provider"
    yield Finding(
        f"{program} will not start: from {since.first} it {problem}",
        at=Label(option.at),
        help="move to the external provider first" if is_provider else "delete it",
        level=level,
        unless=[AtVersion(f"the cluster runs {since.releases}")] * is_guess,
    )
