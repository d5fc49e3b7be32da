"""Counts the outcomes, and lists the mutants that no test noticed."""

import json
import pickle
from collections import Counter
from itertools import product
from pathlib import Path

from benchmarks.mutation.sources import PARTS

MUTANTS = Path("mutants.pickle")
_OUTCOMES = ("killed", "survived", "outlasted", "uncovered", "timeout", "invalid")


def results_file(seed: int) -> Path:
    return Path(f"results-{seed}.jsonl")


def summarise(seed: int) -> None:
    rows = [json.loads(line) for line in results_file(seed).read_text().splitlines()]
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
