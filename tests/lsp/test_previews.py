"""The first answer to an edit loads one unit, and says nothing that the whole audit takes back."""

import pytest

from auditor.lsp.audits import Superseded
from auditor.lsp.previews import first_reader_edited
from tests.builders import HEALTHY, ingress, service, text, workload
from tests.lsp.test_incremental import Session, said
from tests.lsp.test_values import CHART, HOSTS, VALUES, release

SITES = ("dev", "prod", "staging")
OVERLAYS = {
    "base/kustomization.yaml": "resources: [all.yaml]\n",
    "base/all.yaml": HEALTHY,
    **{f"overlays/{site}/kustomization.yaml": "resources: [../../base]\n" for site in SITES},
}
RELEASES = {
    f"{name}.yaml": release(own=name).replace("namespace: shop", f"namespace: {name}")
    for name in ("a", "b")
}
LOOSE = {name: content.replace("  namespace: shop\n", "") for name, content in CHART.items()}


def preview(session, name, old, new):
    last = session.auditor.audit(session.buffers)
    session.type(name, old, new)
    return lambda: session.auditor.preview(last, session.buffers, session.root / name, lambda: None)


@pytest.mark.parametrize(
    ("files", "name", "old", "new", "count"),
    [
        (OVERLAYS, "base/all.yaml", "targetPort: http", "targetPort: htpt", 1),
        (LOOSE | RELEASES, VALUES, "target: http", "target: htpt", 1),
        (LOOSE | RELEASES, "b.yaml", "own: b", "service: {target: htpt}", 2),
    ],
)
def test_one_unit_gives_the_first_answer(write, tmp_path, loads, files, name, old, new, count):
    write(files)
    session = Session(tmp_path)
    first = preview(session, name, old, new)
    loads.clear()
    results = said(first())[0]
    assert len(loads) == count
    assert [rule for rule, *_ in results] == ["target-port-missing"]
    assert results[0] in said(session.auditor.audit(session.buffers))[0]


def test_what_only_another_overlay_shows_moves_with_its_line(write, tmp_path):
    patch = "[{op: replace, path: /spec/template/spec/containers/0/ports/0/name, value: web}]"
    own = (
        f"resources: [../../base]\npatches: [{{target: {{kind: Deployment}}, patch: '{patch}'}}]\n"
    )
    write(OVERLAYS | {"overlays/staging/kustomization.yaml": own})
    session = Session(tmp_path)
    results = said(preview(session, "base/all.yaml", "", "# ours\n")())[0]
    assert len(results) == 1
    assert results == said(session.auditor.audit(session.buffers))[0]


def test_what_the_baseline_holds_back_stays_away(write, tmp_path, cli):
    write(OVERLAYS | {"base/all.yaml": text(workload(), service(), ingress("wbe"))})
    cli("check", "--baseline", "known.json", "--update-baseline")
    write({"cluster-auditor.toml": 'baseline = "known.json"\n'})
    assert preview(Session(tmp_path), "base/all.yaml", "app:1", "app:2")().results == []


def test_a_key_store_stays_unread(write, tmp_path):
    moved = 'credentials_dir: "{{ inventory_dir }}/../site/keys"\n'
    inventory = {"inventory/hosts.ini": HOSTS, "inventory/group_vars/all.yml": moved}
    write(OVERLAYS | inventory | {"site/keys/admin": "hunter2"})
    session = Session(tmp_path)
    state = first_reader_edited(session.auditor.audit({}), {}, tmp_path / "base/all.yaml")
    assert state.project.workspace.is_in_key_store("site/keys/admin")


def test_a_lone_file_needs_no_first_answer(write, tmp_path):
    write({"all.yaml": HEALTHY})
    assert preview(Session(tmp_path), "all.yaml", "app:1", "app:2")() is None


def test_a_newer_edit_ends_the_audit_between_two_builds(write, tmp_path, loads):
    write(OVERLAYS)
    session = Session(tmp_path)
    session.auditor.audit({})
    session.type("base/all.yaml", "targetPort: http", "targetPort: htpt")
    loads.clear()

    def checkpoint():
        if loads:
            raise Superseded

    with pytest.raises(Superseded):
        session.auditor.audit(session.buffers, checkpoint)
    assert len(loads) <= len(SITES)  # the outlines, and none of the builds
    assert session.rules() == ["target-port-missing"]
