"""`forge lsp`, driven by pytest-lsp with real editors' capabilities. `FORGE` names the binary."""

import asyncio
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

MIDPOINT = """\
/// Halfway between.
fn mid(a: u32, b: u32) -> u32
  req a <= b
  ens result == (a + b) / 2
  fx  pure
{ /* 𝄞é漢 */ (a + b) / 2 }
"""
SHAPES = """\
struct Point { across: u8, down: u8 }
enum Light { Red, Green }
fn half(n: u8) -> u8 req true ens result == n / 2 fx pure { n / 2 }
"""
USER = """\
import "shapes é" as shapes;
fn use_all(p: Point, light: Light) -> u8 req true ens true fx pure {
  let step = /* 𝄞 */ shapes::half(p.across);
  let step: u8 = step / 3;
  match light { Light::Red => step, Green => { let other = Some(p.down); match other { Some(held) => held, None => 0 } } }
}
"""

pytestmark = pytest.mark.asyncio


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim"],
    config=ClientServerConfig(server_command=[os.environ["FORGE"], "lsp", "--no-cache"]),
)
async def client(request: pytest.FixtureRequest, lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    start = types.InitializeParams(capabilities=client_capabilities(request.param), root_uri=tmp_path.as_uri())
    result = await lsp_client.initialize_session(start)
    lsp_client.codec = PositionCodec(result.capabilities.position_encoding)
    yield
    await lsp_client.shutdown_session()


@dataclass
class Buffer:
    """An open document, whose positions the client library converts."""

    client: LanguageClient
    uri: str
    text: str
    version: int = 1

    @classmethod
    def open(cls, client: LanguageClient, path: Path, text: str) -> "Buffer":
        item = types.TextDocumentItem(uri=path.as_uri(), language_id="forge", version=1, text=text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return cls(client, item.uri, text)

    @property
    def id(self) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.uri)

    def change(self, text: str) -> None:
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        document = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def apply(self, edit: types.TextEdit) -> None:
        document = TextDocument(self.uri, self.text, position_codec=self.client.codec)
        document.apply_change(types.TextDocumentContentChangePartial(range=edit.range, text=edit.new_text))
        self.change(document.source)

    def at(self, marked: str) -> types.Position:
        """The place of the `|` in a piece of the text."""
        before = self.text[: self.text.index(marked.replace("|", "")) + marked.index("|")]
        return types.Position(before.count("\n"), self.client.codec.client_num_units(before.rpartition("\n")[2]))

    async def diagnostics(self, count: int) -> list[types.Diagnostic]:
        async with asyncio.timeout(120):
            while (found := self.client.diagnostics.get(self.uri)) is None or len(found) != count:
                await asyncio.sleep(0.02)
        return list(found)

    async def hover(self, marked: str) -> str:
        return (await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(marked)))).contents.value

    async def definition(self, marked: str) -> tuple[str, types.Position]:
        found = await self.client.text_document_definition_async(types.DefinitionParams(self.id, self.at(marked)))
        assert found is not None, marked
        return found.uri, found.range.start

    async def completions(self, marked: str) -> list[str]:
        found = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.at(marked)))
        return [item.label for item in found]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_counterexample_is_placed_and_a_repair_clears_it(client: LanguageClient, tmp_path: Path, newline: str) -> None:
    buffer = Buffer.open(client, tmp_path / "mid.th", MIDPOINT.replace("\n", newline))
    [failure] = await buffer.diagnostics(1)
    assert failure.range == types.Range(buffer.at("*/ |(a"), buffer.at("*/ (a + b)|"))
    assert "counterexample: mid(1, 4294967295)" in failure.message
    hover = await buffer.hover("fn m|id")
    assert all(part in hover for part in ["req a <= b", "**refuted**", "Halfway between."]) and "𝄞" not in hover

    asked = types.CodeActionParams(buffer.id, failure.range, types.CodeActionContext([failure]))
    best, *others = await client.text_document_code_action_async(asked)
    assert best.is_preferred and not any(other.is_preferred for other in others)
    buffer.apply(*best.edit.changes[buffer.uri])
    await buffer.diagnostics(0)
    assert "/* 𝄞é漢 */" in buffer.text and "**proved** L3" in await buffer.hover("fn m|id")
    assert not (tmp_path / "mid.th").exists()


async def test_a_hover_has_the_proof_state_of_its_line(client: LanguageClient, tmp_path: Path) -> None:
    buffer = Buffer.open(client, tmp_path / "a [1].th", "fn less(x: u8) -> u8\n  req x > 1\n  ens result == x - 1\n  fx pure\n{\n  x - 1\n}\n")
    await buffer.diagnostics(0)
    hover = await buffer.hover("  x |- 1\n}")
    assert all(part in hover for part in ["known", "less.overflow#1", "by x > 1"]), hover


async def test_definitions_are_found_in_scopes_and_across_files(client: LanguageClient, tmp_path: Path) -> None:
    (tmp_path / "shapes é.th").write_text(SHAPES)
    shapes = Buffer(client, (tmp_path / "shapes é.th").as_uri(), SHAPES)
    user = Buffer.open(client, tmp_path / "user.th", USER)
    for use, home, definition in [
        ("::h|alf", shapes, "fn |half"),
        ("p: |Point", shapes, "struct |Point"),
        ("p.ac|ross", shapes, "|across"),
        ("Light::|Red", shapes, "|Red"),
        ("|Green", shapes, "|Green"),
        ('"sha|pes', shapes, "|struct"),
        ("(|p.down", user, "(|p: Point"),
        ("= |step / 3", user, "let |step ="),
        ("=> |step", user, "let |step:"),
        ("=> he|ld", user, "Some(|held"),
    ]:
        assert await user.definition(use) == (home.uri, home.at(definition)), use
    assert "step: u8" in await user.hover("let st|ep =")
    assert "ens result == n / 2" in await user.hover("::h|alf")


async def test_completion_works_in_a_body_that_does_not_parse(client: LanguageClient, tmp_path: Path) -> None:
    Buffer.open(client, tmp_path / "shapes é.th", SHAPES)
    user = Buffer.open(client, tmp_path / "user.th", USER)
    for typed, expected in [("p.", ["across", "down"]), ("Light::", ["Red", "Green"]), ("shapes.h", ["half"]), ("ste", ["step"])]:
        user.change(USER.replace("step / 3;", f"{typed}  + ;"))
        assert await user.completions(f"u8 = {typed}|") == expected


async def test_an_unsaved_buffer_is_what_its_importers_see(client: LanguageClient, tmp_path: Path) -> None:
    (tmp_path / "shapes.th").write_text(SHAPES)
    text = 'import "shapes";\nfn two() -> u8 req true ens result == 2 fx pure { half(4) }\n'
    user = Buffer.open(client, tmp_path / "user.th", text)
    await user.diagnostics(0)
    shapes = Buffer.open(client, tmp_path / "shapes.th", SHAPES.replace("req true", "req n > 4"))
    [failure] = await user.diagnostics(1)
    assert failure.code == "precondition" and failure.related_information[0].location.uri == shapes.uri
    client.text_document_did_close(types.DidCloseTextDocumentParams(shapes.id))
    await user.diagnostics(0)


async def test_formatting_is_one_edit_and_leaves_a_broken_text_alone(client: LanguageClient, tmp_path: Path) -> None:
    buffer = Buffer.open(client, tmp_path / "a.th", "const   N:u8=1; // 𝄞")
    asked = types.DocumentFormattingParams(buffer.id, types.FormattingOptions(2, True))
    buffer.apply(*await client.text_document_formatting_async(asked))
    assert buffer.text == "const N: u8 = 1; // 𝄞\n"
    buffer.change("const   N:u8=")
    assert not await client.text_document_formatting_async(asked)
