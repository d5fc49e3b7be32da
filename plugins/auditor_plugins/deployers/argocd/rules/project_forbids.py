"""An Argo CD Application uses a repository or a destination that its AppProject does not permit.

Argo CD shows an `InvalidSpecError`, and syncs nothing. In `sourceRepos`, a `*` within an address
does not match a slash, and `**` does.

Add the repository to the project's `sourceRepos`, or the namespace to its `destinations`.

It is a warning, since a global project or a repository that is scoped to the project may permit
more. It is not reported if the input shows either. Of a destination, only the namespace is judged.
It is a note if the project's file may be left over: nothing applies it, it lies apart from the
Application, and most projects in use have no file.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from auditor.api import Cluster, Field, Finding, Found, Label, Level, Resource, Unseen, rule
from auditor.findings.wording import listing
from auditor.model.cluster import grouped
from auditor_plugins.deployers.argocd.model import Application, as_written
from auditor_plugins.deployers.argocd.projects import is_in_force, project_of
from auditor_plugins.deployers.argocd.settings import setting


@rule("argocd-project-forbids", level=Level.ERROR, family="gitops")
def check(cluster: Cluster) -> Iterator[Finding]:
    # One more entry in the project cures all that use the same repository or namespace.
    for alike in grouped(_refusals(cluster), lambda r: (r.project, r.key, r.at.text)).values():
        first, *others = alike
        project, key = first.project, first.key
        owners = listing(each.application.owner for each in alike)
        is_live = any(is_in_force(cluster, project, each.application) for each in alike)
        yield Finding(
            f"Argo CD cannot sync {owners}: {project} does not permit this {first.what}",
            at=Label(first.at, "not permitted"),
            related=[
                Label(project.spec[key].key, "what the project permits"),
                *(Label(each.at, "likewise") for each in others),
            ],
            help=f"add it to the project's `{key}`",
            unless=[Unseen("widens the project", expected=is_live)],
        )


class _Refusal(NamedTuple):
    application: Application
    project: Resource
    at: Field
    what: str
    key: str


def _refusals(cluster: Cluster) -> Iterator[_Refusal]:
    applications = as_written(cluster)
    if not applications or setting(cluster, "globalProjects"):
        return
    secrets = cluster.of_kind("Secret")
    if any(item.root[key]["project"] for item in secrets for key in ("data", "stringData")):
        return
    # One that was saved from a cluster may be older than the project.
    for application in (each for each in applications if not each.owner.observed):
        verdict = project_of(cluster, application)
        if isinstance(verdict, Found) and len(verdict.value) == 1:
            project = verdict.value[0]
            yield from (_Refusal(application, project, *r) for r in _refused(application, project))


def _refused(application: Application, project: Resource) -> Iterator[tuple[Field, str, str]]:
    repositories = list(project.spec["sourceRepos"])
    for url in (source["repoURL"] for source in application.sources):
        if _are_plain(url, repositories) and not any(_fits(url, each) for each in repositories):
            yield url, "repository", "sourceRepos"
    namespace = application.spec["destination"]["namespace"]
    patterns = [entry["namespace"] for entry in project.spec["destinations"]]
    if _are_plain(namespace, patterns) and not any(
        fnmatchcase(namespace.text, pattern.text) for pattern in patterns
    ):
        yield namespace, "namespace", "destinations"


def _are_plain(value: Field, patterns: list[Field]) -> bool:
    """No variable, no `!` and no list of choices."""
    is_open = (each.unresolved or re.search(r"[!{\[]", each.text) for each in (value, *patterns))
    return bool(value.text and patterns) and not any(is_open)


def _fits(url: Field, pattern: Field) -> bool:
    wildcards = {"**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*|\*|\?)", re.sub(r"\*{3,}", "**", _normal(pattern.text)))
    if pattern.text == "*" or len(parts) > 13:  # more wildcards could take very long to match
        return True
    expression = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return re.fullmatch(expression, _normal(url.text)) is not None


def _normal(url: str) -> str:
    url = url.strip().lower().removesuffix(".git")
    if "://" not in url and "@" in url:
        return url.replace(":", "/", 1)
    return url.removeprefix("ssh://")
