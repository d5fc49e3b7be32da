"""The rows on a real repository. No fault is planted, so only the exit code is checked."""

import json
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import yaml

from benchmarks.speed.inputs.common import Edit
from benchmarks.speed.measuring import Bench, Command, Result, Row, committed
from benchmarks.speed.rows import (
    AGAIN_SECONDS,
    NARROWED,
    REPOSITORY_RATIO,
    VARIED_RENDERS,
    narrowed,
)

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_MAY_BE_REMOTE = ("resources", "bases", "components", "generators", "transformers", "validators")


def _copy(checkout: Path, bench: Bench) -> Path:
    ignore = shutil.ignore_patterns(".git")
    return shutil.copytree(checkout, bench.new_folder() / "copy", symlinks=True, ignore=ignore)


@cache
def _repository(checkout: Path, bench: Bench) -> Path:
    return committed(_copy(checkout, bench))


def _entries_kept(file: Path) -> list[Path]:
    """Takes out of a kustomization what is not on disk, which kustomize might fetch."""
    try:
        content = yaml.safe_load(file.read_bytes())
        lists = content.keys() & _MAY_BE_REMOTE
        for key in lists:
            content[key] = [name for name in content[key] or [] if (file.parent / name).exists()]
    except (yaml.YAMLError, AttributeError, TypeError, OSError):
        content, lists = {}, set()
    file.write_text(yaml.safe_dump(content))
    return [(file.parent / name).resolve() for key in lists for name in content[key]]


def _floor(checkout: Path, varied: set[str], bench: Bench) -> float:
    """Builds each kustomization that no other uses, and renders each chart that is in no other."""
    folder = _copy(checkout, bench).resolve()
    files = [file for file in folder.rglob("*") if file.is_file()]
    for file in files:
        if not file.name.endswith("gz"):  # A patch or a generator can name an address too.
            content = file.read_bytes()
            file.unlink()  # It may be a link to a file outside the copy.
            file.write_bytes(content.replace(b"://", b":__"))
    kustomizations = [file for file in files if file.name in _KUSTOMIZATIONS]
    used = {entry for file in kustomizations for entry in _entries_kept(file)}
    floor = sum(
        bench.run(folder, ["kustomize", "build", file.parent]).seconds
        for file in kustomizations
        if file.parent not in used and "kind: Component" not in file.read_text()
    )
    charts = {file.parent for file in files if file.name == "Chart.yaml"}
    for chart in (chart for chart in charts if charts.isdisjoint(chart.parents)):
        renders = 1 + len(list(chart.glob("ci/*-values.yaml")))
        renders += VARIED_RENDERS * (chart.relative_to(folder).as_posix() in varied)
        render: Command = ["helm", "template", "--skip-schema-validation", chart]
        floor += renders * bench.run(folder, render).seconds
    return floor


def _whole(checkout: Path, bench: Bench) -> Result:
    folder = _repository(checkout, bench)
    run = bench.first_check(folder).exiting(0, 1)
    report = bench.audit(folder, "check", "--format=json", cache=bench.cache_of(folder)).output
    varied = {chart["path"] for chart in json.loads(report)["coverage"]["varied"]}
    return Result(run, _floor(checkout, varied, bench) or None)


def _again(checkout: Path, bench: Bench) -> Result:
    return Result(bench.second_check(_repository(checkout, bench)).exiting(0, 1))


def _narrowed(checkout: Path, file: Path, command: str, bench: Bench) -> Result:
    marks = ("Chart.yaml", *_KUSTOMIZATIONS)
    units = (unit for unit in file.parents if any((checkout / unit / m).exists() for m in marks))
    unit, edit = next(units, file.parent), Edit(str(file), "", "# edited\n")
    result = narrowed(bench, _repository(checkout, bench), str(unit), edit, command)
    result.run.exiting(0, 1)
    return result


def rows(checkout: Path, file: Path | None) -> Iterator[Row]:
    """`file` is relative to `checkout`."""
    name = checkout.resolve().name
    for kind, (command, floor) in NARROWED.items() if file else ():
        assert file
        measure = partial(_narrowed, checkout, file, command)
        yield Row(f"{kind}/{name}", floor, measure, REPOSITORY_RATIO)
    yield Row(f"whole/{name}", "a build of each", partial(_whole, checkout), REPOSITORY_RATIO)
    yield Row(f"again/{name}", "", partial(_again, checkout), seconds=AGAIN_SECONDS)
