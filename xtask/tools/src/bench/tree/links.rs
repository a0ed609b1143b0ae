//! Adds shared sections, includes and calls to a tree.

use std::path::PathBuf;

use anyhow::Result;

use super::Tree;
use super::edit::EditTarget;
use super::prose::ProseGenerator;
use crate::bench::files::{self, get_skill_path};

/// Edits append to a catalog, so they change the last of these sections.
const SECTIONS: [&str; 4] = ["Before you start", "Limits", "Handing over", "When it fails"];
const EDITED_SECTION_INDEX: usize = SECTIONS.len() - 1;
/// Ten dependents per section at any tree size, so that the cost of an edit is constant.
const SKILLS_PER_TEAM: usize = 10 * SECTIONS.len();
const GLOBAL_CATALOG: &str = "bench-house-rules";

impl Tree {
    /// Each skill includes one section of its team's catalog and one of the global catalog, and calls the next skill.
    pub(in crate::bench) fn add_links(&mut self) -> Result<()> {
        self.write_catalog(GLOBAL_CATALOG, 0)?;
        for (team, members) in self.names.chunks(SKILLS_PER_TEAM).enumerate() {
            let catalog = format!("bench-team-{team}");
            let path = self.write_catalog(&catalog, team + 1)?;
            for (index, name) in members.iter().enumerate() {
                let section = (EDITED_SECTION_INDEX + index) % SECTIONS.len();
                let mut links =
                    format_include_block(&catalog, section) + &format_include_block(GLOBAL_CATALOG, section);
                if let Some(next) = members.get(index + 1) {
                    links += &format!("\n```link\ncall: {next}\nwhen: this step is done\n```\n");
                }
                files::append_text(&get_skill_path(&self.get_skills_directory(), name), &links)?;
            }
            if team == 0 {
                self.edit_target = EditTarget::new(path, members.iter().step_by(SECTIONS.len()).cloned().collect())?;
            }
        }
        Ok(())
    }

    /// Every skill includes the same section.
    pub(in crate::bench) fn share_one_section(&mut self) -> Result<()> {
        self.edit_target = EditTarget::new(self.write_catalog(GLOBAL_CATALOG, 0)?, self.names.clone())?;
        self.names.iter().try_for_each(|name| {
            files::append_text(
                &get_skill_path(&self.get_skills_directory(), name),
                &format_include_block(GLOBAL_CATALOG, EDITED_SECTION_INDEX),
            )
        })
    }

    fn write_catalog(&self, name: &str, index: usize) -> Result<PathBuf> {
        // Skills take their seeds from the other end of the range.
        let mut prose = ProseGenerator::new(u64::MAX - index as u64);
        let mut text = format!("---\nname: {name}\ndescription: {}\n---\n\n# Rules\n", prose.generate_sentence());
        for section in SECTIONS {
            text += &format!("\n## {section}\n\n{}\n{}", prose.generate_paragraph(), prose.generate_list());
        }
        let path = self.get_root().join(format!("catalogs/{name}.md"));
        files::write_file(&path, text)?;
        Ok(path)
    }
}

fn format_include_block(catalog: &str, section: usize) -> String {
    format!("\n\n```link\ninclude: {catalog}\nsection: {}\n```\n", SECTIONS[section])
}
