"""The text of a hover. Audited text is fenced: every editor shows that, and none interprets it."""

from collections.abc import Iterator, Sequence

from auditor.findings.redaction import redacted_words
from auditor.findings.report import Result
from auditor.lsp.leads import Lead
from auditor.model.cluster import grouped
from auditor.report.markdown_text import fenced
from auditor.report.rule_pages import rule_page
from auditor.report.terminal import printable


def hover_text(results: Sequence[Result], leads: Sequence[Lead], *, markdown: bool) -> str:
    blocks: list[Sequence[str]] = [list(_finding(result)) for result in results]
    if sentences := grouped(
        (lead for lead in leads if lead.sentence), lambda lead: redacted_words(lead.sentence)
    ):
        blocks.append(
            [
                f"{', '.join(dict.fromkeys(lead.cluster for lead in same))}: {sentence}"
                if len(sentences) > 1
                else sentence
                for sentence, same in sentences.items()
            ]
        )
    blocks += dict.fromkeys(lead.lines for lead in leads if lead.lines)
    lines = ([printable(line) for line in block] for block in blocks)
    parts = ["\n".join(fenced(block) if markdown else block) for block in lines]
    parts += [rule_page(rule, "###") for rule in dict.fromkeys(result.rule for result in results)]
    return "\n\n".join(parts)


def _finding(result: Result) -> Iterator[str]:
    yield f"{result.level}[{result.rule.id}]: {result.message}"
    if result.at.message:
        yield f"here: {result.at.message}"
    for place in result.related:
        yield f"{place.location.path}:{place.location.line}: {place.message}".removesuffix(": ")
    if result.flags:
        yield f"with: {result.flags}"
    if result.assumption:
        yield f"assumes: {result.assumption}"
    if result.help:
        yield f"help: {result.help}"
