from auditor.api import Precision, SourceFile, parse, parse_embedded
from auditor.documents.derived import combine, merge, rewrite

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
