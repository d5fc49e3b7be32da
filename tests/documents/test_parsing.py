import pytest
import yaml

from auditor.api import InputError, SourceFile, parse
from auditor.documents.dialects import ANSIBLE, KUBECTL, KUSTOMIZE
from auditor.documents.encodings import decode
from auditor.documents.fields import Opaque
from auditor.documents.parsing import parse_one
from auditor.documents.source import LimitError


def data(text, dialect=KUBECTL):
    return parse_one(SourceFile("x", text), dialect).data


@pytest.mark.parametrize(
    ("scalar", "kubectl", "kustomize", "ansible"),
    [
        ("on", True, "on", True),
        ("no", False, "no", False),
        ("y", True, "y", "y"),
        ("0755", 493, 493, 493),
        ("1e3", 1000, 1000, "1e3"),
        ("08", 8, 8, "08"),
        ("1:30", "1:30", "1:30", 90),
        ("80.0", 80, 80, 80.0),
        ("0x1F", 31, 31, 31),
        (f"0x1{0:016}", f"0x1{0:016}", f"0x1{0:016}", 2**64),
        ("1_000", 1000, 1000, 1000),
        ("1.2.3", "1.2.3", "1.2.3", "1.2.3"),
        ("~", None, None, None),
        ("'80'", "80", "80", "80"),
        ("!!str 80", "80", "80", "80"),
    ],
)
def test_scalars_are_read_as_each_program_reads_them(scalar, kubectl, kustomize, ansible):
    read = [data(f"a: {scalar}", dialect)["a"] for dialect in (KUBECTL, KUSTOMIZE, ANSIBLE)]
    assert list(map(repr, read)) == list(map(repr, (kubectl, kustomize, ansible)))


def test_merge_wins_only_for_kubectl():
    text = "b: &b {p: 1, q: 1}\nc: {p: 2, <<: *b}"
    assert data(text)["c"] == {"p": 1, "q": 1}
    assert data(text, ANSIBLE)["c"] == yaml.safe_load(text)["c"] == {"p": 2, "q": 1}


def test_merge_key_may_carry_its_tag():
    assert data("b: &b {p: 1}\nc:\n  !!merge <<: *b\n  q: 2")["c"] == {"p": 1, "q": 2}


@pytest.mark.parametrize("text", ['{"a": [1,\n]}\n{}', '{"a":  1,\n}\n{}'])
def test_a_trailing_comma_in_json_is_blamed_itself(text):
    (error,) = parse(SourceFile("a", text))
    assert (error.message, error.location.text) == ("invalid JSON: trailing comma", ",")


def test_keys_become_text_and_the_last_repeat_wins():
    assert data("80: a\ntrue: b\n80: c") == {"80": "c", "true": "b"}


def test_colons_inside_flow_scalars():
    assert data("a: {image: nginx:1.2}\nb: [fd00::/64]") == {
        "a": {"image": "nginx:1.2"},
        "b": ["fd00::/64"],
    }


def test_vault_text_is_opaque():
    assert isinstance(data("a: !vault |\n  $ANSIBLE_VAULT;1.1\n", ANSIBLE)["a"], Opaque)


def test_a_broken_document_does_not_hide_the_next():
    first, broken, last = parse(SourceFile("x", "a: 1\n---\nb: [\n--- # note\nc: 3\n---\n"))
    assert (first.data, last.data) == ({"a": 1}, {"c": 3})
    assert (broken.location.line, broken.message.startswith("invalid YAML")) == (3, True)


def test_concatenated_json_with_tabs_and_surrogate_pairs():
    first, second = parse(SourceFile("x", '{\n\t"a": "\\ud83d\\ude00",\n\t"b": 1\n}{"c": 2}'))
    assert (first.data, second.data) == ({"a": "😀", "b": 1}, {"c": 2})
    assert (first.root["b"].locate().line, first.root["b"].locate().text) == (3, "1")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize("text", [BOMB, "a: " + "[" * 50_000, '{"a":' * 5000 + "1" + "}" * 5000])
def test_limits(text):
    with pytest.raises(LimitError):
        data(text)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: &a [*a]", 1, "alias"),
        ("a:\n\tb: 1", 2, "tab"),
        ("a:\u00a01\nb: 2", 1, "no-break space"),
        ("a: 1\nb: \x01", 2, "control characters"),
        ("a: 1\n? [x]\n: y", 2, "key"),
        ("a:\n  <<: 3", 2, "`<<`"),
        ('{"a": 1,\n "b": }x', 2, "invalid JSON"),
    ],
)
def test_errors_name_line_and_cause(text, line, cause):
    with pytest.raises(InputError) as raised:
        data(text)
    assert raised.value.location.line == line
    assert cause in raised.value.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    text = "# café\na: 1\n"
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_a_stray_byte_takes_one_column():
    assert decode("a: café x\n".encode("cp1252")) == "a: caf\ufffd x\n"
