"""Decides the level of every finding. docs/levels-and-gaps.md has this as a table."""

from msgspec.structs import replace

from auditor.findings.finding import Finding, Level, NotChecked
from auditor.findings.rule import Rule
from auditor.model.cluster import Cluster
from auditor.model.doubts import Apart, Assumes, AtVersion, Doubt, Unseen, WithValues
from auditor.model.gaps import Gap
from auditor.model.relation import Relation, conditional, may_exclude, relation
from auditor.model.resources import object_id


def graded(rule: Rule, finding: Finding, cluster: Cluster) -> Finding | NotChecked:
    """It comes back with its level, and with only the doubts that the cluster leaves open."""
    level, standing = finding.level or rule.level, []
    for doubt in dict.fromkeys([*finding.unless, *_branches(finding, cluster)]):
        if isinstance(limit := ceiling(doubt, cluster), Gap):
            at = finding.at.field
            subject = object_id(at.document.root) or limit.subject
            return NotChecked(subject, f"whether {finding.message}", limit, at, finding.breaks)
        if limit < Level.ERROR:
            level = min(level, limit)
            standing.append(doubt)
    # An edit that is right at one version may be wrong at the one that runs.
    fix = None if any(isinstance(doubt, AtVersion) for doubt in standing) else finding.fix
    return replace(finding, level=level, unless=standing, fix=fix)


def _branches(finding: Finding, cluster: Cluster) -> list[Apart]:
    """Whatever the rule, no conflict is certain between objects that may exclude each other."""
    objects = conditional(cluster)
    labels = (finding.at, *finding.related) if objects else ()
    named = [found for label in labels if (found := objects.get(id(label.field.document.data)))]
    return [Apart(named[0], other) for other in named[1:] if may_exclude(named[0], other)][:1]


def ceiling(doubt: Doubt, cluster: Cluster) -> Level | Gap:
    """The highest level that a doubt allows, or the gap that keeps it from being decided."""
    match doubt:
        case Unseen(_, kind, namespace, name):
            if kind and (gap := cluster.gap_for(kind, namespace, name)):
                return gap
            if cluster.complete:
                return Level.ERROR
            return Level.WARNING if doubt.expected else Level.NOTE
        case Assumes(_, of_nodes):
            return Level.NOTE if of_nodes and cluster.example else Level.WARNING
        case WithValues(_, partial):
            return Level.NOTE if partial else Level.WARNING
        case AtVersion():
            return Level.NOTE
        case Apart(one, other):
            return Level.NOTE if relation(cluster, one, other) is Relation.APART else Level.ERROR


def reported_level(
    rule: Rule, forced: Level | None, finding: Finding, *, unused: bool = False
) -> Level:
    """The config file may force a rule's level, but what nothing deploys breaks nothing."""
    return Level.NOTE if unused else forced or finding.level or rule.level


def may_be_doubted(finding: Finding, cluster: Cluster) -> bool:
    """In a complete cluster, a graded finding has lost its doubts about what is absent."""
    return bool(finding.unless) or cluster.complete


def is_left_to_installer(finding: Finding) -> bool:
    return any(isinstance(doubt, Unseen) and doubt.left_to_installer for doubt in finding.unless)


def assumption_of(finding: Finding) -> str:
    return ", and ".join(filter(None, map(str, finding.unless)))


def flags_of(finding: Finding) -> str:
    """Those with which `check` shows it, if the input's own values do not."""
    return next((doubt.flags for doubt in finding.unless if isinstance(doubt, WithValues)), "")
