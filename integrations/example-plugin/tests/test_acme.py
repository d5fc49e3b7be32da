from pathlib import Path

import acme_auditor

from auditor.testing import audit_folder, check_samples

SAMPLES = Path(acme_auditor.__file__).parent / "samples"


def test_single_rack():
    finding = check_samples("acme/single-rack", SAMPLES)
    assert finding.message == "Deployment shop/db can run only in rack r1"
    assert finding.at.location.text == "nodeSelector"


def test_line_without_a_rack_is_reported(tmp_path):
    (tmp_path / "hall.racks").write_text("node1 r1\nnode2\n")
    (finding,) = audit_folder(tmp_path).results
    assert finding.at.location.line == 2
    assert "NAME RACK" in finding.message
