"""The public modules import their names on demand."""

import importlib
from types import ModuleType

import pytest


@pytest.mark.parametrize("name", ["auditor.api", "auditor.network"])
def test_every_exported_name_resolves(name):
    facade = importlib.import_module(name)
    values = {export: getattr(facade, export) for export in facade.__all__}
    modules = {export for export, value in values.items() if isinstance(value, ModuleType)}
    assert modules == ({"settings"} if name == "auditor.api" else set())
    assert set(values) <= set(dir(facade))


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="no_such_verdict"):
        from auditor.network import no_such_verdict  # noqa: F401
