"""A plugin as it was written against the first release."""

from auditor import network
from auditor.api import (
    Edit,
    Finding,
    FolderReference,
    Format,
    Found,
    Label,
    Level,
    Node,
    OldLabel,
    Operator,
    Source,
    Unit,
    change_rule,
    hookimpl,
    parse,
    per_cluster,
    rule,
    settings,
)


def discover(tree):
    def load(context):
        (document,) = parse(context.workspace.read("racks.acme"))
        for name, rack in document.root["machines"].items():
            yield Node(name, rack.key, {"rack": rack.text}, rack)
        yield settings.CLUSTER_DOMAIN.claim("acme.local", document.root["domain"], "domain")
        yield from context.load(FolderReference("deployed"))

    tree.take(path for path in tree.files if path.startswith("deployed/"))
    return [Unit("acme", "racks.acme", load)]


@per_cluster
def served(cluster):
    return [
        (service, selection.value[0])
        for service, selection in network.selections(cluster).items()
        if isinstance(selection, Found)
    ]


@rule("acme/survey", level=Level.WARNING, family="acme")
def survey(cluster):
    """Says what it sees."""
    for service, workload in served(cluster):
        (path,) = (path for path in network.port_paths(cluster) if path.service is service)
        port = network.pod_port(workload, path.target.declared.number, "TCP")
        seen = [
            service.resource.id,
            type(path.target).__name__,
            type(network.may_reach(cluster, workload, workload, port)).__name__,
            *(node.name for node in cluster.nodes if not network.barrier(workload, node)),
            cluster.setting(settings.CLUSTER_DOMAIN).value,
        ]
        number = next(iter(service.spec["ports"]))["port"]
        yield Finding(" ".join(seen), at=Label(number), fix=Edit(number, "8080"))


@change_rule("acme/removed", level=Level.NOTE, family="acme")
def removed(old, new):
    """Says what is gone."""
    for resource in network.object_changes(old, new).removed:
        yield Finding(resource.id, at=OldLabel(resource.at))


def render(report, color):
    return "".join(
        f"{report.display_path(result.at.location.path)}:{result.at.location.line} {result.level} "
        f"{result.rule.id} {result.message} {result.fix and result.fix.text}\n"
        for result in report.results
    )


@hookimpl
def cluster_auditor_sources():
    return [Source("acme", discover)]


@hookimpl
def cluster_auditor_rules():
    return [survey, removed]


@hookimpl
def cluster_auditor_formats():
    return [Format("acme", render)]


@hookimpl
def cluster_auditor_operators():
    return [Operator("acme.example", "Queue", labels=("queue={name}",))]
