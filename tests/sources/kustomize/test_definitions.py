import pytest

from auditor.api import Resource
from auditor.external.renderers import Renderer

DEFINITION = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: NAME.example.com}
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: &text NAME
# a comment

        type: object
    served: true
"""
TWO = "---\n".join(DEFINITION.replace("NAME", name) for name in ("b", "a"))
PATCH = """
patches:
- target: {name: a.example.com}
  patch: '- {op: add, path: /spec/versions/0/schema/openAPIV3Schema/description, value: c}'
"""


@pytest.fixture
def schemas_given(monkeypatch):
    """Whether kustomize saw a schema, for each build."""
    given, real = [], Renderer.render

    def render(renderer, command, files, allowance):
        given.append(any(b"type: object" in content for content in files.values()))
        return real(renderer, command, files, allowance)

    monkeypatch.setattr(Renderer, "render", render)
    return given


@pytest.mark.parametrize(
    ("text", "steps", "descriptions", "given"),
    [
        (TWO, "labels: [{pairs: {a: b}}]", "ab", [False]),
        (TWO, PATCH, "cb", [True]),
        (TWO + "  group: *text\n", "", "ab", [False, True]),
    ],
    ids=["untouched", "patched", "holds an anchor"],
)
def test_kustomize_is_given_schemas_only_if_it_needs_them(
    build, schemas_given, text, steps, descriptions, given
):
    facts = build({"kustomization.yaml": f"resources: [a.yaml]\n{steps}", "a.yaml": text})
    schemas = [{"openAPIV3Schema": {"description": d, "type": "object"}} for d in descriptions]
    assert [built.spec["versions"][0]["schema"].value for built in facts.of(Resource)] == schemas
    assert schemas_given == given


def test_a_key_that_a_schema_repeats_is_still_refused(build):
    text = DEFINITION.replace("# a comment", "        type: string")
    facts = build({"kustomization.yaml": "resources: [a.yaml]", "a.yaml": text})
    assert [where for where, _ in facts.faults] == ["a.yaml:12"]
