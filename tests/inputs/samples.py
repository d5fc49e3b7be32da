"""The samples as bytes, and one way to put any files through every rule, hop and format."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from auditor import report as formats
from auditor.engine.audit import Audit
from auditor.engine.comparing.diff import diff
from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from auditor.engine.project.selection import Selection
from auditor.engine.tracing.questions import OUTSIDE, direct, ports_of, to_service
from auditor.engine.tracing.steps import Tracer
from auditor.findings.breaks import Journey
from auditor.findings.report import Report
from auditor.model.cluster import Cluster
from tests.remembering import fresh_registry

SAMPLES = Path(__file__).parent.parent.parent / "samples"
RULES = sorted(path.parent.name for path in SAMPLES.glob("*/broken"))
CHANGE_RULES = [rule for rule in RULES if (SAMPLES / rule / "before").is_dir()]
CHECK_RULES = [rule for rule in RULES if rule not in CHANGE_RULES]

Files = dict[str, bytes]


def files_in(folder: Path) -> Files:
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def sample(name: str) -> Files:
    return files_in(SAMPLES / name if name == "showcase" else SAMPLES / name / "broken")


def lay_out(files: Files, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def audited(folder: Path, *, traced: bool = False) -> Report:
    """Raises `UsageError`. If `traced`, a crash in any hop is raised too."""
    registry, request = fresh_registry(), Request([folder], root=folder)
    project = open_project(request, registry)
    rules = Selection(registry, project.config.levels, (), ())
    audit = Audit(project, rules, request, registry)
    for assembled in assembled_clusters(project, request, registry):
        audit.add(assembled)
        if traced:
            tracer = Tracer(assembled.cluster, [])
            for itinerary in _itineraries(assembled.cluster):
                tracer.follow(itinerary)
    audit.review_ignores()
    return audit.report()


def compared(old: Path, new: Path) -> Report:
    return diff(str(old), str(new), Request([Path()]), fresh_registry())


def rendered(report: Report) -> list[str]:
    return [form.render(report, False) for form in fresh_registry(formats).formats.values()]


def _itineraries(cluster: Cluster) -> Iterator:
    for service in cluster.services[:3]:
        ports = ports_of(service)[:2]
        yield from to_service(cluster, service, ports, OUTSIDE)
        for client in (*cluster.workloads[:2], *cluster.nodes[:1]):
            yield from (direct(Journey(service, port, client)) for port in ports)
