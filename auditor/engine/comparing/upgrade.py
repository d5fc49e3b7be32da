"""Plans an upgrade: compares one repository before and after each step."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.engine.comparing.comparison import Comparing, Side
from auditor.engine.comparing.pairing import predecessors
from auditor.engine.comparing.steps import steps
from auditor.engine.grouping.assembly import Assembled
from auditor.engine.grouping.clusters import clusters_of
from auditor.engine.loading.discovery import discover
from auditor.engine.loading.loader import Loader
from auditor.engine.project.request import Project, Request, open_project
from auditor.engine.registry import Registry
from auditor.findings.finding import NotChecked
from auditor.findings.report import Chore, PlanStep, Report, Result
from auditor.model.cluster import Cluster, grouped
from auditor.model.gaps import Gap
from auditor.model.settings import (
    KUBERNETES_VERSION,
    KUBESPRAY_VERSION,
    METALLB_VERSION,
    Claim,
    Setting,
    Strength,
)
from auditor.model.upgrading import Task
from auditor.model.versions import Version
from auditor.network.change.versions import version_step
from auditor.network.load_balancer.balancers import runs_product
from auditor.sources.units import Target, UsageError

_NAMED = 3
_ABSENCES = {
    KUBESPRAY_VERSION: "the input has no kubespray inventory",
    METALLB_VERSION: "the input shows no MetalLB; if one runs, give it with --metallb-version",
}


def upgrade(request: Request, target: Target, registry: Registry) -> Report:
    """Raises `UsageError`."""
    products = [product for product, moves in _moves(target).items() if moves]
    project = open_project(request, registry)
    planning = _Planning(project, request, registry, products)
    for product in filter(_ABSENCES.__contains__, products):
        if not any(_runs(each.cluster, product) for each in planning.at(None)):
            raise UsageError(f"there is nothing to upgrade: {_ABSENCES[product]}")
    return planning.report(target)


class _Planning:
    def __init__(
        self,
        project: Project,
        request: Request,
        registry: Registry,
        products: Sequence[Setting[Version]],
    ) -> None:
        self._project, self._registry, self._products = project, registry, products
        self._request = request
        self._states: dict[Target | None, Sequence[Assembled]] = {}
        # Most units are the same at every step.
        self._units = discover(project, registry)
        self._loader = Loader(project.workspace, registry, project.left_out, request.progress)

    def report(self, goal: Target) -> Report:
        """The two ends give the coverage and what is gone, and the steps give the findings."""
        whole = self._compare(self.at(None), self.at(goal))
        results: list[Result] = []
        omissions = list(whole.omissions)
        plan = []
        for number, moves in enumerate(self._moves(goal), 1):
            old = [each for name, (then, _) in moves.items() for each in self.at(then, name)]
            new = [each for name, (_, step) in moves.items() for each in self.at(step, name)]
            is_whole = (old, new) == (self.at(None), self.at(goal))
            part = whole if is_whole else self._compare(old, new)
            found = part.results
            if goal.kubespray and not is_whole and new == self.at(goal):
                found = _with_objects_of(whole, found, results)
            results += _numbered(found, number, results)
            listed = {(each.subject, each.what) for each in omissions}
            omissions += (o for o in part.omissions if (o.subject, o.what) not in listed)
            if new:
                step = next(iter(moves.values()))[1]
                products = [each for each in self._products if _moves(step)[each]]
                earlier = predecessors(old, new)
                ahead = [it for it in new if not _goes_back(earlier.get(it.cluster.name, it), it)]
                plan.append(PlanStep(_name(new, products), tuple(moves), _chores(ahead)))
        failures = self._registry.failures.sorted()
        return replace(
            whole,
            results=results,
            omissions=omissions,
            failures=failures,
            coverage=replace(whole.coverage, complete=not failures),
            plan=plan,
        )

    def _moves(self, goal: Target) -> list[dict[str, tuple[Target | None, Target]]]:
        """For each step, the clusters that take it, with their states before and after."""
        moves: dict[Target, dict[str, tuple[Target | None, Target]]] = {}
        earlier = predecessors(self.at(None), self.at(goal))
        # Nobody upgrades a sample inventory, unless there is no other.
        installed = [each for each in self.at(goal) if each.cluster.facts(Task)]
        samples = {each.cluster.name for each in installed if each.group.unused}
        for each in self.at(goal):
            if each.cluster.name in samples and len(samples) < len(installed):
                continue
            name, then = each.cluster.name, None
            old = earlier.get(name, each).cluster
            installer = _known(old, KUBESPRAY_VERSION)
            for step in steps(old, each.cluster, installer.value if installer else None, goal):
                bare = replace(step, earlier=())
                moves.setdefault(bare, {})[name] = (then, step)
                then = replace(step, is_done=True)
        return [moves[step] for step in sorted(moves, key=lambda step: _order(step, goal))]

    def at(self, target: Target | None, name: str | None = None) -> list[Assembled]:
        if target not in self._states:
            request = replace(self._request, options=replace(self._request.options, target=target))
            clusters = clusters_of(self._units, self._project, request, self._loader)
            self._states[target] = list(clusters)
        return [each for each in self._states[target] if name in (None, each.cluster.name)]

    def _compare(self, old: Sequence[Assembled], new: Sequence[Assembled]) -> Report:
        project, products = self._project, self._products
        doubts = {each.cluster.name: list(_doubts(each.cluster, products)) for each in old}
        request = replace(self._request, vary=False)
        if len(old) < len(self.at(None)):
            request = replace(request, clusters=tuple(each.cluster.name for each in new))
        sides = (
            Side(_name(old, products), project, old, doubts),
            Side(_name(new, products), project, new),
        )
        return Comparing(*sides, request, self._registry).report()


def _moves(target: Target) -> dict[Setting[Version], bool]:
    return {
        KUBESPRAY_VERSION: target.moves_kubespray,
        KUBERNETES_VERSION: target.kubernetes_version is not None,
        METALLB_VERSION: target.metallb_version is not None,
    }


def _order(step: Target, goal: Target) -> tuple[int, ...]:
    minors = (
        each.minor if each else 0 for each in (step.kubespray_version, step.kubernetes_version)
    )
    return not step.goes_on, step.kubespray_version == goal.kubespray_version, *minors


def _with_objects_of(
    whole: Report, last: Sequence[Result], earlier: Sequence[Result]
) -> list[Result]:
    """Only the two ends have checkouts, so only they can tell what is new in the manifests."""
    told = {result.fingerprint for result in earlier}
    objects = (r for r in whole.results if r.object and r.fingerprint not in told)
    return [*(result for result in last if not result.object), *objects]


def _numbered(found: Sequence[Result], step: int, earlier: Sequence[Result]) -> list[Result]:
    """A line that several steps blame gets a fingerprint for each."""
    taken = {result.fingerprint for result in earlier}
    return [
        replace(r, step=step, fingerprint=r.fingerprint + f":step{step}" * (r.fingerprint in taken))
        for r in found
    ]


def _goes_back(old: Assembled, new: Assembled) -> bool:
    """A rule reports that, and there is nothing that one could run."""
    products = KUBESPRAY_VERSION, KUBERNETES_VERSION
    found = (version_step(old.cluster, new.cluster, product) for product in products)
    return any(step and step.after.value.minor < step.before.value.minor for step in found)


def _chores(clusters: Sequence[Assembled]) -> list[Chore]:
    """Running the step comes last in each cluster's own list, and so in the common one.

    Where the runs differ each names its clusters, or they would read as one after the other.
    """
    chores: dict[tuple[str, object], tuple[bool, Chore]] = {}
    runs = grouped(
        (each.cluster for each in clusters if each.cluster.facts(Task)),
        lambda cluster: cluster.facts(Task)[-1].text,
    )
    for each in clusters:
        tasks = each.cluster.facts(Task)
        for task in (t for t in tasks if not (t.is_settled and t.is_settled(each.cluster))):
            at = task.at.locate() if task.at is not None else None
            text, is_run = task.text, task is tasks[-1]
            if is_run and len(runs) > 1:
                text += f" (for {', '.join(cluster.name for cluster in runs[text])})"
            chores[text, at and at.position] = is_run, Chore(text, at)
    return [chore for _, chore in sorted(chores.values(), key=lambda pair: pair[0])]


def _runs(cluster: Cluster, product: Setting[Version]) -> bool:
    return bool(cluster.setting(product)) or runs_product(cluster, product)


def _known(cluster: Cluster, product: Setting[Version]) -> Claim[Version] | None:
    """Not the newest release, which is assumed where no line implies another."""
    claim = cluster.setting(product)
    if claim is None or claim.strength > Strength.DEFAULT:
        return claim
    is_implied = claim.at if product is KUBESPRAY_VERSION else _known(cluster, KUBESPRAY_VERSION)
    return claim if claim.at and is_implied else None


def _doubts(cluster: Cluster, products: Sequence[Setting[Version]]) -> Iterator[NotChecked]:
    for product in filter(_ABSENCES.__contains__, products):
        if _runs(cluster, product) and not _known(cluster, product):
            name = product.name.lower()
            reason = f"nothing says which {product.name} runs now"
            gap = Gap(f"Release/{name}", reason, f"give --{name}-version")
            yield NotChecked(gap.subject, "what the upgrade itself changes or skips", gap)


def _name(clusters: Sequence[Assembled], products: Sequence[Setting[Version]]) -> str:
    names = []
    for product in products:
        claims = [claim for each in clusters if (claim := _known(each.cluster, product))]
        numbers = list(dict.fromkeys(str(claim.value) for claim in claims))
        listed = "/".join(numbers[:_NAMED]) + ("/..." if numbers[_NAMED:] else "")
        is_guess = all(claim.strength is Strength.DEFAULT for claim in claims)
        known = f"{'an assumed ' * is_guess}{product.name} {listed}"
        names.append(known if numbers else f"the present {product.name}")
    return " and ".join(names)
