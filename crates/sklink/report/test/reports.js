// The reports that the tests open. Each browser reads the same files.

import { createReport, formatDocument, formatLinkBlock } from "./project.js";

/** @type {(limit: string) => string} */
export const formatRule = (limit) =>
  `Before you start a heavy job, check that the machine has ${limit} of free memory, and wait for the other jobs to end if it has less than that.`;

/** @type {(count: number) => string} */
export const formatScript = (count) =>
  `\`\`\`sh\nfor job in $(list-jobs --pending --format names); do\n  run-job "$job" --retries ${count} --log logs/jobs.txt\ndone\necho "all pending jobs have been started on this machine"\n\`\`\``;

/** @type {(hours: number) => string} */
const formatLongRule = (hours) =>
  `${Array.from({ length: 60 }, (_, index) => `Check **gauge${index}** first.`).join(" ")} Then wait ${hours} hours.`;

/** @type {[string, Record<string, string>][]} */
const SMALL_COMMITS = [
  [
    "Add skills",
    {
      "catalogs/limits.md": formatDocument("limits", formatRule("2 GB")),
      "catalogs/jobs.md": formatDocument("jobs", formatScript(3)),
      "catalogs/gauges.md": formatDocument("gauges", formatLongRule(4)),
      "skills/build/SKILL.md": formatDocument(
        "build",
        `${formatLinkBlock("include: limits")}\n${formatLinkBlock("call: deploy")}`,
      ),
      "skills/deploy/SKILL.md": formatDocument(
        "deploy",
        `${formatLinkBlock("call: build")}\n${"Ship it with care. ".repeat(800)}`,
      ),
      "skills/render/SKILL.md": formatDocument("render", `${formatRule("2 GB")}\n\nSee [this](references/gone.md).`),
      "skills/queue/SKILL.md": formatDocument("queue", `Start the queue:\n${formatScript(3)}\nThen report.`),
      "skills/inspect/SKILL.md": formatDocument("inspect", formatLongRule(4)),
    },
  ],
  ["Raise the limit", { "catalogs/limits.md": formatDocument("limits", formatRule("4 GB")) }],
  ["Retry more often", { "catalogs/jobs.md": formatDocument("jobs", formatScript(5)) }],
  ["Wait longer", { "catalogs/gauges.md": formatDocument("gauges", formatLongRule(9)) }],
];
export const SMALL_REPORT = createReport("small", SMALL_COMMITS);

const SHARING_CONFIG = `[[shared]]
source = "common/office"
destination = "scripts/office"
skills = ["doc-*"]
sync = false

[values.python]
value = "3.14"

[targets.codex]
exclude = ["doc-sheet"]
`;
export const SHARING_REPORT = createReport("sharing", [
  [
    "Add skills",
    {
      "sklink.toml": SHARING_CONFIG,
      "common/office/convert.py": "TIMEOUT = 30\n",
      "skills/doc-word/SKILL.md": formatDocument("doc-word", "Use Python {{python}}, and then the `doc-sheet` skill."),
      "skills/doc-sheet/SKILL.md": formatDocument("doc-sheet", "Fill the cells."),
    },
  ],
]);

const SIMILAR_SKILLS = {
  "skills/first/SKILL.md": formatDocument("first", formatRule("2 GB")),
  "skills/second/SKILL.md": formatDocument("second", formatRule("4 GB")),
};
export const DIVERGED_REPORT = createReport("diverged", [["Add skills", SIMILAR_SKILLS]], ["--all"]);
export const NO_HISTORY_REPORT = createReport("no-history", [["Add skills", SIMILAR_SKILLS]], ["--no-history"]);

/** @type {Record<string, string>} */
const manyFiles = { "catalogs/house-rules.md": formatDocument("house-rules", "Be brief.") };
for (let index = 0; index < 300; index++) {
  const includeBlock = index < 100 ? formatLinkBlock("include: house-rules") : "";
  manyFiles[`skills/task-${index}/SKILL.md`] = formatDocument(
    `task-${index}`,
    index < 100 ? includeBlock : formatLinkBlock(`call: task-${index - 100}`),
    index === 277 ? "Feeds the 고양이." : undefined,
  );
}
export const LARGE_REPORT = createReport("large", [["Add skills", manyFiles]]);

export const MARKUP = "</script><!--<script><img src=x onerror=alert(1)> <!-- style --> &amp;";
export const MARKUP_NAME = `<b>"odd" & #1%`;
/** @type {(limit: string) => string} */
const formatMarkupRule = (limit) => formatRule(`${limit} \`${MARKUP}\``);
export const MARKUP_REPORT = createReport("markup", [
  [
    "Add skills",
    {
      "catalogs/limits.md": formatDocument("limits", formatMarkupRule("2"), MARKUP),
      "skills/render/SKILL.md": formatDocument("render", formatMarkupRule("2"), MARKUP),
      [`skills/${MARKUP_NAME}/SKILL.md`]: `---\ndescription: Odd.\n---\n\n${formatLinkBlock("include: limits")}`,
    },
  ],
  [`${MARKUP} <!-- scripts -->`, { "catalogs/limits.md": formatDocument("limits", formatMarkupRule("4"), MARKUP) }],
]);
