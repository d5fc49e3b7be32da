"""A user at an editor."""

from lsprotocol import types

from auditor.lsp.places import file_of


class _Published(dict):
    """The latest diagnostics of each file, and the code of every one that was ever shown."""

    def __init__(self):
        super().__init__()
        self.ever = set()

    def __setitem__(self, uri, found):
        self.ever.update(each.code for each in found)
        super().__setitem__(uri, found)


class Editor:
    def __init__(self, client, root):
        self.client, self.root = client, root
        client.diagnostics = _Published()
        self.texts = {}
        self.registered = []

    def uri(self, name):
        return (self.root / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.root / name).read_text()

    def open(self, name, text=None):
        self.texts[name] = self.text(name) if text is None else text
        item = types.TextDocumentItem(self.uri(name), "yaml", 0, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def replace(self, name, old, new):
        if name not in self.texts:
            self.open(name)
        head, found, tail = self.texts[name].rpartition(old)
        assert found
        self.type(name, head + new + tail)

    def type(self, name, text):
        self.texts[name] = text
        document = types.VersionedTextDocumentIdentifier(1, self.uri(name))
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        (self.root / name).write_text(self.texts[name])
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def change_on_disk(self, name, text):
        path, kinds = self.root / name, types.FileChangeType
        path.unlink() if text is None else path.write_text(text)
        event = types.FileEvent(self.uri(name), kinds.Deleted if text is None else kinds.Changed)
        self.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    def position(self, name, words):
        """Where the last occurrence of some words starts."""
        before = self.text(name)[: self.text(name).rindex(words)].split("\n")
        return types.Position(len(before) - 1, len(before[-1]))

    async def shown(self, *folders):
        """The codes in each file. A hover is answered only once its folder is audited."""
        for folder in folders or (".",):
            where = types.HoverParams(self.document(f"{folder}/none"), types.Position(0, 0))
            await self.client.text_document_hover_async(where)
        return {
            self.name(uri): [each.code for each in found]
            for uri, found in self.client.diagnostics.items()
            if found
        }

    def name(self, uri):
        return file_of(uri).relative_to(self.root).as_posix()

    def line_at(self, location):
        name = self.name(location.uri)
        return name, self.text(name).split("\n")[location.range.start.line].strip()

    async def hover(self, name, words):
        where = types.HoverParams(self.document(name), self.position(name, words))
        answer = await self.client.text_document_hover_async(where)
        return answer and answer.contents.value

    async def definitions(self, name, words):
        where = types.DefinitionParams(self.document(name), self.position(name, words))
        found = await self.client.text_document_definition_async(where)
        return [self.line_at(location) for location in found or ()]

    async def references(self, name, words, *, with_definition=False):
        context = types.ReferenceContext(with_definition)
        where = types.ReferenceParams(context, self.document(name), self.position(name, words))
        found = await self.client.text_document_references_async(where)
        return [self.line_at(location) for location in found or ()]

    async def completions(self, name, old, new):
        """What each would make of the line, once `new` is typed. `|` in it is the cursor."""
        saved = (self.root / name).read_text()
        assert old in saved
        head, _, tail = saved.rpartition(old)
        before = (head + new.partition("|")[0]).split("\n")
        self.open(name, head + new.replace("|", "") + tail)
        at = types.Position(len(before) - 1, len(before[-1]))
        where = types.CompletionParams(self.document(name), at)
        line = self.texts[name].split("\n")[at.line]
        edits = (item.text_edit for item in await self.client.text_document_completion_async(where))
        made = [
            line[: edit.range.start.character] + edit.new_text + line[edit.range.end.character :]
            for edit in edits
        ]
        self.close(name)
        return [each.strip() for each in made]

    async def actions(self, name, words):
        await self.shown()
        at = self.position(name, words)
        context = types.CodeActionContext([])
        params = types.CodeActionParams(self.document(name), types.Range(at, at), context)
        found = await self.client.text_document_code_action_async(params)
        return {action.title: action for action in found}

    def apply(self, action):
        ((uri, (edit,)),) = action.edit.changes.items()
        name, start, end = self.name(uri), edit.range.start, edit.range.end
        if name not in self.texts:
            self.open(name)
        lines = self.texts[name].split("\n")
        line = lines[start.line]
        lines[start.line] = line[: start.character] + edit.new_text + line[end.character :]
        self.type(name, "\n".join(lines))
