"""Pipelines that are written in YAML: GitHub Actions, GitLab CI, Taskfiles, and the others."""

import itertools
import re
import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from auditor.api import Field, InputError, parse
from auditor.documents.derived import merge
from auditor.documents.workspace import parent
from auditor_plugins.deployers.scripts.shell.interpreter import Shell
from auditor_plugins.deployers.scripts.shell.paths import SOME_CHECKOUT, absolute
from auditor_plugins.deployers.scripts.shell.state import State
from auditor_plugins.deployers.scripts.shell.words import Script, Word, unknown
from auditor_plugins.deployers.scripts.signs import host_of

# The keys that hold each thing, in one system or another.
_SCRIPTS = (
    "before_script",
    "script",
    "run",
    "bash",
    "command",
    "commands",
    "cmd",
    "cmds",
    "inlineScript",
)
_VARIABLES = ("substitutions", "variables", "vars", "env", "environment")
_FOLDERS = ("working-directory", "working_directory", "workingDirectory", "workingDir", "dir")
_NO_STEPS = ("on", "rules", "with", "strategy", "parallel", "status", "preconditions", "sources")
_CHECKOUTS = (
    *("GITHUB_WORKSPACE", "github_workspace", "CI_PROJECT_DIR", "ROOT_DIR", "CODEBUILD_SRC_DIR"),
    *("Build_SourcesDirectory", "System_DefaultWorkingDirectory", "BITBUCKET_CLONE_DIR"),
)
_TEST_CLUSTERS = re.compile(r"(?i)kind|minikube|k3d|k3s|chart-testing|microk8s")
_EXPRESSION = re.compile(
    r"\$?\{\{-?\s*(.*?)\s*-?\}\}|<< *([\w.-]+\.[\w-]+) *>>|\$\(([\w-]+\.[\w.-]+|[A-Z]\w*)\)"
)
_OTHER_LANGUAGE = re.compile(r"#!.*(python|node|perl|ruby)")
_MAX_COMBINATIONS = 24


def read(path: str, shell: Shell, state: State) -> None:
    workspace = state.place.workspace
    source, host = workspace.read(path), host_of(path, workspace)
    root = absolute(workspace.from_boundary("."))
    if host == "task" and ".taskfiles/" not in path:
        root = absolute(parent(path))
    folders = {"tekton": (SOME_CHECKOUT,), "pipeline": (root, *state.place.folders)}
    state.place = replace(state.place, folders=folders.get(host or "", (root,)))
    start = Script.of(source)
    state.variables |= dict.fromkeys(_CHECKOUTS, Word(root, start))
    state.variables["TASKFILE_DIR"] = Word(absolute(parent(path)), start)
    for document in parse(source):
        if isinstance(document, InputError):
            shell.programs.unparsed(Word("", Script(document.location)))
        elif host == "gitlab":
            _Pipeline(shell, keeps_shell=True).gitlab(document.root, state)
        else:
            _Pipeline(shell, keeps_shell=False).walk(document.root, state.copy())


class _Pipeline:
    """With `keeps_shell`, a line of a script starts where the one before it ended."""

    def __init__(self, shell: Shell, *, keeps_shell: bool) -> None:
        self._shell, self._keeps_shell = shell, keeps_shell

    def gitlab(self, root: Field, state: State) -> None:
        self._set_variables(root["variables"], state)
        extended = {name for _, job in root.items() for name in _texts(job["extends"])}
        for name, job in root.items():
            if (
                isinstance(job.value, dict)
                and name != "default"
                and not (str(name)[:1] == "." and name in extended)
            ):
                inherited = [root["default"], *_bases(job, root, {name})]
                whole, inner = merge([*filter(None, inherited), job]), state.copy(str(name))
                if whole["script"] and not whole["before_script"]:
                    self._run(root["before_script"], inner)
                if str(name)[:1] != "." and whole["script"]:
                    self.walk(whole, inner)

    def walk(self, node: Field, state: State) -> None:
        """A list's steps share what they learn of the cluster, and a mapping's jobs do not."""
        for item in node:
            inner = state.copy()
            self.walk(item, inner)
            state.trial, state.namespace = inner.trial, inner.namespace
        if not isinstance(node.value, dict):
            return
        state.trial |= bool(_TEST_CLUSTERS.search(node["uses"].text))
        stage = node["environment"]["name"].text or node["environment"].text
        for values in _combinations(node):
            inner = state.copy(node["stage"].text) if values else state
            for name, value in values.items():
                inner.set(name, Word.of(value), export=True)
            for holder in (node["stepTemplate"], node):
                for key in _VARIABLES if not stage else _VARIABLES[:-1]:
                    self._set_variables(holder[key], inner)
            if stage and "$" not in (name := self._value(stage, inner)):
                inner.labels += (name,)
            self._step(node, inner)

    def _step(self, node: Field, state: State) -> None:
        for folder in (node["defaults"]["run"]["working-directory"], *(node[k] for k in _FOLDERS)):
            if folder.text:
                if folder.key.text == "working-directory" and (
                    root := state.variables.get("GITHUB_WORKSPACE")
                ):
                    state.place = state.place.entering(root.text)
                state.place = state.place.entering(self._value(folder.text, state))
        if line := _container_command(node):
            self._shell.run(_as_shell(line, state), Script(node["args"]), state)
            return
        for key in _SCRIPTS if node["shell"].text[:4] not in ("pwsh", "powe", "pyth") else ():
            self._run(node[key], state)
        for key, child in node.items():
            is_done = key in (*_VARIABLES, *_NO_STEPS) or (
                key in _SCRIPTS and not isinstance(child.value, dict)
            )
            if not is_done and isinstance(child.value, dict | list):
                self.walk(child, state.copy(str(key)))

    def _run(self, script: Field, state: State) -> None:
        if isinstance(script.value, str) and not _OTHER_LANGUAGE.match(script.text):
            self._shell.run(_as_shell(script.text, state), Script(script), state)
        for line in script:
            inner = state if self._keeps_shell or script.key.text == "commands" else state.copy()
            (self.walk if isinstance(line.value, dict) else self._run)(line, inner)
            state.trial = inner.trial

    def _set_variables(self, variables: Field, state: State) -> None:
        named = [(item["name"].text, item["value"]) for item in variables]
        for name, value in (*variables.items(), *named):
            value = value["value"] or value
            text = self._value(value.text, state) if value.text else unknown(str(name))
            state.set(str(name), Word.of(value, text), export=True)

    def _value(self, text: str, state: State) -> str:
        return self._shell.value_of(_as_shell(text, state), state)


def _as_shell(text: str, state: State) -> str:
    """The system fills in its own expressions before the shell sees the text."""

    def value_of(found: re.Match[str]) -> str:
        expression = next(filter(None, found.groups()), "")
        expression, _, default = (part.strip() for part in expression.partition("| default "))
        name = re.sub(r"^(env\.|variables\.|\.)", "", expression)
        word = state.variables.get(name) or state.variables.get(unknown(name)[2:-1])
        if word and word.text != unknown(name):
            return word.text
        return default.strip('"') if re.fullmatch(r'"[^"]*"', default) else unknown(name)

    return _EXPRESSION.sub(value_of, text)


def _combinations(job: Field) -> list[dict[str, Field]]:
    """The variables of each run of a matrix. A job without one runs once."""
    github = job["strategy"]["matrix"]
    prefix, found = "matrix." if github else "", []
    for matrix in [github] if github else job["parallel"]["matrix"]:
        axes = {k: list(v) or [v] for k, v in matrix.items() if k not in ("include", "exclude")}
        products = itertools.islice(itertools.product(*axes.values()), _MAX_COMBINATIONS * 4)
        rows = [dict(zip(axes, values, strict=True)) for values in products if values]
        rows = [row for row in rows if not any(_fits(row, each) for each in matrix["exclude"])]
        for extra in matrix["include"]:
            fitting = [
                row for row in rows if axes and _fits({k: row[k] for k in axes if k in row}, extra)
            ]
            for row in fitting:
                row.update(extra.items())
            rows += [] if fitting else [dict(extra.items())]
        found += [dict(_flattened(row, prefix)) for row in rows]
    return found if 0 < len(found) <= _MAX_COMBINATIONS else [{}]


def _fits(row: dict[str, Field], entry: Field) -> bool:
    return all(row[key].value == value.value for key, value in entry.items() if key in row)


def _flattened(row: dict[str, Field], prefix: str) -> Iterator[tuple[str, Field]]:
    for name, value in row.items():
        yield from [(f"{prefix}{name}", value)] if value.text and not value.unresolved else ()
        yield from _flattened(dict(value.items()), f"{prefix}{name}.")


def _bases(job: Field, root: Field, seen: set[str]) -> Iterator[Field]:
    for name in _texts(job["extends"]):
        if name not in seen:
            seen.add(name)
            yield from (*_bases(root[name], root, seen), root[name])


def _texts(field: Field) -> list[str]:
    return [field.text] if field.text else field.texts


def _container_command(step: Field) -> str:
    """A step of Cloud Build or Tekton may give a program and its arguments."""
    image = re.sub(r".*/|[:@].*", "", step["image"].text or step["name"].text)
    program = _texts(step["entrypoint"]) or _texts(step["command"]) or [image]
    arguments = step["args"].texts
    if not arguments or not program[0]:
        return ""
    if program[0].endswith("sh") and "-c" in (*program, *arguments):
        return arguments[-1].replace("$$", "$")
    return " ".join(
        w if "$" in w and " " not in w else shlex.quote(w) for w in (*program, *arguments)
    )
