use crate::context::{Context, Status};
use crate::graph::{Graph, NodeIds, formats};
use crate::output::{self, format_count, sanitize_text};

/// Show the links between skills and catalogs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink graph                                    Every link
  sklink graph cut-release --format mermaid       One skill and its dependencies
  sklink graph --format dot | dot -Tsvg > a.svg   Rendered by Graphviz")]
pub(crate) struct Args {
    /// Show only this skill or catalog and its dependencies
    name: Option<String>,

    /// Also show nodes without links, as JSON always does
    #[arg(long)]
    all: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    #[value(alias = "human")]
    Text,
    Json,
    Dot,
    Mermaid,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        output::report_json_error(self.format == Format::Json, self.print_graph(context))
    }

    fn print_graph(&self, context: &Context) -> anyhow::Result<Status> {
        let project = context.open_nonempty_project(sklink_project::Scope::AllSkills)?;
        let (db, ids) = (project.db(), NodeIds::new(project.db()));
        let mut graph = Graph::new(db, &project.build_graph(), &ids);
        if let Some(name) = &self.name {
            graph.retain_dependencies(&ids.get_document_id(db, ids.find_document(db, name)?));
        }
        let draw = match self.format {
            Format::Json => return Ok(output::print_json(&graph).map(|()| Status::Success)?),
            Format::Text => formats::render_text,
            Format::Dot => formats::render_dot,
            Format::Mermaid => formats::render_mermaid,
        };
        let unlinked_count = if self.all || self.name.is_some() { 0 } else { graph.remove_unlinked_nodes() };
        output::print_styled(&sanitize_text(&draw(&graph)))?;
        let mut summary = vec![format!("{}.", format_count(graph.edges.len(), "link"))];
        summary.extend((unlinked_count > 0).then(|| format!("`--all` adds the {unlinked_count} without links.")));
        let broken = format_count(graph.broken_links, "broken link");
        summary.extend((graph.broken_links > 0).then(|| format!("The project has {broken}: see `sklink check`.")));
        output::print_note(summary.join(" "));
        Ok(Status::Success)
    }
}
