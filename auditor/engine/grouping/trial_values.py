"""Tells the values that a chart is only tested with from those of an environment."""

import re
from collections.abc import Collection

from auditor.sources.environments import environment_in

_TRIAL = {"ci", "e2e", "lint", "linter", "linting", "unittest", "example", "sample", "fixture"}
_TRIAL |= {"examples", "samples", "fixtures"}
_TEST = {"test", "tests", "testing"}


def is_trial(variant: str, siblings: Collection[str]) -> bool:
    """`test` is an environment where the chart has values for another, such as `prod`."""
    words = set(re.findall(r"[a-z\d]+", variant.lower()))
    if words & _TRIAL:
        return True
    return bool(words & _TEST) and not any(
        environment_in(other) not in ("", *_TEST) and not is_trial(other, ()) for other in siblings
    )
