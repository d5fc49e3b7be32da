"""Finds a Helmfile's environments, and makes an install of each release in each."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from auditor.api import Field, Includes, LoadContext
from auditor.sources.deployers import MayDeploy
from auditor_plugins.deployers.helmfile.files import Files, is_unknown, shown
from auditor_plugins.deployers.helmfile.hooks import hook_commands
from auditor_plugins.deployers.helmfile.installs import release_unit
from auditor_plugins.deployers.helmfile.releases import Release, read_release
from auditor_plugins.deployers.helmfile.states import DEFAULT, Environment, State, StateReader
from auditor_plugins.deployers.helmfile.templates.evaluator import each
from auditor_plugins.deployers.helmfile.values import Given


class _Planned(Struct, frozen=True):
    release: Release
    given: Given


def read_helmfile(path: str, context: LoadContext) -> Iterator[object]:
    """Raises `InputError` and `IncompleteError`."""
    files = Files(context)
    complete, reader = files.evaluator.complete, StateReader(files)

    def states_in(names: list[str]) -> dict[str, list[State]]:
        files.gaps.clear()
        files.patterns.clear()
        return dict(
            zip(names, each(lambda n: reader.read(path, Environment(n)), names), strict=True)
        )

    default = (yield from complete(partial(states_in, [DEFAULT])))[DEFAULT]
    defined = [pair for state in default for pair in state.environments.items()]
    named = sorted({name for name, _ in defined if name != DEFAULT and not is_unknown(name)})
    uses_default = not named or any(name == DEFAULT and spec.value for name, spec in defined)
    states = {DEFAULT: default}
    if named:
        states = yield from complete(partial(states_in, [DEFAULT] * uses_default + named))
    seen = {state.path for some in states.values() for state in some}
    # A nested Helmfile that knows none of the named environments is deployed without one.
    states |= {} if uses_default else {DEFAULT: [s for s in default if s.path not in seen]}
    plans = yield from complete(lambda: each(partial(_plan, files), states.values()))
    for (name, some), plan in zip(states.items(), plans, strict=True):
        yield from _installs(name if named else "", some, plan, context, files)
    yield from files.gaps.values()
    yield from map(MayDeploy, sorted(files.patterns))
    yield Includes(frozenset(files.read | files.evaluator.read))


def _plan(files: Files, states: list[State]) -> list[_Planned]:
    def planned(pair: tuple[Field, State]) -> _Planned | None:
        release = read_release(*pair, files)
        if release.is_installed is not False:
            return _Planned(release, Given(release, files))
        # Its values files are accounted for, and are no loose ones.
        for entry in release.items("values", "secrets"):
            files.read.update((entry.text and files.matching(entry, release.state.folder)) or ())
        return None

    pairs = [(entry, state) for state in states for entry in state.items("releases")]
    return list(filter(None, each(planned, pairs)))


def _installs(
    environment: str, states: list[State], plan: list[_Planned], context: LoadContext, files: Files
) -> Iterator[object]:
    # Helm keeps one list of repositories, whichever Helmfile adds them.
    repositories = {
        entry["name"].text: entry
        for state in states
        for some in state.all("repositories")
        for entry in some
    }
    contexts = {planned.release.context for planned in plan}
    names: Counter[tuple[str, str]] = Counter()
    for state in states:
        for commands in hook_commands(state.items("hooks"), state, environment):
            yield from context.load(commands)
    for planned in plan:
        release = planned.release
        target = "" if is_unknown(release.context) else release.context
        cluster = environment or target
        if environment and target and len(contexts) > 1:
            cluster = f"{environment} ({target})"
        for commands in hook_commands(release.items("hooks"), release.state, cluster):
            yield from context.load(commands)
        names[cluster, shown(release.name)] += 1
        repeat = names[cluster, shown(release.name)]
        yield release_unit(
            release,
            planned.given,
            files,
            repositories,
            environment=cluster,
            name=release.name if repeat == 1 else f"{release.name} #{repeat}",
            certain=release.is_installed is True,
        )
