import pytest

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n"


@pytest.mark.parametrize(
    ("body", "level"),
    [
        ("data: {a: FAKE1}\ndata: {b: FAKE2}", "warning"),
        ("data: {a: FAKE1,\n  a: FAKE2}", "warning"),
        ("data: {a: FAKE1, a: FAKE2,\n  a: FAKE1}", "warning"),
        ("data: {a: FAKE1,\n  'a': FAKE1}", "note"),
        ("data:\ndata: {a: FAKE1}", "note"),
        ("data: {a: '',\n  a: FAKE1}", "note"),
        ("data: {a: FAKE1}\ndata: {a: FAKE1, b: FAKE2}", "note"),
        ("data: {<<: {a: b}, a: FAKE1,\n  a: FAKE2}", "warning"),
        ("data: {a: FAKE1, a: FAKE2}\ndata: {b: c}", "warning"),
    ],
)
def test_the_level_follows_what_is_lost(audit, body, level):
    run = audit({"a.yaml": HEAD + body})
    assert run.summary == [f"{level} repeated-key a.yaml:6"]
    assert [place["line"] for place in run.findings[0]["related"]] == [5]
    assert "FAKE" not in run.stdout


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "  labels: &l {a: b}\ndata: {<<: *l, a: c}",
        HEAD + "  labels: &l {a: b}\ndata: {a: c, <<: *l, <<: {d: e}}",
        HEAD + "data:\n  a: |\n    b: 1\n    b: 2\n",
        HEAD + "---\nnot: kubernetes\nnot: at all\n",
    ],
)
def test_merges_and_other_text_repeat_nothing(audit, text):
    assert audit({"a.yaml": text}).summary == []


def test_an_item_of_a_json_list_is_named(audit):
    item = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"},\n'
    item += '"data": {"a": "1",\n"a": "2"}}'
    run = audit({"a.json": f'{{"apiVersion": "v1", "kind": "List", "items": [{item}]}}'})
    assert run.summary == ["warning repeated-key a.json:3"]
    assert run.findings[0]["object"] == "ConfigMap/-/a"


def test_a_file_that_kustomize_refuses_has_one_finding(audit):
    files = {"kustomization.yaml": "resources: [a.yaml]", "a.yaml": HEAD + "data: {a: b, a: c}"}
    assert audit(files).verdicts == ["error unreadable-input"]
