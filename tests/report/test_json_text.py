import json

import pytest

from auditor.report.json_text import indented


@pytest.mark.parametrize("text", ["é 😀", "\udc80"], ids=["accents", "a byte that is no UTF-8"])
def test_it_is_what_the_standard_library_writes(text):
    document = {"a": [text, {}, [[]], {"b": None, "c": 1.5}]}
    assert indented(document) == json.dumps(document, indent=2) + "\n"
