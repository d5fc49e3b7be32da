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
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from auditor.api import Field, SourceFile, Version, Workspace
from auditor.sources.ansible.jinja.budget import Budget
from auditor.sources.ansible.variables import Variables
from auditor.sources.ansible.vars_files import Layer, is_secret, layer_of
from auditor_plugins.sources.kubespray.releases import checkout, history, table
from auditor_plugins.sources.kubespray.releases.checkout import Assertions
from auditor_plugins.sources.kubespray.releases.release import COMPUTED_NAMES, Release

OLDEST = Version(2, 16)
STORED = re.compile(
    r"(calico|canal|cilium|flannel|weave|kube_ovn|kube_router|macvlan|metallb|kube_vip|kube_proxy"
    r"|ingress_nginx|coredns|nodelocaldns|dns|kube_network|kube_pods|kube_service_addresses|typha"
    r"|ipv[46]|ipip|enable|deploy|loadbalancer_apiserver|kube_apiserver_(node_)?port)(_.*)?"
    r"|.*_(enabled|version|namespace|min_required)|cluster_name|cloud_provider|container_manager"
    r"|ignore_assert_errors|etcd_deployment_type|custom_cni_.*|cilium_min_version_required"
    r"|resolvconf_mode|kubelet_max_pods|kubelet_config_extra_args|additional_sysctl|ndots"
    r"|upstream_dns_servers|kubeadm_init_phases_skip_default|nat_outgoing.*|peer_with_router"
    r"|node_(labels|taints)|nvidia_gpu_nodes|manual_dns_server|kube_override_hostname"
    r"|kubelet_authorization_mode_webhook|kube_encryption_algorithm|external_cloud_provider"
    r"|metrics_server_container_port"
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
_IF = re.compile(r"\{%[-+]? *(?:el)?if (.*?)[-+]?%\}", re.DOTALL)
_OPERATOR = re.compile(r"\b(?:and|or)\b")
_BARE_TERM = re.compile(
    r"""(?:[\s(">|-]|not\b)*([a-z]\w*_\w+)(?: *\| *d(?:efault)? *\(\w*\))?[\s)"]*"""
)
_SWITCH_FORMULA = re.compile(r"^\{\{ *\w*(enable|_stack)\w*( \|.*)? *\}\}$")
_COMMENTED_VARIABLE = re.compile(r"^# ?([a-z]\w*_\w+):", re.MULTILINE)
_NOWHERE = SourceFile("", "").start()


@dataclass
class Tree:
    """One tag. `words` are all that its roles and playbooks mention."""

    release: Release
    words: set[str]
    sample: dict[str, list[Any]]


def main() -> None:
    parser = argparse.ArgumentParser(description="Derive the table of kubespray's releases.")
    parser.add_argument("clone", type=Path, help="a kubespray clone with its tags; may be bare")
    parser.add_argument("--output", type=Path, default=table.TABLE)
    arguments = parser.parse_args()
    trees = [read_tree(arguments.clone, *tagged) for tagged in release_tags(arguments.clone)]
    if not trees:
        sys.exit(f"{arguments.clone} has no release tags; fetch them with `git fetch --tags`")
    settable = {name for tree in trees for name in (*tree.release.declared, *tree.sample)}
    entries: dict[str, Any] = {}
    previous = Release(Version(0, 0), {}, frozenset(), frozenset(), ())
    written_before: Mapping[str, Any] = {}
    for tree in trees:
        # A variable that is merely mentioned counts as read, lest it be reported as ignored.
        mentioned = (tree.words & settable) - tree.release.declared
        tree.release = real = replace(tree.release, read=tree.release.read | mentioned)
        facts = replace(as_facts(real), renamed=dict(renames(written_before, real)))
        check_formulas(real, facts)
        entries[str(real.version)] = changes(previous, facts)
        previous, written_before = facts, real.defaults
    arguments.output.write_text(as_text(entries), encoding="utf-8")
    usual = as_text(usual_values(trees, settable))
    arguments.output.with_name(history.HISTORY.name).write_text(usual, encoding="utf-8")


def read_tree(clone: Path, version: Version, tag: str) -> Tree:
    commit = git(clone, "rev-parse", f"{tag}^{{commit}}").decode().strip()
    with tempfile.TemporaryDirectory() as name:
        export(clone, tag, folder := Path(name))
        words = {word for text in role_files(folder) for word in words_used(text)}
        release = replace(read_release(folder, version), commit=commit)
        return Tree(release, words, read_sample(folder))


def words_used(text: str) -> set[str]:
    """Every word but attributes, those of comment lines and the names that lines define."""
    return set(re.findall(r"(?<![\w.])\w+", re.sub(r"(?m)^[ \t]*(#.*|\w+[ \t]*[:=])", "", text)))


def role_files(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        is_example = {"molecule", "inventory"}.intersection(path.relative_to(folder).parts)
        if path.suffix in (".yml", ".yaml", ".j2") and not is_example:
            yield path.read_text(errors="replace")


def read_sample(folder: Path) -> dict[str, list[Any]]:
    """The sample inventory's variables with their values; none if it is commented out."""
    sample: dict[str, list[Any]] = {}
    for path in sorted(folder.glob("inventory/sample/group_vars/**/*.yml")):
        text = path.read_text(errors="replace")
        for name in _COMMENTED_VARIABLE.findall(text):
            sample.setdefault(name, [])
        for name, written in layer_of(SourceFile(path.name, text)).variables.items():
            sample.setdefault(name, []).append(written.value)
    return sample


def usual_values(trees: list[Tree], settable: set[str]) -> dict[str, list[str]]:
    usual = {}
    for name in sorted(settable):
        if not all(tree.release.knows(name) for tree in trees):
            values = [value for tree in trees for value in tree.sample.get(name, ())]
            values += [t.release.defaults[name] for t in trees if name in t.release.declared]
            usual[name] = sorted(set(map(history.checksum, values)))
    return usual


def git(clone: Path, *arguments: str) -> bytes:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True, check=False)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace").strip())
    return done.stdout


def release_tags(clone: Path) -> list[tuple[Version, str]]:
    tags = re.findall(r"^v\d+\.\d+\.\d+$", git(clone, "tag").decode(), re.MULTILINE)
    found = [(version, tag) for tag in tags if (version := Version.parse(tag))]
    recent = [(version, tag) for version, tag in found if version.reaches(OLDEST)]
    return sorted(recent, key=lambda pair: table.order(pair[0]))


def export(clone: Path, tag: str, folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(git(clone, "archive", tag))) as archive:
        wanted = re.compile(r"roles/|playbooks/|inventory/sample/|[^/]*\.yml$")
        members = [item for item in archive if item.isfile() and wanted.match(item.name)]
        archive.extractall(folder, members, filter="data")


def read_release(folder: Path, version: Version) -> Release:
    workspace = Workspace(folder)
    defaults = checkout.read_defaults(workspace, ".")
    read: set[str] = set()
    tested: set[str] = set()
    for text in role_files(folder):
        read |= names_read(text)
        tested |= names_tested(text)
    assertions = Assertions(workspace, ".")
    return Release(
        version,
        defaults,
        frozenset(defaults),
        frozenset(name for name in read.difference(defaults) if not name.startswith("ansible_")),
        checkout.control_plane_taints(workspace, "."),
        checkout.kubernetes_versions(defaults),
        from_checkout=True,
        choices=assertions.choices,
        refused=frozenset(assertions.refused),
        booleans=frozenset(assertions.booleans),
        truth_tested=frozenset(name for name in tested if is_switch(defaults.get(name, False))),
        checksums=checkout.component_versions(defaults),
    )


def names_read(text: str) -> set[str]:
    """The variables in a file's expressions. Some are the roles' own, which does no harm."""
    conditions = (re.sub(r"#.*", "", match[2]) for match in _CONDITION.finditer(text))
    expressions = "\n".join([*_JINJA.findall(text), *conditions])
    return {*_NAME.findall(_STRING.sub("", expressions)), *_HOST_VARIABLE.findall(expressions)}


def names_tested(text: str) -> set[str]:
    """The variables that a condition takes as they are, so that any text is true."""
    blocks = (re.sub(r"#.*", "", match[2]) for match in _CONDITION.finditer(text))
    items = (item for block in blocks for item in re.split(r"\n *- ", block))
    conditions = [*items, *_IF.findall(text)]
    terms = (term for condition in conditions for term in _OPERATOR.split(condition))
    return {match[1] for term in terms if (match := _BARE_TERM.fullmatch(term))}


def is_switch(default: Any) -> bool:
    return isinstance(default, bool) or bool(_SWITCH_FORMULA.search(str(default)))


def variables_of(release: Release, stated: Mapping[str, Any]) -> Variables:
    layer = Layer({name: Field.at(_NOWHERE, name, value) for name, value in stated.items()})
    return Variables([layer], release, {"inventory_hostname": lambda: "h"}, _NOWHERE, Budget())


def as_facts(real: Release) -> Release:
    defaults, inputs = {}, {}
    for name in sorted(real.declared):
        if name in COMPUTED_NAMES and _JINJA.search(str(real.defaults[name])):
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
        for name in real.declared.intersection(COMPUTED_NAMES):
            if theirs[name].value != ours[name].value:
                sys.exit(
                    f"{real.version}: with {probe}, `{name}` is {theirs[name].value!r} but the "
                    f"formula gives {ours[name].value!r}; correct releases/release.py"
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
    """JSON with one entry a line, so that a new release adds few lines."""
    lines = (
        f'"{number}": {json.dumps(entry, separators=(",", ":"))}'
        for number, entry in entries.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    main()
