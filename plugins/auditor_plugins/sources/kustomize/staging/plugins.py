"""Stages `generators`, `transformers` and `validators`. Only built-in ones are ever run."""

from auditor.api import Field, Gap
from auditor.model.gaps import Unreadable
from auditor_plugins.sources.kustomize.blame.steps import Step
from auditor_plugins.sources.kustomize.blame.transformers import steps_of_plugin
from auditor_plugins.sources.kustomize.kustomization import get, is_inline, without
from auditor_plugins.sources.kustomize.plan import Entry, Scope, emit
from auditor_plugins.sources.kustomize.staging.charts import stage_chart
from auditor_plugins.sources.kustomize.staging.generators import stage_generator
from auditor_plugins.sources.kustomize.staging.inputs import NOTHING, Inputs, refuse_under_flux
from auditor_plugins.sources.kustomize.staging.patches import gather_replacements, stage_patch

_SECRET_MAKERS = ("sops", "secret", "vault")
# Every key by which a built-in plugin opens a file. One that is not staged below is dropped.
_PATH_KEYS = ("path", "paths", "targetFilePath", "replacements", "files", "envs", "env")
_PATCH_KEYS = {
    "PatchTransformer": "patch",
    "PatchJson6902Transformer": "jsonOp",
    "PatchStrategicMergeTransformer": "patches",
}


def stage_plugin(inputs: Inputs, scope: Scope, section: str, config: Field) -> None:
    kind = config["kind"].text
    if not kind:
        scope.plan.refuse(Unreadable("kustomize refuses it: the plugin has no `kind`", config))
        return
    if config["apiVersion"].text != "builtin":
        refuse_under_flux(scope, config["kind"], "plugins")
        _leave_out(scope, section, config)
        return
    if kind == "HelmChartInflationGenerator":
        stage_chart(inputs, scope, config, config)
        return
    staged = without(config, *_PATH_KEYS)
    steps = steps_of_plugin(config)
    if kind in ("ConfigMapGenerator", "SecretGenerator"):
        made = kind.removesuffix("Generator")
        generator = stage_generator(inputs, scope, made, config, config["metadata"])
        staged |= {key: generator[key] for key in ("envs", "files")}
    elif kind in _PATCH_KEYS:
        names = _stage_patches(inputs, scope, config, steps)
        if not names:
            return
        staged = without(config, *_PATH_KEYS, _PATCH_KEYS[kind])
        staged |= {"paths": names} if _PATCH_KEYS[kind] == "patches" else {"path": names[0]}
    elif kind == "ReplacementTransformer":
        items = gather_replacements(inputs, scope, get(config, "replacements"))
        staged["replacements"] = [without(item, "path") for item in items]
    elif (targets := get(config, "targetFilePath")).text:
        file = inputs.find_documents(scope, targets)
        if file is None:
            return
        staged["targetFilePath"] = scope.add_file(file[0].yaml)
    scope.add(Entry(section, scope.add_file(emit(staged)), config["kind"]))
    scope.record(steps)


def _stage_patches(inputs: Inputs, scope: Scope, config: Field, steps: list[Step]) -> list[str]:
    sources = [(get(config, "path"), False)]
    sources += [(item, is_inline(item.text)) for item in get(config, "paths")]
    sources.append((get(config, _PATCH_KEYS[config["kind"].text]), True))
    staged = [stage_patch(inputs, scope, config, at, inline) for at, inline in sources if at.text]
    if not staged:
        scope.plan.refuse(Unreadable("kustomize refuses it: no patch is given", config["kind"]))
    patches = [patch for patch in staged if patch]
    steps += [step for patch in patches for step in patch.steps(config)]
    return [patch.name for patch in patches]


def _leave_out(scope: Scope, section: str, config: Field) -> None:
    kind = config["kind"].text
    kinds: frozenset[str] | None = NOTHING
    if section == "generators":
        makes_secrets = any(word in kind.lower() for word in _SECRET_MAKERS)
        kinds = frozenset({"Secret"}) if makes_secrets else None
    if section != "validators":
        scope.note_unseen(kinds or None)
    scope.plan.facts.append(
        Gap(
            f"{kind}/{scope.final_namespace or '-'}/{config['metadata']['name'].text}",
            "it is a kustomize plugin, and those are never run",
            "audit the output of `kustomize build`, or accept this gap",
            config["kind"],
            kinds,
            scope.final_namespace,
        )
    )
