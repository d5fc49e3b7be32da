"""A report is printed again only while everything that it rests on is as it was."""

import builtins
import io
import os
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

from auditor.cli import repeats
from auditor.documents.observations import watching
from auditor.external.cache import Cache
from auditor.external.programs import Outcome, Program
from tests.builders import HEALTHY, TYPO, ingress, resource, text
from tests.git import git

SHOWCASE = Path(__file__).parents[2] / "samples" / "showcase"
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": "app: web\n",
    "chart/templates/all.yaml": TYPO.replace("wbe", "{{ .Values.app }}"),
}


@pytest.fixture(autouse=True)
def audits(isolated, monkeypatch):
    """One entry for each audit that is really made."""
    made, check = [], repeats.check
    monkeypatch.setattr(repeats, "WORTH_KEEPING_SECONDS", 0)
    monkeypatch.setattr(repeats, "check", lambda *given: made.append(1) or check(*given))
    return made


def test_the_report_its_files_and_the_exit_code_come_again(write, cli, audits, tmp_path_factory):
    write({"all.yaml": TYPO})
    sarif = tmp_path_factory.mktemp("out") / "report.sarif"
    first, written = cli("check", "--output", sarif), sarif.read_bytes()
    sarif.unlink()
    Path("all.yaml").touch()
    assert (cli("check", "--output", sarif), sarif.read_bytes()) == (first, written)
    assert (first.code, len(audits)) == (1, 1)


def edit_keeping_the_stamp():
    before = Path("app/all.yaml").stat()
    Path("app/all.yaml").write_text(TYPO)
    os.utime("app/all.yaml", ns=(before.st_atime_ns, before.st_mtime_ns))


def relink():
    Path("link.yaml").unlink()
    Path("link.yaml").symlink_to("typo.txt")


CHANGES = {
    "a file's content": edit_keeping_the_stamp,
    "a new file": lambda: Path("app/new.yaml").write_text(TYPO.replace("shop", "new")),
    "a deleted file": lambda: Path("app/all.yaml").unlink(),
    "a link's target": relink,
    "what git ignores": lambda: Path(".gitignore").write_text(""),
    "what git tracks": lambda: git("add", "--force", "ignored.yaml"),
    "a new config file": lambda: Path("cluster-auditor.toml").write_text('exclude = ["app"]\n'),
    "a chart's values": lambda: Path("chart/values.yaml").write_text("app: wbe\n"),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_change_gives_the_report_of_an_empty_cache(write, audit, change):
    write({"healthy.txt": HEALTHY.replace("shop", "a"), "typo.txt": TYPO.replace("shop", "a")})
    write({".gitignore": "ignored.yaml\n", "ignored.yaml": TYPO.replace("shop", "b")})
    write({name: each.replace("shop", "c") for name, each in CHART.items()})
    Path("link.yaml").symlink_to("healthy.txt")
    git("init", "--quiet")
    before = audit({"app/all.yaml": HEALTHY})
    change()
    after = audit({})
    shutil.rmtree(Cache().folder)
    assert before != after == audit({})


def test_files_outside_the_repository_count(write, audit, tmp_path_factory):
    values = tmp_path_factory.mktemp("outside") / "values.yaml"
    values.write_text("app: web\n")
    assert audit(CHART, "--values", values).code == 0
    values.write_text("app: wbe\n")
    assert audit({}, "--values", values).code == 1


def test_the_baseline_counts(audit):
    audit({"all.yaml": TYPO}, "--baseline", "known.txt", "--update-baseline")
    assert audit({}, "--baseline", "known.txt").code == 0
    Path("known.txt").write_text('{"version": 1, "baseline": []}')
    assert audit({}, "--baseline", "known.txt").code != 0


def test_other_flags_get_their_own_report(audit):
    assert audit({"all.yaml": TYPO}).code == 1
    assert audit({}, "--ignore", "selector").code == 0


def test_a_program_that_breaks_behind_its_shim_fails_the_audit(
    audit, tmp_path_factory, monkeypatch
):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "real").symlink_to(shutil.which("helm"))
    (folder / "helm").write_text(f'#!/bin/sh\nexec {folder}/real "$@"\n')
    (folder / "helm").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert audit(CHART).code == 0
    (folder / "real").unlink()
    assert audit({}).code == 2
    assert audit({}).code == 2


def test_a_render_that_was_killed_is_tried_again(audit, monkeypatch):
    """It is outside PATH, so that the audit is complete without it."""
    deny = resource("networking.k8s.io/v1", "NetworkPolicy", "deny", spec={"podSelector": {}})
    files = CHART | {"chart/templates/all.yaml": text(deny)}
    files["route.yaml"] = f"{HEALTHY}---\n{text(ingress())}"
    run = Program.run

    def killed(program, arguments, *rest, **options):
        if arguments[0] == "template":
            return Outcome(False, b"", "no result after 60 s", stopped=True)
        return run(program, arguments, *rest, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Program, "run", killed)
        run_without = audit(files, "route.yaml")
    assert (run_without.code, run_without.findings) == (0, [])
    assert audit({}, "route.yaml").findings


def test_a_pipe_is_read_once_and_its_report_is_not_kept(audit):
    for content, code in ((b"app: web\n", 0), (b"app: wbe\n", 1)):
        reading, writing = os.pipe()
        os.write(writing, content)
        os.close(writing)
        assert audit(CHART, "--values", f"/dev/fd/{reading}").code == code
        os.close(reading)


def test_a_plugin_may_read_anything(audit, audits, install):
    install("")
    assert audit({"all.yaml": TYPO}) == audit({})
    assert len(audits) == 2


def test_another_release_of_a_library_audits_again(audit, audits, tmp_path_factory, monkeypatch):
    audit({"all.yaml": TYPO})
    site = tmp_path_factory.mktemp("site")
    (site / "library-2.dist-info").mkdir()
    monkeypatch.syspath_prepend(site)
    audit({})
    assert len(audits) == 2


def test_no_source_reads_the_input_unobserved(cli, monkeypatch):
    looked_at = set()

    def spy(look):
        return lambda path, *rest, **named: looked_at.add(str(path)) or look(path, *rest, **named)

    for module, name in ((builtins, "open"), (io, "open"), (os, "listdir"), (os, "scandir")):
        monkeypatch.setattr(module, name, spy(getattr(module, name)))
    with watching() as seen:
        monkeypatch.setattr(repeats, "watching", lambda: nullcontext(seen))
        cli("check", "--root", SHOWCASE)
    opened = {path for path in looked_at if path.startswith(str(SHOWCASE))}
    assert len(opened) > 10
    assert opened <= {arguments[0] for _, _, arguments in seen.answers if arguments}
