"""Against a real chart repository and a real OCI registry, both on loopback."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

from auditor.api import Options, RemoteChart
from auditor.external.cache import Cache
from auditor.external.errors import UnavailableError
from auditor.external.mirrors import Mirror
from auditor_plugins.sources.helm.fetching import chart_archive
from tests import loopback
from tests.loopback import PASSWORD, TRIES
from tests.sources.helm.support import SERVICE, Context, blame, chart, inline, package, place

serve, certificate = loopback.serve, loopback.certificate

FETCH = Options(fetch=True)
LOGIN = ("--username=me", f"--password={PASSWORD}")
HOMES = ("HELM_CONFIG_HOME", "HELM_DATA_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG")
RELEASE = inline("chart: db\nvalues:\n  other: pg\n  port: pg\n")


def helm(*arguments, home=None):
    environment = os.environ | (dict.fromkeys(HOMES, str(home)) if home else {})
    subprocess.run(["helm", *map(str, arguments)], check=True, capture_output=True, env=environment)


def publish(folder, version):
    template = SERVICE.replace("app: web", "app: v{{ .Chart.Version }}")
    path = folder / f"db-{version}.tgz"
    path.write_bytes(package(chart("db", {"templates/service.yaml": template}, version=version)))
    return path


def version_of(facts):
    return facts.only.spec["selector"]["app"].text


def refusal(url, version="1.0.0", options=FETCH, name="db"):
    with pytest.raises(UnavailableError) as raised:
        chart_archive(RemoteChart(url, name, version), Context(None, options, Cache()))
    assert PASSWORD not in raised.value.reason + raised.value.remedy
    return raised.value


def cause(*arguments, **keywords):
    error = refusal(*arguments, **keywords)
    assert error.failed
    return error.reason.rpartition(": ")[2]


def through(prefix, target, *, fetch=True, configured=False):
    return Options(fetch=fetch, mirrors=(Mirror.checked(prefix, target, configured=configured),))


def helm_files():
    homes = (Path(os.environ[f"HELM_{name}_HOME"]) for name in ("CONFIG", "CACHE", "DATA"))
    return {path: path.is_file() and path.read_bytes() for it in homes for path in it.rglob("*")}


@pytest.fixture(autouse=True)
def private_helm(monkeypatch, tmp_path_factory):
    for name in HOMES:
        monkeypatch.setenv(name, str(tmp_path_factory.mktemp("helm")))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for version in ("1.0.0", "1.1.0", "2.0.0"):
        publish(folder, version)
    helm("repo", "index", folder, home=tmp_path_factory.mktemp("helm"))
    return folder


@pytest.fixture
def repository(serve, published):
    server = serve()
    shutil.copytree(published, server.folder, dirs_exist_ok=True)
    return server


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    """No test changes what it holds."""
    program = shutil.which("docker-registry")
    if program is None:
        pytest.skip("needs the `docker-registry` program, from the Debian package of that name")
    folder = tmp_path_factory.mktemp("registry")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    storage = {"filesystem": {"rootdirectory": str(folder / "blobs")}}
    config, log = folder / "config.yml", folder / "log"
    config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": address}}))
    with log.open("w") as output:
        process = subprocess.Popen([program, "serve", config], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 30
        while f"listening on {address}" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        for version in ("1.0.0", "1.1.0"):
            archive = publish(folder, version)
            helm("push", archive, f"oci://{address}/charts", "--plain-http", home=folder)
        yield f"oci://{address}/charts"
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def release(load):
    def run(url, version="", options=None, values=RELEASE["values"]):
        remote = RemoteChart(url, "db", version)
        names = {"subject": "HelmRelease/data/db", "namespace": "data", "origin": RELEASE["chart"]}
        return load({}, remote, options=options, values=(values,), **names)

    return run


def test_without_fetch_a_remote_chart_is_a_gap(release, repository, helm_calls):
    gap = release(repository.url).gap
    assert (gap.subject, gap.namespace, gap.listed) == ("HelmRelease/data/db", "data", True)
    assert (gap.kinds, gap.remedy) == ({"Pod", "Service"}, "pass `--fetch`")
    assert (repository.requests, helm_calls) == ([], [])


def test_values_that_mention_pools_widen_the_gap(release, repository):
    gap = release(repository.url, values=inline("ipAddressPools: [{name: a}]")).gap
    assert gap.kinds == {"Pod", "Service", "IPAddressPool"}


def test_a_fetched_chart_is_blamed_on_its_release(release, repository):
    resource = release(repository.url, "1.0.0", FETCH).only
    assert (resource.namespace, resource.source) == ("data", "release.yaml")
    assert blame(resource.spec["ports"][0]["targetPort"]) == ("release.yaml:4", "pg", "exact")
    assert blame(resource.spec["selector"]["app"]) == ("release.yaml:1", "db", "block")


def test_later_runs_use_the_cache(release, repository, helm_calls):
    assert version_of(release(repository.url, "1.0.0", FETCH)) == "v1.0.0"
    helm_calls.clear()
    assert version_of(release(repository.url, "1.0.0")) == "v1.0.0"
    assert version_of(release(repository.url, "1.0.0", FETCH)) == "v1.0.0"
    assert helm_calls == []


def test_only_fetch_looks_a_range_up_again(release, repository):
    assert version_of(release(repository.url, "1.x", FETCH)) == "v1.1.0"
    publish(repository.folder, "1.2.0")
    helm("repo", "index", repository.folder)
    assert version_of(release(repository.url, "1.x")) == "v1.1.0"
    assert version_of(release(repository.url, "1.x", FETCH)) == "v1.2.0"


def test_a_failed_pull_gives_its_cause_without_the_password(release, repository):
    gap = release(repository.url.replace("://", "://me:hunter2@"), "3.0.0", FETCH).gap
    cause = "the server has no such version"
    assert gap.reason == f"its chart could not be fetched from {repository.url}: {cause}"
    gap = release(f"{repository.url}/elsewhere", "1.0.0", FETCH).gap
    assert gap.reason.endswith("the address is not a chart repository")


def test_a_dependency_is_fetched_at_its_locked_version(load, repository):
    entry = f"dependencies:\n  - {{name: db, repository: '{repository.url}', version: %s}}\n"
    files = chart("app", {"Chart.lock": entry % "1.0.0"}, metadata=entry % "1.x")
    assert "is remote" in load(files).gap.reason
    assert repository.requests == []
    assert version_of(load(files, options=FETCH)) == "v1.0.0"
    assert place(load(files).only.at.locate()) == "app/Chart.yaml:5"


def test_a_chart_from_an_oci_registry(release, registry):
    assert release(registry, "1.0.0").gap.reason == "its chart is remote"
    assert version_of(release(registry, "1.0.0", FETCH)) == "v1.0.0"
    assert version_of(release(registry, "^1.0", FETCH)) == "v1.1.0"
    assert version_of(release(registry, "^1.0")) == "v1.1.0"
    assert release(registry, "3.0.0", FETCH).gap.reason.endswith("has no such version")


def test_a_bad_download_is_not_cached(release, repository):
    (repository.folder / "db-1.0.0.tgz").write_text("<html>log in</html>")
    assert "not a gzipped tar archive" in release(repository.url, "1.0.0", FETCH).gap.reason
    publish(repository.folder, "1.0.0")
    helm("repo", "index", repository.folder)
    assert version_of(release(repository.url, "1.0.0", FETCH)) == "v1.0.0"


def test_a_chart_from_an_oci_registry_by_digest(release, registry):
    pull = ["helm", "pull", f"{registry}/db", "--version=1.0.0", "--plain-http"]
    told = subprocess.run(pull, check=True, capture_output=True, text=True)
    digest = re.search(r"sha256:\w+", told.stdout + told.stderr)[0]
    assert version_of(release(registry, digest, FETCH)) == "v1.0.0"


def test_a_dependency_from_a_repository_that_helm_knows_by_name(load, repository):
    metadata = "dependencies: [{name: db, repository: '@local', version: 2.0.0}]"
    files = chart("app", metadata=metadata)
    assert "`helm repo list` does not have" in load(files, options=FETCH).gap.reason
    helm("repo", "add", "local", repository.url)
    assert version_of(load(files, options=FETCH)) == "v2.0.0"


def test_the_report_shows_what_a_range_resolved_to(audit, cli, repository):
    entries = [
        {"name": "db", "alias": alias, "repository": repository.url, "version": version}
        for alias, version in (("a", "1.x"), ("b", "2.0.0"))
    ]
    files = chart("app", metadata=f"dependencies: {json.dumps(entries)}")
    for flags in (["--fetch"], []):
        (cluster,) = audit(files, *flags).report["clusters"]
        assert cluster["charts"] == [{"name": "db", "range": "1.x", "version": "1.1.0"}]
    assert "Charts: db 1.1.0 (for 1.x).\n" in cli("check").stdout


def test_helms_own_repositories_are_left_as_they_are(release, repository, serve):
    other = serve(repository.folder)
    helm("repo", "add", "other", other.url)
    helm("repo", "add", "local", repository.url)
    publish(repository.folder, "3.0.0")
    helm("repo", "index", repository.folder)
    other.requests.clear()
    before = helm_files()
    for address in (repository.url, serve(repository.folder).url, "@local", "alias:local"):
        assert version_of(release(address, "", FETCH)) == "v3.0.0"
    assert (helm_files(), other.requests) == (before, [])


def test_an_index_is_downloaded_once_in_an_audit(repository):
    context = Context(None, FETCH, Cache())
    for version in ("1.0.0", "2.x", "2.x"):
        chart_archive(RemoteChart(repository.url, "db", version), context)
    assert repository.requests == ["/index.yaml", "/db-1.0.0.tgz", "/db-2.0.0.tgz"]


def test_an_alias_follows_its_repository(release, repository, serve):
    helm("repo", "add", "local", repository.url)
    assert version_of(release("@local", "2.0.0", FETCH)) == "v2.0.0"
    assert version_of(release("@local", "2.0.0")) == "v2.0.0"
    other = serve()
    publish(other.folder, "1.0.0")
    helm("repo", "index", other.folder)
    helm("repo", "add", "local", other.url, "--force-update")
    assert cause("@local", "2.0.0") == "the server has no such version"


def test_a_saved_login_and_ca_file_are_used(release, repository, serve, certificate, monkeypatch):
    private = serve(repository.folder, login=True, certificate=certificate)
    assert cause(private.url) == "the server's certificate is not accepted"
    with monkeypatch.context() as trusting:
        trusting.setenv("SSL_CERT_FILE", str(certificate))
        assert cause(private.url) == "access was refused (401)"
    shutil.copy(certificate, "ca.crt")
    helm("repo", "add", "private", f"{private.url}/", *LOGIN, "--ca-file=ca.crt")
    assert version_of(release(private.url, "1.0.0", FETCH)) == "v1.0.0"
    assert version_of(release("@private", "2.0.0", FETCH)) == "v2.0.0"
    Path("ca.crt").unlink()
    assert cause(private.url, "1.1.0") == "a saved CA or key file cannot be read"


def test_a_login_in_the_address_is_used(release, repository, serve):
    url = serve(repository.folder, login=True).url.replace("//", f"//me:{PASSWORD}@")
    assert version_of(release(url, "1.0.0", FETCH)) == "v1.0.0"


def test_a_login_does_not_follow_an_archive_to_another_host(release, repository, serve):
    private = serve(repository.folder, login=True)
    helm("repo", "index", repository.folder, "--url", repository.url)
    helm("repo", "add", "private", private.url, *LOGIN)
    assert version_of(release(private.url, "1.0.0", FETCH)) == "v1.0.0"
    assert (repository.requests, repository.logins) == (["/db-1.0.0.tgz"], [])


def test_a_registry_with_a_login_and_https(release, registry, serve, certificate, monkeypatch):
    private = serve(login=True, certificate=certificate, upstream=registry.split("/")[2])
    address = f"oci://{private.host}/charts"
    assert cause(address) == "the server's certificate is not accepted"
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert cause(address).startswith("access was refused")
    helm("registry", "login", private.host, *LOGIN)
    assert version_of(release(address, "1.x", FETCH)) == "v1.1.0"


def test_a_short_version_in_a_registry_is_a_range(release, registry):
    assert version_of(release(registry, "1.1", FETCH)) == "v1.1.0"


@pytest.mark.parametrize("path", ["/index.yaml", ".tgz"])
def test_a_busy_repository_is_tried_again(release, repository, path):
    repository.failures[path] = [429, 503, 500]
    assert version_of(release(repository.url, "1.0.0", FETCH)) == "v1.0.0"
    left = repository.failures[path] = [429] * (TRIES + 1)
    assert cause(repository.url, "2.0.0") == "the server answered 429 Too Many Requests"
    assert left == [429]


def test_a_busy_registry_is_tried_again(release, registry, serve):
    busy = serve(upstream=registry.split("/")[2])
    busy.failures["/manifests/1.0.0"] = [429, 503]
    assert version_of(release(f"oci://{busy.host}/charts", "1.0.0", FETCH)) == "v1.0.0"


def test_each_failure_has_its_own_cause(repository, registry, serve):
    assert cause(repository.url, name="denied") == "the server has no such chart"
    assert cause(registry, "1.x", name="denied") == "the server has no such chart"
    assert cause(registry, "7.x") == "the server has no such version"
    assert cause(repository.url.replace("http", "https")) == "the server has no HTTPS"
    (repository.folder / "db-1.0.0.tgz").unlink()
    assert cause(repository.url) == "its index names a file that the server does not have"
    (repository.folder / "index.yaml").write_text("<html>Log in: 503</html>")
    assert cause(repository.url) == "the address is not a chart repository"
    repository.requests.clear()
    repository.failures["/index.yaml"] = [403]
    assert cause(repository.url) == "access was refused (403)"
    assert repository.requests == ["/index.yaml"]
    gone = serve()
    gone.shutdown()
    gone.server_close()
    assert cause(gone.url) == cause(f"oci://{gone.host}") == "the server cannot be reached"


def test_a_broken_repository_list_is_named_but_not_quoted(repository):
    path = Path(os.environ["HELM_CONFIG_HOME"], "repositories.yaml")
    path.write_text(f"repositories: [{{password: {PASSWORD}")
    assert cause(repository.url) == f"{path} cannot be read"


def test_an_old_copy_does_not_answer_for_a_range(release, repository):
    for version in ("1.x", "1.0.0"):
        assert version_of(release(repository.url, version, FETCH))
    repository.failures["/index.yaml"] = [503] * TRIES
    assert version_of(release(repository.url, "1.0.0", FETCH)) == "v1.0.0"
    assert cause(repository.url, "1.x") == "the server answered 503 Service Unavailable"


@pytest.mark.parametrize(
    ("url", "version"),
    [("s3://bucket", "1.0.0"), ("{}/${{PATH}}", "1.0.0"), ("{}", "latest"), ("stable", "")],
)
def test_what_can_never_be_fetched_is_no_failure(repository, url, version):
    assert not refusal(url.format(repository.url), version).failed
    assert repository.requests == []


@pytest.mark.parametrize(
    "version", ["*", ">= 1.0.0, < 2", "~1.1", "1 - 1.1.0", "3 || ^1.0.0-0", "v1.1.0", "1.X"]
)
def test_ranges(release, repository, version):
    expected = "v2.0.0" if version == "*" else "v1.1.0"
    assert version_of(release(repository.url, version, FETCH)) == expected


def test_a_mirror_flag_stands_for_the_original(audit, repository, serve):
    original = serve()
    metadata = f"dependencies: [{{name: db, repository: '{original.url}', version: 1.0.0}}]"
    files = chart("app", metadata=metadata)
    for flags in (["--fetch", "--mirror", f"{original.url}={repository.url}"], []):
        (cluster,) = audit(files, *flags).report["clusters"]
        assert cluster["objects"] == 1
    assert original.requests == []


def test_a_config_files_mirror_stands_for_the_original(audit, repository, serve):
    original = serve()
    metadata = f"dependencies: [{{name: db, repository: '{original.url}', version: 1.0.0}}]"
    config = {"cluster-auditor.toml": f"[mirrors]\n'{original.url}' = '{repository.url}'"}
    assert audit(chart("app", metadata=metadata) | config, "--fetch").report["objects"] == 1
    assert original.requests == []


def test_what_a_config_files_mirror_served_is_kept_apart(release, repository, serve):
    url = serve().url
    for fetch in (True, False):
        options = through(url, repository.url, fetch=fetch, configured=True)
        assert version_of(release(url, "1.0.0", options)) == "v1.0.0"
    assert release(url, "1.0.0").gap.reason == "its chart is remote"
    assert cause(url) == "the address is not a chart repository"


def test_a_registry_as_a_mirror(release, registry, serve):
    original = serve()
    oci = f"oci://{original.host}/all"
    for url, prefix, target in (
        (original.url, original.url, registry),
        (oci, oci, registry),
        (oci, f"{oci}/db", f"{registry}/db"),
    ):
        assert version_of(release(url, "1.x", through(prefix, target))) == "v1.1.0"
    assert original.requests == []


def test_a_mirror_gets_its_own_login_only(release, repository, serve):
    private, own = (serve(repository.folder, login=True) for _ in range(2))
    helm("repo", "add", "private", private.url, *LOGIN, "--pass-credentials")
    helm("repo", "add", "own", own.url, *LOGIN)
    options = through(private.url, repository.url, configured=True)
    for url in (private.url, "@private", private.url.replace("//", f"//me:{PASSWORD}@")):
        assert version_of(release(url, "1.x", options)) == "v1.1.0"
    assert (len(repository.requests), repository.logins) == (6, [])
    assert version_of(release(repository.url, "1.x", through(repository.url, own.url))) == "v1.1.0"


def test_the_archives_of_an_index_are_mirrored_without_the_login(release, repository, serve):
    private, archives = serve(repository.folder, login=True), serve()
    helm("repo", "index", repository.folder, "--url", archives.url)
    helm("repo", "add", "private", private.url, *LOGIN, "--pass-credentials")
    options = through(archives.url, repository.url, configured=True)
    assert version_of(release(private.url, "1.0.0", options)) == "v1.0.0"
    assert (archives.requests, repository.logins) == ([], [])


def test_a_failed_fetch_fails_the_audit_and_is_not_remembered(audit, repository):
    metadata = f"dependencies: [{{name: db, repository: '{repository.url}', version: 1.0.0}}]"
    files = chart("app", {"templates/service.yaml": SERVICE}, metadata=metadata)
    repository.failures["/index.yaml"] = [503] * TRIES
    run = audit(files, "--fetch")
    assert (run.code, "the server answered 503" in run.stderr) == (2, True)
    assert run.report["clusters"][0]["objects"] == 1
    assert audit({}, "--fetch").report["clusters"][0]["objects"] == 2
