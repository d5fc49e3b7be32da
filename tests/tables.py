"""Tests that are tables of named inputs, each with what must be said of it."""

from pathlib import Path

import pytest


def cases(**rows):
    """Each row is the input, then each expected line; with none, nothing may be found."""
    made = [pytest.param(given, expected, id=name) for name, (given, *expected) in rows.items()]
    return pytest.mark.parametrize(("given", "expected"), made)


def said(run):
    """Each finding as `level rule: the blamed line`."""
    return [f"{verdict}: {line}" for verdict, line in zip(run.verdicts, run.blamed, strict=True)]


def told(run):
    """Like `said`, then each question that is left open as `open subject`."""
    return [*said(run), *(f"open {subject}" for subject in run.gaps)]


def hops(cli, stage, *question):
    traces = cli("trace", *question, "--format", "json").report["traces"]
    return [hop for trace in traces for hop in trace["hops"] if hop["stage"] == stage]


def worst_hop(cli, stage, *question):
    """As `state rule`, or only `state`."""
    states = ["ok", "unknown", "broken"]
    found = [(states.index(hop["state"]), hop["rule"] or "") for hop in hops(cli, stage, *question)]
    state, rule = max(found)
    return f"{states[state]} {rule}".strip()


def expression(key, operator, *values):
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})


def expressions(*parts):
    return {"matchExpressions": [expression(*parts)]}


def changed(made, path, value):
    """An object with the value at a dotted path replaced."""
    key, _, rest = path.partition(".")
    if isinstance(made, list):
        item = changed(made[int(key)], rest, value) if rest else value
        return [item if index == int(key) else each for index, each in enumerate(made)]
    return made | {key: changed(made.get(key, {}), rest, value) if rest else value}


COMPLETE = {"cluster-auditor.toml": '[clusters.all]\npaths = ["."]\ncomplete = true\n'}


def evidence(found):
    """The related lines, then the fix if there is one, then whether it states an assumption."""
    lines = Path("all.yaml").read_text().split("\n")
    yield from (lines[place["line"] - 1].strip() for place in found["related"])
    yield from [f"fix {found['fix']['replacement']}"] if found["fix"] else ()
    yield from ["assumed"] if found["assumption"] else ()
