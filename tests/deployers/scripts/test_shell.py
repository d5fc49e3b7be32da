"""The shell's own language. Each script shows its course by the values that it gives Helm."""

import pytest

H = "helm upgrade --install web charts/web"


@pytest.mark.parametrize(
    "script",
    [
        f"{H} -f config/@.yaml",
        f"V=@; {H} --values=config/$V.yaml",
        f'{H} -f "config/${{V:-@}}.yaml"',
        f': "${{V:=@}}"; {H} -f config/$V.yaml',
        f"V=x/@.txt; V=${{V##*/}}; {H} -f config/${{V%.txt}}.yaml",
        f'A="-f config/@.yaml --wait"; {H} $A',
        f'A=(--wait); A+=(-f "config/@.yaml"); {H} "${{A[@]}}"',
        f'go() {{ local v=$1; shift; {H} -f config/$v.yaml "$@"; }}; go @ --wait',
        f"never_called() {{ {H} -f config/@.yaml; }}",
        "cd charts && helm install web ./web -f ../config/@.yaml",
        f"(cd k8s; ls); pushd charts; popd; {H} -f config/@.yaml",
        f'D="$(cd "$(dirname "${{BASH_SOURCE[0]}}")/.." && pwd)"; {H} -f "$D/config/@.yaml"',
        f'{H} -f "$(git rev-parse --show-toplevel)/config/@.yaml"',
        f"{H} -f $CHECKOUT/config/@.yaml",
        f"for v in good @; do {H} -n $v -f config/$v.yaml; done",
        f"for v in config/@*; do {H} -f $v; done",
        f'if [ -n "$X" ]; then {H} -f config/good.yaml; else {H} -f config/@.yaml; fi',
        f"case $1 in a) V=good;; b) V=@;; *) exit 1;; esac; {H} -f config/$V.yaml",
        f'V=a; if [ "$V" = a ]; then {H} -f config/@.yaml; else {H} -f config/bad.yaml; fi',
        f"sudo -E timeout 5m {H} \\\n  -f config/@.yaml 2>&1 | tee log",
        f"{H} -f config/@.yaml > /dev/null || exit 1",
        f"bash -c '{H} -f config/@.yaml'",
        "$HELM install web charts/web -f config/@.yaml",
        f"{H} -f - < config/@.yaml",
        f"{H} -f <(cat config/@.yaml)",
        f"cp config/@.yaml /tmp/v.yaml; {H} -f /tmp/v.yaml",
    ],
)
@pytest.mark.parametrize("name", ["good", "bad"])
def test_what_is_plain_is_followed(takes_bad_values, script, name):
    script = script.replace("[@]", "[*]").replace("$@", "$*").replace("@", name)
    script = script.replace("[*]", "[@]").replace("$*", "$@")
    assert takes_bad_values({"bin/deploy.sh": script}) == (name == "bad")


@pytest.mark.parametrize(
    "line",
    [
        "echo {}",
        "echo '{}'",
        "# {}",
        "{} --dry-run",
        "cat <<EOF\n{}\nEOF",
        "if false; then {}; fi",
        "log_info {}",
    ],
)
def test_what_deploys_nothing(takes_bad_values, line):
    assert not takes_bad_values({"deploy.sh": line.format(f"{H} -f config/bad.yaml")})


@pytest.mark.parametrize("call", [". bin/lib.sh; go", "export V; bin/run", "sh bin/run"])
@pytest.mark.parametrize("name", ["good", "bad"])
def test_a_called_script_has_its_callers_variables(takes_bad_values, call, name):
    files = {
        "bin/lib.sh": f"go() {{ {H} -f config/$V.yaml; }}",
        "bin/run": f"#!/usr/bin/env bash\n{H} -f config/$V.yaml",
        "deploy.sh": f"export V={name}\n{call}",
    }
    del files["bin/run" if "lib" in call else "bin/lib.sh"]
    assert takes_bad_values(files) == (name == "bad")


def test_scripts_that_call_each_other_end(takes_bad_values):
    files = {"a.sh": f"f() {{ f; }}; f; . b.sh; {H} -f config/bad.yaml", "b.sh": ". a.sh"}
    assert takes_bad_values(files)


@pytest.mark.parametrize(
    "script",
    [
        "for a in 1 2 3 4 5 6 7 8 9; do " * 6 + "kubectl version" + "; done" * 6,
        "( " * 500 + "kubectl apply -f k8s" + " )" * 500,
        'kubectl apply -f k8s; if "kubectl apply -f (',
    ],
)
def test_what_is_not_followed_is_listed(deploy, script):
    assert "File/deploy.sh" in deploy({"deploy.sh": script}).gaps


def test_windows_line_ends_change_nothing(takes_bad_values):
    assert takes_bad_values({"deploy.sh": f"\ufeffV=bad\r\n{H} \\\r\n -f config/$V.yaml\r\n"})
