import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from auditor_plugins.kustomize.remote.addresses import parse_git_address
from tests.kustomize.samples import BASE, DEPLOYMENT, SERVICE, line_of, port, service_patch

PATCH = service_patch("ports:\n  - port: 9090\n    targetPort: stats\n")


class Handler(BaseHTTPRequestHandler):
    """Serves files, and repositories through git's own CGI program."""

    def do_GET(self):
        self.server.requests.append(self.path)
        path, _, query = self.path.partition("?")
        file = self.server.folder / path.lstrip("/")
        if path.endswith(("/info/refs", "/git-upload-pack")):
            self.answer_git(path, query)
        elif file.is_file():
            self.send_response(200)
            self.end_headers()
            self.wfile.write(file.read_bytes())
        else:
            self.send_error(404)

    do_POST = do_GET

    def answer_git(self, path, query):
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=environment, capture_output=True
        )
        status = b"404 Not Found" if done.stdout.startswith(b"Status: 404") else b"200 OK"
        self.wfile.write(b"HTTP/1.0 " + status + b"\r\n" + done.stdout)

    def log_message(self, *_):
        pass


def commit_all(repository, *before):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], *before, ["add", "."], ["commit", "-qm", "Add"], ["tag", "v1"]):
        subprocess.run(["git", *identity, *command], cwd=repository, check=True)


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path_factory.mktemp("served")
    repository = folder / "team" / "shop"
    remote = BASE | {"deploy/kustomization.yaml": "resources: [../base]\nnamePrefix: r-\n"}
    for name, text in remote.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    commit_all(repository)
    (folder / "service.yaml").write_text(SERVICE)
    (folder / "patch.yaml").write_text(PATCH)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.folder, running.requests = folder, []
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def test_without_fetch_no_address_is_opened(build, server):
    url = f"{server.url}/patch.yaml"
    text = f"""
    resources: [service.yaml, {url}]
    BASES: [{url}]
    components: [{url}]
    crds: [{url}]
    configurations: [{url}]
    openapi: {{path: {url}}}
    patches: [{{Path: {url}}}]
    patchesStrategicMerge: [{url}]
    patchesJson6902: [{{path: {url}, target: {{name: web}}}}]
    replacements: [{{path: {url}}}]
    configMapGenerator: [{{name: a, files: [k={url}], envs: [{url}], env: {url}}}]
    transformers:
      - {url}
      - "{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: a}}, path: {url}}}"
    """
    facts = build({"kustomization.yaml": text, "service.yaml": SERVICE})
    assert server.requests == []
    assert facts.one("Service")
    assert [gap.reason for gap in facts.listed] == ["it is remote"] * 15


def test_local_part_is_audited_without_the_remote_base(build, server):
    files = {
        "kustomization.yaml": f"""
            namespace: shop
            resources: ["{server.url}/team/shop//deploy?ref=v1", service.yaml]
            patchesStrategicMerge: [patches.yaml]
            replicas: [{{name: theirs, count: 2}}]
            configMapGenerator: [{{name: theirs, behavior: merge, literals: [a=b]}}]
            replacements: [{{source: {{kind: Job}}, targets: [{{select: {{kind: Service}}}}]}}]
            vars: [{{name: A, objref: {{apiVersion: v1, kind: Service, name: theirs}}}}]
            """,
        "service.yaml": SERVICE,
        "patches.yaml": f"{PATCH}---\n{DEPLOYMENT}",
    }
    facts = build(files)
    assert line_of(port(facts.one("Service"), 9090)["targetPort"]) == "patches.yaml:7"
    assert facts.ids == ["ConfigMap/shop/theirs", "Service/shop/web"]
    (gap,) = facts.listed
    assert (line_of(gap.at), gap.namespace) == ("kustomization.yaml:2", "shop")


def test_git_base_is_fetched_then_used_offline(build, server):
    files = {
        "kustomization.yaml": f"""
            patches: [{{path: p.yaml}}]
            resources:
              - {server.url}/team/shop/deploy?ref=v1
            """,
        "p.yaml": PATCH,
    }
    assert build(files, fetch=True).ids == ["Deployment/-/r-web", "Service/-/r-web"]
    server.requests.clear()
    facts = build({})
    assert server.requests == [] and facts.listed == []
    assert line_of(port(facts.one("Service"), 80)["targetPort"]) == "kustomization.yaml:3"
    assert line_of(port(facts.one("Service"), 9090)["targetPort"]) == "p.yaml:7"


def test_submodules_of_a_base_are_fetched(build, server):
    outer = server.folder / "team" / "outer"
    outer.mkdir()
    (outer / "kustomization.yaml").write_text("resources: [shop/base]\n")
    commit_all(outer, ["submodule", "add", "-q", f"{server.url}/team/shop"])
    facts = build({"kustomization.yaml": f"resources: [{server.url}/team/outer]"}, fetch=True)
    assert facts.ids == ["Deployment/-/web", "Service/-/web"]


def test_files_are_fetched_and_refreshed(build, server):
    text = f"resources: [{server.url}/service.yaml]\npatches: [{{path: {server.url}/patch.yaml}}]"
    target = port(build({"kustomization.yaml": text}, fetch=True).one("Service"), 9090)[
        "targetPort"
    ]
    assert (target.value, line_of(target)) == ("stats", "kustomization.yaml:2")
    (server.folder / "patch.yaml").write_text(PATCH.replace("stats", "newer"))
    (server.folder / "service.yaml").unlink()
    assert port(build({}, fetch=True).one("Service"), 9090)["targetPort"].value == "newer"


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("gone.yaml?token=hunter2", "404"),
        ("team/shop/deploy?ref=v9", "no such ref"),
        ("team/shop/other?ref=v1", "no kustomization in other"),
        ("team/gone", "no such repository"),
    ],
)
def test_failed_fetch_is_a_gap_without_the_password(build, server, path, words):
    url = f"{server.url.replace('//', '//me:hunter2@')}/{path}"
    (gap,) = build({"kustomization.yaml": f"resources: ['{url}']"}, fetch=True).listed
    assert words in gap.reason
    assert "hunter2" not in gap.subject + gap.reason


@pytest.mark.parametrize(
    ("url", "repository", "folder", "ref"),
    [
        ("github.com/a/b/c/d?ref=v1", "https://github.com/a/b", "c/d", "v1"),
        ("https://example.com/a/b/c.git/d?version=v2", "https://example.com/a/b/c.git", "d", "v2"),
        ("git::https://example.com/a/b/c//d", "https://example.com/a/b/c", "d", "HEAD"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git", ".", "HEAD"),
        ("ssh://git@example.com:22/a/b/c", "ssh://git@example.com:22/a/b", "c", "HEAD"),
        ("https://example.com/a/_git/b/c", "https://example.com/a/_git/b", "c", "HEAD"),
    ],
)
def test_git_addresses(url, repository, folder, ref):
    address = parse_git_address(url)
    assert (address.repository, address.folder, address.ref) == (repository, folder, ref)


@pytest.mark.parametrize("url", ["file:///a/b", "github.com/a/b?ref=--x", "github.com/a/b//../c"])
def test_addresses_that_are_never_cloned(url):
    assert parse_git_address(url) is None
