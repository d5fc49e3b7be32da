"""A narrowed run or a diff renders only what it concerns, and says what a whole one would."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from ruamel.yaml import YAML, YAMLError

from auditor.engine.grouping import demand
from auditor.engine.loading import loader
from auditor.engine.loading.reach import Reach
from auditor.external.programs import Program
from tests.builders import config_map, ingress, pool, resource, service, text, workload
from tests.git import git

SAMPLES = Path(__file__).parents[2] / "samples"
BYSTANDERS = ("aspen", "bison", "cedar", "dingo", "eagle")
FLUX = "kustomize.toolkit.fluxcd.io/v1"


def application(name, namespace=None):
    labels = {"app": name}
    namespace = namespace or name
    return [
        workload(name, namespace=namespace, labels=labels),
        service(name, namespace=namespace, selector=labels),
    ]


def folder(name, *objects):
    files = {"kustomization.yaml": "resources: [all.yaml]\n", "all.yaml": text(*objects)}
    return {f"apps/{name}/{file}": content for file, content in files.items()}


def synced(name, path, **spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    spec = {"path": path, "sourceRef": source, "prune": True, "interval": "1h", **spec}
    return resource(FLUX, "Kustomization", name, "flux-system", spec=spec)


def flux_repository(**folders):
    folders = {name: application(name) for name in BYSTANDERS} | folders
    files = {"cluster/apps.yaml": text(*(synced(name, f"./apps/{name}") for name in folders))}
    for name, objects in folders.items():
        files |= folder(name, *objects)
    return files


def chart(name, *objects):
    return {
        f"charts/{name}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n",
        f"charts/{name}/templates/all.yaml": text(*objects),
    }


def charts(**own):
    every = {name: application(name) for name in BYSTANDERS} | own
    return {k: v for name, objects in every.items() for k, v in chart(name, *objects).items()}


@pytest.fixture
def runs(monkeypatch):
    """How many renders and builds there were, by program."""
    counts, run = Counter(), Program.run

    def counted(program, arguments, *rest, **options):
        counts[Path(program.path).name] += arguments[0] in ("template", "build")
        return run(program, arguments, *rest, **options)

    monkeypatch.setattr(Program, "run", counted)
    return counts


@pytest.fixture
def unspared(cli, monkeypatch):
    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(demand, "MIN_SPARED", 10**6)
            return cli(*arguments, "--format", "json")

    return run


WEB = application("web", "shop")
TYPO = [WEB[0], service(selector={"app": "wbe"})]


@pytest.mark.parametrize(("objects", "found"), [(WEB, 0), (TYPO, 1)], ids=["healthy", "faulty"])
def test_one_folder_of_a_flux_repository_is_built_alone(audit, runs, objects, found):
    run = audit(flux_repository(web=objects), "apps/web/all.yaml")
    assert len(run.findings) == found
    assert runs["kustomize"] == 1 + found  # a fix is tried


def test_one_chart_of_a_collection_is_rendered_alone(audit, runs):
    assert audit(charts(web=WEB), "charts/web/templates/all.yaml").code == 0
    assert runs["helm"] == 1


def test_a_reference_to_infrastructure_does_not_bring_in_the_cluster(audit, runs):
    spec = {"secretName": "tls", "issuerRef": {"name": "acme", "kind": "ClusterIssuer"}}
    certificate = resource("cert-manager.io/v1", "Certificate", "web", spec=spec)
    audit(flux_repository(web=[*WEB, certificate]), "apps/web/all.yaml")
    assert runs["kustomize"] == 1


def definition(group):
    schema = {"type": "object", "properties": {"spec": {"type": "object", "required": ["size"]}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": group, "names": names, "scope": "Namespaced", "versions": [version]}
    kind = "CustomResourceDefinition"
    return resource("apiextensions.k8s.io/v1", kind, f"widgets.{group}", None, spec=spec)


def test_only_the_definition_of_its_own_kind_is_built(audit, runs):
    widget = resource("toys.example/v1", "Widget", "web", spec={"colour": "red"})
    ours, theirs = [definition("toys.example")], [definition("tools.test")]
    run = audit(flux_repository(web=[widget], ours=ours, theirs=theirs), "apps/web/all.yaml")
    assert ([finding["rule"] for finding in run.findings], runs["kustomize"]) == (
        ["schema-violation"],
        2,
    )


def test_a_definition_is_told_of_the_objects_that_it_refuses(audit):
    widget = resource("toys.example/v1", "Widget", "web", spec={"colour": "red"})
    files = flux_repository(web=[widget], ours=[definition("toys.example")])
    assert audit(files, "apps/ours/all.yaml").verdicts == ["error schema-violation"]


DENY_ALL = resource(
    "networking.k8s.io/v1", "NetworkPolicy", "deny", spec={"podSelector": {}, "ingress": []}
)
BALANCED = service(type="LoadBalancer", loadBalancerIP="10.9.9.9")
ELSEWHERE = {
    "a Service that selects its old labels": (
        [workload(labels={"app": "wbe"})],
        [service("front", {"app": "web"})],
    ),
    "a route to a port that it lacks": (WEB, [ingress(port=81)]),
    "a route that misspells its name": (
        application("storefront", "shop"),
        [ingress("storefrnot")],
    ),
    "the pods that it selects": (
        [service("front", {"app": "web"}, target="htp")],
        [WEB[0]],
    ),
    "a pool that lacks its address": ([WEB[0], BALANCED], [pool("lan", "10.0.0.0/28")]),
    "a policy that shuts it in": ([*WEB, ingress()], [DENY_ALL]),
}


@pytest.mark.parametrize(("own", "other"), ELSEWHERE.values(), ids=ELSEWHERE)
def test_what_bears_on_it_is_loaded(audit, unspared, own, other):
    run = audit(flux_repository(own=own, other=other), "apps/own/all.yaml")
    assert run.findings
    assert run.findings == unspared("check", "apps/own/all.yaml").findings


def denying(namespace, direction="Ingress"):
    spec = {"podSelector": {}, "policyTypes": [direction]}
    return resource("networking.k8s.io/v1", "NetworkPolicy", "deny", namespace, spec=spec)


def calling(address, labels=None, name="client"):
    container = {"env": [{"name": "URL", "value": f"http://{address}"}]}
    return workload(name, labels, namespace="far", container=container)


def peer(namespace, **labels):
    places = {"matchLabels": {"kubernetes.io/metadata.name": namespace}}
    allowed = {"namespaceSelector": places, "podSelector": {"matchLabels": labels}}
    return denying("shop") | {"spec": {"podSelector": {}, "ingress": [{"from": [allowed]}]}}


# Each list is a unit. Together they hold a fault.
SPREAD = {
    "a policy beside the server": [WEB, [calling("web.shop")], [denying("shop")]],
    "a policy beside the client": [WEB, [calling("web.shop")], [denying("far", "Egress")]],
    "a policy beside pods that lie apart from their Service": [
        [workload("pods")],
        [service("middle", {"app": "pods"})],
        [calling("middle.shop")],
        [denying("shop")],
    ],
    "a peer that misses pods in another namespace": [
        WEB,
        [calling("web.shop", {"role": "scraper"})],
        [peer("far", role="scrapre")],
    ],
    "a client that leaves out the namespace": [WEB, [calling("web")]],
    "the same, and it is called like the Service": [WEB, [calling("web", name="web")]],
    "the same in most units": [WEB, *([calling("web", name=f"c{n}")] for n in range(7))],
}


@pytest.mark.parametrize("units", SPREAD.values(), ids=SPREAD)
def test_a_fault_across_namespaces_shows_from_each_end(audit, unspared, units):
    assert audit(flux_repository(**{f"u{n}": own for n, own in enumerate(units)})).findings
    for path in (f"apps/u{n}/all.yaml" for n in range(len(units))):
        assert audit({}, path).findings == unspared("check", path).findings, path


def unplaced(made, namespace="platform"):
    return text(made | {"metadata": made["metadata"] | {"namespace": namespace}})


POLICY = denying("shop")
MOVE = "- {op: replace, path: /metadata/namespace, value: shop}"
COPY = {
    "source": {"kind": "ConfigMap", "fieldPath": "data.to"},
    "targets": [{"select": {"kind": "NetworkPolicy"}, "fieldPaths": ["metadata.namespace"]}],
}
# The files of a unit whose policy lands in `shop`, and what else its deployer says.
PLACED = {
    "a variable inside the name": ({"all.yaml": unplaced(POLICY, "sh${END}")}, {}),
    "a variable in the kustomization": (
        {"kustomization.yaml": "resources: [all.yaml]\nnamespace: sh${END}\n"},
        {},
    ),
    "a patch": ({}, {"patches": [{"target": {"kind": "NetworkPolicy"}, "patch": MOVE}]}),
    "a replacement": (
        {
            "kustomization.yaml": text({"resources": ["all.yaml"], "replacements": [COPY]}),
            "all.yaml": f"{unplaced(POLICY)}---\n{text(config_map('to', {'to': 'shop'}, 'far'))}",
        },
        {},
    ),
    "a chart in a kustomization": (
        {
            "kustomization.yaml": "namespace: platform\nhelmCharts: [{name: own}]\n",
            **chart("own", POLICY),
        },
        {},
    ),
}


@pytest.mark.parametrize(("files", "spec"), PLACED.values(), ids=PLACED)
def test_a_policy_is_found_however_it_gets_its_namespace(audit, files, spec):
    own = {"kustomization.yaml": "resources: [all.yaml]\n", "all.yaml": unplaced(POLICY)} | files
    given = {"substitute": {"END": "op"}}
    every = flux_repository(web=[*WEB, ingress()])
    every["cluster/own.yaml"] = text(synced("own", "./apps/own", postBuild=given, **spec))
    every |= {f"apps/own/{name}": content for name, content in own.items()}
    assert audit(every, "apps/web/all.yaml").verdicts == ["warning policy-blocks-route"]


def test_a_policy_is_found_in_a_chart_that_takes_its_namespace_from_values(audit):
    files = flux_repository(web=[*WEB, ingress()]) | chart("common")
    files["charts/common/templates/all.yaml"] = text(POLICY).replace("shop", "{{ .Values.team }}")
    files["cluster/own.yaml"] = text(release("platform", values={"team": "shop"}))
    assert audit(files, "apps/web/all.yaml").verdicts == ["warning policy-blocks-route"]


def product(api_version, kind, namespace, **spec):
    return resource(api_version, kind, f"{namespace}-rules", namespace, spec=spec)


def cilium_policy(namespace):
    own = {"matchLabels": {"app": "web"}}
    return product(
        "cilium.io/v2", "CiliumNetworkPolicy", namespace, endpointSelector=own, egress=[]
    )


WORDY = definition("tools.test")
WORDY["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "web, in a shop"
# The asked unit, and one that need not be built for it.
UNRELATED = {
    "a policy in another namespace": (WEB, [denying("far")]),
    "any pod elsewhere, for a policy": ([*WEB, peer("shop", app="web")], application("b", "far")),
    "Cilium's policy elsewhere": (WEB, [product("cilium.io/v2", "CiliumNetworkPolicy", "far")]),
    "the cluster, for Cilium's policy": ([*WEB, cilium_policy("shop")], application("b", "far")),
    "Istio's route elsewhere": (WEB, [product("networking.istio.io/v1", "VirtualService", "far")]),
    "a namesake in another namespace": (
        [config_map("settings", {"a": "b"})],
        [config_map("settings", {"a": "b"}, "far")],
    ),
    "a like word in another namespace": (
        application("hermes", "shop"),
        [config_map("look", {"folder": "themes"}, "far")],
    ),
    "the words of a schema": (WEB, [WORDY]),
}


@pytest.mark.parametrize(("own", "other"), UNRELATED.values(), ids=UNRELATED)
def test_what_cannot_bear_on_it_is_not_built(audit, runs, own, other):
    audit(flux_repository(own=own, other=other), "apps/own/all.yaml")
    assert runs["kustomize"] == 1


@pytest.mark.parametrize("part", ["apiVersion: ", "labels: ", "namespace"])
def test_a_long_line_in_a_neighbour_is_no_hang(audit, part):
    files = flux_repository(web=WEB) | {"apps/aspen/notes.yaml": "# \n" + part * 100_000}
    assert audit(files, "apps/web/all.yaml").code == 0


def test_a_loose_file_below_a_spared_kustomization_still_counts(audit, unspared):
    files = {name: content for name, content in OVERLAYS.items() if "/web/" not in name}
    pods = workload(ports=[{"name": "htp", "containerPort": 1}])
    files |= {"web.yaml": text(WEB[1]), "apps/aspen/more/pods.yaml": text(pods)}
    run = audit(files, "web.yaml")
    assert run.findings
    assert run.findings == unspared("check", "web.yaml").findings


def test_a_root_is_not_set_apart_for_a_twin_that_is_spared(audit, unspared):
    project = resource("argoproj.io/v1alpha1", "AppProject", "team", "argocd", spec={})
    files = argo_repository(web=WEB, twice=[calling("web.shop:81")], team=[project])
    files["apps/twice/kustomization.yaml"] = "resources: [all.yaml, https://example.com/a.yaml]\n"
    del files["cluster/apps.yaml"]
    roots = {"dev": ("twice", "team", *BYSTANDERS), "prod": ("web",), "system": ("twice", "bison")}
    for root, names in roots.items():
        files[f"argo/{root}/apps.yaml"] = text(*(argo(name, f"apps/{name}") for name in names))
    run = audit(files, "apps/web/all.yaml")
    assert run.findings
    assert run.findings == unspared("check", "apps/web/all.yaml").findings


def test_a_release_deploys_no_chart_where_there_is_none(audit, runs):
    audit(flux_repository(web=WEB, other=[release("other")]), "apps/web/all.yaml")
    assert runs["kustomize"] == 1


def test_a_folder_is_not_built_for_the_deployer_that_lies_in_it(audit, runs):
    files = flux_repository(web=WEB) | folder("other", *application("other"))
    files["apps/other/sync.yaml"] = text(synced("other", "./apps/other"))
    files["cluster/kustomization.yaml"] = "resources: [apps.yaml, ../apps/other/sync.yaml]\n"
    files["cluster/apps.yaml"] += "---\n" + text(synced("root", "./cluster"))
    audit(files, "apps/web/all.yaml")
    assert runs["kustomize"] == 2  # with the root


def test_a_namesake_in_another_cluster_is_not_built(audit, runs):
    files = flux_repository(web=WEB) | folder("spare", *application("spare"))
    apps = files.pop("cluster/apps.yaml")
    files["shared/apps.yaml"] = apps.replace("./apps/web", "./apps/${APP}")
    for name, app in (("prod", "web"), ("staging", "spare")):
        given = {"substitute": {"APP": app}}
        files[f"clusters/{name}/apps.yaml"] = text(synced("apps", "./shared", postBuild=given))
    audit(files, "apps/web/all.yaml")
    assert runs["kustomize"] == 1


def test_an_idle_overlay_of_what_is_deployed_brings_in_the_rest_only_if_it_is_faulty(audit, runs):
    idle = "resources: [../../apps/web]\n"
    audit(flux_repository(web=WEB) | {"idle/web/kustomization.yaml": idle}, "apps/web/all.yaml")
    assert runs["kustomize"] < len(BYSTANDERS)
    audit(folder("web", *TYPO), "apps/web/all.yaml")
    assert runs["kustomize"] > len(BYSTANDERS)


def test_paths_that_lead_nowhere_deploy_nothing_in_a_narrowed_run_either(audit, unspared):
    """As where an artifact is pushed from a folder below the top."""
    files = flux_repository(web=WEB, front=[ingress(port=81)])
    run = audit({f"kubernetes/{k}": v for k, v in files.items()}, "kubernetes/apps/front/all.yaml")
    assert run.findings
    assert run.findings == unspared("check", "kubernetes/apps/front/all.yaml").findings


def test_a_near_miss_is_weighed_against_a_neighbour_of_that_name(audit, unspared):
    files = flux_repository(web=[*application("storefrnot", "shop"), ingress("storefront")])
    files |= folder("idle", *application("storefront", "shop"))
    files = {name.replace("apps/idle", "apps/bootstrap"): text for name, text in files.items()}
    assert audit(files, "apps/web/all.yaml").findings == []
    assert unspared("check", "apps/web/all.yaml").findings == []


def test_a_spared_base_is_not_taken_for_unused(audit, unspared):
    chart = {"spec": {"chart": "thing", "sourceRef": {"kind": "HelmRepository", "name": "far"}}}
    kind = "helm.toolkit.fluxcd.io/v2", "HelmRelease"
    files = {}
    for name, needs in {"storefrnot": [], "web": [{"name": "storefront"}]}.items():
        own = resource(*kind, name, spec={"chart": chart, "interval": "1h", "dependsOn": needs})
        files |= folder(f"base/{name}", own)
    files |= {name: content for name, content in OVERLAYS.items() if "/web/" not in name}
    run = audit(files, "apps/base/web/all.yaml")
    assert run.findings
    assert run.findings == unspared("check", "apps/base/web/all.yaml").findings


def test_roots_that_only_their_applications_tell_apart_are_built_whole(audit, runs):
    files = argo_repository(web=WEB, other=application("web", "far"))
    files["one.yaml"] = files.pop("cluster/apps.yaml")
    files["two.yaml"] = text(argo("web", "apps/other"), argo("aspen", "apps/aspen"))
    report = audit(files, "apps/web/all.yaml").report
    assert [each["name"] for each in report["clusters"]] == ["one"]
    assert runs["kustomize"] > len(BYSTANDERS)


def test_a_path_is_completed_with_variables_from_another_folder(audit):
    settings = config_map("settings", {"APP": "own"}, "flux-system")
    files = flux_repository(other=[settings], pods=[WEB[0]]) | folder("own", TYPO[1])
    taking = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    files["cluster/more.yaml"] = text(synced("more", "./more", postBuild=taking))
    files["more/own.yaml"] = text(synced("own", "./apps/${APP}"))
    assert audit(files, "apps/own/all.yaml").verdicts == ["error service-selects-no-pods"]


def test_an_absence_is_confirmed_against_the_rest(audit, unspared):
    """Nothing in the release's text shows that it may make the Service."""
    chart = {"spec": {"chart": "thing", "sourceRef": {"kind": "HelmRepository", "name": "far"}}}
    release = resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", "thing", spec={"chart": chart})
    run = audit(flux_repository(own=[ingress("api")], other=[release]), "apps/own/all.yaml")
    assert (run.findings, run.gaps) == ([], unspared("check", "apps/own/all.yaml").gaps)
    assert run.gaps


def test_variables_from_another_folder_are_loaded(audit):
    settings = resource("v1", "ConfigMap", "settings", "flux-system", data={"APP": "wbe"})
    files = flux_repository(own=[WEB[0], service(selector={"app": "${APP}"})], other=[settings])
    taking = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
    others = (synced(name, f"./apps/{name}") for name in (*BYSTANDERS, "other"))
    files["cluster/apps.yaml"] = text(synced("own", "./apps/own", postBuild=taking), *others)
    assert audit(files, "apps/own/all.yaml").code == 1


def test_a_library_chart_brings_its_users(audit):
    files = charts(web=[WEB[0]])
    files["charts/web/Chart.yaml"] += (
        "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]\n"
    )
    files["charts/web/templates/service.yaml"] = '{{ include "lib.service" . }}'
    files["charts/lib/Chart.yaml"] = "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n"
    defined = '{{ define "lib.service" }}\n' + text(TYPO[1]) + "{{ end }}"
    assert audit(files | {"charts/lib/templates/_service.tpl": defined}, "charts/lib").code == 1


def test_a_tools_folder_is_not_searched_for_words(audit, monkeypatch):
    read, real = [], Reach.text
    monkeypatch.setattr(Reach, "text", lambda self, path: read.append(path) or real(self, path))
    files = flux_repository(web=WEB) | {
        "apps/aspen/node_modules/a.json": "{}",
        "apps/aspen/a.go": "",
    }
    audit(files, "apps/web/all.yaml")
    assert {path for path in read if path.startswith("apps/aspen/")} == set(folder("aspen"))


@pytest.fixture
def change(write, cli):
    def run(old, new, *flags):
        write(old)
        git("init", "--quiet")
        git("add", ".")
        git("commit", "--quiet", "--message", "Start")
        for name in old.keys() - new.keys():
            Path(name).unlink()
        write(new)
        return cli("diff", "HEAD", "--format", "json", *flags)

    return run


def test_a_diff_builds_each_side_of_what_changed(change, runs):
    moved = [WEB[0], service(type="NodePort")]
    run = change(flux_repository(web=WEB), flux_repository(web=moved))
    assert run.report["comparison"]["network"]
    assert (runs["kustomize"], run.gaps) == (2, [])


def test_a_diff_that_reaches_no_unit_passes_and_says_so(change, cli, runs):
    assert change(charts(), charts() | {"README.md": "Hello\n"}).code == 0
    assert "would add 10 files that the change does not reach" in cli("diff", "HEAD").stdout
    assert not runs["helm"]


def test_a_strict_diff_loads_everything(change, runs):
    change(charts(), charts() | {"README.md": "Hello\n"}, "--strict")
    assert runs["helm"] == len(BYSTANDERS)


ROUTED = flux_repository(web=WEB, front=[ingress()])
UNDEPLOYED = flux_repository() | folder("web", *TYPO)
EMBEDDING = charts(web=[WEB[0]]) | {
    "charts/web/templates/service.yaml": '{{ .Files.Get "service.txt" }}'
}
ASSEMBLED = flux_repository(web=WEB, front=[ingress("${ONE}${TWO}b")])
ASSEMBLED["cluster/apps.yaml"] = text(
    *(synced(name, f"./apps/{name}") for name in (*BYSTANDERS, "web")),
    synced("front", "./apps/front", postBuild={"substitute": {"ONE": "w", "TWO": "e"}}),
)
CHANGES = {
    "a port goes that a route reaches by a name made of parts": (
        ASSEMBLED,
        ASSEMBLED | folder("web", WEB[0], service(ports=[{"port": 81, "targetPort": "http"}])),
    ),
    "a file that a chart embeds breaks": (
        EMBEDDING | {"charts/web/service.txt": text(WEB[1])},
        EMBEDDING | {"charts/web/service.txt": text(TYPO[1])},
    ),
    "a Service is renamed": (ROUTED, ROUTED | folder("web", *application("site", "shop"))),
    "a folder is deleted": (ROUTED, flux_repository(front=[ingress()])),
    "a faulty folder is deployed": (UNDEPLOYED, flux_repository(web=TYPO)),
    "a fault is mended": (flux_repository(web=TYPO), flux_repository(web=WEB)),
    "a folder is no longer excluded": (
        flux_repository(web=TYPO) | {"cluster-auditor.toml": 'exclude = ["apps/web"]\n'},
        flux_repository(web=TYPO) | {"cluster-auditor.toml": ""},
    ),
    "a chart breaks": (charts(web=WEB), charts(web=TYPO)),
}


def said(run):
    comparison = run.report["comparison"]
    return run.code, run.findings, comparison["gone"], comparison["network"]


@pytest.mark.parametrize(("old", "new"), CHANGES.values(), ids=CHANGES)
def test_a_diff_says_what_a_whole_one_would(change, unspared, old, new):
    run = change(old, new)
    assert any(said(run))
    assert said(run) == said(unspared("diff", "HEAD"))


def release(name, **spec):
    source = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
    spec = {"chart": {"spec": {"chart": "./charts/common", "sourceRef": source}}, **spec}
    return resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, name, spec=spec)


def argo(name, path, **source):
    source = {"repoURL": "https://example.com/shop.git", "path": path, **source}
    destination = {"server": "https://kubernetes.default.svc", "namespace": name}
    spec = {"project": "default", "destination": destination, "source": source}
    return resource("argoproj.io/v1alpha1", "Application", name, "argocd", spec=spec)


def argo_repository(**folders):
    files = flux_repository(**folders)
    names = (*BYSTANDERS, *folders)
    return files | {"cluster/apps.yaml": text(*(argo(name, f"apps/{name}") for name in names))}


def common(selected="{{ .Release.Name }}"):
    """A chart whose objects have no name in common with those of another release."""
    objects = workload("OWN", namespace=None), service("OWN", {"app": "SELECTED"}, namespace=None)
    return {
        path: content.replace("OWN", "{{ .Release.Name }}").replace("SELECTED", selected)
        for path, content in chart("common", *objects).items()
    }


def taking_settings(name, files):
    """The Kustomization is in a file of its own."""
    taking = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings", "optional": True}]}
    return files | {"cluster/own.yaml": text(synced(name, f"./apps/{name}", postBuild=taking))}


def selecting(label):
    return folder("web", WEB[0], service(selector={"app": label}))


def serving(number):
    return service(ports=[{"port": number, "targetPort": "http"}])


BY_SUFFIX = common("{{ .Release.Name }}{{ .Values.suffix }}")
SUFFIXED = {"values": {"suffix": "s"}}
RESTRICTED = resource("v1", "Namespace", "own", None)
RESTRICTED["metadata"]["labels"] = {"pod-security.kubernetes.io/enforce": "baseline"}
NESTED = text({"objects": [argo("own", "charts/common", helm={"valueFiles": ["/own.yaml"]})]})
OVERLAYS = {k: v for k, v in flux_repository(web=TYPO).items() if k.startswith("apps/")}
FRONT = [ingress(), *application("front", "shop")]
ADDRESS = config_map("conf", {"URL": "http://web.shop.svc.cluster.local:80"}, "far")
CLIENT = workload(
    "client", namespace="far", container={"envFrom": [{"configMapRef": {"name": "conf"}}]}
)
MIDDLE = service("middle", {"app": "pods"})
PORTLESS = workload("pods", ports=[{"name": "other", "containerPort": 1}])
# The files, the edit, and the flags.
EDITS = {
    "a chart that another names by its registry": (
        charts(outer=[])
        | common()
        | {
            "charts/outer/Chart.yaml": "apiVersion: v2\nname: outer\nversion: 1.0.0\n"
            "dependencies: [{name: common, version: 1.0.0, repository: 'oci://example.com/c'}]\n",
            "charts/outer/values.yaml": "common: {suffix: s}\n",
        },
        BY_SUFFIX,
    ),
    "a chart with one of its Flux releases": (
        flux_repository(one=[release("one")], two=[release("two", **SUFFIXED)]) | common(),
        BY_SUFFIX | folder("one", release("one", interval="1h")),
    ),
    "a chart that a kustomization inflates too": (
        argo_repository(two=[])
        | common()
        | {
            "cluster/one.yaml": text(argo("one", "charts/common")),
            "apps/two/kustomization.yaml": "helmGlobals: {chartHome: ../../charts}\n"
            "helmCharts: [{name: common, releaseName: two, valuesInline: {suffix: s}}]\n",
        },
        BY_SUFFIX,
    ),
    "an excluded subchart": (
        charts(web=[WEB[0], ingress()])
        | chart("web/charts/sub", WEB[1])
        | {
            "charts/web/charts/sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
            "cluster-auditor.toml": 'exclude = ["charts/web/charts"]\n',
        },
        {"charts/web/charts/sub/templates/all.yaml": text(serving(81))},
    ),
    "a base's base outside the root": (
        OVERLAYS
        | {
            "apps/web/kustomization.yaml": "resources: [../../outer]\n",
            "outer/kustomization.yaml": "resources: [../inner.d]\n",
            "inner.d/kustomization.yaml": "resources: [all.yaml]\n",
            "inner.d/all.yaml": text(*WEB),
        },
        {"inner.d/all.yaml": text(*TYPO)},
        "--root=apps",
    ),
    "a config file outside the root": (
        OVERLAYS | {"ci/audit.toml": 'exclude = ["web"]\n'},
        {"ci/audit.toml": ""},
        *("--root=apps", "--config=ci/audit.toml"),
    ),
    "the values of an Application that is written in values": (
        argo_repository()
        | chart("root")
        | BY_SUFFIX
        | {
            "cluster/root.yaml": text(argo("root", "charts/root")),
            "charts/root/templates/all.yaml": "{{ toYaml (first .Values.objects) }}",
            "charts/root/values.yaml": NESTED.replace("\n", "\n  "),
            "own.yaml": "suffix: ''\n",
        },
        {"own.yaml": "suffix: s\n"},
    ),
    "a pod in the namespace of its Application": (
        argo_repository(own=[workload(namespace=None)], other=[RESTRICTED]),
        folder("own", workload(namespace=None, hostNetwork=True)),
    ),
    "a Service that a neighbouring chart needs goes": (
        charts(web=WEB, front=FRONT),
        chart("web", *application("site", "shop")),
    ),
    "a Service that a neighbouring chart needs comes": (
        charts(web=application("site", "shop"), front=FRONT),
        chart("web", *application("site", "shop"), *WEB),
    ),
    "a Service whose name a template puts together": (
        flux_repository(back=application("rear-api", "shop"))
        | chart("common", ingress("{{ .Values.peer }}-api"))
        | {"cluster/front.yaml": text(release("front", values={"peer": "rear"}))},
        folder("back", *application("store", "shop")),
    ),
    "a new policy outside PATH": (
        flux_repository(web=[*WEB, ingress()], other=[config_map("other", {}, "other")]),
        folder("other", config_map("other", {}, "other"), DENY_ALL),
        "--path=apps/web",
    ),
    "a Service that a client knows from a ConfigMap": (
        flux_repository(web=WEB, settings=[ADDRESS], client=[CLIENT]),
        folder("web", WEB[0], serving(81)),
    ),
    "a client that takes an address from a ConfigMap": (
        flux_repository(
            web=[WEB[0], serving(81)],
            settings=[ADDRESS],
            client=[workload("client", namespace="far")],
        ),
        folder("client", CLIENT),
    ),
    "the pods behind a route's Service": (
        flux_repository(pods=[workload("pods")], between=[MIDDLE], front=[ingress("middle")]),
        folder("pods", PORTLESS),
    ),
    "a route to a Service whose pods lie apart": (
        flux_repository(pods=[PORTLESS], between=[MIDDLE], front=[config_map("front", {})]),
        folder("front", config_map("front", {}), ingress("middle")),
    ),
    "a variable from a generator": (
        taking_settings("web", flux_repository(other=[]) | selecting("web"))
        | {
            "apps/other/kustomization.yaml": "namespace: flux-system\nconfigMapGenerator:\n"
            "  - name: settings\n    literals: [APP=zebra]\n"
            "generatorOptions: {disableNameSuffixHash: true}\n"
        },
        selecting("${APP:=web}"),
    ),
    "a route to a Service with a variable": (
        taking_settings(
            "web",
            flux_repository(
                front=[ingress()], other=[config_map("settings", {"P": "80"}, "flux-system")]
            )
            | folder("web", WEB[0], serving("${P:=81}")),
        ),
        folder("front", ingress(port=81)),
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_followed_to_all_that_it_reaches(change, unspared, name):
    old, edit, *flags = EDITS[name]
    run = change(old, old | edit, *flags)
    assert said(run) == said(unspared("diff", "HEAD", *flags))
    assert any(said(run))


def split_samples():
    """The broken samples that are a few plain objects."""
    for broken in sorted(SAMPLES.glob("*/broken")):
        files = sorted(path for path in broken.rglob("*") if path.is_file())
        texts = [path.read_text() for path in files if path.suffix == ".yaml"]
        is_plain = len(texts) == len(files) and not any("{{" in each for each in texts)
        if is_plain and all("kind:" in each and "Kustomization" not in each for each in texts):
            with suppress(YAMLError):
                objects = [item for each in texts for item in YAML(typ="safe").load_all(each)]
                yield pytest.param(list(filter(None, objects)), id=broken.parent.name)


@pytest.mark.parametrize("objects", list(split_samples()))
def test_every_rule_gets_the_objects_that_it_needs(audit, unspared, monkeypatch, objects):
    """With each object in a unit of its own, a rule that relates them needs words or a bearing.

    Plain files stand in for folders here, which saves the builds.
    """
    whole = audit({f"{n}.yaml": text(item) for n, item in enumerate(objects)})

    def stand_in(self, unit):
        is_plain = unit.kind == "manifests"
        return self.sparing and is_plain and self.sparing.stand_in(unit, [unit.path])

    monkeypatch.setattr(loader.Loader, "_stand_in", stand_in)
    monkeypatch.setattr(demand, "MIN_SPARED", 0)
    places = (p for f in whole.findings for p in (f["location"], *f["related"]))
    for path in sorted({place["path"] for place in places}):
        assert audit({}, path).findings == unspared("check", path).findings, path
