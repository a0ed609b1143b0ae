// Drives sklink on the sample project with the official TypeScript client.
// Usage: node client.ts REVISION PROJECT (BINARY | URL TOKEN)

import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { type CallToolResult, Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { parse } from "yaml";

const [revision, project, server, token] = process.argv.slice(2);
assert(revision && project && server);
const isModern = revision === "2026-07-28";

const client = new Client({ name: "tests", version: "0" }, isModern ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(
  token
    ? new StreamableHTTPClientTransport(new URL(server), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      })
    : new StdioClientTransport({ command: server, args: ["-C", project, "serve", "--tool-servers"] }),
);
assert.equal(client.getNegotiatedProtocolVersion(), revision);

function callTool(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
  return client.callTool({ name, arguments: input });
}

function extractText(result: CallToolResult): string {
  return result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

async function verifyTools(root: string): Promise<void> {
  assert.equal((await client.listTools()).tools.length, 4);
  assert.match(extractText(await callTool("search_skills", { query: "draw a picture" })), /^- illustrate/);
  assert.match(extractText(await callTool("activate_skill", { skill_name: "illustrate", pins: ["neon"] })), /magenta/);
  assert.equal((await callTool("activate_skill", { skill_name: "unresolved" })).isError, true);

  const sheet = await callTool("read_skill_resource", { skill_name: "illustrate", relative_path: "references/poses.png" });
  const data = readFileSync(join(root, "skills/illustrate/references/poses.png"), "base64");
  assert.deepEqual(sheet.content[0], { type: "image", mimeType: "image/png", data });

  const words = { skill_name: "publish", tool: "count_words", arguments: { text: "one two" } };
  assert.equal(extractText(await callTool("call_skill_tool", words)), "2");
}

async function verifySkills(): Promise<void> {
  const extension = new SkillsClient(client, { parseFrontmatter: parse });
  const { skills } = await extension.list();
  assert.equal(skills.length, 123);
  for (const skill of skills) {
    assert(Array.isArray(skill.resources));
    for (const file of skill.resources) {
      assert((await extension.read(skill, file.uri)).verified);
    }
  }
}

async function verifyEditNotification(root: string): Promise<void> {
  const uri = "skill://publish/SKILL.md";
  const updatedUri = new Promise<string>((resolve) => {
    client.setNotificationHandler("notifications/resources/updated", (notification) => resolve(notification.params.uri));
  });
  await (isModern ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
  appendFileSync(join(root, "skills/publish/SKILL.md"), "Then tell the author.\n");
  assert.equal(await updatedUri, uri);
  assert.match(extractText(await callTool("activate_skill", { skill_name: "publish" })), /Then tell the author/);
}

await verifyTools(project);
await verifySkills();
const supportsNotifications = client.getServerCapabilities()?.resources?.subscribe === true;
assert.equal(supportsNotifications, isModern || !token);
if (supportsNotifications) {
  await verifyEditNotification(project);
}
await client.close();
console.log("passed");
