"""An object uses a `${VARIABLE}` that its Flux Kustomization does not set.

Flux writes nothing in its place. With strict substitution, the default since Flux 2.9, it applies
nothing of the Kustomization. This also hits `${name}` in a shell script or a dashboard.

Set the variable under `postBuild`, or give it a default: `${NAME:=}`. To keep the text for another
program, write `$${NAME}`, or annotate the object with
`kustomize.toolkit.fluxcd.io/substitute: disabled`.

It is reported only if the Kustomization sets some variable, and all of `substituteFrom` is in the
input. The key names of an encrypted Secret count. It is an error for a typo, and otherwise a
warning. In an embedded file it is a note, unless that is a script which sets the variable itself.

A Kustomization does not inherit its parent's `postBuild`. Without one of its own it leaves the text
as it is, which is a warning if another Kustomization sets that variable.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from auditor.api import Assumes, Cluster, Field, Finding, Label, Level, Resource, rule
from auditor.model.cluster import grouped
from auditor.model.near_miss import is_typo
from auditor_plugins.deployers.flux.kinds import of_kinds
from auditor_plugins.deployers.flux.references import applied_by_live_kustomizations
from auditor_plugins.deployers.flux.variables import (
    UnsetVariable,
    Variables,
    is_left_alone,
    read_variables,
)


@rule("flux-variable-unset", level=Level.ERROR, family="gitops")
def check(cluster: Cluster) -> Iterator[Finding]:
    findings = {use: _finding(use) for use in cluster.facts(UnsetVariable)}
    by_field = grouped(findings, lambda use: use.at.identity).values()
    worst = (max(uses, key=lambda use: _weight(findings[use])) for uses in by_field)
    # Setting the variable once cures all its uses.
    by_cure = grouped(worst, lambda use: (use.owner, use.name, _weight(findings[use])))
    for first, *others in by_cure.values():
        likewise = (Label(findings[use].at.field, "likewise") for use in others)
        yield replace(findings[first], related=[*findings[first].related, *likewise])
    yield from _never_substituted(cluster)


def _never_substituted(cluster: Cluster) -> Iterator[Finding]:
    setters: dict[str, Resource] = {}
    for each in of_kinds(cluster, "Kustomization"):
        if variables := read_variables(each, cluster):
            setters = dict.fromkeys(variables.values, each) | setters
    for owner, objects in applied_by_live_kustomizations(cluster).items() if setters else ():
        uses = [
            (name, at.with_value(f"${{{name}}}"), item)
            for item in (() if owner.spec["postBuild"] else objects)
            for name, at in _for_flux(item)
            if name in setters
        ]
        if uses:
            name, at, item = uses[0]
            yield Finding(
                f"Flux leaves `{at.text}` in {item} as it is written: {owner} has no `postBuild`",
                at=Label(at, "is not filled in"),
                related=[
                    Label(owner.at, "applies it"),
                    Label(setters[name].spec["postBuild"].key, "holds only for this Kustomization"),
                    *(Label(other, "likewise") for _, other, _ in uses[1:4]),
                ],
                help="give it a `postBuild` of its own",
                unless=[Assumes("the text is not meant for another program")],
            )


def _for_flux(item: Resource) -> Iterator[tuple[str, Field]]:
    """Files, commands and Flux's own templates are filled in later, by what reads them."""
    if is_left_alone(item) or item.kind in ("ConfigMap", "Kustomization", "ResourceSet"):
        return
    for name, at in Variables({}, known=True).unset(item.root):
        if "\n" not in at.text.strip() and {"command", "args"}.isdisjoint(at.path):
            yield name, at


def _weight(found: Finding) -> tuple[bool, bool]:
    return found.level is None, not found.unless


@lru_cache(maxsize=256)
def _assigned_in(script: str) -> set[str]:
    found = re.findall(r"(?m)^[ \t]*(?:export |local )?(\w+)=|\bfor (\w+) in ", script)
    return set(map("".join, found))


def _finding(use: UnsetVariable) -> Finding:
    name, text = use.name, use.at.text
    is_own = name in _assigned_in(text)
    is_embedded = "\n" in text.strip() or use.at.path[:1] == ("data",)
    meant = (
        None if is_own or is_embedded else next((n for n in use.others if is_typo(name, n)), None)
    )
    remedy = f"set it under `postBuild`, or write `$${{{name}}}` to keep the text"
    return Finding(
        f"Flux finds no value for `${{{name}}}` in {use.user}: {use.owner} does not set it",
        at=Label(use.at.with_value(f"${{{name}}}"), "becomes empty, or fails the build"),
        related=[Label(use.owner.spec["postBuild"].key, "the variables come from here")],
        help=f"did you mean `{meant}`?" if meant else remedy,
        level=Level.NOTE if is_embedded and not is_own else None,
        unless=[] if meant else [Assumes("it is not meant to be empty")],
        cure="" if meant else f"one more source for {use.owner.id}",
    )
