from auditor.api import Field, Precision, parse_embedded
from auditor_plugins.sources.kustomize.blame.steps import Identity, is_targeted
from tests.sources.kustomize.samples import (
    BASE,
    COMPONENT,
    INGRESS,
    SERVICE,
    line_of,
    overlay,
    port,
    service_patch,
)

OWN = "prod/kustomization.yaml"
METRICS_PATCH = service_patch("ports:\n  - port: 9090\n    targetPort: stats\n")


def backend(ingress, rule=0):
    return ingress["spec"]["rules"][rule]["http"]["paths"][0]["backend"]["service"]["name"]


def test_list_items_are_matched_by_merge_key(build):
    service = build(overlay("patches: [{path: p.yaml}]", p=METRICS_PATCH)).one("Service")
    assert service["spec"]["ports"][0]["port"].value == 9090  # kustomize has reordered them
    assert line_of(port(service, 9090)["targetPort"]) == "prod/p.yaml:7"
    assert port(service, 9090)["targetPort"].locate().precision is Precision.EXACT
    assert line_of(port(service, 80)["targetPort"]) == "base/service.yaml:11"
    assert line_of(port(service, 9090)["port"]) == "base/service.yaml:13"
    assert line_of(port(service, 9090)["name"]) == "base/service.yaml:12"


def test_trail_relates_the_overridden_line(build):
    service = build(overlay("patches: [{path: p.yaml}]", p=METRICS_PATCH)).one("Service")
    ((location, _),) = port(service, 9090)["targetPort"].trail()
    assert (location.path, location.line) == ("base/service.yaml", 14)
    assert not port(service, 80)["targetPort"].trail()


def test_last_patch_wins_and_a_component_comes_before_its_host(build):
    files = overlay("patches: [{path: p.yaml}]\ncomponents: [../c]", p=METRICS_PATCH) | {
        "c/kustomization.yaml": COMPONENT + "patches: [{path: p.yaml}]",
        "c/p.yaml": METRICS_PATCH + "  type: NodePort\n",
    }
    service = build(files).one("Service")
    assert line_of(port(service, 9090)["targetPort"]) == "prod/p.yaml:7"
    assert line_of(service["spec"]["type"]) == "c/p.yaml:8"


def test_a_target_is_matched_as_go_does_it():
    """Python would backtrack for ever on the first, and misread the second."""
    identity = Identity("v1", "Service", ("a" * 60 + "-b",), ("",), {}, {})
    for pattern, fits in (("(a+)+c", False), ("[[:alpha:]]+-b", True)):
        target = Field.for_file("kustomization.yaml").with_value({"name": pattern})
        assert is_targeted(target, identity) is fits


def test_patch_for_another_object_is_not_blamed(build):
    files = overlay(
        "patches: [{path: p.yaml, target: {labelSelector: 'role in (api, db)'}}]",
        p=service_patch("selector: {app: web}\n"),
        api=SERVICE.replace("  name: web", "  name: api\n  labels: {role: api}"),
    )
    files[OWN] = files[OWN].replace("../base", "../base, api.yaml")
    facts = build(files)
    assert line_of(facts.one("Service", "web")["spec"]["selector"]["app"]) == "base/service.yaml:7"
    assert line_of(facts.one("Service", "api")["spec"]["selector"]["app"]) == "prod/p.yaml:5"


def test_second_document_of_an_inline_patch(build):
    text = """
    patchesStrategicMerge:
      - |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec:
          selector:
            app: wbe
    """
    app = build(overlay(text)).one("Service")["spec"]["selector"]["app"]
    assert (line_of(app), app.locate().text, app.key.locate().text) == (f"{OWN}:13", "wbe", "app")


def test_json_patch_whose_items_move_afterwards(build):
    text = """
    patches:
      - target: {kind: Service}
        patch: |
          - op: replace
            path: /spec/ports/1/targetPort
            value: stats
          - op: add
            path: /spec/ports/0
            value:
              port: 443
              targetPort: https
          - op: remove
            path: /spec/selector
    """
    service = build(overlay(text)).one("Service")
    assert line_of(port(service, 9090)["targetPort"]) == f"{OWN}:7"
    assert line_of(port(service, 443)["targetPort"]) == f"{OWN}:12"
    assert line_of(port(service, 80)["targetPort"]) == "base/service.yaml:11"
    assert line_of(service["spec"]["selector"]["app"]) == f"{OWN}:14"


def test_item_whose_merge_key_was_patched(build):
    text = "patches: [{target: {kind: Service}, path: p.yaml}]"
    patch = "- {op: replace, path: /spec/ports/0/port, value: 81}\n"
    changed = port(build(overlay(text, p=patch)).one("Service"), 81)
    assert line_of(changed["port"]) == "prod/p.yaml:1"
    assert line_of(changed["targetPort"]) == "base/service.yaml:11"


def test_transformers(build):
    text = """
    namespace: shop
    commonLabels:
      team: a
    labels:
      - pairs: {app: web}
    images:
      - name: nginx
        newTag: "1.28"
    replicas:
      - name: web
        count: 3
    """
    facts = build(overlay(text))
    service, deployment = facts.one("Service"), facts.one("Deployment")
    pod = deployment["spec"]["template"]
    assert line_of(service["metadata"]["namespace"]) == f"{OWN}:2"
    assert line_of(service["spec"]["selector"]["team"]) == f"{OWN}:4"
    assert line_of(pod["metadata"]["labels"]["team"]) == f"{OWN}:4"
    assert line_of(service["metadata"]["labels"]["app"]) == f"{OWN}:6"
    assert line_of(service["spec"]["selector"]["app"]) == "base/service.yaml:7"
    assert line_of(service["spec"]["selector"]) == "base/service.yaml:6"
    assert line_of(pod["spec"]["containers"][0]["image"]) == f"{OWN}:9"
    assert line_of(deployment["spec"]["replicas"]) == f"{OWN}:12"


def test_selector_that_only_labels_add(build):
    bare = SERVICE.replace("  selector:\n    app: web\n", "")
    service = build(overlay("commonLabels:\n  team: a") | {"base/service.yaml": bare}).one(
        "Service"
    )
    assert line_of(service["spec"]["selector"]) == f"{OWN}:3"


def test_name_is_the_one_written_in_the_base(build):
    text = """
    namePrefix: p-
    patches:
      - target: {name: api}
        patch: '[{"op": "replace", "path": "/metadata/name", "value": "web-2"}]'
    """
    both = f"{SERVICE}---\n{SERVICE.replace('name: web', 'name: api')}"
    facts = build(overlay(text) | {"base/service.yaml": both})
    names = {
        each.name: (each.at.locate().text, each.at.locate().line)
        for each in facts.all
        if getattr(each, "kind", "") == "Service"
    }
    assert names == {"p-web": ("web", 4), "p-web-2": ("api", 19)}


def test_reference_that_follows_a_renamed_object(build):
    files = overlay("namePrefix: p-", ingress=INGRESS)
    files[OWN] = files[OWN].replace("../base", "../base, ingress.yaml")
    name = backend(build(files).one("Ingress"))
    assert (name.value, line_of(name)) == ("p-web", "prod/ingress.yaml:14")
    assert name.locate().precision is Precision.BLOCK


def test_base_used_twice(project):
    variant = "resources: [../base]\nnamePrefix: {}-\npatches: [{{path: p.yaml}}]\n"
    files = BASE | {"kustomization.yaml": "resources: [a, b]"}
    for name in "ab":
        files |= {
            f"{name}/kustomization.yaml": variant.format(name),
            f"{name}/p.yaml": METRICS_PATCH,
        }
    facts = project(files).load()
    for name in "ab":
        assert line_of(port(facts.one("Service", name), 9090)["targetPort"]) == f"{name}/p.yaml:7"


def test_missing_field_is_placed_in_the_item_that_lacks_it(build):
    patch = service_patch("ports:\n  - port: 443\n")
    service = build(overlay("patches: [{path: p.yaml}]", p=patch)).one("Service")
    assert line_of(port(service, 443)["targetPort"]) == "prod/p.yaml:6"
    assert line_of(service["spec"]["type"]) == "base/service.yaml:5"


def test_patch_that_replaces_the_annotations(build):
    patch = "- {op: add, path: /metadata/annotations, value: {a: b}}\n"
    service = build(overlay("patches: [{target: {kind: Service}, path: p.yaml}]", p=patch)).one(
        "Service"
    )
    assert line_of(service["metadata"]["annotations"]["a"]) == "prod/p.yaml:1"
    assert line_of(port(service, 80)["targetPort"]) == "base/service.yaml:11"


def test_replacement_is_blamed_on_its_source(build):
    text = """
    configMapGenerator:
      - name: settings
        literals:
          - PORT=stats
    replacements:
      - source: {kind: ConfigMap, name: settings, fieldPath: data.PORT}
        targets:
          - select: {kind: Service}
            fieldPaths:
              - spec.ports.[name=metrics].targetPort
    """
    target = port(build(overlay(text)).one("Service"), 9090)["targetPort"]
    assert line_of(target) == f"{OWN}:5"
    assert (OWN, 11) in [(location.path, location.line) for location, _ in target.trail()]


def test_generated_config_map(build):
    files = {
        "base/kustomization.yaml": """
            configMapGenerator:
              - name: settings
                files: [config=pools.yaml]
                envs: [a.env]
                literals: [mode=a]
            """,
        "base/pools.yaml": "first: 1\nsecond: 2\n",
        "base/a.env": "# about\nKEY=value\n",
        OWN: """
            resources: [../base]
            configMapGenerator:
              - name: settings
                behavior: merge
                literals:
                  - mode=b
            """,
    }
    made = build(files).one("ConfigMap")
    config = made["data"]["config"]
    assert (config.locate().path, config.locate().precision) == ("base/pools.yaml", Precision.FILE)
    assert line_of(parse_embedded(config)["second"]) == "base/pools.yaml:2"
    assert line_of(made["data"]["KEY"]) == "base/a.env:2"
    assert line_of(made["data"]["mode"]) == f"{OWN}:6"
    assert line_of(made["metadata"]["name"]) == "base/kustomization.yaml:2"
    assert made["metadata"]["name"].locate().text == "settings"
