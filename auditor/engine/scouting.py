"""Uses a second core on a large cluster.

Most rules have nothing to say. A forked copy of the process tries them from the last to the first,
and names the silent ones. Findings never cross over, and the audit never waits for the copy, so a
slow or dead one only costs the time that it would have saved.
"""

import os
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from auditor.findings.rule import Rule
from auditor.model.cluster import Cluster

MIN_OBJECTS = 1000
_SIGKILL = 9  # The module `signal` is slow to import.


def worth_running(rules: Collection[Rule], cluster: Cluster, old: Cluster | None) -> Iterator[Rule]:
    """The rules in order, less those known to be silent by the time that their turn comes."""
    scout = _start(list(rules), cluster, old) if _pays(cluster) else None
    if scout is None:
        yield from rules
        return
    process, pipe = scout
    heard = b"\n"
    try:
        for rule in rules:
            with suppress(BlockingIOError):
                heard += os.read(pipe, 1 << 16)
            if f"\n{rule.id}\n".encode() not in heard:
                yield rule
    finally:
        os.close(pipe)
        with suppress(OSError):
            os.kill(process, _SIGKILL)
            os.waitpid(process, 0)


def _pays(cluster: Cluster) -> bool:
    # Forking is safe only on Linux, and only while no other thread may hold a lock.
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    return len(cluster.resources) >= MIN_OBJECTS and _has_idle_core()


def _has_idle_core() -> bool:
    """On a busy machine, the copy would only take turns with the audit."""
    with suppress(OSError, ValueError, IndexError):
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
        return len(os.sched_getaffinity(0)) > 1 and running < (os.cpu_count() or 1)
    return False


def _start(rules: Sequence[Rule], cluster: Cluster, old: Cluster | None) -> tuple[int, int] | None:
    """The copy's process id, and the pipe on which it reports."""
    reading, writing = os.pipe()
    try:
        if (process := os.fork()) == 0:
            os.close(reading)
            _scout(rules, cluster, old, writing)
    except OSError:
        os.close(reading)
        return None
    finally:
        os.close(writing)
    os.set_blocking(reading, False)
    return process, reading


def _scout(rules: Sequence[Rule], cluster: Cluster, old: Cluster | None, pipe: int) -> NoReturn:
    try:
        for rule in reversed(rules):
            # An installed rule, named `vendor/name`, may do more than return findings.
            if "/" not in rule.id and next(iter(rule.run(cluster, old)), None) is None:
                os.write(pipe, f"{rule.id}\n".encode())
    finally:
        os._exit(0)
