"""Runs the rules only on the clusters that have changed since the last audit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import astuple, replace

from auditor.documents.source import Location
from auditor.engine.audit import Audit
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.results.examination import Raised
from auditor.findings.finding import NotChecked
from auditor.findings.report import Result
from auditor.model.gaps import Gap


class Verdict(Struct, frozen=True):
    """What the rules said of a cluster, which holds for as long as its `inputs` are equal."""

    inputs: object
    findings: Sequence[Raised]
    questions: Sequence[NotChecked]

    def blamed_lines(self) -> Iterator[Location]:
        """Also of the findings that an ignore comment on such a line has hidden."""
        for _, finding in self.findings:
            with suppress(Exception):  # it is among the report's failures
                yield finding.at.field.locate()
                yield from (location for location, _ in finding.at.field.trail())


class ReusingAudit(Audit):
    def add_or_reuse(self, assembled: Assembled, earlier: Mapping[str, Verdict]) -> Verdict:
        """Ignores, levels and the baseline are applied afresh either way."""
        verdict = self._verdict(assembled, earlier)
        self.take_in(assembled, verdict.findings, verdict.questions)
        return verdict

    def results_in(self, assembled: Assembled, earlier: Mapping[str, Verdict]) -> list[Result]:
        """Of an audit of this one cluster."""
        self.record(assembled, self._verdict(assembled, earlier).findings)
        return self._results.finished()

    def _verdict(self, assembled: Assembled, earlier: Mapping[str, Verdict]) -> Verdict:
        # A unit that is loaded again is not equal to what it was. Those of other clusters show
        # only as unlisted gaps.
        gaps = [_content(gap) for gap in assembled.cluster.gaps if not gap.listed]
        inputs = list(assembled.units), gaps, assembled.group.config, list(self._rules)
        verdict = earlier.get(assembled.cluster.name)
        if verdict is None or verdict.inputs != inputs:
            verdict = Verdict(inputs, *self._examine(assembled.cluster))
        return verdict


def _content(gap: Gap) -> list[object]:
    place = None if gap.at is None else (gap.at.document, gap.at.path)
    return [place, *astuple(replace(gap, at=None))]
