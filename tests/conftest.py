import gc
import json
import math
import os
import sys
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from auditor.cli.main import main
from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from auditor.engine.project.selection import Selection
from auditor.engine.results.examination import examine
from tests import remembering
from tests.builders import text
from tests.remembering import STORE, TOOLS


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str

    @property
    def report(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def findings(self):
        return self.report["findings"]

    @property
    def not_checked(self):
        return self.report["notChecked"]

    @property
    def summary(self):
        """Each finding as `level rule path:line`."""
        assert self.report["failures"] == []
        return [
            f"{found['level']} {found['rule']} {where(found['location'])}"
            for found in self.findings
        ]

    @property
    def verdicts(self):
        """Each finding as `level rule`."""
        return [line.rpartition(" ")[0] for line in self.summary]

    @property
    def blamed(self):
        """The stripped line at which each finding points."""
        places = (found["location"] for found in self.findings)
        return [Path(at["path"]).read_text().split("\n")[at["line"] - 1].strip() for at in places]

    @property
    def gaps(self):
        return [entry["subject"] for entry in self.not_checked if not entry["advisory"]]


def where(location):
    return f"{location['path']}:{location['line']}"


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    patch.setenv("PATH", f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    if STORE not in os.environ:
        store = TemporaryDirectory(prefix="renders-")
        config.add_cleanup(store.cleanup)
        patch.setenv(STORE, store.name)
    patch.setattr("auditor.external.processes.run_process", remembering.run_process_once)
    patch.setattr("auditor.engine.registry.installed_plugins", remembering.installed_plugins_once)
    patch.setattr("auditor.cli.main.Registry", remembering.fresh_registry)
    patch.setattr("auditor.cli.main.build_parser", remembering.build_parser_once)
    patch.setattr(pytest.TempPathFactory, "mktemp", remembering.folder_among_few)
    # The command itself collects no garbage at all.
    gc.set_threshold(10_000, 10, 200)


def pytest_collection_finish():
    """Otherwise every collection of garbage walks through all tests."""
    gc.freeze()


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("CLUSTER_AUDITOR_NO_VARY", "1")  # it takes a dozen renders a chart
    monkeypatch.setattr("auditor.cli.repeats.WORTH_KEEPING_SECONDS", math.inf)


@pytest.fixture(autouse=True)
def skipped_rules_are_silent(monkeypatch):
    """In every audit of every test, a rule that is spared must have had nothing to say."""
    concerning = Selection.concerning

    def checked(selection, cluster):
        rules = concerning(selection, cluster)
        spared = {rule.id: rule for rule in selection}
        for rule in rules:
            del spared[rule.id]
        said = []
        with suppress(ZeroDivisionError):  # some tests make every rule crash
            said = [rule.id for rule in spared.values() if any(rule.run(cluster, None))]
        if said:
            pytest.fail(f"{said} concern applications, and belong to a family that always runs")
        return rules

    monkeypatch.setattr(Selection, "concerning", checked)


@pytest.fixture
def samples():
    return remembering.copy_of(Path(__file__).parent.parent / "samples")


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write files into the working directory. Text is dedented, so its first line is line 1."""
    monkeypatch.chdir(tmp_path)

    def write_files(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    return write_files


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Run(code, *capsys.readouterr())

    return run


@pytest.fixture
def audit(write, cli):
    """Write files, then run `check --format json` with further arguments."""

    def run(files, *arguments):
        write(files)
        return cli("check", "--format", "json", *arguments)

    return run


@pytest.fixture
def check(audit):
    """Audit objects as one file."""
    return lambda *objects, flags=(): audit({"all.yaml": text(*objects)}, *flags)


@pytest.fixture
def ask(audit):
    """What some rules say of objects, and of mappings of file names to their text."""

    def run(rules, *inputs):
        files = {k: v for each in inputs if "apiVersion" not in each for k, v in each.items()}
        objects = [each for each in inputs if "apiVersion" in each]
        return audit(files | {"all.yaml": text(*objects)}, "--select", rules)

    return run


@pytest.fixture
def model(write):
    """The one cluster that these files make."""

    def cluster_of(files):
        write(files)
        request, registry = Request([Path()]), remembering.fresh_registry()
        (assembled,) = assembled_clusters(open_project(request, registry), request, registry)
        return assembled.cluster

    return cluster_of


@pytest.fixture
def examined(monkeypatch):
    """The clusters that audits report on, and not those on which fixes are tried."""
    clusters = []

    def remember(rules, cluster, *rest):
        clusters.append(cluster)
        return examine(rules, cluster, *rest)

    monkeypatch.setattr("auditor.engine.audit.examine", remember)
    return clusters


@pytest.fixture
def diff(write, cli):
    """Compare two folders, each given as files or as a list of objects."""

    def run(old, new, *arguments):
        for side, content in (("old", old), ("new", new)):
            files = content if isinstance(content, dict) else {"all.yaml": text(*content)}
            write({f"{side}/{name}": body for name, body in files.items()})
        return cli("diff", "old", "new", "--format", "json", *arguments)

    return run


@pytest.fixture
def give_away(tmp_path, tmp_path_factory, monkeypatch):
    """Makes git take the working directory for another user's, as in a CI container."""

    def run():
        if os.geteuid() != 0:
            pytest.skip("only root can give files away")
        for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_CONFIG"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        for path in (tmp_path, *tmp_path.rglob("*")):
            os.lchown(path, 12345, 12345)

    return run


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Put a module on the path, with the entry point that a package would declare."""

    def run(source):
        site = tmp_path_factory.mktemp("site")
        (site / "acme.py").write_text("from auditor.api import *\n" + textwrap.dedent(source))
        (site / "acme-1.dist-info").mkdir()
        (site / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
        (site / "acme-1.dist-info/entry_points.txt").write_text("[cluster_auditor]\nacme = acme\n")
        monkeypatch.syspath_prepend(site)

    yield run
    sys.modules.pop("acme", None)
