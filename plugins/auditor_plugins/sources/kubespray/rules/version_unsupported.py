"""This kubespray release cannot install the version that the inventory asks for.

Each release has checksums for about three minor versions of Kubernetes, and for some of
containerd, Calico, etcd and whatever else it downloads. Cilium has a minimum. Up to 2.27 most
versions are written with a leading `v`, and from 2.28 none is.
An inventory copied from the sample of an older release keeps its `kube_version`, and the playbook
stops on it after an upgrade of kubespray.

Choose a version that the release lists, or delete the line to follow its default. Kubernetes can
only be upgraded one minor version at a time, so it is a warning if `kube_version` lies two or more
ahead of every saved Node.
"""

from collections.abc import Iterator

from auditor.api import (
    Assumes,
    Cluster,
    Edit,
    Finding,
    Label,
    Level,
    Strength,
    Version,
    rule,
    settings,
)
from auditor_plugins.sources.kubespray import components
from auditor_plugins.sources.kubespray.review import Definition, Review, reviews


@rule("kubespray-version-unsupported", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        # A guess at the release starts from `kube_version`, so it cannot contradict it.
        knows_release = review.possible_releases and not review.inventory.choice.assumed
        for definition in review.known(*components.PINS):
            name, text = definition.name, definition.field.text
            if name == components.KUBERNETES and not components.THREE_NUMBERS.fullmatch(text):
                yield _incomplete(definition)
            elif knows_release and (refused := list(_refused(review, definition))):
                yield from refused
            elif name == components.KUBERNETES and not review.inventory.progress.sets_kubernetes:
                yield from _too_far(cluster, definition)


def _too_far(cluster: Cluster, definition: Definition) -> Iterator[Finding]:
    """Kubelets may lag behind the control plane, so the newest one counts."""
    claims = cluster.claims(settings.KUBERNETES_VERSION)
    seen = [claim for claim in claims if claim.strength is Strength.OBSERVED]
    wanted = Version.parse(definition.field.text)
    if not (seen and wanted) or any(claim.strength is Strength.FORCED for claim in claims):
        return
    newest = max(seen, key=lambda claim: claim.value.minor)
    if wanted.minor - newest.value.minor > 1:
        following = f"{newest.value.major}.{newest.value.minor + 1}"
        yield Finding(
            f"kubeadm will refuse to go from Kubernetes {newest.value} to {wanted}: "
            f"it skips {following}",
            at=Label(definition.written, "more than one minor release ahead"),
            related=[Label(newest.at, "the newest node")],
            help=f"upgrade to {following} first; `upgrade` plans the steps",
            unless=[Assumes("the saved Nodes show what the control plane runs now")],
        )


def _incomplete(definition: Definition) -> Finding:
    return Finding(
        "kubespray cannot download Kubernetes: `kube_version` is not a version of three numbers",
        at=Label(definition.written, "needs a major, a minor and a patch number"),
        help="name one patch release",
    )


def _refused(review: Review, definition: Definition) -> Iterator[Finding]:
    name, text, inventory = definition.name, definition.field.text, review.inventory
    planned = inventory.progress.refused.get(name)
    refusal = planned or components.refusal(
        name, text, review.release, definition.variables, is_tag=inventory.choice.is_tag
    )
    if refusal:
        is_safe = refusal.only_spelling and definition.is_literal
        is_far = name == components.KUBERNETES and not (planned or refusal.only_spelling)
        loses_v = text.startswith("v") and refusal.right[0] != "v" and not refusal.only_spelling
        remarks = ", without the leading `v`" * loses_v + "; `upgrade` plans the steps" * is_far
        yield Finding(
            f"{review.installer} {refusal.problem}",
            at=Label(definition.written, refusal.label),
            help=f"write `{refusal.right}`{remarks}",
            fix=Edit(definition.written, refusal.right) if is_safe else None,
        )
