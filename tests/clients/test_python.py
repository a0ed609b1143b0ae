"""The official Python client, over both transports and both revisions."""

import base64
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ResourcesListChanged, ResourceUpdated
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.types import CallToolResult, ImageContent, TextContent

from sample import FILLER_SKILL_COUNT, PNG_BYTES, SKLINK, TOKEN, format_document, serve_http

pytestmark = pytest.mark.anyio

MODES = {"auto": "2026-07-28", "legacy": "2025-11-25"}


@pytest.fixture(params=MODES)
def mode(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(params=["stdio", "http"])
async def client(request: pytest.FixtureRequest, project: Path, mode: str) -> AsyncIterator[Client]:
    options: dict[str, Any] = {"mode": mode, "extensions": [SkillsClientExtension()], "read_timeout_seconds": 180}
    if request.param == "stdio":
        command = StdioServerParameters(command=SKLINK, args=["-C", str(project), "serve", "--tool-servers"])
        async with Client(command, **options) as connected:
            yield connected
        return
    with serve_http(project, tool_servers=True) as url:
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=180, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), **options) as connected,
        ):
            yield connected


def extract_text(result: CallToolResult, *, is_error: bool = False) -> str:
    assert result.is_error == is_error, result
    return "".join(block.text for block in result.content if isinstance(block, TextContent))


async def test_agent_searches_activates_and_reads_skill(client: Client, mode: str) -> None:
    assert client.protocol_version == MODES[mode]
    names = [tool.name for tool in (await client.list_tools()).tools]
    assert names == ["activate_skill", "read_skill_resource", "search_skills", "call_skill_tool"]
    assert extract_text(await client.call_tool("search_skills", {"query": "draw a picture"})).startswith("- illustrate")

    first = await client.call_tool("activate_skill", {"skill_name": "illustrate", "intent": "a street at night"})
    assert "magenta" in extract_text(first)
    assert first.meta
    again = await client.call_tool("activate_skill", {"skill_name": "illustrate", "pins": first.meta["sklink/pins"]})
    assert extract_text(again) == extract_text(first)

    path = {"skill_name": "illustrate", "relative_path": "references/poses.png"}
    sheet = (await client.call_tool("read_skill_resource", path)).content[0]
    assert isinstance(sheet, ImageContent)
    assert base64.b64decode(sheet.data) == PNG_BYTES
    assert "E008" in extract_text(await client.call_tool("activate_skill", {"skill_name": "unresolved"}), is_error=True)


async def test_every_digest_and_front_matter_verifies(client: Client) -> None:
    extension = client.extension(SkillsClientExtension)
    skills = (await extension.list_skills()).skills
    assert len(skills) == 3 + FILLER_SKILL_COUNT
    for skill in skills:
        assert not isinstance(skill.resources, str)
        for file in skill.resources:
            assert len((await extension.read_file(skill, file.uri)).content) == file.size
    assert (await extension.get_skill(skills[0].uri)).skill == skills[0]
    directory = await extension.read_directory("skill://publish")
    assert [entry.name for entry in directory.resources] == ["SKILL.md", "scripts"]


async def test_scoped_tools_are_listed_and_restart_after_crash(client: Client) -> None:
    async def call_scoped_tool(tool: str, **arguments: str) -> CallToolResult:
        return await client.call_tool(
            "call_skill_tool", {"skill_name": "publish", "tool": tool, "arguments": arguments}
        )

    activation = extract_text(await client.call_tool("activate_skill", {"skill_name": "publish"}))
    assert "blog/count_words" in activation
    assert "delete_blog" not in activation
    assert "no tool named" in extract_text(await call_scoped_tool("blog/delete_blog"), is_error=True)
    assert "ended with no answer" in extract_text(await call_scoped_tool("crash"), is_error=True)
    assert (await call_scoped_tool("blog/count_words", text="one two three")).structured_content == {"result": 3}


@pytest.mark.parametrize("mode", ["auto"])
async def test_edit_is_notified_and_served(client: Client, project: Path) -> None:
    uri = "skill://publish/SKILL.md"
    with anyio.fail_after(180):
        async with client.listen(resources_list_changed=True, resource_subscriptions=[uri]) as events:
            (project / "skills/publish/SKILL.md").write_text(
                format_document("publish", "Ships a post.", "Proofread it.")
            )
            assert "Proofread it." in str(await client.read_resource(uri))
            assert {type(await anext(events)) for _ in range(2)} == {ResourcesListChanged, ResourceUpdated}
