"""The indexes give what going through the whole list would."""

from itertools import product

import pytest

from auditor.api import SourceFile, parse
from auditor.model.candidates import Candidates, inverted
from auditor.model.near_miss import is_look_alike, is_typo
from auditor.model.relation import nearest
from auditor.model.resources import Resource, nearness

NAMES = Candidates(
    f"{start}{''.join(letters)}"
    for start in ("", "shop-")
    for length in range(1, 5)
    for letters in product("aB-", repeat=length)
)


@pytest.mark.parametrize("written", ["", "a", "Ba", "ab-a", "shop-ba", "hsop-Ba-", "sho-aaB", "x"])
def test_typos_and_look_alikes(written):
    assert NAMES.typos_for(written, str) == [name for name in NAMES if is_typo(written, name)]
    alike = {name for name in NAMES if is_look_alike(written, name)}
    assert alike <= set(NAMES.overlapping(written, str))


def test_a_word_in_common_counts_only_on_request():
    names = Candidates(["my-db-main", "cache"])
    assert names.overlapping("shop-db", str) == []
    assert names.overlapping("shop-db", str, words=True) == ["my-db-main"]


def test_nearest():
    root = parse(SourceFile("x", "a: 1"))[0].root
    paths = ["a", "b", "x/a", "x/b", "x/y/a", "x/y/z/a", "x/w/a", "q/r/a"]
    every = [Resource(root, "v1", "Service", "web", None, *two) for two in product(paths, "12")]
    for subject, step in product(every, (1, 2, 3, 5)):
        others = Candidates(each for each in every[::step] if each is not subject)
        best = max(nearness(subject, each) for each in others)
        assert nearest(subject, others) == [o for o in others if nearness(subject, o) == best]


def test_inverted_keeps_the_order_and_shares_equal_answers():
    shared, own = Candidates("abc"), Candidates("c")
    found = inverted({1: [shared], 2: [own], 3: [shared, own]})
    assert found == {"a": [1, 3], "b": [1, 3], "c": [1, 2, 3]}
    assert found["a"] is found["b"]
