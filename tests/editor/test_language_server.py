"""Drives `sklink lsp` with pytest-lsp, which checks each reply against the capabilities of a real editor."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

pytestmark = pytest.mark.asyncio

RULE = "Before any heavy job starts, check that at least 2 GB of memory is free, and wait until it is."
HOST = "skills/host/SKILL.md"
JOBS = "skills/jobs/SKILL.md"
COPY = "skills/copy/SKILL.md"
BODIES = {
    HOST: "```link\ninclude: jobs\nsection: Memory\n```",
    JOBS: f"## Memory\n\n{RULE}",
    COPY: f"First.\n\n{RULE}",
}
NAME_POSITION = types.Position(line=6, character=10)
SECTION_POSITION = types.Position(line=7, character=10)


@pytest_lsp.fixture(  # type: ignore[untyped-decorator]
    params=["visual-studio-code", "neovim", "emacs"],
    config=ClientServerConfig(server_command=[os.environ["SKLINK"], "lsp"]),
)
async def client(request: pytest.FixtureRequest, lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    for path, body in BODIES.items():
        file = tmp_path / path
        name = file.parent.name
        file.parent.mkdir(parents=True)
        file.write_text(f"---\nname: {name}\ndescription: Does {name}. Use when asked.\n---\n\n{body}\n")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Add skills"]):
        git = await asyncio.create_subprocess_exec("git", *identity, *command, cwd=tmp_path)
        assert await git.wait() == 0

    capabilities = client_capabilities(request.param)
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities, root_uri=tmp_path.as_uri()))
    yield
    await lsp_client.shutdown_session()


def get_identifier(file: Path) -> types.TextDocumentIdentifier:
    return types.TextDocumentIdentifier(uri=file.as_uri())


def edit_buffer(client: LanguageClient, file: Path, old: str, new: str) -> None:
    """Opens `file` and replaces `old` with `new` in its buffer, without saving."""
    uri, text = file.as_uri(), file.read_text()
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "markdown", 1, text)))
    client.text_document_did_change(
        types.DidChangeTextDocumentParams(
            text_document=types.VersionedTextDocumentIdentifier(version=2, uri=uri),
            content_changes=[types.TextDocumentContentChangeWholeDocument(text.replace(old, new))],
        )
    )


async def wait_for_fix_titles(client: LanguageClient, file: Path, code: str) -> list[str]:
    """Waits for a diagnostic with `code`, and returns the titles of its fixes."""
    async with asyncio.timeout(120):
        while not (diagnostics := [it for it in client.diagnostics.get(file.as_uri(), []) if it.code == code]):
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    actions = await client.text_document_code_action_async(
        types.CodeActionParams(
            get_identifier(file), diagnostics[0].range, types.CodeActionContext(diagnostics=diagnostics)
        )
    )
    return [action.title for action in actions or []]


async def test_misspelled_name_has_diagnostic_and_fix(client: LanguageClient, tmp_path: Path) -> None:
    edit_buffer(client, tmp_path / HOST, "jobs", "jbos")
    assert await wait_for_fix_titles(client, tmp_path / HOST, "E008") == ["Change to `jobs`"]


async def test_unsaved_edit_reports_stale_copy(client: LanguageClient, tmp_path: Path) -> None:
    edit_buffer(client, tmp_path / JOBS, "2 GB", "4 GB")
    assert await wait_for_fix_titles(client, tmp_path / COPY, "stale") == [f"Update this copy from {JOBS}:8"]


async def test_completion_lists_skill_names(client: LanguageClient, tmp_path: Path) -> None:
    items = await client.text_document_completion_async(
        types.CompletionParams(get_identifier(tmp_path / HOST), NAME_POSITION)
    )
    assert isinstance(items, list | tuple)
    assert [item.label for item in items] == ["copy", "host", "jobs"]


async def test_navigation_resolves_section(client: LanguageClient, tmp_path: Path) -> None:
    host = get_identifier(tmp_path / HOST)
    definitions = await client.text_document_definition_async(types.DefinitionParams(host, SECTION_POSITION))
    heading = types.Range(types.Position(5, 0), types.Position(5, 9))
    assert isinstance(definitions, list | tuple)
    assert list(definitions) == [types.Location((tmp_path / JOBS).as_uri(), heading)]

    references = await client.text_document_references_async(
        types.ReferenceParams(context=types.ReferenceContext(False), text_document=host, position=SECTION_POSITION)
    )
    assert [location.uri for location in references or []] == [host.uri]

    hover = await client.text_document_hover_async(types.HoverParams(host, SECTION_POSITION))
    assert hover is not None
    assert isinstance(hover.contents, types.MarkupContent)
    assert hover.contents.value.endswith(RULE)


async def test_heading_rename_edits_links(client: LanguageClient, tmp_path: Path) -> None:
    edit = await client.text_document_rename_async(
        types.RenameParams(get_identifier(tmp_path / HOST), SECTION_POSITION, "RAM")
    )
    assert edit is not None
    changes = [change for change in edit.document_changes or [] if isinstance(change, types.TextDocumentEdit)]
    edited = {change.text_document.uri for change in changes} | set(edit.changes or {})
    assert edited == {(tmp_path / HOST).as_uri(), (tmp_path / JOBS).as_uri()}
