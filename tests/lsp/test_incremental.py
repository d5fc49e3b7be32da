import gc
import shutil
from collections import Counter

import pytest

from auditor.engine.check import check
from auditor.engine.loading.loader import Loaded
from auditor.engine.loading.recording import RecordingWorkspace
from auditor.engine.project.request import Request
from auditor.engine.registry import Registry
from auditor.findings.rule import Rule
from auditor.lsp.audits import FolderAuditor, Superseded
from auditor.report.rule_pages import samples_folder
from tests.builders import HEALTHY, ingress, resource, service, text, workload


def said(outcome):
    """Everything that the user would see of a report or a snapshot."""

    def where(at):
        return at and (at.path, at.line, at.column, at.line_text)

    results = [
        (r.rule.id, r.message, [where(place.location) for place in (r.at, *r.related)])
        for r in outcome.results
    ]
    omissions = [(each.message, where(each.location)) for each in outcome.omissions]
    return sorted(results), omissions, outcome.failures


class Session:
    """Edits a folder, and compares each audit with a fresh one."""

    def __init__(self, root):
        self.root, self.buffers = root, {}
        self.auditor = FolderAuditor(root, Registry())

    def type(self, name, old, new):
        path = self.root / name
        before = self.buffers.get(path) or path.read_bytes()
        assert old.encode() in before
        self.buffers[path] = before.replace(old.encode(), new.encode(), 1)

    def rules(self):
        snapshot = self.auditor.audit(self.buffers)
        fresh = check(Request([self.root], buffers=self.buffers), Registry())
        assert said(snapshot) == said(fresh)
        return [result.rule.id for result in snapshot.results]


OVERLAYS = {
    "base/kustomization.yaml": "resources: [all.yaml]\n",
    "base/all.yaml": HEALTHY,
    "overlays/dev/kustomization.yaml": "resources: [../../base]\n",
    "overlays/prod/kustomization.yaml": "resources: [../../base]\n",
    "db.yaml": text(workload("db")),
}


def test_manifests_typed_saved_added_and_removed(write, tmp_path):
    write({"pods.yaml": text(workload()), "service.yaml": text(service())})
    session = Session(tmp_path)
    assert session.rules() == []
    session.type("pods.yaml", "name: http", "name: dashboard")
    assert session.rules() == ["target-port-missing"]
    session.type(
        "service.yaml", "    targetPort", "    # cluster-auditor: ignore[port]\n    targetPort"
    )
    assert session.rules() == []
    del session.buffers[tmp_path / "pods.yaml"]
    assert session.rules() == ["unused-ignore"]
    session.buffers = {tmp_path / "route.yaml": text(ingress("wbe")).encode()}
    assert session.rules() == ["backend-service-missing"]
    write({"service.yaml": text(service("wbe", {"app": "web"}))})
    assert session.rules() == []
    write({"pods.yaml": text(workload(labels={"app": "wbe"}))})
    assert session.rules() == ["service-selects-no-pods"]
    write({".gitignore": "pods.yaml\n"})
    assert session.rules() == []
    (tmp_path / "service.yaml").unlink()
    assert session.rules() == []


def test_a_file_that_a_helmfile_reads_before_it_pauses(write, tmp_path, loads):
    write({"app.yaml": HEALTHY})
    state = '{{ readFile "base.txt" }}'
    write({"helmfile.yaml.gotmpl": state, "base.txt": "bases: [a.part]", "a.part": "a: ["})
    session = Session(tmp_path)
    assert session.rules() == ["unreadable-input"]
    loads.clear()
    session.auditor.audit({})
    assert loads == []
    session.type("base.txt", "[a.part]", "[]")
    assert session.rules() == []


def test_a_base_that_two_overlays_share(write, tmp_path):
    write(OVERLAYS)
    session = Session(tmp_path)
    assert session.rules() == []
    session.type("base/all.yaml", "targetPort: http", "targetPort: htpt")
    assert session.rules() == ["target-port-missing"]
    session.type("db.yaml", "app:1", "app:2")
    gc.collect()
    assert session.rules() == ["target-port-missing"]
    session.type("base/all.yaml", "apiVersion", "\n\napiVersion")
    assert session.rules() == ["target-port-missing"]
    session.buffers.clear()
    session.type("base/kustomization.yaml", "all.yaml", "all.yaml, route.yaml")
    assert session.rules() == ["unreadable-input"]
    write({"base/route.yaml": text(ingress("wbe"))})
    assert session.rules() == ["backend-service-missing"]


def test_moving_the_lines_of_each_file_of_a_chart_an_overlay_and_an_inventory(tmp_path):
    root = shutil.copytree(samples_folder() / "showcase", tmp_path / "showcase")
    session = Session(root)
    before = session.rules()
    assert before
    for path in sorted(root.rglob("*")):
        if path.suffix in (".yaml", ".yml", ".ini"):
            session.type(path, "", "\n")
            assert session.rules() == before, path


def test_values_that_a_release_takes_from_another_file(write, tmp_path):
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {
        "interval": "1h",
        "chart": {"spec": {"chart": "./chart", "sourceRef": source}},
        "valuesFrom": [{"kind": "ConfigMap", "name": "values"}],
    }
    values = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: values, namespace: shop}\n"
    write(
        {
            "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
            "chart/values.yaml": "port: http\n",
            "chart/templates/all.yaml": HEALTHY.replace("Port: http", "Port: {{ .Values.port }}"),
            "release.yaml": text(
                resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", spec=spec)
            ),
            "config.yaml": values + "data:\n  values.yaml: |\n    port: http\n",
        }
    )
    session = Session(tmp_path)
    assert session.rules() == []
    session.type("config.yaml", "port: http", "port: htpt")
    assert session.rules() == ["target-port-missing"]
    session.type("config.yaml", "", "\n\n")
    assert session.rules() == ["target-port-missing"]
    comment = " # cluster-auditor: ignore[port]"
    session.type("config.yaml", "htpt", f"htpt{comment}")
    assert session.rules() == []
    session.type("config.yaml", comment, "")
    assert session.rules() == ["target-port-missing"]


def test_only_what_changed_is_loaded_again(write, tmp_path, loads):
    write(OVERLAYS | {"cache.yaml": text(workload("cache"))})
    session = Session(tmp_path)
    session.auditor.audit({})

    def loaded_again():
        loads.clear()
        session.auditor.audit(session.buffers)
        return loads

    assert loaded_again() == []
    session.type("db.yaml", "app:1", "app:2")
    assert loaded_again() == ["db.yaml"]
    session.type("overlays/dev/kustomization.yaml", "\n", "\nnamePrefix: dev-\n")
    assert loaded_again() == ["overlays/dev"]


TWO_CLUSTERS = {
    "cluster-auditor.toml": '[clusters.a]\npaths = ["a.yaml"]\n[clusters.b]\npaths = ["b.yaml"]\n',
    "a.yaml": HEALTHY,
    "b.yaml": text(ingress("elsewhere")),
}


def test_rules_run_only_on_the_cluster_that_changed(write, tmp_path, monkeypatch):
    write(TWO_CLUSTERS)
    session, examined, run = Session(tmp_path), set(), Rule.run
    session.auditor.audit({})
    monkeypatch.setattr(Rule, "run", lambda *call: examined.add(call[1].name) or run(*call))
    session.type("a.yaml", "app:1", "app:2")
    session.auditor.audit(session.buffers)
    assert examined == {"a"}


def test_kept_findings_follow_what_a_neighbour_may_supply(write, tmp_path):
    contents = {"a": text(workload(), service(), ingress("api")), "b": text(workload("db"))}
    for name, content in contents.items():
        chart = f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"
        write({f"{name}/Chart.yaml": chart, f"{name}/templates/all.yaml": content})
    session = Session(tmp_path)
    before = said(session.auditor.audit({}))
    session.type("b/templates/all.yaml", "", f"{text(service('api', {'app': 'db'}))}---\n")
    session.rules()
    assert said(session.auditor.audit(session.buffers)) != before


def test_kept_findings_follow_the_config(write, tmp_path):
    write(TWO_CLUSTERS)
    session, config = Session(tmp_path), TWO_CLUSTERS["cluster-auditor.toml"]
    complete = f"{config}complete = true\n"
    for content, count in (
        (config, 0),
        (complete, 1),
        (f'{complete}[rules]\nbackend-service-missing = "off"\n', 0),
        (complete, 1),
        (f'{complete}provided = ["Service/shop/elsewhere"]\n', 0),
    ):
        write({"cluster-auditor.toml": content})
        assert session.rules().count("backend-service-missing") == count, content


def test_the_crash_of_a_rule_is_not_remembered(write, tmp_path, monkeypatch):
    write({"all.yaml": HEALTHY.replace("targetPort: http", "targetPort: htpt")})
    session = Session(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(Rule, "run", lambda *_: 1 / 0)
        assert session.auditor.audit({}).failures
    assert session.rules() == ["target-port-missing"]


def test_a_long_session_holds_no_more_than_a_short_one(write, tmp_path):
    write(OVERLAYS)
    session = Session(tmp_path)

    def alive_after(edits):
        for _ in range(edits):
            session.type("db.yaml", "app:", "app:1")
            session.type("overlays/dev/kustomization.yaml", "\n", "\n\n")
            session.auditor.audit(session.buffers)
        for _ in range(2):  # an entry of a weak table goes only after its key has
            gc.collect()
        kinds = (Loaded, RecordingWorkspace)
        return Counter(type(item) for item in gc.get_objects() if type(item) in kinds)

    assert alive_after(2) == alive_after(8)


def test_a_superseded_audit_stops_among_the_rules_and_spoils_nothing(write, tmp_path):
    write({"all.yaml": HEALTHY})
    session = Session(tmp_path)
    session.type("all.yaml", "targetPort: http", "targetPort: htpt")
    chances = iter(range(5))

    def checkpoint():
        if next(chances, None) is None:
            raise Superseded

    with pytest.raises(Superseded):
        session.auditor.audit(session.buffers, checkpoint)
    assert session.rules() == ["target-port-missing"]
