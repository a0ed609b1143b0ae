//! The skills that must be installed with a skill.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Edge, EdgeKind, Graph, Node};
use crate::{Db, Document, FileRange, Kind};

/// For each skill, the first edge that leads to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirements<'g> {
    /// The skills that the subject calls or whose files it reads, and those that they require in turn.
    pub required: Vec<&'g Edge>,
    /// The other skills that the subject's compiled text names. It may only point the user to them.
    pub mentioned: Vec<&'g Edge>,
}

impl Graph {
    /// A build embeds what `subject` includes or picks, so only the links in the embedded text count.
    pub fn find_requirements(&self, db: &dyn Db, subject: Document) -> Requirements<'_> {
        let mut outgoing_edges = FxHashMap::<&Node, Vec<&Edge>>::default();
        self.edges.iter().for_each(|edge| outgoing_edges.entry(&edge.from).or_default().push(edge));
        let (subject, mut requirements) = (Node::Document(subject), Requirements::default());
        let mut seen = FxHashSet::from_iter([&subject]);
        let mut queue = VecDeque::from([(&subject, None::<&FileRange>, true)]);
        while let Some((node, part, is_own_text)) = queue.pop_front() {
            let is_in_part = |edge: &mut &Edge| part.is_none_or(|part| part.overlaps_range(&edge.source_range));
            for edge in outgoing_edges.get_mut(node).into_iter().flat_map(|edges| edges.extract_if(.., is_in_part)) {
                let is_skill = edge.to.as_document().is_some_and(|document| document.kind(db) == Kind::Skill);
                match (edge.kind, &edge.target_range) {
                    (EdgeKind::Include | EdgeKind::Copy | EdgeKind::Pick, Some(range)) if is_own_text => {
                        queue.push_front((&edge.to, Some(range), true));
                    }
                    (EdgeKind::Include | EdgeKind::Copy | EdgeKind::Pick, Some(range)) => {
                        queue.push_back((&edge.to, Some(range), false));
                    }
                    (EdgeKind::Call | EdgeKind::Reference, _) if is_skill && seen.insert(&edge.to) => {
                        requirements.required.push(edge);
                        queue.push_back((&edge.to, None, false));
                    }
                    (EdgeKind::Mention, _) if is_skill && is_own_text => requirements.mentioned.push(edge),
                    _ => {}
                }
            }
        }
        requirements.mentioned.retain(|edge| seen.insert(&edge.to));
        requirements
    }
}
