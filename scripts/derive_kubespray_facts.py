"""Derives the table of kubespray's releases from the tags of a kubespray clone.

    python scripts/derive_kubespray_facts.py PATH/TO/kubespray

The table holds names and values only. A default that kubespray computes is stored as its result,
with the names of the variables that it is computed from.
"""

import argparse
import difflib
import io
import json
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from auditor.api import Field, SourceFile, Version, Workspace
from auditor_plugins.kubespray.ansible.secrets import is_secret
from auditor_plugins.kubespray.ansible.variables import Variables
from auditor_plugins.kubespray.ansible.vars_files import Layer
from auditor_plugins.kubespray.jinja.budget import Budget
from auditor_plugins.kubespray.releases import checkout, formulas, table
from auditor_plugins.kubespray.releases.release import Release

OLDEST = (2, 16)
STORED = re.compile(
    r"(calico|canal|cilium|flannel|weave|kube_ovn|kube_router|macvlan|metallb|kube_vip|kube_proxy"
    r"|ingress_nginx|coredns|nodelocaldns|dns|kube_network|kube_pods|kube_service_addresses|typha"
    r"|ipv[46]|ipip|enable|deploy|loadbalancer_apiserver|kube_apiserver_(node_)?port)(_.*)?"
    r"|.*_(enabled|version|namespace|min_required)|cluster_name|cloud_provider|container_manager"
    r"|resolvconf_mode|kubelet_max_pods|kubelet_config_extra_args|additional_sysctl|ndots"
    r"|upstream_dns_servers|kubeadm_init_phases_skip_default|nat_outgoing.*|peer_with_router"
    r"|node_(labels|taints)|nvidia_gpu_nodes|manual_dns_server|kube_override_hostname"
)
NOT_STORED = re.compile(r".*(checksums?|_url|_repo|_dir|_limits?|_requests?|_supported_versions)")
# Each stands for inventories that would show a formula to be wrong.
PROBES: tuple[dict[str, Any], ...] = (
    {},
    {"kube_service_addresses": "172.20.0.0/16", "cluster_name": "a.example"},
    {"enable_dual_stack_networks": True, "metallb_enabled": True},
    {"ipv4_stack": False, "ipv6_stack": True},
)

_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_CONDITION = re.compile(
    r"^( *)(?:- )?(?:when|that|failed_when|until):(.*(?:\n\1(?: +|- ).*)*)", re.MULTILINE
)
_STRING = re.compile(r"""'[\w ./:,=-]*'|"[\w ./:,=-]*\"""")
_NAME = re.compile(r"(?<![\w.])(?<!\| )(?<!\|)([a-z][a-zA-Z0-9]*(?:_[a-zA-Z0-9]+)+|ip6?)\b(?![(:])")
_HOST_VARIABLE = re.compile(r"""hostvars\[[^ ]*?\](?:\.|\[['"])([a-z]\w+)""")
_NOWHERE = SourceFile("", "").start()


def main() -> None:
    parser = argparse.ArgumentParser(description="Derive the table of kubespray's releases.")
    parser.add_argument("clone", type=Path, help="a kubespray clone with its tags; may be bare")
    parser.add_argument("--output", type=Path, default=table.TABLE)
    arguments = parser.parse_args()
    entries: dict[str, Any] = {}
    previous = Release(Version(0, 0), {}, frozenset(), frozenset(), ())
    written_before: Mapping[str, Any] = {}
    for version, tag in release_tags(arguments.clone):
        with tempfile.TemporaryDirectory() as folder:
            export(arguments.clone, tag, Path(folder))
            real = read_release(Path(folder), version)
        commit = git(arguments.clone, "rev-parse", f"{tag}^{{commit}}").decode().strip()
        facts = replace(as_facts(real), commit=commit)
        facts = replace(facts, renamed=dict(renames(written_before, real)))
        check_formulas(real, facts)
        entries[str(version)] = changes(previous, facts)
        previous, written_before = facts, real.defaults
    if not entries:
        sys.exit(f"{arguments.clone} has no release tags; fetch them with `git fetch --tags`")
    arguments.output.write_text(as_text(entries), encoding="utf-8")


def git(clone: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace").strip())
    return done.stdout


def release_tags(clone: Path) -> list[tuple[Version, str]]:
    tags = re.findall(r"^v\d+\.\d+\.\d+$", git(clone, "tag").decode(), re.MULTILINE)
    found = [(version, tag) for tag in tags if (version := Version.parse(tag))]
    recent = [(version, tag) for version, tag in found if version.at_least(*OLDEST)]
    return sorted(recent, key=lambda pair: table.order(pair[0]))


def export(clone: Path, tag: str, folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", tag))) as archive:
        wanted = re.compile(r"roles/|playbooks/|[^/]*\.yml$")
        members = [item for item in archive if item.isfile() and wanted.match(item.name)]
        archive.extractall(folder, members, filter="data")


def read_release(folder: Path, version: Version) -> Release:
    workspace = Workspace(folder)
    defaults = checkout.read_defaults(workspace, ".")
    read: set[str] = set()
    for path in folder.rglob("*"):
        if path.suffix in (".yml", ".yaml", ".j2") and "molecule" not in path.parts:
            read |= names_read(path.read_text(errors="replace"))
    return Release(
        version,
        defaults,
        frozenset(defaults),
        frozenset(name for name in read.difference(defaults) if not name.startswith("ansible_")),
        checkout.control_plane_taints(workspace, "."),
        tuple(name.lstrip("v") for name in defaults.get("kubelet_checksums", {}).get("amd64", ())),
        from_checkout=True,
    )


def names_read(text: str) -> set[str]:
    """The variables in a file's expressions. Some are the roles' own, which does no harm."""
    conditions = (re.sub(r"#.*", "", match[2]) for match in _CONDITION.finditer(text))
    expressions = "\n".join([*_JINJA.findall(text), *conditions])
    return {*_NAME.findall(_STRING.sub("", expressions)), *_HOST_VARIABLE.findall(expressions)}


def variables_of(release: Release, stated: Mapping[str, Any]) -> Variables:
    layer = Layer({name: Field.at(_NOWHERE, name, value) for name, value in stated.items()})
    return Variables([layer], release, {"inventory_hostname": lambda: "h"}, _NOWHERE, Budget())


def as_facts(real: Release) -> Release:
    defaults, inputs = {}, {}
    for name in sorted(real.declared):
        if name in formulas.NAMES and _JINJA.search(str(real.defaults[name])):
            continue
        if not STORED.fullmatch(name) or NOT_STORED.fullmatch(name) or is_secret(name):
            continue
        value = variables_of(real, {})[name].value
        if is_plain(value):
            defaults[name] = value
            if sources := sorted(sources_of(name, real, set())):
                inputs[name] = sources
    return replace(real, defaults=defaults, inputs=inputs, from_checkout=False)


def is_plain(value: Any) -> bool:
    """Whether a value is a setting, not a passage of text or something known only on a host."""
    if isinstance(value, dict | list):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return len(value) < 80 and not re.search(r"[\n{]|\[.\w+.\]", value)
    return value is None or isinstance(value, int | float)


def sources_of(name: str, real: Release, found: set[str]) -> set[str]:
    for expression in _JINJA.findall(str(real.defaults.get(name))):
        for source in re.findall(r"\w+", expression):
            if real.knows(source) and source not in found:
                found.add(source)
                sources_of(source, real, found)
    return found


def renames(before: Mapping[str, Any], real: Release) -> Iterator[tuple[str, str]]:
    """A name that goes as a very similar one with the same default comes."""
    added = sorted(real.declared.difference(before))
    for old in sorted(name for name in before if not real.knows(name)):
        alike = [name for name in added if real.defaults[name] == before[old]]
        for new in difflib.get_close_matches(old, alike, n=1, cutoff=0.85):
            yield old, new


def check_formulas(real: Release, facts: Release) -> None:
    for probe in PROBES:
        theirs, ours = variables_of(real, probe), variables_of(facts, probe)
        for name in real.declared.intersection(formulas.NAMES):
            if theirs[name].value != ours[name].value:
                sys.exit(
                    f"{real.version}: with {probe}, `{name}` is {theirs[name].value!r} but the "
                    f"formula gives {ours[name].value!r}; correct releases/formulas.py"
                )


def changes(old: Release, new: Release) -> dict[str, Any]:
    added: dict[str, Any] = {}
    removed = {}
    for section in (*table.MAPPINGS, *table.NAME_SETS):
        before, after = getattr(old, section), getattr(new, section)
        removed[section] = sorted(set(before).difference(after))
        if section in table.NAME_SETS:
            added[section] = sorted(set(after).difference(before))
        else:
            added[section] = {
                name: value
                for name, value in after.items()
                if name not in before or repr(before[name]) != repr(value)
            }
    return {
        "commit": new.commit,
        "control_plane_taints": new.control_plane_taints,
        "renamed": new.renamed,
        "set": {section: content for section, content in added.items() if content},
        "unset": {section: names for section, names in removed.items() if names},
    }


def as_text(entries: Mapping[str, Any]) -> str:
    """JSON with one release a line, so that a new release adds a line."""
    lines = (
        f'"{number}": {json.dumps(entry, separators=(",", ":"))}'
        for number, entry in entries.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    main()
