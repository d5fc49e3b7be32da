"""Reads a folder as a root module, and lists what it and the modules that it calls install."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.api import (
    Field,
    Gap,
    Includes,
    LoadContext,
    MayDeploy,
    OverlayReference,
    Reference,
    Unit,
    install,
)
from auditor.documents.workspace import is_within, join
from auditor.model.cluster import grouped
from auditor_plugins.deployers.terraform import objects
from auditor_plugins.deployers.terraform.expressions import TooComplexError
from auditor_plugins.deployers.terraform.modules import Configuration, Module
from auditor_plugins.deployers.terraform.provisioners import commands
from auditor_plugins.deployers.terraform.releases import release
from auditor_plugins.deployers.terraform.syntax import Block
from auditor_plugins.deployers.terraform.templates import Names
from auditor_plugins.deployers.terraform.values import PLACEHOLDER, Value, as_glob, at_block
from auditor_plugins.deployers.terraform.variables import environments

_INSTALLS = re.compile(r"\b(helm_release|kubectl_manifest|kubernetes_\w+|kustomization_resource)\b")
_MAY_INSTALL = re.compile(r'(?m)^\s*(resource\s+"?(helm_|kube|kustomiz)|(module|provisioner)\b)')
# The addresses of modules that install something in a cluster, and do not merely make one.
_INSTALLING_SOURCE = re.compile(
    r"(?i)helm|add-?ons?\b|argo-?cd|/kubernetes(\?|//|$)|-kubernetes-(?!engine)"
)
_META = ("source", "version", "count", "for_each", "providers", "depends_on")
_RENDERED = "pipe what it installs into `cluster-auditor check -`"
_TERRAGRUNT = "terragrunt.hcl"


def read_root(folder: str, context: LoadContext) -> Iterator[object]:
    workspace = context.workspace
    root = _Root(Configuration(folder, workspace), context)
    for name in workspace.names(folder):
        is_json = name.endswith((".tf.json", ".tofu.json"))
        if is_json and _INSTALLS.search(workspace.glance(join(folder, name))):
            yield _file_gap(join(folder, name), "it is written in Terraform's JSON syntax")
    files = root.configuration.files(folder)
    try:
        if workspace.is_file(join(folder, _TERRAGRUNT)):
            yield from root.by_terragrunt()
        elif any(_MAY_INSTALL.search(workspace.glance(path)) for path in files):
            yield from root.by_environment()
    except (TooComplexError, RecursionError):
        yield _file_gap((*files, join(folder, _TERRAGRUNT))[0], "its expressions are too complex")
    for fault in root.configuration.faults:
        if _INSTALLS.search(fault.location.source.text):
            at = Field.at(fault.location, "syntax")
            yield Gap(f"File/{fault.location.path}", fault.message, _RENDERED, at)
    yield from root.by_commands
    if root.installs:
        yield Includes(frozenset({*files, *root.called}))
        yield from map(MayDeploy, sorted(root.configuration.reached))


def _file_gap(path: str, reason: str) -> Gap:
    return Gap(f"File/{path}", reason, _RENDERED, Field.for_file(path))


class _Root:
    """`called` are the files of the modules that are read with its arguments, and not alone."""

    def __init__(self, configuration: Configuration, context: LoadContext) -> None:
        self.configuration, self._context = configuration, context
        self.by_commands: list[object] = []  # what provisioners do besides installing
        self.called: set[str] = set()
        self.installs = False
        self._is_root = False

    def by_environment(self) -> Iterator[Unit]:
        """What is the same in every environment belongs to none."""
        folder, found = self.configuration.folder, list[tuple[str, Unit]]()
        choices = environments(self.configuration)
        for name, arguments in choices.items():
            module = Module(self.configuration, folder, arguments)
            settings = (inner.type for block in module.all("terraform") for inner in block.blocks)
            self._is_root = bool(module.all("provider") or {"backend", "cloud"} & set(settings))
            found += ((name, unit) for unit in self._units(module, "", "", [folder]))
        for alike in grouped(found, lambda pair: (pair[1].label, pair[1].revision)).values():
            if len(alike) >= len(choices):
                yield alike[0][1]
            else:
                yield from (
                    replace(unit, variant=f"{unit.variant} in {name}", environment=name)
                    for name, unit in alike
                )

    def by_terragrunt(self) -> Iterator[Unit]:
        """It calls the module at `terraform.source`, or its own folder, with `inputs`."""
        folder, workspace = self.configuration.folder, self.configuration.workspace
        path = join(folder, _TERRAGRUNT)
        if (file := self.configuration.parse(path)) is None:
            return
        caller = Module(self.configuration, folder, {})
        caller.blocks = file.blocks
        inputs, block = caller.attribute(file, "inputs", {}), next(file.all("terraform"), file)
        source = caller.attribute(block, "source", {})
        below = source.text.removeprefix(PLACEHOLDER).lstrip("/")
        places = (
            [join(folder, below), workspace.from_boundary(below)]
            if below or source.is_known
            else []
        )
        own = next(filter(self.configuration.files, places), None)
        if own is None:
            yield from self._remote(source, block, path, folder)
            return
        # Terragrunt runs Terraform inside a copy of the module.
        self.configuration.folder = own
        arguments = inputs.data if isinstance(inputs.data, dict) else {}
        hides = any(file.all("include")) or not inputs.is_known or any(block.all("extra_arguments"))
        module = Module(self.configuration, own, arguments, hides_arguments=hides)
        self.called.update(self.configuration.files(own))
        yield from self._units(module, path, "", [own])

    def _units(
        self, module: Module, caller: str, prefix: str, stack: Sequence[str]
    ) -> Iterator[Unit]:
        """An install belongs to the root's file, whose folder may name its cluster."""
        for block in module.blocks:
            is_call = block.type == "module" and len(block.labels) == 1
            is_resource = block.type == "resource" and len(block.labels) == 2
            if block.type == "data" and block.labels[:1] == ["kubectl_path_documents"]:
                pattern = as_glob(module.attribute(block, "pattern", {}).text)
                self.configuration.reached.add(join(self.configuration.folder, pattern))
            elif block.type == "data" and block.labels[:1] == ["kubectl_file_documents"]:
                module.attribute(block, "content", {})  # which notes the file as reached
            path = caller or block.head.file.source.path
            if is_resource:
                yield from self._provisioned(module, block, path)
            if not (is_call or (is_resource and _INSTALLS.fullmatch(block.labels[0]))):
                continue
            address = prefix + ".".join(["module"] * is_call + block.labels)
            instances = list(module.instances(block))
            for key, names in instances:
                name = f"{address}[{key}]" if len(instances) > 1 else address
                if is_call:
                    yield from self._call(module, block, names, path, name, stack)
                else:
                    yield from (
                        self._install(path, name, it) for it in self._made(module, block, names)
                    )
            if not instances and (
                block.labels[0] == "helm_release" or self._may_install(module, block)
            ):
                at, reason = at_block(block, address), "Terraform's variables switch it off"
                gap = Gap(f"Resource/{address}", reason, "", at, frozenset(), advisory=True)
                yield self._install(path, address, gap)

    def _provisioned(self, module: Module, block: Block, path: str) -> Iterator[Unit]:
        for reference in commands(module, block, path):
            for fact in self._context.load(reference):
                if isinstance(fact, Unit):
                    self.installs = True
                    yield replace(fact, kind="Terraform resource")
                else:
                    self.by_commands.append(fact)

    def _made(self, module: Module, block: Block, names: Names) -> Iterator[Reference | Gap]:
        if block.labels[0] == "helm_release":
            yield release(module, block, names, is_root=self._is_root)
        elif block.labels[0] in objects.MANIFESTS:
            yield from objects.manifest(module, block, names)
        elif block.labels[0].startswith("kubernetes_"):
            yield from objects.typed(module, block, names)
        else:
            reason = "its provider is not followed"
            yield Gap(f"Resource/{block.address}", reason, _RENDERED, at_block(block))

    def _local(self, module: Module, call: Block) -> str:
        source = module.attribute(call, "source", {}).text
        is_local = call.type == "module" and source.startswith(("./", "../"))
        return (
            self.configuration.workspace.real_path(join(module.folder, source)) if is_local else ""
        )

    def _may_install(self, module: Module, call: Block) -> bool:
        files = self.configuration.files(folder) if (folder := self._local(module, call)) else ()
        return any("helm_release" in self.configuration.workspace.glance(path) for path in files)

    def _call(
        self, module: Module, call: Block, names: Names, path: str, name: str, stack: Sequence[str]
    ) -> Iterator[Unit]:
        folder = self._local(module, call)
        if not (folder and self.configuration.files(folder)):
            yield from self._remote(module.attribute(call, "source", {}), call, path, name)
        elif folder not in stack:
            given = (key for key in call.attributes if key not in _META)
            arguments = {key: module.attribute(call, key, names) for key in given}
            # An example calls the module above it, which is still there for others to use.
            if not is_within(stack[0], folder):
                self.called.update(self.configuration.files(folder))
            inner = Module(self.configuration, folder, arguments)
            yield from self._units(inner, path, f"{name}.", [*stack, folder])

    def _remote(self, source: Value, call: Block, path: str, name: str) -> Iterator[Unit]:
        if _INSTALLING_SOURCE.search(source.text):
            subject = f"Module/{name.removeprefix('module.')}"
            reason = "its Terraform module is not in the repository"
            yield self._install(path, name, Gap(subject, reason, _RENDERED, at_block(call, name)))

    def _install(self, path: str, name: str, what: Reference | Gap) -> Unit:
        self.installs = True
        if isinstance(what, OverlayReference):
            # A template is audited as it is filled in, and not once more as it stands.
            read = {item.root["kind"].locate().path for item in what.resources}
            includes = Includes(frozenset(p for p in read if not p.endswith((".tf", ".tofu"))))
            return install(
                "Terraform resource", path, name, what, changes=lambda facts, _: [*facts, includes]
            )
        return install("Terraform resource", path, name, what)
