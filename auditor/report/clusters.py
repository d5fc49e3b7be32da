"""What `clusters` prints: the grouping and every gap, or a config file to start from."""

import json
from collections.abc import Iterator

from auditor.documents.workspace import STDIN, is_within, parent
from auditor.findings.coverage import Ending
from auditor.findings.report import ClusterSummary, Report
from auditor.findings.wording import some
from auditor.model.cluster import grouped
from auditor.report.terminal import Paint, counted, printable
from auditor.report.text import not_checked


def render(report: Report, color: bool) -> str:
    paint = Paint(color)
    blocks = [list(_cluster(cluster, report, paint)) for cluster in report.clusters]
    gaps = list(not_checked(report.omissions, report, paint, in_full=True))
    blocks.append(gaps or ["Nothing was left unchecked."])
    blocks.append(list(_excluded(report, paint)))
    return "\n\n".join(map("\n".join, filter(None, blocks))) + "\n"


def _excluded(report: Report, paint: Paint) -> Iterator[str]:
    entries = [entry for entry in report.coverage.files if entry.ending is Ending.EXCLUDED]
    if entries:
        yield paint("Excluded:", "strong")
    for reason, alike in grouped(entries, lambda entry: entry.reason).items():
        yield printable(f"  because {reason}: {some([report.display_path(e.path) for e in alike])}")


def _cluster(cluster: ClusterSummary, report: Report, paint: Paint) -> Iterator[str]:
    title = printable(f"{'Unused' if cluster.unused else 'Cluster'} {cluster.name}")
    yield f"{paint(title, 'strong')} ({printable(cluster.unused or cluster.basis)})"
    sizes = f"{counted(cluster.objects, 'object')}, {counted(cluster.nodes, 'node')}"
    yield printable("; ".join([f"  {sizes}", *map(str, cluster.versions)]))
    column = max(len(unit.kind) for unit in cluster.units) if cluster.units else 0
    for unit in cluster.units:
        path = report.display_path(unit.path)
        if unit.deployed:
            name = f"{unit.variant}, from {path}"
        else:
            name = f"{path} ({unit.variant})" if unit.variant else path
        objects = f": {counted(unit.objects, 'object')}" if unit.objects else ""
        yield printable(f"  {unit.kind:<{column}}  {name}{objects}")


def starter_config(report: Report) -> str:
    """The grouping as found, for the user to correct. Units that stand alone need no entry."""
    lines = ["exclude = []", "accept-gaps = []  # `cluster-auditor clusters` shows the names"]
    for cluster in report.clusters:
        if cluster.alone or cluster.unused:
            continue
        others = {p for other in report.clusters for p in other.entries} - set(cluster.entries)
        paths = sorted({_widest(path, others) for path in cluster.entries if path != STDIN})
        lines += ["", f"[clusters.{_toml(cluster.name)}]", "paths = ["]
        lines += [f"    {_toml(path)}," for path in paths]
        lines.append("]")
        for used in cluster.versions:
            # Pinning what the input states would hide its next change.
            if used.assumed:
                lines.append(f"# {used.product.lower()}-version = {_toml(used.version)}")
        lines.append("# complete = true  # if nothing runs there that these paths leave out")
    return "\n".join(lines) + "\n"


def _widest(path: str, others: set[str]) -> str:
    """The highest folder above a path that holds nothing of another cluster's."""
    while path != "." and not any(is_within(other, parent(path)) for other in others):
        path = parent(path)
    return path


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
