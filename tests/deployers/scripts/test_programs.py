"""What helm, kubectl and the programs around them do."""

import pytest

from tests.builders import HEALTHY, ingress, service, text, workload
from tests.sources.helm.support import chart

H = "helm upgrade --install web charts/web"
PODS = "kubectl apply -n shop -f k8s/pods.yaml"
TEMPLATE = {"k8s/service.yaml": text(service(namespace=None, selector={"app": "${APP}"}))}
NO_PODS = ["error service-selects-no-pods"]


@pytest.mark.parametrize(
    "line",
    [
        "kubectl -n @ apply -f k8s/service.yaml",
        "oc create --namespace=@ --filename=k8s/service.yaml",
        "cat k8s/service.yaml | kubectl replace -n@ -f -",
        "kubectl config set-context --current --namespace @; kubectl apply -f k8s/service.yaml",
        f"kubectl apply -n @ -f - <<EOF\n{text(service(namespace=None))}\nEOF\n"
        "kubectl apply -n shop -f k8s/service.yaml --dry-run=client",
        f"cat <<'EOF' | kubectl apply -n @ -f -\n{text(service(namespace=None))}\nEOF",
    ],
)
@pytest.mark.parametrize("namespace", ["shop", "edge"])
def test_objects_go_to_the_commands_namespace(audit, line, namespace):
    files = {"k8s/pods.yaml": text(workload(namespace=None))}
    files |= {} if "EOF" in line else {"k8s/service.yaml": text(service(namespace=None))}
    files |= {"edge.yaml": text(workload("proxy", namespace="edge"))}
    run = audit(files | {"ship.sh": f"{PODS}\n{line.replace('@', namespace)}"})
    assert len(run.findings) == (namespace == "edge")


@pytest.mark.parametrize(
    "line",
    [
        "export APP=@; envsubst < k8s/service.yaml | kubectl apply -n shop -f -",
        "APP=@ envsubst '$APP' < k8s/service.yaml > /tmp/s.yaml; kubectl apply -f /tmp/s.yaml",
        'A=@; sed -e "s|\\${APP}|$A|g" k8s/service.yaml | kubectl apply -f -',
        "sed -i 's/\\(app: \\).*/\\1@/' k8s/service.yaml; kubectl apply -f k8s/service.yaml",
    ],
)
@pytest.mark.parametrize(("app", "verdicts"), [("web", []), ("wbe", NO_PODS), ("$X", [])])
def test_substitution_on_the_way(audit, line, app, verdicts):
    files = TEMPLATE | {"k8s/pods.yaml": text(workload(namespace=None))}
    assert audit(files | {"ship.sh": f"{PODS}\n{line.replace('@', app)}"}).verdicts == verdicts


@pytest.mark.parametrize(("program", "verdicts"), [("cat", NO_PODS), ("yq '.a = 1'", [])])
def test_a_program_that_is_not_followed_may_change_any_value(audit, program, verdicts):
    files = {"a.yaml": text(workload(), service(selector={"app": "wbe"}))}
    run = audit(files | {"ship.sh": f"cat a.yaml | {program} | kubectl apply -f -"})
    assert (run.verdicts, bool(run.gaps)) == (verdicts, not verdicts)


def test_a_secret_is_never_filled_in(audit):
    files = {"k8s/service.yaml": TEMPLATE["k8s/service.yaml"].replace("APP", "DB_PASSWORD")}
    script = f"export DB_PASSWORD=hunter2\n{PODS}\nenvsubst < k8s/service.yaml | kubectl apply -f -"
    run = audit(files | {"k8s/pods.yaml": text(workload()), "ship.sh": script})
    assert "hunter2" not in run.stdout


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_the_rest_of_a_command_is_not_quoted(deploy, form):
    run = deploy({"ship.sh": f"{H} --set db=hunter2,port=nope --set b=hunter2"}, "--format", form)
    assert "nope" in run.stdout
    assert "hunter2" not in run.stdout


@pytest.mark.parametrize(
    ("line", "is_bad"),
    [
        (f"{H} -f config/bad.yaml --set port=http", False),
        (f"{H} --set-string port=nope -f config/good.yaml", True),
        (f"{H} -f config/bad.yaml --set tag=$TAG", True),
        (f"{H} -f config/bad.yaml --set port=$PORT", False),
        (f"{H} -f config/bad.yaml $MORE", False),
        (f"{H} -f config/bad.yaml -f secrets.yaml", False),
        (f"{H} -f - <<EOF\nport: nope\nEOF", True),
        ("helm template web charts/web -f config/bad.yaml | kubectl apply -f -", True),
        ("helm template web charts/web -f config/bad.yaml", False),
        ("helm lint charts/web -f config/bad.yaml", False),
        ("helm diff upgrade web charts/web -f config/bad.yaml", False),
    ],
)
def test_helms_values(takes_bad_values, line, is_bad):
    assert takes_bad_values({"ship.sh": line}) == is_bad


def test_each_file_that_fits_is_an_environment(deploy):
    (finding,) = deploy({"ship.sh": f"{H} -f config/$ENV.yaml"}).findings
    assert finding["clusters"] == ["bad"]


def test_a_remote_chart_can_be_fetched(audit):
    script = "helm install db acme/db -n db\nhelm repo add acme https://charts.example.com"
    (entry,) = audit({"a.yaml": HEALTHY, "ship.sh": script}).not_checked
    assert entry["subject"] == "Release/db/db"
    assert "--fetch" in entry["remedy"]


@pytest.mark.parametrize(
    ("line", "is_missed"),
    [
        ("kubectl expose deployment/web --port 80 -n shop", False),
        ("kubectl expose deployment web --name other -n shop", True),
        ("kubectl create service clusterip web --tcp 80 -n shop", False),
        ("kubectl apply -f $DIR/web-service.yaml", False),
        ("kubectl apply -f $DIR/quota.yaml", True),
        ("kubectl apply -f $FILE", True),
        ("generate | kubectl apply -f -", True),
        ("kubectl apply -n edge -f https://example.com/web.yaml", True),
    ],
)
def test_what_cannot_be_seen_is_a_narrow_gap(audit, line, is_missed):
    run = audit({"a.yaml": text(workload(), ingress()), "ship.sh": line})
    assert (bool(run.verdicts), bool(run.gaps)) == (is_missed, True)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("curl -fsSLo cd/web/upstream.yaml https://example.com/a.yaml", 0),
        ("cd cd/web && wget https://example.com/upstream.yaml", 0),
        ("helm template x a/b > cd/web/upstream.yaml", 0),
        ("cd $WORK/repo/cd/web; cp $FROM upstream.yaml", 0),
        ("cp /in/upstream.yaml cd/$NAME/", 0),
        ("curl -o cd/web/other.yaml https://example.com/upstream.yaml", 1),
        ("curl -o $OUT https://example.com/upstream.yaml", 1),
        ("cp $A $B/$C.yaml", 1),
        ("cp a /tmp/upstream.yaml", 1),
    ],
)
def test_a_file_that_a_script_writes_is_not_missed(audit, line, code):
    files = {"cd/web/kustomization.yaml": "resources: [upstream.yaml, a.yaml]"}
    assert audit(files | {"cd/web/a.yaml": HEALTHY, "ship.sh": line}).code == code


@pytest.mark.parametrize(
    "line", ["kubectl apply -n @ -k k", "kustomize build k | kubectl apply -n @ -f -"]
)
@pytest.mark.parametrize("namespace", ["shop", "edge"])
def test_a_kustomization_goes_to_the_commands_namespace(audit, line, namespace):
    files = {
        "k/kustomization.yaml": "resources: [service.yaml]",
        "k/service.yaml": text(service(namespace=None)),
        "pods.yaml": text(workload(), workload("proxy", namespace="edge")),
        "ship.sh": line.replace("@", namespace),
    }
    assert len(audit(files).findings) == (namespace == "edge")


@pytest.mark.parametrize(
    ("gone", "found"),
    [("metallb-config", []), ("ip-pool", []), ("dashboard", ["warning metallb-pool-missing"])],
)
def test_a_file_that_is_gone_may_hold_the_kinds_that_its_name_speaks_of(audit, gone, found):
    base = "https://raw.githubusercontent.com/metallb/metallb/v0.14.4/config/manifests"
    paths = f"{base}/metallb-native.yaml", f"old/{gone}.yaml", "web.yaml"
    files = {
        "deploy.sh": "".join(f"kubectl apply -f {path}\n" for path in paths),
        "web.yaml": text(workload(), service(type="LoadBalancer")),
    }
    assert audit(files).verdicts == found


@pytest.mark.parametrize(
    ("kind", "found"), [("IPAddressPool", []), ("Secret", ["warning metallb-pool-missing"])]
)
def test_a_trial_that_installs_a_balancer_may_give_it_a_pool(audit, kind, found):
    base = "https://raw.githubusercontent.com/metallb/metallb/v0.14.4/config/manifests"
    script = f"kubectl apply -f {base}/metallb-native.yaml\n"
    script += f"kubectl apply -f - <<EOF\napiVersion: v1\nkind: {kind}\nEOF\n"
    files = {"up-kind.sh": script, "web.yaml": text(workload(), service(type="LoadBalancer"))}
    assert audit(files).verdicts == found


@pytest.mark.parametrize(("name", "found"), [("$1", []), ("web", ["error unreadable-input"])])
def test_a_command_for_any_chart_need_not_have_all_values_of_each(audit, name, found):
    own = {"templates/a.yaml": '{{ required "a password" .Values.word }}'}
    files = chart("web", own, folder="charts/web")
    files |= {"a.yaml": HEALTHY, "ship.sh": f"helm install web charts/{name}"}
    assert audit(files).verdicts == found


def test_a_readme_is_no_environment(audit):
    files = {f"envs/{name}/kustomization.yaml": "resources: []" for name in ("dev", "prod")}
    run = audit(files | {"envs/README.md": "a", "up.sh": 'kubectl apply -k "envs/$ENV/"'})
    assert {cluster["name"] for cluster in run.report["clusters"]} == {"dev", "prod"}
