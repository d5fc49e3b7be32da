"""The rows on generated input: what is run, its floor, and the limit that it must keep."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.inputs import (
    charts,
    crowds,
    excess,
    flux,
    overlays,
    plain,
    releases,
    snapshot,
    stale_nodes,
)
from benchmarks.speed.inputs.common import Edit, Fault, Files, Target
from benchmarks.speed.measuring import Bench, Command, Result, Row, WrongResultError, editing

REPOSITORY_RATIO, AGAIN_SECONDS = 2.5, 1.5
NARROWED = {"file": ("check", "its unit alone"), "diff": ("diff", "its unit alone, twice")}
VARIED_RENDERS = 11  # see docs/varied-values.md

_LINEAR = 12  # ten times the time, and room for noise
_EACH_FILE = "import json, os, yaml\nfor name in os.listdir():\n  file = open(name, 'rb')\n  "
_LOAD_YAML = "list(yaml.load_all(file, Loader=yaml.CSafeLoader))"
_PARSE_YAML = "for _ in yaml.parse(file, Loader=yaml.CSafeLoader): pass"
_CHECKOV = ("checkov", "--skip-download", "--quiet", "--soft-fail", "-o", "json", "-d", ".")


class Repository(NamedTuple):
    files: Callable[[], Files]
    faults: Sequence[Fault]
    target: Target


_REPOSITORIES = {
    "flux": Repository(flux.repository, flux.FAULTS, flux.TARGET),
    "overlays": Repository(overlays.repository, overlays.FAULTS, overlays.TARGET),
    "charts": Repository(charts.collection, charts.FAULTS, charts.TARGET),
    "releases": Repository(releases.repository, releases.FAULTS, releases.TARGET),
}


def narrowed(bench: Bench, folder: Path, unit: str, edit: Edit, command: str) -> Result:
    """`check` of the edited file, or `diff` of the edit, against a `check` of its unit alone."""
    with editing(folder, edit):
        alone = bench.audit(folder, "check", "--root", unit, unit).exiting(0, 1)
        run = bench.audit(folder, command, "HEAD" if command == "diff" else edit.path)
    return Result(run, alone.seconds * (2 if command == "diff" else 1))


def _narrowed(repository: Repository, command: str, faulty: bool, bench: Bench) -> Result:
    files, _, target = repository
    edit = target.breaking if faulty else target.harmless
    result = narrowed(bench, bench.repository(files), target.unit, edit, command)
    result.run.finding([Fault(target.rule, edit.path)] if faulty else [])
    return result


def _whole(name: str, bench: Bench) -> tuple[Path, Result]:
    folder = bench.repository(_REPOSITORIES[name].files)
    return folder, Result(bench.first_check(folder).finding(_REPOSITORIES[name].faults))


def _built(name: str, builds: Sequence[str], bench: Bench) -> Result:
    folder, result = _whole(name, bench)
    floor = bench.seconds(folder, (["kustomize", "build", build] for build in builds))
    # checkov does not follow Flux, so there it does other work.
    peers = bench.peer(folder, *_CHECKOV, "--framework=kustomize") if name == "overlays" else []
    return Result(result.run, floor, peers)


def _charts(bench: Bench) -> Result:
    folder, result = _whole("charts", bench)
    floor = sum(
        bench.seconds(folder, [["helm", "template", chart]]) * (1 + ci_files + VARIED_RENDERS)
        for chart, ci_files in charts.CHARTS.items()
    )
    return Result(result.run, floor, bench.peer(folder, *_CHECKOV, "--framework=helm"))


def _releases(bench: Bench) -> Result:
    _, result = _whole("releases", bench)
    folder = bench.write(releases.without_flux())
    renders = (["helm", "template", a, releases.CHART, "-f", f"{a}.yaml"] for a in releases.VALUES)
    peers = bench.peer(folder, "helmfile", "template", "--skip-deps")
    return Result(result.run, bench.seconds(folder, renders), peers)


def _again(repository: Repository, bench: Bench) -> Result:
    return Result(bench.second_check(bench.repository(repository.files)).finding(repository.faults))


def _edited(repository: Repository, bench: Bench) -> Result:
    folder = bench.repository(repository.files)
    bench.first_check(folder)
    with editing(folder, repository.target.harmless):
        run = bench.audit(folder, "check", cache=bench.cache_of(folder))
    return Result(run.finding(repository.faults))


def _reading(statement: str) -> list[Command]:
    return [[sys.executable, "-c", _EACH_FILE + statement]]


def _snapshot(files: Callable[[], Files], statement: str, bench: Bench) -> Result:
    folder = bench.write(files())
    (file,) = folder.iterdir()
    run = bench.audit(folder, "check", file.name).finding(snapshot.faults(file.name))
    if "Not checked" in run.output:
        raise WrongResultError("a part of the snapshot was not checked")
    return Result(run, bench.seconds(folder, _reading(statement)))


def _plain_faults(shape: plain.Shape, apps: int) -> list[Fault]:
    return [
        Fault("target-port-missing", path)
        for path, text in shape(apps)
        for _ in range(text.count("targetPort: http"))
    ]


def _plain(shape: plain.Shape, apps: int, bench: Bench) -> Result:
    folder = bench.write(shape(apps))
    run = bench.audit(folder, "check").finding(_plain_faults(shape, apps))
    is_compared = (shape, apps) == (plain.files, 400)
    peers = bench.peer(folder, *_CHECKOV, "--framework=kubernetes") if is_compared else []
    return Result(run, bench.seconds(folder, _reading(_LOAD_YAML)), peers)


def _fix(bench: Bench) -> Result:
    """808 typos in 2,001 objects. Eight are in a selector, and hide the two of their Service."""
    right = {
        path: text.replace("targetPort: http", "targetPort: web") for path, text in plain.files(400)
    }
    wrong = {}
    for n, (path, text) in enumerate(right.items()):
        text = text.replace("targetPort: web", "targetPort: wbe")
        text = text.replace("targetPort: metrics", "targetPort: metrcis")
        wrong[path] = text.replace("selector:\n    app:", "selector:\n    apps:", n % 50 == 1)
    folder = bench.write(iter(wrong.items()))
    floor = bench.audit(folder, "check").exiting(1).seconds
    run = bench.audit(folder, "check", "--fix").exiting(0, 1)
    if left := [path for path, text in right.items() if (folder / path).read_text() != text]:
        raise WrongResultError(f"{len(left)} files are not as they should be, such as {left[0]}")
    return Result(run.finding([]), floor)


def _growth(shape: plain.Shape, apps: int, bench: Bench) -> Result:
    small, large = (
        bench.audit(bench.write(shape(size)), "check").finding(_plain_faults(shape, size))
        for size in (apps, 10 * apps)
    )
    return Result(large, small.seconds)


def _crowd(shape: plain.Shape, bench: Bench) -> Result:
    """These are faulty throughout, so the same rules must fire at both sizes."""
    small, large = (bench.audit(bench.write(shape(n)), "check").exiting(0, 1) for n in (100, 1000))
    if small.rules != large.rules:
        raise WrongResultError(f"{sorted(small.rules)} become {sorted(large.rules)}")
    return Result(large, small.seconds)


def _dumps(bench: Bench) -> Result:
    folder = bench.new_folder()
    planted = stale_nodes.write_cluster(folder, nodes=260)
    run = bench.audit(folder, "check", "--format=json").exiting(1)
    if (found := stale_nodes.stale_nodes(json.loads(run.output))) != planted:
        raise WrongResultError(f"planted {sorted(planted)}, but found {sorted(found)}")
    return Result(run)


def _past_limit(case: excess.Case, bench: Bench) -> Result:
    sound = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"  # so that something is audited
    files = {"sound.yaml": sound, **case.beside, case.path: case.content()}
    run = bench.audit(bench.write(iter(files.items())), "check", "--format=json")
    if case.cause not in run.output:
        raise WrongResultError(f"the report does not name the cause, `{case.cause}`")
    return Result(run)


def usual() -> Iterator[Row]:
    for kind, (command, floor) in NARROWED.items():
        for name, health in itertools.product(_REPOSITORIES, ("healthy", "faulty")):
            measure = partial(_narrowed, _REPOSITORIES[name], command, health == "faulty")
            yield Row(f"{kind}/{name}/{health}", floor, measure, REPOSITORY_RATIO)
    for name, builds in ("flux", flux.BUILDS), ("overlays", overlays.BUILDS):
        measure = partial(_built, name, builds)
        yield Row(f"whole/{name}", "a build of each", measure, REPOSITORY_RATIO)
    yield Row("whole/releases", "a render of each", _releases, REPOSITORY_RATIO)
    yield Row("whole/charts", "their budget of renders", _charts)
    for name, repository in _REPOSITORIES.items():
        yield Row(f"again/{name}", "", partial(_again, repository), seconds=AGAIN_SECONDS)
    for name, repository in _REPOSITORIES.items():
        yield Row(f"edited/{name}", "", partial(_edited, repository))
    yield Row(
        "snapshot/json", "json.load", partial(_snapshot, snapshot.as_json, "json.load(file)"), 10
    )
    yield Row(
        "snapshot/yaml", "libyaml's events", partial(_snapshot, snapshot.as_yaml, _PARSE_YAML)
    )
    yield Row("fix", "one check", _fix, 5)
    sizes = [(plain.stream, 1), *((s, n) for n in (400, 4000) for s in (plain.files, plain.stream))]
    for shape, apps in sizes:
        name = f"plain/{shape.__name__}/{5 * apps + 1}"
        yield Row(name, "PyYAML's C loader", partial(_plain, shape, apps))


def on_request() -> Iterator[Row]:
    grown = {
        plain.namespaces: 400,
        plain.policies: 40,
        plain.nodes: 26,
        plain.charts: 10,
        plain.clusters: 50,
        plain.flux: 50,
    }
    for shape, apps in grown.items():
        yield Row(
            f"growth/{shape.__name__}", "a tenth of it", partial(_growth, shape, apps), _LINEAR
        )
    for name, crowd in crowds.SHAPES.items():
        yield Row(f"crowds/{name}", "a tenth of it", partial(_crowd, crowd), _LINEAR)
    yield Row("dumps", "", _dumps, seconds=60)
    for name, case in (excess.QUICK | excess.SLOW | excess.PASSED_OVER).items():
        yield Row(f"limits/{name}", "", partial(_past_limit, case))
