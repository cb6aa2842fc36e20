"""The language server protocol, on pygls."""

from __future__ import annotations

import asyncio
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from abduce.authoring.problems import Problem
from abduce.editor import symbols
from abduce.editor.documents import Document
from abduce.editor.keywords import MEANINGS
from abduce.errors import Error, Span
from abduce.language.formatter import formatted
from abduce.terms import text

SETTLE = 0.3  # seconds without a keystroke, before the other open files are checked again
_ITEMS = lsp.CompletionItemKind
_KINDS = {
    "action": (_ITEMS.Method, lsp.SymbolKind.Method),
    "tactic": (_ITEMS.Class, lsp.SymbolKind.Class),
    "phase": (_ITEMS.Struct, lsp.SymbolKind.Struct),
    "define": (_ITEMS.Function, lsp.SymbolKind.Function),
    "type": (_ITEMS.Enum, lsp.SymbolKind.Enum),
    "test": (_ITEMS.Event, lsp.SymbolKind.Event),
    "field": (_ITEMS.Field, lsp.SymbolKind.Field),
    "keyword": (_ITEMS.Keyword, lsp.SymbolKind.Key),
    "module": (_ITEMS.Module, lsp.SymbolKind.Module),
    "variable": (_ITEMS.Variable, lsp.SymbolKind.Variable),
}
_OTHER = _ITEMS.Constant, lsp.SymbolKind.Constant


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls would count a form feed as a line end when it applies a change.
        sync = lsp.TextDocumentSyncKind.Full
        super().__init__("abduce", version("abduce"), text_document_sync_kind=sync)
        self._documents: dict[str, Document] = {}
        self._edits = 0

    def document(self, uri: str) -> Document:
        if uri not in self._documents:
            opened = {
                *self.workspace.text_documents.values(),
                self.workspace.get_text_document(uri),
            }
            unsaved = {
                _path(file.uri): re.sub(r"\r\n?", "\n", file.source.removeprefix("\ufeff"))
                for file in opened
            }
            self._documents[uri] = Document(_path(uri), unsaved)
        return self._documents[uri]

    async def changed(self, uri: str) -> None:
        """Check that file now, and the other open ones once the typing stops."""
        self._documents.clear()
        self._edits = edit = self._edits + 1
        await asyncio.sleep(0.005)  # Keystrokes that wait already make this check needless.
        others = [file.uri for file in self.workspace.text_documents.values() if file.uri != uri]
        for each in (uri, *others):
            if edit != self._edits:
                return
            self._publish(each)
            await asyncio.sleep(SETTLE if each == uri and others else 0)

    def _publish(self, uri: str) -> None:
        opened = {file.uri: file.version for file in self.workspace.text_documents.values()}
        problems = self.document(uri).problems if uri in opened else []
        found = [self.diagnostic(problem) for problem in problems[:500]]
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, found, opened.get(uri))
        )

    def diagnostic(self, problem: Problem) -> lsp.Diagnostic:
        error = problem.severity == "error"
        return lsp.Diagnostic(
            self.range(problem.span),
            "\n".join(filter(None, (problem.message, problem.hint))),
            lsp.DiagnosticSeverity.Error if error else lsp.DiagnosticSeverity.Warning,
            None if error else problem.code,
            source="abduce",
        )

    def range(self, span: Span) -> lsp.Range:
        def position(offset: int) -> lsp.Position:
            start = written.rfind("\n", 0, offset) + 1
            return lsp.Position(written.count("\n", 0, offset), units(written[start:offset]))

        written, units = span.source.text, self.workspace.position_codec.client_num_units
        return lsp.Range(position(span.start), position(span.end))

    def cursor(self, uri: str, position: lsp.Position) -> tuple[Document, int]:
        document = self.document(uri)
        lines = [f"{line}\n" for line in document.source.text.split("\n")]
        place = self.workspace.position_codec.position_from_client_units(lines, position)
        offset = sum(map(len, lines[: place.line])) + place.character
        return document, min(offset, len(document.source.text))

    def locations(self, document: Document, spans: list[Span]) -> list[lsp.Location]:
        """An open file keeps the address that the editor knows it by."""
        known = {_path(file.uri): file.uri for file in self.workspace.text_documents.values()}
        places = ((document.path_of(span), self.range(span)) for span in spans)
        return [lsp.Location(known.get(path) or path.as_uri(), where) for path, where in places]


def _path(uri: str) -> Path:
    """A buffer with no file counts as one in the working folder."""
    return Path(to_fs_path(uri) or re.sub(r"\W", "_", uri)).resolve()


server = Server()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
async def _opened(params: lsp.DidOpenTextDocumentParams) -> None:
    await server.changed(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def _edited(params: lsp.DidChangeTextDocumentParams) -> None:
    await server.changed(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
async def _saved(params: lsp.DidSaveTextDocumentParams) -> None:
    await server.changed(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
async def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
    await server.changed(uri)


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    document, offset = server.cursor(params.text_document.uri, params.position)
    word = symbols.word_at(document, offset)
    if word and (description := symbols.description(document, word)):
        return lsp.Hover(
            lsp.MarkupContent(lsp.MarkupKind.Markdown, description), server.range(word)
        )
    return None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def _definition(params: lsp.DefinitionParams) -> list[lsp.Location]:
    document, offset = server.cursor(params.text_document.uri, params.position)
    return server.locations(document, symbols.definitions(document, offset))


@server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
def _references(params: lsp.ReferenceParams) -> list[lsp.Location]:
    document, offset = server.cursor(params.text_document.uri, params.position)
    word = symbols.word_at(document, offset)
    return server.locations(document, symbols.references(document, word) if word else [])


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["."]))
def _completion(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    document, offset = server.cursor(params.text_document.uri, params.position)
    return [
        lsp.CompletionItem(
            text(symbol.name) if symbol.span else symbol.name,
            kind=_KINDS.get(symbol.kind, _OTHER)[0],
            detail=symbols.signature_of(symbol),
            documentation=MEANINGS.get(symbol.name) if symbol.kind == "keyword" else None,
        )
        for symbol in symbols.completions(document, offset)
    ]


@server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return [
        lsp.DocumentSymbol(
            name, _KINDS.get(kind, _OTHER)[1], server.range(span), server.range(span.at(name)), kind
        )
        for kind, name, _, span in symbols.outline(server.document(params.text_document.uri))
        if span
    ]


@server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
def _formatting(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    source = server.document(params.text_document.uri).source
    with suppress(Error):  # Its diagnostics say why it does not parse.
        if (new := formatted(source)) != source.text:
            if "\r\n" in server.workspace.get_text_document(params.text_document.uri).source:
                new = new.replace("\n", "\r\n")
            return [lsp.TextEdit(server.range(Span(source, 0, len(source.text))), new)]
    return []


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION)
def _fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri, fixes = params.text_document.uri, []
    for problem in server.document(uri).problems:
        place = server.range(problem.span)
        if (
            problem.replacement
            and params.range.start.line <= place.start.line <= params.range.end.line
        ):
            edit = lsp.WorkspaceEdit({uri: [lsp.TextEdit(place, problem.replacement)]})
            title, about = f"Change to {problem.replacement}", [server.diagnostic(problem)]
            fixes.append(lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, about, edit=edit))
    return fixes
