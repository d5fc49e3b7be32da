"""The public modules import their names on demand."""

import importlib
import pkgutil
from types import ModuleType

import pytest

import auditor.network

TOPICS = pkgutil.iter_modules(auditor.network.__path__, "auditor.network.")
FACADES = ["auditor.api", "auditor.network", *(found.name for found in TOPICS if found.ispkg)]


@pytest.mark.parametrize("name", FACADES)
def test_every_exported_name_resolves(name):
    facade = importlib.import_module(name)
    values = {export: getattr(facade, export) for export in facade.__all__}
    modules = {export for export, value in values.items() if isinstance(value, ModuleType)}
    assert modules == ({"schemas", "settings"} if name == "auditor.api" else set())
    assert set(values) <= set(dir(facade))


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="no_such_verdict"):
        from auditor.network import no_such_verdict  # noqa: F401
