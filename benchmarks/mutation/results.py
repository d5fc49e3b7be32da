"""Counts the outcomes, and lists the mutants that no test noticed."""

import json
import pickle
from collections import Counter
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.mutation.sources import PARTS

MUTANTS = Path("mutants.pickle")
_OUTCOMES = ("killed", "survived", "outlasted", "uncovered", "timeout", "invalid")


def record(seed: int, row: dict[str, Any]) -> None:
    with _file(seed).open("a") as file:
        print(json.dumps(row), file=file)


def results(seed: int) -> dict[int, dict[str, Any]]:
    """The last outcome of each mutant, by its place in the sample."""
    lines = _file(seed).read_text().splitlines() if _file(seed).exists() else []
    return {row["index"]: row for row in map(json.loads, lines)}


def _file(seed: int) -> Path:
    return Path(f"results-{seed}.jsonl")


def summarise(seed: int) -> None:
    rows = results(seed).values()
    mutants = pickle.loads(MUTANTS.read_bytes())
    print(f"{'':16}", *(f"{head:>9}" for head in ("mutants", "sample", *_OUTCOMES, "killed %")))
    kinds = {"logic": [False], "wording": [True], "all": [False, True]}
    for (part, folder), (kind, wording) in product({**PARTS, "all": ""}.items(), kinds.items()):
        total = sum(m.path.startswith(folder) and m.wording in wording for m in mutants)
        own = Counter(
            row["name"]
            for row in rows
            if row["path"].startswith(folder) and row["wording"] in wording
        )
        share = f"{100 * own['killed'] / max(1, own.total() - own['invalid']):.1f}"
        cells = (total, own.total(), *(own[name] for name in _OUTCOMES), share)
        print(f"{part:8}{kind:8}", *(f"{cell:>9}" for cell in cells))
    with Path(f"unnoticed-{seed}.txt").open("w") as file:
        for row in sorted(rows, key=lambda row: (row["path"], row["span"])):
            if row["name"] != "killed":
                old, new = (" ".join(row[side].split()) for side in ("old", "new"))
                kind = "wording" if row["wording"] else "logic"
                print(
                    f"{row['path']}:{row['span'][0]}: {row['name']} {kind}: {old} => {new}",
                    file=file,
                )
