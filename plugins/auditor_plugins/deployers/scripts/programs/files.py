"""The files that commands read, download and write."""

import posixpath
import re

from auditor.api import Writes
from auditor.sources.paths import WRITTEN_AT_DEPLOY_TIME
from auditor_plugins.deployers.scripts.programs.arguments import Arguments
from auditor_plugins.deployers.scripts.programs.record import Record
from auditor_plugins.deployers.scripts.programs.streams import (
    File,
    Remote,
    Some,
    Stream,
    Unavailable,
    stream_of,
)
from auditor_plugins.deployers.scripts.shell.paths import absolute, as_glob
from auditor_plugins.deployers.scripts.shell.state import Command, State
from auditor_plugins.deployers.scripts.shell.words import ROOT, UNKNOWN, Word

_MANIFESTS = (".yaml", ".yml", ".json")
_MAX_PARTS = 2000
_OUTPUT_OPTIONS = (
    "-o",
    "--output",
    "--output-file",
    "--output-dir",
    "-out",
    "-keyout",
    "--sealed-secret-file",
)
NOT_HERE = "it is not in the repository"


def read(record: Record, word: Word, state: State, *, recurse: bool = False) -> Stream:
    """A file, an address, or the manifests of a folder."""
    text, place, workspace = word.text, state.place, record.workspace
    if isinstance(word.output, Stream):
        return word.output
    if "://" in text:
        return stream_of(Remote(text))
    if (written := record.files.get(place.spelt(text))) is not None:
        return written
    pattern = place.find(text)
    if pattern is None:
        return stream_of(unseen(word))
    if UNKNOWN.search(pattern):
        return stream_of(Some(pattern))
    paths = []
    for path in place.matches(pattern):
        if workspace.is_file(path):
            paths.append(path)
            continue
        below = workspace.walk(path) if recurse else place.matches(f"{path}/*")
        paths += [each for each in below if each.endswith(_MANIFESTS) and workspace.is_file(each)]
    streams = [record.files.get(absolute(path)) or stream_of(File(path)) for path in paths]
    return joined(streams)


def stdin(command: Command) -> Stream:
    if isinstance(command.stdin, Stream):
        return command.stdin
    return stream_of(Unavailable("-", "it is the output of another program"))


def unseen(word: Word) -> Unavailable:
    name = word.text.removeprefix(f"{ROOT}/")
    return Unavailable(name, NOT_HERE if word.is_known else "its path is known only at deploy time")


def joined(streams: list[Stream]) -> Stream:
    return Stream(tuple(part for stream in streams for part in stream.parts)[:_MAX_PARTS])


def write(
    record: Record, word: Word, output: object, state: State, *, appends: bool = False
) -> None:
    if word.text.startswith(("/dev/", ">(")) or word.text in ("", "-"):
        return
    workspace, paths = record.workspace, state.place.destinations(word.text)
    for path in paths:
        # A name of which nothing is known would excuse every missing file.
        is_named = re.match(r"\W*\w", posixpath.splitext(as_glob(posixpath.basename(path)))[0])
        is_new = not (workspace.exists(path))
        if is_new and (is_named or re.fullmatch(r"[^$]*\w/[^/]*", word.text)):
            record.others.append(Writes(as_glob(path)))
    key = state.place.spelt(word.text)
    if isinstance(output, Stream):
        record.files[key] = joined([read(record, word, state), output]) if appends else output
    elif not appends and not any(map(record.workspace.is_file, paths)):
        record.files[key] = stream_of(Unavailable(unseen(word).name, WRITTEN_AT_DEPLOY_TIME))


def download(record: Record, command: Command) -> Stream | None:
    """`curl` and `wget`."""
    is_curl = command.program == "curl"
    naming = ("-o", "--output") if is_curl else ("-O", "--output-document")
    folders = ("--output-dir",) if is_curl else ("-P", "--directory-prefix")
    arguments = Arguments(
        command.words[1:], (*naming, *folders, "-H", "--header", "-u", "-d", "-X")
    )
    address = next((word for word in arguments.operands if "://" in word.text), None)
    stream = stream_of(
        Remote(address.text) if address else Unavailable(command.program, "it is remote")
    )
    names = [word for word in arguments.all(*naming) if word.text != "-"]
    flags = [word.text for word in command.words]
    keeps_name = any(re.fullmatch(r"-[a-zA-Z]*O[a-zA-Z]*|--remote-name", flag) for flag in flags)
    prints = arguments.all(*naming) or any(flag.endswith("O-") for flag in flags)
    if address and not names and (keeps_name if is_curl else not prints):
        names = [address.reading(posixpath.basename(address.text.partition("?")[0]))]
    for name in names:
        path = posixpath.join(arguments.text(*folders), name.text)
        write(record, name.reading(path), stream, command.state)
    return None if names else stream


def copy(record: Record, command: Command) -> None:
    """`cp`, `mv` and `ln`."""
    *sources, target = Arguments(command.words[1:], ()).operands or command.words[:1]
    state = command.state
    found = state.place.find(target.text)
    is_folder = target.text.endswith("/") or (found and record.workspace.is_folder(found))
    for source in sources:
        name = posixpath.basename(source.text.rstrip("/"))
        path = target.reading(posixpath.join(target.text, name)) if is_folder else target
        is_one = "*" not in source.text and source.is_known and name.count(".") > 0
        write(record, path, read(record, source, state) if is_one else None, state)


def clone(record: Record, command: Command) -> None:
    operands = Arguments(command.words[2:], ("-b", "--branch", "--depth", "-c")).operands
    if operands and command.words[1].text == "clone":
        name = posixpath.basename(operands[0].text).removesuffix(".git")
        write(record, (operands[1:] or [operands[0].reading(name)])[0], None, command.state)


def write_outputs(record: Record, command: Command, output: object) -> None:
    """Most programs name the file that they write in the same few ways."""
    for option, word in zip(command.words, command.words[1:], strict=False):
        if option.text in _OUTPUT_OPTIONS and re.fullmatch(r"[^=]*[./][^=]*", word.text):
            write(record, word, output, command.state)


def edit_in_place(record: Record, word: Word, edited: Stream, state: State) -> None:
    if "*" not in word.text:
        record.files[state.place.spelt(word.text)] = edited
        return
    for part in edited.parts:
        if isinstance(part.source, File):
            record.files[absolute(part.source.path)] = Stream((part,))
