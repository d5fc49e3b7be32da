"""Hands each command to the module that knows its program."""

import re

from auditor.api import Includes
from auditor.model.addressing import NODE_PORT_RANGE
from auditor.network.addressing.reading import NODE_PORT_FLAG, wider_node_ports
from auditor_plugins.deployers.scripts.programs import files, filters, helm, kubectl
from auditor_plugins.deployers.scripts.programs.arguments import Arguments
from auditor_plugins.deployers.scripts.programs.record import Record, is_trial
from auditor_plugins.deployers.scripts.programs.streams import Edit, Stream, Text, stream_of
from auditor_plugins.deployers.scripts.shell.state import Command, State
from auditor_plugins.deployers.scripts.shell.words import Word

_THROWAWAY = (["kind", "create"], ["k3d", "cluster"], ["minikube", "start"], ["ct", "install"])
_WRAPPED = ("helm", "kubectl")
_ONLY_PRINTS = re.compile(r"(?i)print|log|info|warn|err|die|fail|usage|msg|say|check|requir|need")


class Dispatcher:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._ranges: set[str] = set()

    def run(self, command: Command) -> object:
        record, state, program = self._record, command.state, command.program
        texts = [program, *(word.text for word in command.words[1:])]
        state.trial |= texts[:2] in _THROWAWAY
        for index, word in enumerate(command.words):
            if NODE_PORT_FLAG in word.text:
                self._note_range(word.reading(" ".join(texts[index : index + 2])))
        output: object
        match program:
            case "helm" | "helm3" | "microk8s.helm3":
                output = helm.run(record, command)
            case "kubectl" | "oc" | "kustomize" | "microk8s.kubectl":
                output = kubectl.run(record, command)
            case "curl" | "wget":
                return files.download(record, command)
            case "cp" | "mv" | "ln":
                files.copy(record, command)
                return None
            case "git" if texts[1:]:
                files.clone(record, command)
                return None
            case "envsubst":
                return self._input(command, []).through(filters.envsubst(command))
            case "sed" | "gsed":
                return self._sed(command)
            case "cat":
                return self._input(command, Arguments(command.words[1:], ()).operands)
            case "tee":
                for word in Arguments(command.words[1:], ()).operands:
                    files.write(record, word, command.stdin, state)
                return command.stdin
            case _:
                output = self._other(command)
        files.write_outputs(record, command, output)
        return output

    def _other(self, command: Command) -> object:
        """A program that is not known may run the rest of its line, or edit what it is given."""
        texts = [word.text for word in command.words]
        start = next((index for index, text in enumerate(texts) if text in _WRAPPED), 0)
        if start and not _ONLY_PRINTS.search(command.program):
            state = command.state
            if command.program in ("ssh", "docker", "vagrant", "multipass"):
                state = state.copy()
                state.place = state.place.entering("~")
            return self.run(Command(command.words[start:], state, command.stdin))
        name = command.program if re.fullmatch(r"[\w.-]+", command.program) else "a program"
        if isinstance(command.stdin, Stream):
            return command.stdin.through(Edit(name))
        return None

    def _input(self, command: Command, paths: list[Word]) -> Stream:
        stdin = files.stdin(command)
        streams = [stdin if w.text == "-" else self.read(w, command.state) for w in paths]
        return files.joined(streams or [stdin])

    def _sed(self, command: Command) -> Stream | None:
        edits, paths, in_place = filters.sed(command)
        for group in [[path] for path in paths] if in_place else [paths]:
            stream = self._input(command, group)
            for edit in edits:
                stream = stream.through(edit)
            if not in_place:
                return stream
            files.edit_in_place(self._record, group[0], stream, command.state)
        return None

    def read(self, path: Word, state: State) -> Stream:
        return files.read(self._record, path, state)

    def literal(self, text: Word, written: str) -> Stream:
        self._note_range(text)
        return stream_of(Text(text, written))

    def text_of(self, output: object) -> Word | None:
        sources = [part.source for part in output.parts] if isinstance(output, Stream) else []
        return next((source.word for source in sources if isinstance(source, Text)), None)

    def write(self, path: Word, output: object, state: State, *, appends: bool) -> None:
        if isinstance(output, Word):
            self._note_range(output)
        files.write(self._record, path, output, state, appends=appends)

    def calls(self, path: str, state: State) -> None:
        """A test's call does not stand for the script's real use."""
        if not is_trial(state):
            self._record.note(Includes(frozenset({path})))

    def assigns(self, value: Word) -> None:
        self._note_range(value)

    def unparsed(self, word: Word) -> None:
        self._record.not_followed(word, "some of its commands cannot be parsed")

    def _note_range(self, word: Word) -> None:
        for found, ports in wider_node_ports(word.text):
            if found[1] not in self._ranges:
                line = word.line + word.text.count("\n", 0, found.start())
                at = Word(found[1], word.script, line, found[1]).field(NODE_PORT_FLAG)
                self._ranges.add(found[1])
                self._record.note(NODE_PORT_RANGE.claim(ports, at, f"--{NODE_PORT_FLAG}"))
