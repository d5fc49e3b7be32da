"""A variable is a typo for one of kubespray's, so the default stays in force.

Ansible accepts any name. With `kube_pod_subnet` for `kube_pods_subnet` the playbook succeeds, and
the cluster is built with a value other than the one written.

Correct the name, after checking that a running cluster can take the change. A variable that your
own playbooks or templates use is not reported. It is a note if the value is in force anyway.
"""

from collections.abc import Iterator
from functools import lru_cache

from auditor.api import Cluster, Edit, Finding, Label, Level, rule
from auditor.model.candidates import Candidates
from auditor_plugins.sources.kubespray.releases import history
from auditor_plugins.sources.kubespray.releases.release import Release
from auditor_plugins.sources.kubespray.review import Definition, Review, reviews
from auditor_plugins.sources.kubespray.variable_names import (
    is_about_network,
    is_in_use,
    variables_meant,
)

_MAX_OWN_VARIABLES = 500  # each is compared with the names of the release


@rule("kubespray-variable-misspelt", level=Level.ERROR, family="kubespray")
def check(cluster: Cluster) -> Iterator[Finding]:
    for review in reviews(cluster):
        release = review.release
        own = [
            name
            for name in review.definitions
            if not (release.knows(name) or name in history.all_names())
            and not name.startswith(("ansible_", "vault_"))
        ]
        offered = _offered(release)
        typos = {name: variables_meant(name, offered) for name in own[:_MAX_OWN_VARIABLES]}
        for name in sorted(review.unused([name for name, meant in typos.items() if meant])):
            for definition in review.definitions[name]:
                yield _finding(review, definition, typos[name])


@lru_cache(maxsize=8)
def _offered(release: Release) -> Candidates[str]:
    """Most names without a default are the roles' own, and not for users to set."""
    read = filter(is_about_network, release.read - release.refused)
    return Candidates([*release.declared, *read])


def _finding(review: Review, definition: Definition, meant: list[str]) -> Finding:
    real = definition.variables[meant[0]]
    is_in_force = real.known and real.value == definition.field.value
    level = Level.ERROR if is_about_network(real.name) else Level.WARNING
    if is_in_force or not is_in_use(real.name, definition.variables):
        level = Level.NOTE
    names = " or ".join(f"`{name}`" for name in meant)
    is_fixable = len(meant) == 1 and not real.stated
    return Finding(
        f"`{definition.name}` has no effect: kubespray reads {names}",
        at=Label(definition.written.key, f"not a variable of {review.installer}"),
        related=[Label(real.field, "this value is used")] if real.stated else [],
        help=f"move the value to {names}" if real.stated else f"rename it to {names}",
        level=level,
        fix=Edit(definition.written.key, real.name) if is_fixable else None,
    )
