use std::collections::BTreeSet;

use anyhow::Result;
use sklink_compiler::{FileRange, Graph, Node, Requirements, Subject, parse_outline};
use sklink_project::Project;

use crate::argument::{Argument, resolve_argument};
use crate::context::{Context, Status};
use crate::graph::{Edge, NodeIds};
use crate::output::why::{Link, Reply};
use crate::output::{self, Format, sanitize_text};

/// Show what a change to a skill, a section, a file or a value can break, and what a skill needs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink why heavy-jobs                         What links to it or mentions it, and what to install with it
  sklink why 'heavy-jobs#Memory check'          What an edit to this section changes
  sklink why heavy-jobs/references/limits.md    The same for one of its files")]
pub(crate) struct Args {
    #[arg(value_name = "NAME[/FILE][#SECTION]|PATH|VALUE")]
    subject: String,

    /// Print every link with its line, however many there are
    #[arg(long)]
    all: bool,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> Result<Status> {
        output::report_json_error(self.format == Format::Json, self.print_dependents(context))
    }

    fn print_dependents(&self, context: &Context) -> Result<Status> {
        let project = context.open_nonempty_project(sklink_project::Scope::AllSkills)?;
        let (db, ids, graph) = (project.db(), NodeIds::new(project.db()), project.build_graph());
        let subject = resolve_subject(&project, &graph, &ids, &self.subject)?;
        let links: Vec<_> = graph
            .find_dependents(db, &subject)
            .into_iter()
            .map(|it| Link {
                edge: Edge::new(db, it.edge, &ids),
                through: it.parent_index,
                gets_text: it.embeds_subject,
            })
            .collect();
        let (node, requirements) = match subject {
            Subject::Node(Node::Document(document)) => {
                (Node::Document(document), graph.find_requirements(db, document))
            }
            Subject::Node(node) => (node, Requirements::default()),
            Subject::Range(range) => (Node::from_path(db, range.file.path(db)), Requirements::default()),
            Subject::Path(path) => (Node::from_path(db, &path), Requirements::default()),
        };
        let mut dependents: BTreeSet<_> = links.iter().map(|link| link.edge.from.clone()).collect();
        dependents.remove(&ids.get_node_id(db, &node));
        let [requires, mentions] = [requirements.required, requirements.mentioned]
            .map(|edges| edges.into_iter().map(|edge| Edge::new(db, edge, &ids)).collect());
        let reply = Reply { subject: self.subject.clone(), dependents, links, requires, mentions };
        match self.format {
            Format::Json => output::print_json(&reply)?,
            _ => output::print_styled(&sanitize_text(&reply.format_text(self.all)))?,
        }
        Ok(Status::Success)
    }
}

/// A value's bare name counts only if nothing else has that name.
fn resolve_subject(project: &Project, graph: &Graph, ids: &NodeIds, argument: &str) -> Result<Subject> {
    let (db, value) = (project.db(), Node::Value(argument.trim_prefix("values.").to_owned()));
    Ok(match resolve_argument(project, ids, argument) {
        Ok(Argument::Document(document)) => Subject::Node(Node::Document(document)),
        Ok(Argument::Section(file, index)) => {
            Subject::Range(FileRange { file, range: parse_outline(db, file).get_section_range(index) })
        }
        _ if graph.nodes.contains(&value) => Subject::Node(value),
        Ok(Argument::Path(path)) => Subject::Path(path),
        Err(error) => return Err(error),
    })
}
