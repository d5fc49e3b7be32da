"""Whether one name is a typo for another, or looks like it."""

import re
from functools import lru_cache

from auditor.documents.fields import Field

MOST_EDITS = 2
_SHORT = 4  # characters, of which only one may be wrong
_DIGITS = re.compile(r"\d+")
_LETTER_SUFFIX = re.compile(r"[-_.][a-z]$")
_INWARD = re.compile(r"(?<![a-z])(?:int(?=ernal|(?![a-z]))|in(?=gress))")


@lru_cache(4096)  # The keys of every object are compared with the same few.
def is_typo(written: str, meant: str) -> bool:
    """Off by a character or two. Siblings such as `v1` and `v2`, or `db-a` and `db-b`, are not."""
    if written == meant or not (written and meant) or abs(len(written) - len(meant)) > MOST_EDITS:
        return False
    if written.lower() == meant.lower():
        return True
    if _DIGITS.sub("", written).rstrip("-_.") == _DIGITS.sub("", meant).rstrip("-_."):
        return False
    if written[:-1] == meant[:-1] and _LETTER_SUFFIX.search(meant):
        return False
    # A shared prefix such as `app.kubernetes.io/` is no evidence that two keys are alike.
    longest = max(len(written.rpartition("/")[2]), len(meant.rpartition("/")[2]))
    if longest <= 2:
        return written == meant[::-1] or (len(written) != len(meant) and _within(written, meant, 1))
    edits = min(1 if longest <= _SHORT else MOST_EDITS, _edits_between_words(written, meant))
    return _within(written, meant, edits) and not is_pair(written, meant)


def is_look_alike(one: str, other: str) -> bool:
    """Whether one is the other with a prefix or suffix. `web` and `web-2` are siblings."""
    shorter, longer = sorted((one, other), key=len)
    rests = {longer.removeprefix(shorter), longer.removesuffix(shorter)} - {longer}
    return any(_DIGITS.sub("", rest).strip("-_.") for rest in rests)


def is_pair(one: str, other: str) -> bool:
    """Whether they differ only as `internal` and `external` do, or `ingress` and `egress`."""

    def outward(name: str) -> str:
        return _INWARD.sub(lambda found: "ext" if found[0] == "int" else "e", name)

    return one != other and outward(one) == outward(other)


def has_typo_of(holder: Field, key: str) -> bool:
    """Whether a mapping lacks a key only because it is misspelt there."""
    keys = holder.value if isinstance(holder.value, dict) else ()
    return not holder[key] and any(is_typo(written, key) for written in keys)


def _edits_between_words(one: str, other: str) -> int:
    """Short words are alike by chance: `app-db` and `app-lb` are siblings.

    People seldom mistype a first letter, so `web-srv` may well mean `web-svc`.
    """
    names = [name.replace("_", "-").split("-") for name in (one, other)]
    shared = set(names[0]) & set(names[1])
    own, theirs = ("".join(word for word in words if word not in shared) for words in names)
    if own == theirs or max(len(own), len(theirs)) > _SHORT:
        return MOST_EDITS
    if len(shared) == 1 and own[:1] == theirs[:1]:
        return MOST_EDITS
    is_other_word = max(len(own), len(theirs)) < _SHORT and sorted(own) != sorted(theirs)
    return 0 if is_other_word and len(shared) == 1 else 1


def _within(one: str, other: str, edits: int) -> bool:
    """Whether so many insertions, deletions, replacements or swaps turn one into the other."""
    if abs(len(one) - len(other)) > edits:
        return False
    same = 0
    while same < min(len(one), len(other)) and one[same] == other[same]:
        same += 1
    one, other = one[same:], other[same:]
    if not one or not other:
        return True
    if not edits:
        return False
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(left, right, edits - 1) for left, right in rests)
