"""Lines in charts are looked for on several threads."""

from benchmarks.speed.inputs import plain


def test_each_finding_keeps_its_own_chart_and_line(write, cli):
    files = dict(plain.charts(3))
    write(
        {name: text.replace("targetPort: web", "targetPort: http") for name, text in files.items()}
    )
    run = cli("check", "--format", "json")
    assert [found["location"]["path"] for found in run.findings] == [
        f"app-{number}/templates/all.yaml" for number in (1, 2, 3)
    ]
    assert run.blamed == ["targetPort: http"] * 3
