// What `sklink.toml` declares: shared files, values and targets.

/** @import { Edge, GraphNode, Target } from "./data.d.ts" */
/** @import { EdgeIndex } from "./layout.js" */
/** @import { Child } from "./dom.js" */
import { createBadge, createFocusLink, createHtml, createPagedList, createSection, formatCount } from "./dom.js";

/** @type {(nodes: GraphNode[], links: EdgeIndex) => Child} */
export function renderSharingSection(nodes, links) {
  const rows = nodes.flatMap((node) => {
    const edges = links.incoming.get(node.id) ?? [];
    if (node.kind === "value") {
      return [{ kind: "value", node, note: `${node.description}, in ${formatCount(edges.length, "location")}` }];
    }
    /** @type {(edge: Edge) => string} */
    const formatSource = (edge) => edge.detail ?? "";
    const bySource = Map.groupBy(
      edges.filter((edge) => edge.kind === "shared"),
      formatSource,
    );
    return [...bySource].map(([source, copies]) => ({
      kind: "shared",
      node,
      note: `${source && `${source}, `}copied into ${formatCount(copies.length, "skill")}`,
    }));
  });
  const list = createPagedList(rows, 10, ({ kind, node, note }) =>
    createHtml("div", { class: "edge" }, [
      createBadge(kind),
      createFocusLink(node.id),
      createHtml("span", { class: "note" }, [note]),
    ]),
  );
  return rows.length > 0 && createSection("sharing", ["Shared files and values"], [list]);
}

/**
 * With `skillId`, tells which targets have that skill.
 * @type {(targets: Target[], skillId?: string) => Child}
 */
export function renderTargetSection(targets, skillId) {
  /** @type {(target: Target) => string} */
  const describeSkills = ({ skill_count, excluded }) => {
    if (skillId) return excluded.includes(skillId) ? "leaves this skill out" : "has this skill";
    return formatCount(skill_count, "skill") + (excluded.length > 0 ? `, ${excluded.length} left out` : "");
  };
  const rows = targets.map((target) =>
    createHtml("div", { class: "edge" }, [
      createHtml("b", {}, [target.name]),
      target.host && createBadge(target.host, "evidence"),
      createHtml("span", { class: "note" }, [describeSkills(target)]),
      createHtml("span", { class: "location" }, [target.out]),
    ]),
  );
  return rows.length > 0 && createSection("targets", ["Targets"], rows);
}
