"""What holds for any input. Every random choice is seeded; set FUZZ_SEEDS for a longer search."""

import os
import random
import subprocess
import sys
from contextlib import suppress

import pytest

from auditor.api import SourceFile
from auditor.documents.encodings import decode
from auditor.engine.tracing.steps import Tracer
from auditor.sources.units import UsageError
from tests.inputs.mutations import mutated
from tests.inputs.orders import is_plain, rearranged
from tests.inputs.readers import READERS
from tests.inputs.samples import (
    CHANGE_RULES,
    CHECK_RULES,
    RULES,
    SAMPLES,
    audited,
    compared,
    lay_out,
    rendered,
    sample,
)

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", "2")))
MANY_SEEDS = range(15 * len(SEEDS))
OF_THE_TEXT = ("unreadable-input", "repeated-key")  # parsing and writing again loses the fault
PLAIN = [rule for rule in CHECK_RULES if rule not in OF_THE_TEXT and is_plain(sample(rule))]
# Of two objects that want one thing, the one that is applied later is refused.
BLAMES_THE_LATER = (
    "cluster-ip-conflict",
    "gateway-server-conflict",
    "load-balancer-address-conflict",
    "load-balancer-pool-exhausted",
    "metallb-pool-overlap",
    "node-port-conflict",
    "pod-address-duplicate",
    "policy-refused",
)
# In separate files, these objects may be alternatives or come from two clusters.
RESTS_ON_ONE_FILE = ("cni-plugins-rival", "pod-cidr-overlap")


@pytest.mark.parametrize("rule", RULES)
def test_damage_crashes_no_rule_hop_or_format(rule, tmp_path):
    for seed in SEEDS:
        folder = lay_out(mutated(sample(rule), random.Random(f"{rule} {seed}")), tmp_path / "new")
        with suppress(UsageError):
            if rule in CHANGE_RULES:
                report = compared(SAMPLES / rule / "before", folder)
            else:
                report = audited(folder, traced=True)
            # Damage may rightly take a unit out of the audit.
            crashes = [each for each in report.failures if "it is audited in" not in each.message]
            assert crashes == [], f"seed {seed}"
            if seed == 0:
                assert any(rendered(report))


def test_a_crash_in_a_hop_would_be_noticed(monkeypatch):
    monkeypatch.setattr(Tracer, "_hops", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        audited(SAMPLES / "target-port-missing" / "broken", traced=True)


@pytest.mark.parametrize("rule", sorted(set(PLAIN) - set(RESTS_ON_ONE_FILE)))
def test_order_and_splitting_change_no_finding(rule, tmp_path):
    def outcome(files):
        report = audited(lay_out(files, tmp_path / "input"))
        found = [(r.rule.id, r.level, r.object, r.field, r.message) for r in report.results]
        kept = [each[:2] for each in found] if rule in BLAMES_THE_LATER else found
        return sorted(kept), sorted(omission.message for omission in report.omissions)

    files = sample(rule)
    clean = outcome(files)
    for seed in SEEDS:
        assert outcome(rearranged(files, random.Random(seed))) == clean, f"seed {seed}"


def test_output_does_not_depend_on_the_hash_seed(tmp_path):
    """All the samples at once, so that findings have many objects to choose from and to list."""
    files = {f"{rule}-{name}": data for rule in PLAIN for name, data in sample(rule).items()}
    folder = lay_out(files | sample("showcase"), tmp_path / "input")
    command = [sys.executable, "-m", "auditor", "check", "--format", "json", str(folder)]
    first, second = (
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        for seed in "12"
    )
    assert (first.returncode, first.stdout) == (1, second.stdout)


def noise(chance, length):
    """Much ASCII, and odd spaces and line ends among the rest of Unicode."""
    spans = [(1, 0x80), (1, 0x80), (0x80, 0x100), (0x2000, 0x2030), (0xE000, 0x110000)]
    drawn = (chr(chance.randrange(*chance.choice(spans))) for _ in range(chance.randint(0, length)))
    return "".join(drawn)


@pytest.mark.parametrize("reader", READERS)
def test_a_reader_takes_any_arrangement_of_its_words(reader):
    read, example = READERS[reader]
    words = example.replace("\n", " \n ").split(" ")
    for seed in MANY_SEEDS:
        chance = random.Random(f"{reader} {seed}")
        cut, count = chance.randint(0, len(example)), chance.randint(0, 12)
        inserted = (chance.choice([chance.choice(words), noise(chance, 3)]) for _ in range(count))
        text = example[:cut] + " ".join(inserted) + example[cut:]
        for place in read(SourceFile("a", text)):
            assert place.column >= 1 and 1 <= place.line <= len(place.source.lines), text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_decoding_undoes_saving(encoding, line_end):
    for seed in MANY_SEEDS:
        chance = random.Random(seed)
        text = "\n".join(noise(chance, 9) for _ in range(chance.randint(1, 3)))
        text = text.translate(dict.fromkeys(map(ord, "\r\x1a\ufeff")))
        assert decode(text.replace("\n", line_end).encode(encoding)) == text
