//! The dependency graph of a whole project, which `graph`, `why` and the report show.

use sklink_compiler::{Graph, is_frozen_path};

use crate::Project;

impl Project {
    /// Returns every edge of the project. Finding those of files such as `AGENTS.md` walks the project.
    ///
    /// The compiler supplies the edges of link blocks. Each construct of `sklink.toml` adds its own here, with
    /// [`Graph::add_edges`].
    pub fn build_graph(&self) -> Graph {
        let (db, mut other_files) = (self.db(), self.list_other_markdown());
        let mut graph = Graph::new(db, &other_files);
        other_files.retain(|file| self.is_prompt_file(file.path(db)) && !is_frozen_path(file.path(db), ""));
        graph.add_mentions(db, &other_files);
        graph.add_edges(self.list_shared_edges());
        self.add_value_edges(&mut graph);
        graph
    }
}
