"""The language server, through a real client; and the TextMate grammar."""

import asyncio
import json
import re
import sys
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types as lsp

from abduce.editor.keywords import MEANINGS

ACTIONS = "% Brings it to the boil.\naction boil(Cook).\naction pour(Cook).\n"
TEA = """use "actions.tac".
tactic tea(Cook) {
  hot: boil(Cook).
  pour(Cook) within 1 min of hot.
  where hot.celsius > 90.
}
"""
session = pytest.mark.asyncio(loop_scope="module")


def listening():
    """A client that misses no diagnostics, however close together they come."""
    client = pytest_lsp.LanguageClient()
    client.told = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda told: client.told.put_nowait(told))
    return client


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "abduce", "lsp"], listening),
    scope="module",
    loop_scope="module",
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


class Buffer:
    """A file that is open in the editor. `§` in its text is the cursor."""

    def __init__(self, client, uri):
        self.client, self.uri, self.id = client, uri, lsp.TextDocumentIdentifier(uri)
        self.version = 0

    async def write(self, text):
        before = text.partition("§")[0]
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        self.cursor, text = lsp.Position(before.count("\n"), column), text.replace("§", "")
        self.version += 1
        if self.version == 1:
            item = lsp.TextDocumentItem(self.uri, "tac", 1, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            name = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(name, [change]))
        return await self.diagnostics()

    async def diagnostics(self):
        async with asyncio.timeout(30):
            while True:
                told = await self.client.told.get()
                if (told.uri, told.version) == (self.uri, self.version):
                    return list(told.diagnostics)


@pytest.fixture
def tea(client, tmp_path):
    (tmp_path / "actions.tac").write_text(ACTIONS)
    (tmp_path / "tea.tac").write_text(TEA)
    return Buffer(client, (tmp_path / "tea.tac").as_uri())


@session
async def test_a_mistake_is_marked_as_it_is_typed_and_has_a_fix(client, tea):
    assert await tea.write(TEA) == []
    (found,) = await tea.write(TEA.replace("  pour", "  /* 🍵 */ §puor").replace("\n", "\r\n"))
    assert (found.range.start, found.severity) == (tea.cursor, lsp.DiagnosticSeverity.Error)
    asked = lsp.CodeActionParams(tea.id, found.range, lsp.CodeActionContext([found]))
    (fix,) = await client.text_document_code_action_async(asked)
    assert list(fix.edit.changes[tea.uri]) == [lsp.TextEdit(found.range, "pour")]
    assert await tea.write(TEA) == []


@session
async def test_an_unsaved_change_reaches_the_files_that_use_it(client, tea, tmp_path):
    await tea.write(TEA)
    await Buffer(client, (tmp_path / "actions.tac").as_uri()).write(ACTIONS + "2::steam.")
    (found,) = await tea.diagnostics()
    assert found.range.start.line == 0
    assert "actions.tac:4: the probability 2 is outside" in found.message


@session
async def test_a_file_may_lean_on_its_folder_or_have_no_folder(client, tea):
    assert await tea.write(TEA.replace('use "actions.tac".', "")) == []
    (found,) = await Buffer(client, "untitled:Untitled-1").write("wet :- rain.")
    assert (found.code, found.severity) == ("never-true", lsp.DiagnosticSeverity.Warning)


@session
@pytest.mark.parametrize(
    ("word", "marked", "said", "place"),
    [
        ("boil(", "bo§il(", "% Brings it to the boil.\naction boil(Cook).", ("actions.tac", 1, 7)),
        ("of hot", "of hot§", "hot: boil(Cook).", ("tea.tac", 2, 2)),
        ("within", "§within", "previous step", None),
        ("pour(Cook", "pour(C§ook", None, ("tea.tac", 1, 11)),
        ('"actions', '"act§ions', None, ("actions.tac", 0, 0)),
    ],
)
async def test_hover_and_go_to_definition(client, tea, word, marked, said, place):
    await tea.write(TEA.replace(word, marked))
    hover = await client.text_document_hover_async(lsp.HoverParams(tea.id, tea.cursor))
    assert said in hover.contents.value if said else hover is None
    found = await client.text_document_definition_async(lsp.DefinitionParams(tea.id, tea.cursor))
    starts = [(Path(f.uri).name, f.range.start.line, f.range.start.character) for f in found]
    assert starts == ([place] if place else [])


@session
@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("tactic more { po§", {"pour", "tea", "optional"}, {"requires", "celsius"}),
        ("tactic more { b: boil(A). where b.§ }", {"celsius", "time"}, {"pour"}),
        ("tactic more { b: boil(A). pour(A) within 3 s of § }", {"b"}, {"hot", "pour"}),
        ("action stir { § }", {"requires", "seen"}, {"optional"}),
        ('test "t" { 0: boil(a) with § }', {"celsius"}, {"boil"}),
        ("use §", {"soccer"}, {"boil"}),
        ("cold.§", set(), {"boil", "celsius", "tactic"}),
        ("% bo§", set(), {"boil"}),
    ],
)
async def test_completion_offers_what_fits(client, tea, typed, offered, withheld):
    await tea.write(TEA + typed)
    items = await client.text_document_completion_async(lsp.CompletionParams(tea.id, tea.cursor))
    assert {item.label for item in items} & (offered | withheld) == offered


@session
async def test_formatting_outline_and_references(client, tea):
    await tea.write(TEA.replace("  hot: boil", "hot :§boil"))
    asked = lsp.DocumentFormattingParams(tea.id, lsp.FormattingOptions(4, True))
    (edit,) = await client.text_document_formatting_async(asked)
    assert (edit.new_text, edit.range.end) == (TEA, lsp.Position(6, 0))
    outline = await client.text_document_document_symbol_async(lsp.DocumentSymbolParams(tea.id))
    assert [(symbol.detail, symbol.name) for symbol in outline] == [("tactic", "tea")]
    uses = lsp.ReferenceParams(lsp.ReferenceContext(True), tea.id, tea.cursor)
    found = await client.text_document_references_async(uses)
    assert sorted(Path(place.uri).name for place in found) == ["actions.tac", "tea.tac"]
    await tea.write("tactic {")
    assert not await client.text_document_formatting_async(asked)


@pytest.mark.parametrize("keyword", MEANINGS)
def test_the_textmate_grammar_colours_every_keyword(keyword):
    path = Path(__file__).parent.parent / "editors" / "vscode" / "tac.tmLanguage.json"
    patterns = [
        rule["match"] for rule in json.loads(path.read_text())["patterns"] if "match" in rule
    ]
    uses = [keyword + after for after in (" name", "(", " {", ".")]
    assert any(re.match(pattern, use) for pattern in patterns for use in uses)
    assert not any(re.match(pattern, f"{keyword}_x name") for pattern in patterns)
