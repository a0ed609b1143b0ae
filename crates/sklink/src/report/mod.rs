//! The page of `sklink report`. Its sources, and the types of this data in `data.d.ts`, are in `report/page`.

mod excerpt;
mod findings;

use serde::Serialize;
use serde_json::{Value, json};
use sklink_compiler::{BuildTarget, Edition, Host, Kind, list_targets};
use sklink_drift::{Options, Scope, detect_drift_cached};
use sklink_project::Project;

use self::findings::FindingSerializer;
use crate::graph::{Graph, NodeIds};
use crate::stats::Stats;

const TEMPLATE: &str = include_str!("../../report/page/index.html");
const STYLE: &str = include_str!("../../report/page/style.css");
/// In dependency order.
const MODULES: [&str; 12] = [
    include_str!("../../report/page/state.js"),
    include_str!("../../report/page/dom.js"),
    include_str!("../../report/page/layout.js"),
    include_str!("../../report/page/drawing.js"),
    include_str!("../../report/page/graph.js"),
    include_str!("../../report/page/sharing.js"),
    include_str!("../../report/page/cost.js"),
    include_str!("../../report/page/excerpt.js"),
    include_str!("../../report/page/findings.js"),
    include_str!("../../report/page/search.js"),
    include_str!("../../report/page/view.js"),
    include_str!("../../report/page/main.js"),
];

#[derive(Serialize)]
struct PageData<'a> {
    project: &'a str,
    graph: Graph,
    targets: Value,
    stats: Stats,
    drift: Value,
    diagnostics: Value,
}

pub(crate) fn render_page(project: &Project, all: bool, no_history: bool) -> anyhow::Result<String> {
    let (db, ids) = (project.db(), NodeIds::new(project.db()));
    let mut diagnostics = project.collect_diagnostics();
    let drift_report = detect_drift_cached(
        project,
        &Options { scope: if all { Scope::All } else { Scope::Usual }, no_history, since: None },
    )?;
    diagnostics.extend(drift_report.diagnostics.iter().cloned());
    diagnostics.sort_by(|a, b| b.severity.cmp(&a.severity).then(a.cmp(b)));
    diagnostics.dedup_by(|a, b| (&a.location, &a.message) == (&b.location, &b.message));

    let serializer = FindingSerializer { db, ids: &ids };
    let data = PageData {
        project: project.root().file_name().unwrap_or("skills"),
        graph: Graph::new(db, &project.build_graph(), &ids),
        targets: serialize_targets(project, &ids),
        stats: Stats::from_project(project, &ids)?,
        drift: serializer.serialize_drift(&drift_report),
        diagnostics: serializer.serialize_diagnostics(&diagnostics),
    };
    // Escaping `<` prevents user text from closing the script element.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    // The last import of a module ends with `.js";`.
    let code = MODULES.map(|module| module.rsplit_once(".js\";").map_or(module, |(_, code)| code));
    let scripts = format!(
        "<script type=\"application/json\" id=\"data\">{data}</script>\n<script type=\"module\">\n{}\n</script>",
        code.join("\n")
    );
    Ok(TEMPLATE.replace("<!-- style -->", &format!("<style>\n{STYLE}</style>")).replace("<!-- scripts -->", &scripts))
}

/// Whether `bytes` are empty or an earlier report.
pub(crate) fn is_replaceable(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    start.is_empty() || start.starts_with("<!doctype html>") && start.contains("<title>sklink report</title>")
}

fn serialize_targets(project: &Project, ids: &NodeIds) -> Value {
    let db = project.db();
    let serialize_target = |&target: &BuildTarget| {
        let skills = db.documents().iter().filter(|document| document.kind(db) == Kind::Skill);
        let (included, excluded): (Vec<_>, Vec<_>) =
            skills.partition(|&&skill| !skill.is_host_only(db) && Edition::Target(target).includes_skill(db, skill));
        let spec = target.spec(db);
        json!({
            "name": spec.name,
            "host": spec.host.map(Host::as_str),
            "out": project.config().get_target_output(&spec.name),
            "skill_count": included.len(),
            "excluded": excluded.into_iter().map(|&skill| ids.get_document_id(db, skill)).collect::<Value>(),
        })
    };
    list_targets(db).iter().map(serialize_target).collect()
}
