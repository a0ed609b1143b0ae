// Regenerates docs/report.png: the report of this repository's own skills, after one of them got a stale copy of a rule.

import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { launchBrowser } from "./browser.js";
import { createReport } from "./project.js";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const entries = ["skills", "catalogs"].flatMap((directory) =>
  readdirSync(join(root, directory), { recursive: true, withFileTypes: true }),
);
const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
const files = Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, "utf8")]));

const [source, copy] = ["skills/debug-failure/SKILL.md", "skills/review-change/SKILL.md"];
const current = files[source] ?? "";
const rule = current.split("\n\n").find((paragraph) => paragraph.startsWith("After three failed fixes"));
if (!rule) throw new Error(`${source} no longer contains the rule that the screenshot copies`);
const old = rule.replace("three", "five").replace(/ Begin with[^.]*\./, "");
const reportUrl = createReport(
  "our-skills",
  [
    [
      "Add skills",
      { ...files, [source]: current.replace(rule, old), [copy]: `${files[copy]}\n## When stuck\n\n${old}\n` },
    ],
    ["Stop guessing sooner", { [source]: current }],
  ],
  ["--all"],
);

const browser = await launchBrowser("chrome");
const page = await browser.newPage();
await page.setViewport({ width: 1280, height: 1100 });
await page.goto(reportUrl);
await page.screenshot({ path: join(root, "docs/report.png") });
await browser.close();
