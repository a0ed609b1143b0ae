// Real projects and their reports.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const tempDirectory = mkdtempSync(join(tmpdir(), "sklink-report-"));
process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));

/** @type {(name: string, body: string, description?: string) => string} */
export const formatDocument = (name, body, description = `Does ${name}.`) =>
  `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`;

/** @type {(fields: string) => string} */
export const formatLinkBlock = (fields) => `\`\`\`link\n${fields}\n\`\`\`\n`;

/**
 * Commits each set of files in turn, with its subject, and returns the URL of the project's report.
 * @type {(name: string, commits: [string, Record<string, string>][], args?: string[]) => string}
 */
export function createReport(name, commits, args = []) {
  const root = join(tempDirectory, name);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
  for (const [subject, files] of commits) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    for (const gitArgs of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", subject],
    ]) {
      execFileSync("git", ["-C", root, ...identity, ...gitArgs], { stdio: "pipe" });
    }
  }
  const file = join(tempDirectory, `${name}.html`);
  execFileSync(process.env.SKLINK ?? "sklink", ["-C", root, "report", "--out", file, ...args], { stdio: "pipe" });
  return pathToFileURL(file).href;
}
