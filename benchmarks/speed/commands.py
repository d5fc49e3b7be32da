"""The rows of the other commands, the formats and the deployers. Each is set beside a `check`."""

from collections.abc import Iterator, Sequence
from functools import partial

from auditor.report import BUILT_IN
from benchmarks.behind_deployers import DEPLOYERS, FOLDER
from benchmarks.speed.inputs import flux, plain
from benchmarks.speed.inputs.common import Files
from benchmarks.speed.measuring import Bench, Result, Row, WrongResultError

_RULE, _APPS = "target-port-missing", 100
_UPGRADE = ("upgrade", "--kubernetes-version=1.31", "--to-kubernetes=1.35")


def _manifests() -> Files:
    return plain.files(_APPS)


def _showing(bench: Bench, arguments: Sequence[str], word: str, *, on_flux: bool = False) -> Result:
    folder = bench.repository(flux.repository if on_flux else _manifests)
    run = bench.audit(folder, *arguments).exiting(0, 1)
    if word not in run.output:
        raise WrongResultError(f"the output lacks `{word}`")
    return Result(run, bench.first_check(folder).seconds)


def _deployed(deployer: dict[str, str], bench: Bench) -> Result:
    """A chart alone would be tried with other values."""
    own = {f"{FOLDER}/{path}": text for path, text in _manifests()}
    own |= {path: text for path, text in deployer.items() if path.endswith("Chart.yaml")}
    alone, run = (
        bench.audit(bench.write(iter(files.items())), "check", "--no-vary").exiting(1)
        for files in (own, own | deployer)
    )
    if run.output.count(f"error[{_RULE}]") != _APPS // plain.FAULT_PERIOD:
        raise WrongResultError("it does not report the planted faults")
    return Result(run, alone.seconds)


def rows() -> Iterator[Row]:
    commands = {
        "trace": (("trace", "app-1"), "app-1"),
        "map": (("map",), "app-1"),
        "map/json": (("map", "--format=json"), "app-1"),
        "map/mermaid": (("map", "--format=mermaid"), "flowchart"),
        "clusters": (("clusters",), "manifests"),
        "explain": (("explain", _RULE), _RULE),
    }
    for name, (arguments, word) in commands.items():
        measure = partial(_showing, arguments=arguments, word=word)
        yield Row(f"command/{name}", "one check", measure, 1.5)
    measure = partial(_showing, arguments=_UPGRADE, word="1.35", on_flux=True)
    yield Row("command/upgrade", "one check", measure, 2.5)
    for name in BUILT_IN:
        measure = partial(_showing, arguments=("check", f"--format={name}"), word=_RULE)
        yield Row(f"format/{name}", "one check", measure, 1.5)
    for name, files in DEPLOYERS.items():
        yield Row(f"deployer/{name}", "its objects alone", partial(_deployed, files), 2.5)
