"""Reads the deployers that are written as files, and lists what they install."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.engine.loading.loader import Loaded, Loader, identity
from auditor.sources.deployers import Writes
from auditor.sources.signs import aside_word
from auditor.sources.units import Options, Role, Unit


class Installs(Struct, frozen=True):
    """`units` are the discovered ones and the installs. `written` are the globs of `Writes`."""

    units: list[Unit]
    written: tuple[str, ...]


def with_installs(loader: Loader, discovered: Sequence[Unit], options: Options) -> Installs:
    files = [unit for unit in discovered if unit.role is Role.DEPLOYER]
    deployers = _outermost(loader.load(files, options, further=False))
    facts = [fact for loaded in deployers for fact in loaded.facts]
    installs = {identity(fact): fact for fact in facts if isinstance(fact, Unit)}
    others = [unit for unit in discovered if unit.role is not Role.DEPLOYER]
    return Installs(
        [*others, *(loaded.unit for loaded in deployers), *installs.values()],
        tuple(sorted({fact.pattern for fact in facts if isinstance(fact, Writes)})),
    )


def _outermost(deployers: Sequence[Loaded]) -> list[Loaded]:
    """A script that another calls is read with the caller's variables. Of a circle, one stays."""
    kept, covered = [], set[str]()
    for loaded in sorted(deployers, key=lambda each: -len(each.includes - {each.unit.path})):
        if loaded.unit.path not in covered:
            kept.append(loaded)
            # What a test or a sample calls is also run on its own.
            aside = set(filter(aside_word, loaded.unit.path.split("/")))
            called = loaded.includes - {loaded.unit.path}
            covered.update(path for path in called if aside.issubset(path.split("/")))
    return sorted(kept, key=lambda loaded: loaded.unit.path)
