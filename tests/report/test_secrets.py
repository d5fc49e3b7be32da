from pathlib import Path

import pytest

from auditor.documents.source import SourceFile
from auditor.report.redaction import redacted_line
from tests.objects import service, text, workload

FORMATS = ("text", "line", "json", "sarif", "github", "gitlab", "junit", "markdown")


def shown(source):
    file = SourceFile("a.yaml", source)
    return "\n".join(redacted_line(file.whole_line(n)) for n in range(1, len(file.lines) + 1))


@pytest.mark.parametrize(
    "source",
    [
        "args:\n- --password\n- hunter2",
        '"args": [\n  "--api-key",\n  "hunter2"\n]',
        "- name: API_TOKEN\n  # rotated yearly\n  value: hunter2",
        "- name: DB_PASSWORD\n  value: >-\n    hunter2",
        "httpHeaders: [{name: Authorization, value: Bearer hunter2}]",
        "value: root:hunter2@tcp(db:3306)/shop",
        "value: redis://:a/b@hunter2@cache:6379",
        "kube_encryption_key: hunter2",
    ],
)
def test_hidden(source):
    assert "hunter2" not in shown(source)


@pytest.mark.parametrize(
    "source",
    [
        "image: example.com:5000/app:1.2@sha256:0a1b",
        "url: oci://example.com:5000/app@sha256:0a1b",
        "url: ssh://git@example.com/a.git",
        "apiVersion: rbac.authorization.k8s.io/v1",
        "args:\n- --use-token\n- --port=80",
        "- name: PORT\n  value: 80",
    ],
)
def test_look_alike_is_shown(source):
    assert shown(source) == source


def caller(password):
    argument = f"--db=postgres://app:{password}@web.shop.svc:81/shop"
    return text(workload(container={"args": [argument]}), service())


def test_argument_with_a_password_is_in_no_report(write, cli):
    write({"a.yaml": caller("hunter2")})
    cli("check", *(f"--output={form}=out/{form}" for form in FORMATS))
    for form in FORMATS:
        report = Path("out", form).read_text()
        assert ("hostname-wrong-port" in report, "hunter2" in report) == (True, False), form


def test_baseline_holds_no_password_and_outlives_it(audit):
    audit({"a.yaml": caller("hunter2")}, "--baseline", "known.json", "--update-baseline")
    assert "hunter2" not in Path("known.json").read_text()
    run = audit({"a.yaml": caller("a-longer-one")}, "--baseline", "known.json")
    assert run.report["baseline"] == {"known": 1, "stale": 0}


def test_trace_takes_no_command_from_a_file_name(write, cli):
    write({"::error::x.yaml": text(workload(), service(target="htpp"))})
    lines = [line.strip() for line in cli("trace", "shop/web").stdout.splitlines()]
    assert any(line.startswith("./::error::x.yaml:") for line in lines)
    assert not any(line.startswith("::error") for line in lines)
