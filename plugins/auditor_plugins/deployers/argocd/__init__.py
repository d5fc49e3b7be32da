"""Argo CD: Applications and ApplicationSets, followed to what they deploy."""

from collections.abc import Iterator
from functools import partial

from auditor.api import Cluster, Gap, LoadContext, Unit, hookimpl
from auditor.findings.rule import InfrastructureRules
from auditor.sources.references import content_key
from auditor.sources.units import given
from auditor_plugins.deployers.argocd.model import GROUP, Application
from auditor_plugins.deployers.argocd.syncing import ANNOTATIONS, applier


@hookimpl
def cluster_auditor_rules() -> list[InfrastructureRules]:
    return [InfrastructureRules(f"{__name__}.rules")]


@hookimpl
def cluster_auditor_interpret() -> Iterator[object]:
    yield ANNOTATIONS


@hookimpl
def cluster_auditor_follow(cluster: Cluster, context: LoadContext) -> Iterator[Unit]:
    written = cluster.of_kind("Application", GROUP)
    applications = [Application(resource, resource.name, resource.spec) for resource in written]
    sets = cluster.of_kind("ApplicationSet", GROUP)
    if not (applications or sets):
        return
    from auditor.sources.repositories import OwnRepository
    from auditor_plugins.deployers.argocd.application_sets import generate, repository_uses
    from auditor_plugins.deployers.argocd.applications import load_application
    from auditor_plugins.deployers.argocd.tracking import Tracker
    from auditor_plugins.deployers.argocd.variants import by_values_file

    uses = [use for application in applications for use in application.repository_uses()]
    uses += [use for resource in sets for use in repository_uses(resource)]
    own = OwnRepository(context.workspace, uses)
    for resource in sets:
        made = list(generate(resource, own, context.workspace))
        applications += [item for item in made if isinstance(item, Application)]
        if gaps := [item for item in made if isinstance(item, Gap)]:
            yield Unit("ApplicationSet", resource.source, given(gaps), variant=resource.name)
    # Generated Applications name paths that the templates alone did not show.
    uses += [use for application in applications for use in application.repository_uses()]
    own = OwnRepository(context.workspace, uses)
    variants = (v for item in applications for v in by_values_file(item, own, context.workspace))
    tracker = Tracker(cluster)
    for application in variants:
        tracking = tracker.of(application)
        named = list(application.repository_uses())
        held = [own.holds(url) for url, _ in named]
        yield Unit(
            "Application",
            application.owner.source,
            partial(load_application, application, own, tracking),
            variant=application.name,
            revision=content_key([application.subject, application.spec, held, tracking]),
            destination=application.destination,
            applier=applier(application),
            takes=tuple(own.path(path) for url, path in named if path and own.holds(url)),
        )
