//! The skill summary in `tools/list`, within a size budget.

use serde::Serialize;
use sklink_runtime::tools::SEARCH_SKILLS;
use sklink_runtime::{Listing, SkillInfo};

/// The query that lists every skill.
pub(super) const EVERY_SKILL: &str = "*";

/// The minimum length of a truncated description, in bytes.
const MIN_DESCRIPTION_BYTES: usize = 48;

/// The fullest of four forms that takes at most `budget` bytes as a JSON string. The last is used even if it does not.
pub(super) fn format_overview(skills: &[SkillInfo], unreadable_count: usize, budget: usize) -> String {
    let error_note = match unreadable_count {
        0 => String::new(),
        count => {
            format!("\nSkills omitted for broken front matter or read errors: {count}. `sklink check` shows them.")
        }
    };
    let accept_within_budget = |text: String| Some(text + &error_note).filter(|text| measure_json_size(text) <= budget);
    let count = skills.len();
    let search = format!("call `{SEARCH_SKILLS}` with the task");
    if count == 0 {
        return format!("There are no skills.{error_note}");
    }
    let whole = || {
        let listing = Listing::lines(skills, Some(budget), "");
        accept_within_budget(format!("The skills:\n{}", listing.text.trim_end())).filter(|_| listing.left_out == 0)
    };
    let shortened = || {
        (MIN_DESCRIPTION_BYTES..budget / count).rev().step_by(4).find_map(|length| {
            let lines: Vec<_> = skills.iter().map(|skill| format_truncated_line(skill, length)).collect();
            accept_within_budget(format!(
                "The skills, with descriptions cut at `…` (for more, {search}):\n{}",
                lines.join("\n")
            ))
        })
    };
    let names = || {
        let names: Vec<_> = skills.iter().map(|skill| skill.name.as_str()).collect();
        accept_within_budget(format!(
            "The {count} skills, without their descriptions (for those, {search}): {}",
            names.join(", ")
        ))
    };
    whole().or_else(shortened).or_else(names).unwrap_or_else(|| {
        format!(
            "The {count} skills are not listed here. Before a task, {search} to find one that covers it.{error_note}"
        )
    })
}

fn format_truncated_line(skill: &SkillInfo, description_bytes: usize) -> String {
    let (line, start) = (skill.line(), skill.name.len() + ": ".len());
    let kept = &line[..line.floor_char_boundary(start + description_bytes)];
    if kept.len() == line.len() {
        return line;
    }
    let word_end = kept.rfind(' ').filter(|offset| *offset > start + description_bytes / 2);
    format!("{}…", &kept[..word_end.unwrap_or(kept.len())])
}

pub(super) fn measure_json_size(value: &(impl Serialize + ?Sized)) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
