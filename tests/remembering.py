"""Spares the suite work whose result it has already. A test cannot tell, except by the clock."""

import os
import pickle
import shutil
import sys
from copy import copy
from functools import cache
from itertools import count
from pathlib import Path
from uuid import uuid4

from msgspec.structs import replace

from auditor.cli.main import build_parser
from auditor.documents.limits import scale
from auditor.engine.errors import Failures
from auditor.engine.registry import Registry
from auditor.external.cache import digest
from auditor.external.processes import _offline_environment, run_process
from auditor.packages import installed_plugins

TOOLS = Path(__file__).parent.parent / ".tools" / "bin"
STORE = "TEST_RENDERS"  # the variable that names the folder which all workers of one run share

_RENDERERS = {str(TOOLS / name) for name in ("helm", "kustomize")}
# helm reads kubectl's help texts whenever it starts, and never shows them. That takes a third of a
# small render, but not in a language into which few of them are translated.
_SHORT_HELP = {"LC_ALL": "zh_TW.UTF-8"}
_FOLDER = "\0folder\0"
_PARSERS = {}
_FOLDERS = count()


def run_process_once(command, folder, online, environment, *limits):
    """The real helm or kustomize runs once for the same files, arguments, variables and limits."""
    is_real = command[0] in _RENDERERS
    settings = (_SHORT_HELP | dict(environment) if is_real else environment), *limits
    if online or not is_real:
        return run_process(command, folder, online, *settings)
    variables = sorted((_offline_environment(Path()) | {"XDG_CACHE_HOME": ""}).items())
    paths = sorted(filter(Path.is_file, folder.rglob("*")))
    files = [(str(path.relative_to(folder)), path.read_bytes()) for path in paths]
    entry = Path(os.environ[STORE], digest(repr((command, settings, scale(), variables, files))))
    if entry.exists():
        outcome = pickle.loads(entry.read_bytes())
        return replace(outcome, stderr=outcome.stderr.replace(_FOLDER, str(folder)))
    outcome = run_process(command, folder, online, *settings)
    if not outcome.stopped:
        draft = entry.with_name(uuid4().hex)
        kept = replace(outcome, stderr=outcome.stderr.replace(str(folder), _FOLDER))
        draft.write_bytes(pickle.dumps(kept))
        draft.replace(entry)
    return outcome


def folder_among_few(factory, name, numbered=True):
    """The audit of a file lists each folder above it, which would hold those of all other tests."""
    number = next(_FOLDERS)
    folder = factory.getbasetemp() / str(number // 100) / (f"{name}{number}" if numbered else name)
    folder.mkdir(0o700, parents=True)
    return folder


@cache
def copy_of(folder):
    """In the checkout, the audit of an inventory would search all of that for playbooks."""
    return shutil.copytree(folder, Path(os.environ[STORE], uuid4().hex, folder.name).resolve())


# Each of the next three takes a tenth of a small audit.


def fresh_registry(*built_ins):
    if installed_plugins_once():
        return Registry(*built_ins)
    registry = copy(_registry(*built_ins))
    registry.failures = Failures()
    return registry


@cache
def _registry(*built_ins):
    registry = Registry(*built_ins)
    assert registry.rules and registry.sources and registry.deployers and registry.operators
    assert registry.failures.sorted() == []
    return registry


def installed_plugins_once():
    return _installed_plugins(*sys.path)


@cache
def _installed_plugins(*_path):
    return installed_plugins()


def build_parser_once(registry, arguments):
    if registry.installed:
        return build_parser(registry, arguments)
    key = (*arguments[:1], *registry.formats)
    if key not in _PARSERS:
        _PARSERS[key] = build_parser(registry, arguments)
    return _PARSERS[key]
