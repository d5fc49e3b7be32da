"""Which scenarios a run takes: LAB_SCENARIOS of them, numbered from LAB_SEED."""

import os

_BATCH = 25
_FIRST = int(os.environ.get("LAB_SEED", "0"))
_END = _FIRST + int(os.environ.get("LAB_SCENARIOS", "50"))

# A batch shares its nodes, so it starts at a multiple of its size however the run was asked for.
BATCHES = [range(start, start + _BATCH) for start in range(_FIRST - _FIRST % _BATCH, _END, _BATCH)]


def batch_name(seeds):
    return f"seeds-{seeds[0]}-{seeds[-1]}"
