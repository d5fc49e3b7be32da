"""Among several examples, a fault that its author points out is a note."""

from tests.builders import HEALTHY, TYPO
from tests.tables import cases

NOTE, ERROR = "note service-selects-no-pods", "error service-selects-no-pods"


def headed(comment):
    return {"x.yaml": TYPO.replace("---\n", f"---\n# {comment}\n")}


@cases(
    folder=({"troubleshooting/x.yaml": TYPO}, NOTE),
    part_of_a_word=({"prefix-me.yaml": TYPO}, ERROR),
    head=(headed("This one is intentionally wrong"), NOTE),
    line=({"x.yaml": TYPO.replace("wbe", "wbe  # BUG: find me")}, NOTE),
    supposed=(headed("Requests will fail without this Service"), ERROR),
    itself=(headed("This Service won't work"), NOTE),
    other_subject=(headed("NOTE: autoscaling doesn't work yet"), ERROR),
    other_purpose=(headed("Deliberately not exposed"), ERROR),
    other_object=({"x.yaml": f"# Won't work\n{HEALTHY.replace('shop', 'b')}---\n{TYPO}"}, ERROR),
)
def test_levels(audit, given, expected):
    files = {f"ch2/{name}": content for name, content in given.items()}
    assert audit(files | {"ch1/x.yaml": HEALTHY}).verdicts == expected


def test_a_cluster_is_no_lesson(audit):
    assert audit(headed("This one is intentionally wrong")).verdicts == [ERROR]
