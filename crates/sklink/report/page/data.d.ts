// What `sklink report` puts in the page. `graph` and `stats` are the JSON of the commands of those names.

export interface Report {
  project: string;
  graph: Graph;
  targets: Target[];
  stats: Stats;
  drift: Drift;
  diagnostics: Diagnostic[];
}

export interface Graph {
  nodes: GraphNode[];
  edges: Edge[];
  broken_links: number;
}

export interface GraphNode {
  id: string;
  kind: "skill" | "catalog" | "file" | "value";
  path: string;
  description: string;
}

export interface Edge {
  from: string;
  to: string;
  kind: string;
  detail: string | null;
  path: string;
  line: number;
}

export interface Target {
  name: string;
  host: string | null;
  out: string;
  skill_count: number;
  /** The ids of the skills that it leaves out. */
  excluded: string[];
}

export interface Tokens {
  listing: number;
  body: number;
  on_demand: number;
}

export interface Stats {
  tokenizer: string;
  skills: (Tokens & { name: string })[];
  left_out: string[];
  total: Tokens;
  body_limit: number;
  hosts: { title: string; size: number; budget: number; unit: string }[];
  extraction: { repeated_passages: number; repeated_tokens: number };
}

export interface SourceLocation {
  path: string;
  start_line: number;
  /** The id of the skill or catalog that holds it. */
  owner: string | null;
}

export interface Drift {
  rules: Rule[];
  /** The checks that did not run, each with its reason. */
  unchecked: string[];
  /** The findings that are only counted. */
  omitted: string | null;
}

export interface Rule {
  id: string;
  severity: string;
  evidence: string | null;
  /** Whether it is known which side is the source. */
  directed: boolean;
  headline: string;
  /** How to resolve the findings. */
  hint: string;
  commands: string[];
  /** Copies with identical text. */
  variants: Variant[];
}

export interface Variant {
  source: SourceLocation;
  copies: SourceLocation[];
  /** The evidence, in one sentence. */
  reason: string;
  /** The commit or the edit that made the change. */
  cause: string | null;
  /** The lines of the first copy. */
  copy_lines: Line[];
  /** The lines of the source or, without numbers, what the copy should state. */
  source_lines: Line[];
}

export interface Line {
  number: number | null;
  /** Whether the line is outside the finding. */
  context: boolean;
  segments: { text: string; changed: boolean }[];
}

export interface Diagnostic {
  id: string;
  code: string;
  severity: string;
  message: string;
  hints: string[];
  commands: string[];
  location: SourceLocation;
}
