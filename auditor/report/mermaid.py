"""A traced path as a Mermaid flowchart."""

import re
import textwrap
from collections.abc import Iterator

from auditor.findings.trace import BROKEN, OK, UNKNOWN, Step, Trace
from auditor.findings.wording import clipped
from auditor.model.cluster import grouped
from auditor.report.terminal import printable

_WIDTH = 44
_MAX_TEXT = 220
_STYLES = {
    OK: "fill:#e6f4ea,stroke:#1a7f37,color:#1f2328",
    UNKNOWN: "fill:#f6f8fa,stroke:#6e7781,stroke-dasharray:4 3,color:#1f2328",
    BROKEN: "fill:#ffebe9,stroke:#cf222e,stroke-width:3px,color:#1f2328",
}


def diagram(trace: Trace) -> Iterator[str]:
    """One box for each stage, which shows its worst step. The arrows after a break are dotted."""
    yield '%%{init: {"flowchart": {"wrappingWidth": 420}}}%%'
    yield "flowchart TD"
    yield f'  n0(["{label(trace.origin)}"])'
    stages = [min(steps, key=_rank) for steps in grouped(trace.steps, lambda s: s.stage).values()]
    arrow = "-->"
    for number, step in enumerate(stages, 1):
        title = f"{step.stage}: {step.state.upper() if step.state == BROKEN else step.state}"
        text = f"<b>{label(title)}</b><br/>{label(step.summary)}"
        yield f'  n{number - 1} {arrow} n{number}["{text}"]:::{step.state}'
        arrow = "-.->" if step.state == BROKEN else arrow
    yield from class_definitions()


def class_definitions() -> Iterator[str]:
    yield from (f"  classDef {state} {style}" for state, style in _STYLES.items())


def _rank(step: Step) -> int:
    return (BROKEN, UNKNOWN, OK).index(step.state)


def label(text: str, width: int = _WIDTH) -> str:
    """Every sign that Mermaid, Markdown or HTML could act on becomes an entity."""
    plain = clipped(printable(text).replace("`", ""), _MAX_TEXT)
    lines = textwrap.wrap(plain, width, break_on_hyphens=False)
    return "<br/>".join(re.sub(r"[^a-zA-Z0-9 ,/]", lambda m: f"#{ord(m[0])};", x) for x in lines)
