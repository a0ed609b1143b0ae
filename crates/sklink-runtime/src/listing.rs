//! Lists of skills for a prompt, within a budget.

use camino::Utf8PathBuf;
use serde::Serialize;

/// One entry of a skill listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SkillInfo {
    /// What [`Runtime::load`] takes: `plugin:name` where the name alone is ambiguous.
    pub name: String,
    pub description: String,
    /// Its `SKILL.md` on disk, in shell mode's listing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Utf8PathBuf>,
}

impl SkillInfo {
    /// `name: description`, on one line.
    pub fn line(&self) -> String {
        let words: Vec<_> = self
            .description
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .collect();
        format!("{}: {}", self.name, words.join(" "))
    }
}

/// A list of skills as text. If the budget omits some, the text says how many and how to find them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub text: String,
    /// The number of leading skills that `text` contains.
    pub shown: usize,
    pub left_out: usize,
    /// The sentence that reports `left_out`, if it is not 0.
    pub notice: Option<String>,
}

impl Listing {
    /// The `<available_skills>` XML of the Agent Skills specification.
    ///
    /// `budget` counts the characters of the whole text, which exceeds it only if the notice alone does. `search`
    /// completes the notice's "find them with …".
    pub fn xml(skills: &[SkillInfo], budget: Option<usize>, search: &str) -> Self {
        let entry = |skill: &SkillInfo| {
            let location =
                skill.location.as_ref().map(|path| format_xml_element("location", path.as_str())).unwrap_or_default();
            format!(
                "<skill>\n{}{}{location}</skill>\n",
                format_xml_element("name", &skill.name),
                format_xml_element("description", &skill.description)
            )
        };
        let mut listing = Self::fit_to_budget(
            skills,
            budget.map(|budget| budget.saturating_sub(OPENING_TAG.len() + CLOSING_TAG.len())),
            entry,
            |notice| format_xml_element("note", notice),
            search,
        );
        listing.text = format!("{OPENING_TAG}{}{CLOSING_TAG}", listing.text);
        listing
    }

    /// One `name: description` line for each skill. See [`Self::xml`] for the arguments.
    pub fn lines(skills: &[SkillInfo], budget: Option<usize>, search: &str) -> Self {
        Self::fit_to_budget(
            skills,
            budget,
            |skill| format!("{}\n", skill.line()),
            |notice| format!("{notice}\n"),
            search,
        )
    }

    fn fit_to_budget(
        skills: &[SkillInfo],
        budget: Option<usize>,
        entry: impl Fn(&SkillInfo) -> String,
        format_ending: impl Fn(&str) -> String,
        search: &str,
    ) -> Self {
        let budget = budget.unwrap_or(usize::MAX);
        let (mut entries, mut used_chars) = (Vec::new(), 0);
        for entry in skills.iter().map(entry) {
            let length = entry.chars().count();
            if used_chars + length > budget {
                break;
            }
            used_chars += length;
            entries.push(entry);
        }
        if entries.len() == skills.len() {
            return Self { text: entries.concat(), shown: skills.len(), left_out: 0, notice: None };
        }
        while used_chars + format_ending(&format_omission_notice(skills.len() - entries.len(), search)).chars().count()
            > budget
            && let Some(last) = entries.pop()
        {
            used_chars -= last.chars().count();
        }
        let left_out = skills.len() - entries.len();
        let notice = format_omission_notice(left_out, search);
        Self { text: entries.concat() + &format_ending(&notice), shown: entries.len(), left_out, notice: Some(notice) }
    }
}

const OPENING_TAG: &str = "<available_skills>\n";
const CLOSING_TAG: &str = "</available_skills>\n";

fn format_omission_notice(count: usize, search: &str) -> String {
    match count {
        1 => format!("1 skill is not listed. Find it with {search}."),
        _ => format!("{count} skills are not listed. Find them with {search}."),
    }
}

fn format_xml_element(tag: &str, text: &str) -> String {
    let mut xml = format!("<{tag}>");
    for c in text.trim().chars() {
        match c {
            '&' => xml.push_str("&amp;"),
            '<' => xml.push_str("&lt;"),
            '>' => xml.push_str("&gt;"),
            '"' => xml.push_str("&quot;"),
            '\'' => xml.push_str("&apos;"),
            // XML 1.0 cannot represent these characters.
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}' => xml.push('\u{fffd}'),
            _ => xml.push(c),
        }
    }
    xml + "</" + tag + ">\n"
}
