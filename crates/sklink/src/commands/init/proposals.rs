//! The terminal text and the JSON of `init`'s proposals.

use serde_json::{Value, json};
use sklink_drift::{Proposal, ProposalKind};

use crate::output::{self, sanitize_text};

/// The terminal shows this many proposals of each kind, and every further one that has found drift.
const MAX_PROPOSALS_PER_KIND: usize = 5;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum KindName {
    /// Identical directories and files
    Shared,
    /// A version in several manifests, and the number of skills in the README
    Value,
    /// A table or list of skills in a README
    List,
}

impl KindName {
    pub(super) fn to_kind(self) -> ProposalKind {
        match self {
            Self::Shared => ProposalKind::Shared,
            Self::Value => ProposalKind::Value,
            Self::List => ProposalKind::List,
        }
    }
}

pub(super) fn convert_proposals(proposals: &[Proposal]) -> Value {
    let convert = |it: &Proposal| json!({"kind": it.kind.as_str(), "summary": it.summary, "stale": it.stale_paths});
    proposals.iter().map(convert).collect()
}

pub(super) fn print_proposals(proposals: &[Proposal], is_applied: bool) {
    if proposals.is_empty() {
        return;
    }
    let mut lines = vec![format!("\n`sklink sync` {} these current:", if is_applied { "keeps" } else { "can keep" })];
    for same_kind in proposals.chunk_by(|a, b| a.kind == b.kind) {
        let (kind, line_count) = (same_kind[0].kind.as_str(), lines.len());
        for (index, Proposal { summary, stale_paths, .. }) in same_kind.iter().enumerate() {
            if !stale_paths.is_empty() {
                lines.push(format!("  {kind:<8}{summary}; out of date in {}", stale_paths.join(", ")));
            } else if index < MAX_PROPOSALS_PER_KIND {
                lines.push(format!("  {kind:<8}{summary}"));
            }
        }
        let omitted_count = same_kind.len() - (lines.len() - line_count);
        lines.extend((omitted_count > 0).then(|| format!("  {kind:<8}and {omitted_count} more")));
    }
    lines.push(match is_applied {
        true => "Run `sklink sync --check` in CI.\n".to_owned(),
        false => "Write them with `sklink init --apply`; `--dry-run` shows the patch.\n".to_owned(),
    });
    output::print_note(sanitize_text(&lines.join("\n")));
}
