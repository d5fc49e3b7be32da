import pytest

from tests.builders import HEALTHY, ingress, service, text, workload
from tests.engine.test_grouping import HOSTS, chart, names


def app(name):
    return text(workload(name), service(name))


def exposed(name, namespace="shop", number=30080):
    ports = [{"port": 80, "targetPort": "http", "nodePort": number}]
    made = service(name, namespace=namespace, type="NodePort", ports=ports)
    return text(workload(name, namespace=namespace), made)


def copies(*folders):
    return {f"{folder}/x.yaml": HEALTHY for folder in folders}


def distinct(*folders):
    return {f"{folder}/x.yaml": app(f"app{place}") for place, folder in enumerate(folders)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (distinct("k8s", "examples/a", "examples/b/db"), ["default", "examples/a", "examples/b"]),
        (distinct("apps/a", "apps/.archive"), ["default", "apps/.archive"]),
        (distinct("examples/a/web", "examples/a/db"), ["default"]),
        (distinct("ch01", "ch02", "setup"), ["default", "ch01", "ch02"]),
        (distinct("01-base", "02-apps", "lab1"), ["default"]),
        (copies("a", "b", "c") | distinct("d"), ["a", "b", "c", "d"]),
        ({f"{name}/x.yaml": exposed(name, None) for name in "abc"}, ["a", "b", "c"]),
        ({f"{name}/x.yaml": exposed(name, name) for name in "abc"}, ["a", "b", "c"]),
        ({f"{name}/x.yaml": exposed(name) for name in "abc"}, ["default"]),
        ({f"{n}/x.yaml": exposed(n, n, 30080 + (n < "c")) for n in "abcd"}, ["default"]),
        (distinct("k8s", "k8s/third-party"), ["default"]),
        ({f"{name}/x.yaml": exposed(name) for name in "ab"}, ["default"]),
        (copies("a", "b") | distinct("d"), ["default"]),
        (copies("a", "b", "c") | distinct(*"defghij"), ["default"]),
        (copies("a", "b", "c") | {"inventory/hosts.ini": HOSTS}, ["default"]),
        (copies("dev", "qa", "prod") | distinct("common"), ["dev", "prod", "qa"]),
        (
            distinct("k8s") | copies("demos/a/dev", "demos/a/prod"),
            ["default", "demos/a: dev", "demos/a: prod"],
        ),
    ],
)
def test_cluster_names(audit, files, expected):
    assert sorted(names(audit(files))) == sorted(expected)


@pytest.mark.parametrize(("folder", "count"), [("examples", 0), ("more", 1)])
def test_an_example_does_not_clash_with_the_cluster(audit, folder, count):
    run = audit({"k8s/x.yaml": exposed("a"), f"{folder}/x.yaml": exposed("b")})
    assert run.verdicts == ["error node-port-conflict"] * count


def test_an_example_may_name_a_service_of_the_cluster(audit):
    run = audit({"k8s/x.yaml": HEALTHY, "examples/x.yaml": app("edge") + "---\n" + text(ingress())})
    assert run.verdicts == []
    assert any("installed beside" in entry["reason"] for entry in run.not_checked)


def test_the_config_file_joins_examples(audit):
    files = {"k8s/x.yaml": exposed("a"), "examples/x.yaml": exposed("b")}
    config = {"cluster-auditor.toml": '[clusters.all]\npaths = ["."]'}
    assert audit(files | config).verdicts == ["error node-port-conflict"]


@pytest.mark.parametrize(
    ("sibling", "verdicts"), [("gateway", []), ("other", ["warning backend-service-missing"])]
)
def test_a_chart_that_does_not_render_may_have_a_service_of_its_name(audit, sibling, verdicts):
    files = chart("web", app("web") + "---\n" + text(ingress("gateway")))
    files |= chart(sibling, '{{ required "a value" .Values.a }}')
    assert audit(files).verdicts == verdicts


@pytest.mark.parametrize(("folder", "level"), [("ch2", "note"), ("web", "warning")])
def test_nothing_is_likely_of_the_nodes_of_an_example(audit, folder, level):
    local = text(workload(), service(type="NodePort", externalTrafficPolicy="Local"))
    run = audit({"ch1/x.yaml": app("a"), f"{folder}/x.yaml": local})
    assert run.verdicts == [f"{level} local-policy-podless-node"]
