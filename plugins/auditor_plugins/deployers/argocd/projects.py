"""Finds the AppProject of an Application."""

from auditor.api import Cluster, Found, Resource, Unknown
from auditor.model.cluster import per_cluster
from auditor.model.lookup import Miss, Named, gaps, resolve
from auditor.model.relation import applied_together
from auditor_plugins.deployers.argocd.model import GROUP, Application, as_written, is_deployed


def project_of(
    cluster: Cluster, application: Application
) -> Found[list[Resource]] | Miss | Unknown:
    """It is in Argo CD's namespace, which need not be that of the Application."""
    owner, name = application.owner, application.spec["project"]
    projects = cluster.of_kind("AppProject", GROUP) if is_deployed(cluster, owner) else []
    beside = [project for project in projects if applied_together(owner, project)]
    wanted = Named(
        "AppProject", name, None, (GROUP,), lambda _: False, signs=beside, written_out=True
    )
    verdict = resolve(cluster, owner, wanted)
    # Argo CD's own charts make projects from these values.
    for key in ("projects", "additionalProjects") if isinstance(verdict, Miss) else ():
        if gap := gaps.mentioning(cluster, key, owner.namespace):
            return Unknown(gap)
    return verdict


def is_in_force(cluster: Cluster, project: Resource, application: Application) -> bool:
    """Projects are often applied by hand, so a loose file counts if such files are kept up."""
    is_applied = project.observed or is_deployed(cluster, project)
    return is_applied or applied_together(project, application.owner) or _has_most(cluster)


@per_cluster
def _has_most(cluster: Cluster) -> bool:
    """Whether the input defines at least half of the projects that are in use."""
    names = (application.spec["project"] for application in as_written(cluster))
    used = {name.text for name in names if not name.unresolved} - {"", "default"}
    defined = used & {project.name for project in cluster.of_kind("AppProject", GROUP)}
    return 2 * len(defined) >= len(used)
