import json

import pytest
import yaml

from auditor.api import Precision, SourceFile, parse, parse_embedded
from auditor.documents import yaml_positions
from auditor.documents.derived import combine, merge, rewrite
from auditor.documents.dialects import KUBECTL
from auditor.documents.yaml_events import consume
from auditor.documents.yaml_positions import TextLocator

TEXT = """\
first: 1
---
note: "é\u2028😀"
base: &base {port: 80}
spec:
  ports:
    - name: http
      port: 8080
  copy: *base
  config: |
    pools:
      - size: 4
"""


def root(text=TEXT, path="x"):
    return parse(SourceFile(path, text))[-1].root


def place(field):
    at = field.locate()
    return at.line, at.text, at.precision


def test_values_and_keys_are_exact():
    field = root()["spec"]["ports"][0]["port"]
    assert place(field) == (8, "8080", Precision.EXACT)
    assert place(field.key) == (8, "port", Precision.EXACT)


def test_a_missing_value_points_at_its_nearest_parent():
    assert place(root()["spec"]["selector"]["app"]) == (5, "spec", Precision.BLOCK)


def test_a_value_behind_an_alias_is_at_the_anchor_and_not_exact():
    assert place(root()["spec"]["copy"]["port"]) == (4, "80", Precision.BLOCK)


def test_embedded_text_is_located_in_the_outer_file():
    size = parse_embedded(root()["spec"]["config"])["pools"][0]["size"]
    assert place(size) == (12, "4", Precision.EXACT)


def test_list_items_are_named_in_paths():
    assert root()["spec"]["ports"][0]["port"].named_path() == "spec.ports[http].port"


def test_merged_values_keep_their_own_files():
    merged = merge([root("a: {b: 1, c: 1}", "low"), root("a: {c: 2}", "high")])
    assert merged.value == {"a": {"b": 1, "c": 2}}
    assert [merged["a"][key].locate().path for key in "bc"] == ["low", "high"]


def test_a_combined_field_may_have_a_new_key():
    combined = combine({"number": root()["base"]["port"]}, root()["spec"])
    assert place(combined["number"]) == (4, "80", Precision.EXACT)


def test_a_rewritten_value_is_inexact_and_names_its_source():
    variable = root("HOST: web", "variables")["HOST"]
    copy = rewrite(root("a: $HOST\nb: x"), lambda s: (s.replace("$HOST", "web"), [variable]))
    assert (copy["a"].value, copy["a"].locate().precision) == ("web", Precision.BLOCK)
    assert [at.path for at, _ in copy["a"].trail()] == ["variables"]
    assert (copy["b"].locate().precision, copy["b"].trail()) == (Precision.EXACT, [])


ITEM = {"kind": "é😀", "spec": {"ports": [{"port": 80}, {}], "text": "a\nb\n", "none": None}}
LISTS = {
    "block": "kind: List\nitems:\n- a: 1\n  b: |\n    é\n\n#\n-   a:\n    a: [{b: 2}]\n- x\nb: 1",
    "flow": "items: [{a: 1,\n  b: [2]}, a: 3, [4]]\n",
    "bare": "- a: 1\n- !!map\n  a: {b: 2}\n",
    "aliases": "items:\n- a: &one {b: 1}\n- a: *one\n",
    "json": json.dumps({"metadata": {"a": [1]}, "items": [ITEM, ITEM, 1]}, indent=4),
    "one line": json.dumps([ITEM, {}, ITEM], ensure_ascii=False),
    "repeated": '{"items": [{"a": 1}], "items": [{"b": 1, "b": 2}]}',
}


def every_field(field):
    yield from (field, field.key, field["missing"])
    for child in [*field, *dict(field.items()).values()]:
        yield from every_field(child)


@pytest.mark.parametrize("text", LISTS.values(), ids=LISTS)
def test_an_item_is_located_alone_as_it_is_in_its_list(text):
    source = SourceFile("x", text)
    (document,) = parse(source)
    whole = TextLocator(source, 0, len(text), KUBECTL, items={}, json=text[0] in "[{")
    for field in every_field(document.root):
        assert field.locate() == whole.locate(field.path, field.on_key)
        assert document.locator.locate_first(field.path) == whole.locate_first(field.path)


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
def test_only_the_item_that_is_located_is_parsed_again(dump, monkeypatch):
    items = root(dump({"items": [{"name": f"app-{n}"} for n in range(50)]}))["items"]
    texts = []
    monkeypatch.setattr(
        yaml_positions, "consume", lambda text, by: texts.append(text) or consume(text, by)
    )
    assert items[7]["name"].locate().text.strip('"') == "app-7"
    assert [text.count("app-") for text in texts] == [1]
