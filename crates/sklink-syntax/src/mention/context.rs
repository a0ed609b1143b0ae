//! The evidence in the words and lines around a name, for names whose markup alone does not decide.

use std::ops::Range;

use super::form::is_package_name;
use super::token::is_identifier_char;

/// The limits keep the cost of one name constant in a minified or very long file.
const MAX_LINE_CONTEXT_BYTES: usize = 400;
const MAX_BLOCK_CONTEXT_BYTES: usize = 16 << 10;
/// The number of items or lines on each side that are searched for other names.
const NEIGHBOR_COUNT: usize = 3;

const MARKUP: [char; 4] = ['`', '*', '"', '\''];
/// Next to one of these words, a name denotes something other than a skill.
const OTHER_NOUNS: &str = "agent branch built-in builtin crate label library module package repo repository subagent";
const INSTALL_COMMANDS: &str = "pip install,pip3 install,npm install,npm i ,uv add,cargo add,cargo install,\
                                brew install,yarn add,pnpm add,bun add,tool install,pipx install,conda install,\
                                apt install,apt-get install,gem install,go install";
const PROGRAM_RUNNERS: &str = "bunx dlx npx pipx uvx";
/// "Skill" in Korean, Japanese and Chinese.
const TRANSLATED_SKILL_NOUNS: [&str; 3] = ["스킬", "スキル", "技能"];
const SKILL_NOUNS: &str = "catalog command eval evals skill skills sub-skill subskill";
const USING_VERBS: &str = "activate call calls invoke invoked invokes invoking load loads see try use used uses using";
/// Words that join clauses or phrases, so a name beside one is no modifier of a noun.
const CONNECTIVES: &str = "after and as at because before but by for from if in instead into like not of on once or \
                           over per since so than that then through to unless until versus via vs when where whereas \
                           which while with without";
const WORDS_BEFORE_OBJECT: &str = "also check cross-reference follow is needs prefer recommend recommends reference \
                                   references requires run running runs suggest suggests";
const WORDS_AFTER_SUBJECT: &str = "again already also always are can could did directly does first had has is itself \
                                   may must never next now only should was will would";
const DETERMINERS: &str = "a an any each every my no our some the their this your";
/// Front matter keys whose values are free labels.
const LABEL_KEYS: &str = "agent aliases categories category keywords name tags topics triggers";

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// One occurrence of a name.
pub struct NameContext<'a> {
    text: &'a str,
    span: Range<usize>,
    /// The parts of its line before and after it.
    before: &'a str,
    after: &'a str,
}

impl<'a> NameContext<'a> {
    pub fn new(text: &'a str, span: Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(span.start.saturating_sub(MAX_LINE_CONTEXT_BYTES))..span.start];
        let after = &text[span.end..text.floor_char_boundary(span.end + MAX_LINE_CONTEXT_BYTES)];
        let (before, after) = (before.rsplit('\n').next().unwrap_or(before), after.lines().next().unwrap_or(after));
        Self { text, span, before, after }
    }

    /// Returns the word before the name, unless punctuation separates them.
    fn get_previous_word(&self) -> Option<&'a str> {
        let rest = self.before.trim_end_matches(['/', '$']).trim_end_matches(MARKUP).strip_suffix(' ')?;
        let rest = rest.trim_end_matches('*');
        Some(&rest[rest.trim_end_matches(is_identifier_char).len()..]).filter(|word| word.contains(char::is_alphabetic))
    }

    /// Returns the word after the name, unless punctuation separates them.
    fn get_next_word(&self) -> Option<&'a str> {
        let rest = self.after.trim_start_matches(MARKUP).strip_prefix(' ')?;
        Some(&rest[..rest.len() - rest.trim_start_matches(is_identifier_char).len()])
            .filter(|word| word.starts_with(char::is_alphabetic))
    }

    fn is_preceded_by(&self, words: &str) -> bool {
        self.get_previous_word().is_some_and(|word| has_word(words, word))
    }

    fn is_followed_by(&self, words: &str) -> bool {
        self.get_next_word().is_some_and(|word| has_word(words, word))
    }

    /// Whether a package manager installs, imports or runs the name.
    pub fn is_package(&self) -> bool {
        let command = self.before.rsplit(['`', ';', '#']).next().unwrap_or(self.before);
        let line_start = self.before.len();
        is_package_name(&[self.before, "x"].concat(), line_start..line_start) && !self.is_preceded_by("install")
            || self.before.trim_start() == "import "
            || self.before.trim_start() == "from " && self.after.starts_with(" import ")
            || self.is_preceded_by(PROGRAM_RUNNERS)
            || ["==", ">=", "~=", "@"].iter().any(|operator| self.after.starts_with(operator))
            || INSTALL_COMMANDS.split(',').any(|install_command| command.contains(install_command))
    }

    /// Whether the text says that the name is that of a package, an agent, a branch or the like.
    pub fn denotes_other_entity(&self) -> bool {
        self.is_package()
            || self.is_preceded_by(OTHER_NOUNS)
            || self.is_followed_by(OTHER_NOUNS)
            || self.before.trim_end_matches(|c: char| !c.is_alphanumeric()).ends_with("agent_type")
    }

    /// Whether the text calls `/name` a command of the host.
    pub fn is_built_in_command(&self) -> bool {
        self.before.ends_with('/') && self.is_preceded_by("built-in builtin")
    }

    /// Whether the name ends a phrase such as "for X, see name."
    pub fn is_cross_reference(&self) -> bool {
        self.is_preceded_by("see") && self.get_next_word().is_none()
    }

    /// Whether the name is the object of a verb such as "use" or "see".
    pub fn is_used(&self) -> bool {
        self.is_preceded_by(USING_VERBS) && !self.modifies_noun()
    }

    /// Whether `/name` or `$name` is typed by a user, as opposed to a route, a directory or a variable.
    pub fn is_typed_command(&self, is_markdown: bool) -> bool {
        let (is_variable, lead) = (self.before.ends_with('$'), self.before.trim_end_matches(['/', '$']));
        let is_code_span = lead.ends_with('`') && (!is_variable || self.after.starts_with('`'));
        let is_instruction = self.is_preceded_by(USING_VERBS) || self.is_preceded_by("run running type");
        let starts_word = lead.chars().next_back().is_none_or(|c| c.is_whitespace() || matches!(c, '(' | '[' | '*'));
        let is_directory = !is_code_span && self.is_preceded_by("at from in inside into to under");
        let is_assigned = is_variable && self.is_preceded_by("echo export print read set unset");
        !(self.is_route() || is_directory || is_assigned)
            && (is_instruction && !lead.ends_with('"') || is_markdown && (is_code_span || starts_word && !is_variable))
    }

    /// Whether `/name` is the path of a URL or of a directory.
    pub fn is_route(&self) -> bool {
        self.before.ends_with("](/")
            || self.is_preceded_by("cd delete get ls patch post put")
            || self.is_followed_by("directory endpoint folder page path route")
            || self.after.starts_with('=')
            || self.after.strip_prefix('?').is_some_and(|query| query.starts_with(char::is_alphabetic))
    }

    /// Whether the word "skill" precedes the name, or follows it on the next line.
    pub fn is_beside_skill_word(&self, is_distinctive: bool) -> bool {
        let next_line =
            self.text[self.span.end..].strip_prefix('\n').or(self.text[self.span.end..].strip_prefix("\r\n"));
        let is_wrapped = next_line
            .and_then(|line| line.trim_start_matches([' ', '>']).strip_prefix("skill"))
            .is_some_and(|rest| !rest.starts_with(|c| is_identifier_char(c) || c == ':'));
        is_wrapped && (is_distinctive || self.is_preceded_by("the"))
            || self.is_preceded_by("skill")
                && (is_distinctive || self.before.ends_with("the skill ") && self.get_next_word().is_none())
    }

    /// Whether a word follows that the name may modify, as in "a code-review checklist".
    fn modifies_noun(&self) -> bool {
        self.get_next_word().is_some_and(|word| {
            ![CONNECTIVES, WORDS_AFTER_SUBJECT, SKILL_NOUNS].iter().any(|words| has_word(words, word))
        })
    }

    /// Whether a name without markup stands where a proper noun would: alone, or as a subject or an object.
    pub fn is_proper_noun(&self) -> bool {
        if self.is_followed_by(SKILL_NOUNS) || self.is_preceded_by("--skill catalog skill") {
            return true;
        }
        let is_subject = self.get_next_word().is_some_and(|word| word.ends_with('s') && !word.ends_with("ss"))
            && self.get_previous_word().is_none_or(|word| has_word("and because but that when where while", word));
        let follows_function_word = self.get_previous_word().is_none()
            || [CONNECTIVES, USING_VERBS, WORDS_BEFORE_OBJECT].iter().any(|words| self.is_preceded_by(words));
        let is_program = self.after.starts_with(" --");
        // Prose seldom joins three words with hyphens.
        let is_long = self.text[self.span.clone()].matches('-').count() > 1;
        !is_program && (is_subject || is_long || follows_function_word && !self.modifies_noun())
    }

    /// Whether a name without markup is a noun phrase by itself, whatever verb precedes it.
    pub fn is_noun_phrase(&self) -> bool {
        !self.is_preceded_by(DETERMINERS) && !self.modifies_noun() && !self.after.starts_with(" --")
    }

    /// Whether the word "skill" follows the name in another language.
    pub fn has_translated_skill_noun(&self) -> bool {
        let rest = self.after.trim_start_matches(MARKUP).trim_start();
        self.before.ends_with(MARKUP) && TRANSLATED_SKILL_NOUNS.iter().any(|noun| rest.starts_with(noun))
    }

    /// Whether the name is a whole value, list item or table cell, or starts one and is set off by markup.
    pub fn is_item(&self) -> bool {
        let is_marked = self.before.ends_with(MARKUP) && self.after.starts_with(MARKUP);
        (self.get_previous_word().is_none() || self.is_preceded_by("and or"))
            && (is_marked || self.get_next_word().is_none() || self.is_followed_by("and or"))
    }

    /// Whether the name is all of a Markdown heading.
    pub fn is_heading(&self) -> bool {
        self.before.starts_with('#')
            && self.before.trim_matches(['#', ' ', '`', '/']).is_empty()
            && self.after.trim_matches([' ', '`']).is_empty()
    }

    /// Whether the name is the label of a link whose destination contains it too.
    pub fn is_link_label(&self) -> bool {
        let destination = self.after.trim_start_matches(MARKUP).strip_prefix("](");
        let mut components =
            destination.into_iter().flat_map(|rest| rest.split(')').take(1)).flat_map(|it| it.split('/'));
        self.before.trim_end_matches(MARKUP).ends_with('[') && components.any(|it| it == &self.text[self.span.clone()])
    }

    /// Whether the name is an item under a key, a heading or a column that announces skills.
    pub fn is_listed_as_skill(&self) -> bool {
        let announces_skills = |label: &str| {
            let label = label.to_ascii_lowercase();
            let words: Vec<_> = label.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| !it.is_empty()).collect();
            matches!(
                words[..],
                ["skill"] | ["skill", "name" | "id"] | [.., "skills"] | ["skills", "used" | "referenced"]
            )
        };
        self.before.ends_with("--skill ") || self.is_item() && self.find_label().is_some_and(announces_skills)
    }

    /// Whether the name, which is in front matter, is an item under a key such as `tags`.
    pub fn is_free_label(&self) -> bool {
        self.is_item() && self.find_label().is_some_and(|key| has_word(LABEL_KEYS, key.trim_matches([' ', ':'])))
    }

    /// Whether the name, which is in front matter, is an item under a key such as `requires`.
    pub fn is_declared_dependency(&self) -> bool {
        let is_dependency_key = |key: &str| ["depend", "related", "require", "see"].iter().any(|it| key.contains(it));
        self.is_item() && self.find_label().is_some_and(is_dependency_key)
    }

    /// Returns the key, the column header or the heading under which the name is an item.
    fn find_label(&self) -> Option<&'a str> {
        let lead = self.before.trim_start();
        if lead.starts_with('|') {
            let header = self.iter_previous_lines().take_while(|line| line.trim_start().starts_with('|')).last()?;
            return header.split('|').nth(lead.matches('|').count());
        }
        if let Some((label, items)) = lead.rsplit_once([':', '(', '=']) {
            // Only other items may stand between the label and the name.
            let is_list = items.split(',').all(|item| item.split_whitespace().filter(|it| *it != "and").count() <= 1);
            return label.rsplit([',', '{', '`']).next().filter(|_| is_list);
        }
        let marker = lead.trim_end_matches(MARKUP).trim_end_matches('[').trim_end();
        if !marker.chars().all(|c| c.is_ascii_digit() || matches!(c, '-' | '*' | '+' | '.')) {
            return None;
        }
        let is_item_line = |line: &&str| {
            let line = line.trim_start();
            line.is_empty()
                || ["- ", "* ", "+ "].iter().any(|marker| line.starts_with(marker))
                || line.starts_with(|c: char| c.is_ascii_digit())
                || line.starts_with(['"', '\'']) && line.ends_with(',')
        };
        let label = self.iter_previous_lines().find(|line| !is_item_line(line))?.trim();
        (label.starts_with('#') || label.trim_end_matches('*').ends_with([':', '[', '('])).then_some(label)
    }

    /// Yields the lines above the name's line, nearest first.
    fn iter_previous_lines(&self) -> impl Iterator<Item = &'a str> {
        let start = self.text.ceil_char_boundary(self.span.start.saturating_sub(MAX_BLOCK_CONTEXT_BYTES));
        self.text[start..self.span.start].rsplit('\n').skip(1).map(str::trim_end)
    }

    /// Whether the name is an item of a list, in its line or over several, whose nearby item satisfies `is_name`.
    pub fn has_sibling_item(&self, is_name: impl Fn(&str) -> bool) -> bool {
        const SEPARATORS: [char; 4] = [',', '、', '→', '·'];
        let previous_items = self.before.rsplit(SEPARATORS).skip(1).take(NEIGHBOR_COUNT);
        let next_items = self.after.split(SEPARATORS).skip(1).take(NEIGHBOR_COUNT);
        let is_padding = |c: char| !is_identifier_char(c);
        let previous_words =
            previous_items.filter_map(|item| item.trim_end_matches(is_padding).rsplit(is_padding).next());
        let next_words = next_items.filter_map(|item| item.trim_start_matches(is_padding).split(is_padding).next());
        let is_in_line_list = self.before.trim_end_matches(MARKUP).trim_end().ends_with(SEPARATORS)
            || self.after.trim_start_matches(MARKUP).trim_start().starts_with(SEPARATORS);

        let end = self.text.floor_char_boundary(self.span.end + MAX_BLOCK_CONTEXT_BYTES);
        let next_lines = self.text[self.span.end..end].lines().skip(1).take(NEIGHBOR_COUNT);
        let has_marker = !self.before.is_empty() && !self.before.contains(char::is_alphanumeric);
        let lines = self.iter_previous_lines().take(NEIGHBOR_COUNT).chain(next_lines);
        let mut aligned_words = lines.filter_map(|line| line.strip_prefix(self.before)?.split(is_padding).next());
        self.is_item()
            && (is_in_line_list && previous_words.chain(next_words).any(&is_name)
                || has_marker && aligned_words.any(&is_name))
    }
}
