import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest

import auditor
from auditor.engine.project.config import read_config
from auditor.engine.project.config_tables import Table
from auditor.sources.units import UsageError

SCHEMA = json.loads((Path(auditor.__file__).parent / "config.schema.json").read_text())
DOCS = Path(__file__).parents[2] / "docs"
EVERY_TABLE = "[[ignore]]\nrules = 'all'\npaths = 'a'\n[[clusters.a.charts]]\npath = '.'\n"


def fits(source):
    return jsonschema.Draft7Validator(SCHEMA).is_valid(tomllib.loads(source))


def read(source, folder):
    (folder / "c.toml").write_text(source)
    return read_config(folder / "c.toml", folder, lambda name: "" if name == "selector" else "no")


def test_schema_has_the_keys_that_the_reader_allows(tmp_path, monkeypatch):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    allowed = {}
    monkeypatch.setattr(Table, "allow", lambda t, *keys: allowed.update({t.keys: set(keys)}))
    read(EVERY_TABLE, tmp_path)
    described = {
        (): SCHEMA,
        ("ignore", 0): SCHEMA["properties"]["ignore"]["items"],
        ("clusters", "a"): SCHEMA["definitions"]["cluster"],
        ("clusters", "a", "charts", 0): SCHEMA["definitions"]["chart"],
    }
    assert allowed == {keys: set(schema["properties"]) for keys, schema in described.items()}


@pytest.mark.parametrize("page", ["configuration.md", "adoption.md", "fetching.md"])
def test_documented_examples_fit(page):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    assert all(map(fits, examples))


@pytest.mark.parametrize(
    "source",
    [
        "excludes = []",
        "baseline = true",
        "[mirrors]\n'https://a.test' = 'a.test'",
        "[mirrors]\n'a.test' = 'https://a.test'",
        "[rules]\nselector = 'fatal'",
        "[[ignore]]\nrules = 'all'",
        "[clusters.a]\nkubernetes-version = 1.30",
        "[[clusters.a.charts]]\nrelease = 'a'",
    ],
)
def test_both_refuse(source, tmp_path):
    assert not fits(source)
    with pytest.raises(UsageError):
        read(source, tmp_path)
