"""What holds in every audit of these tests."""

import re

import pytest

from auditor.engine.errors import Failures
from auditor.engine.results.grading import graded

# What a missing value, or an object without a `__str__`, leaves in a sentence.
_SLIP = re.compile(r"(?<![`=])(?<!: |y |e )\bNone\b|``|\S  \S| [,;:](?: |$)|^ | $| at 0x|\w\(\w+=")
_MESSAGE_SAYS_ALL = {
    "api-version-unserved",
    "kubespray-default-changes",
    "schema-violation",
    "service-loses-pods",
    "unreadable-input",
}
# A field that is not written is shown by its parent's line. These rules mean that.
_ABOUT_OMISSIONS = {
    "backend-port-missing",
    "cluster-dns-unserved",
    "cluster-domain-mismatch",
    "immutable-field-changes",
    "load-balancer-pool-unannounced",
    "metallb-config-refused",
    "metallb-pool-invalid",
    "monitor-skipped",
    "policy-selects-no-namespace",
    "schema-violation",
    "service-address-changes",
    "unreadable-input",
}


def _flaws(rule, finding):
    labels = (finding.at, *finding.related)
    sentences = (finding.message, finding.help, *(label.message for label in labels))
    yield from (f"a slip in {each!r}" for each in sentences if _SLIP.search(each))
    if not finding.help and rule.id not in _MESSAGE_SAYS_ALL:
        yield "no help"
    for label in () if rule.id in _ABOUT_OMISSIONS else labels:
        # A file as a whole, or a flag, is a field of one step without a value.
        if not label.field and len(label.field.path) > 1:
            yield f"{label.message!r} labels a field that is not written"
    if any(each.subject is None for each in finding.breaks):
        yield "what it breaks is None"


@pytest.fixture(autouse=True)
def findings_are_well_formed(monkeypatch):
    def checked(rule, finding, cluster):
        if flaws := list(_flaws(rule, finding)):
            pytest.fail(f"{rule.id}: {flaws}")
        return graded(rule, finding, cluster)

    monkeypatch.setattr("auditor.engine.results.examination.graded", checked)


@pytest.fixture(autouse=True)
def nothing_crashes(monkeypatch):
    """A rule that crashes finds nothing, which many rows expect."""
    add = Failures.add

    def checked(failures, culprit, message):
        if message.startswith("crashed"):
            pytest.fail(f"{culprit} {message}")
        add(failures, culprit, message)

    monkeypatch.setattr(Failures, "add", checked)
