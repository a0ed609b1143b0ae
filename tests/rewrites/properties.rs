//! Random sequences of rewriting commands on generated projects.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;
use sklink_project::Project;

use super::{format_empty_copy, read_sources};
use crate::support::{TestProject, format_document, format_link};

const SEED_COUNT: u64 = 8;
const STEP_COUNT: usize = 10;
const SKILL_COUNT: usize = 4;

/// Shared blocks. `{}` is a number that a source edit changes.
const BLOCKS: [&str; 6] = [
    "Before a heavy job starts, check that the machine has {} GB of free memory and wait for the lock before you \
     start the browser tests.",
    "- If the release tests fail after {} retries:\n  - roll back the deployment at once\n  - tell the release owner \
     which test failed\n- Otherwise publish the release notes.",
    "```sh\nrsync --archive --delete ./build/site/ deploy@host:/srv/site/ \\\n  --timeout {} --retries 5 --exclude \
     drafts --exclude cache --verbose\n```",
    "| job | limit | owner |\n|---|---|---|\n| nightly build of the site | {} minutes | platform team |\n| upload of \
     the archive | one hour | release team |",
    "> Keep every backup for {} days, and restore one of them each month to prove that the archive can still be read.",
    "<rules>\nAsk before you delete more than {} files, and list each of them with its size and the date of its last \
     change.\n</rules>",
];

/// Differs for each block, so that an edit can find it.
fn get_initial_number(index: usize) -> usize {
    (index + 1) * 1000
}

fn format_block(index: usize) -> String {
    BLOCKS[index].replace("{}", &get_initial_number(index).to_string())
}

struct Scenario {
    project: TestProject,
    rng: Rng,
    /// The current number in each block of the catalog.
    numbers: [usize; BLOCKS.len()],
    /// How often each command changed a file.
    change_counts: BTreeMap<&'static str, usize>,
}

impl Scenario {
    fn from_seed(seed: u64) -> Self {
        let (project, mut rng) = (TestProject::new(), Rng::with_seed(seed));
        // The last block has no declared source, so extracting it creates a catalog.
        let sections = (0..BLOCKS.len() - 1).map(|index| format!("## Rule {index}\n\n{}", format_block(index)));
        project.write_file("catalogs/rules.md", format_document("rules", &sections.collect::<Vec<_>>().join("\n\n")));
        for skill in 0..SKILL_COUNT {
            let mut body = format!("# Skill {skill}\n\n{}", format_link("include: rules\nsection: Rule 0"));
            for index in 1..BLOCKS.len() {
                let block = match rng.u8(0..6) {
                    0 => continue,
                    1 if index < BLOCKS.len() - 1 => {
                        format_empty_copy(&format!("include: rules, section: Rule {index}"))
                    }
                    2 => format!("- Step {index}:\n\n  {}", format_block(index).replace('\n', "\n  ")),
                    _ => format_block(index),
                };
                body += &format!("\n\n## Part {index}\n\nOwn-{skill}-{index} text.\n\n{block}");
            }
            if skill > 0 {
                body += &format!("\n\n## Next\n\n{}", format_link(&format!("call: skill-{}", rng.usize(0..skill))));
            }
            let mut text = format_document(&format!("skill-{skill}"), &body);
            match rng.u8(0..4) {
                0 => text = text.replace('\n', "\r\n"),
                1 => text.insert(0, '\u{feff}'),
                2 => text = text.replace("description: ", "description: Use when: "),
                _ => {}
            }
            project.write_file(&format!("skills/skill-{skill}/SKILL.md"), text);
        }
        project.commit_all("Add skills");
        Self { project, rng, numbers: std::array::from_fn(get_initial_number), change_counts: BTreeMap::new() }
    }

    fn run_step(&mut self) {
        if self.rng.u8(0..3) == 0 {
            self.edit_source();
        }
        let (sources, output, codes) = (read_sources(&self.project), self.build_words(), self.count_codes());
        let command = *self.rng.choice(&["extract", "links", "sync", "drift", "check", "rename"]).unwrap();
        match command {
            "extract" | "links" => {
                self.run_rewrite(if command == "links" {
                    &["extract", "--all", "--links"]
                } else {
                    &["extract", "--all"]
                });
                assert_eq!(self.build_words(), output, "extract changed the compiled text");
            }
            "sync" => {
                self.run_rewrite(&["sync"]);
                assert_eq!(self.project.run_json(&["sync"], 0)["written"], serde_json::json!([]));
                assert_eq!(self.build_words(), output, "sync changed the compiled text");
            }
            "drift" => {
                self.run_rewrite(&["drift", "--fix"]);
                assert_eq!(self.run_rewrite(&["drift", "--fix"])["written"], serde_json::json!([]));
                let remove_digits = |words: Vec<String>| words.concat().replace(|c: char| c.is_ascii_digit(), "");
                assert_eq!(
                    remove_digits(self.build_words()),
                    remove_digits(output),
                    "--fix changed more than a number"
                );
            }
            "check" => {
                self.run_rewrite(&["check", "--fix"]);
                assert_eq!(self.run_rewrite(&["check", "--fix"])["fixed"], 0);
                assert_eq!(self.build_words(), output, "--fix changed the compiled text");
            }
            _ => {
                self.rename_skill();
                let remove_suffixes = |words: Vec<String>| words.concat().replace("-x", "");
                assert_eq!(
                    remove_suffixes(self.build_words()),
                    remove_suffixes(output),
                    "rename changed more than a name"
                );
            }
        }
        for (code, count) in self.count_codes() {
            let is_requested = command == "links" && code == "W114";
            assert!(is_requested || count <= codes.get(&code).copied().unwrap_or(0), "{command} added {code}");
        }
        if read_sources(&self.project) != sources {
            *self.change_counts.entry(command).or_default() += 1;
            self.project.commit_all("Rewrite");
        }
    }

    /// Changes the number of one block, in the catalog that is its source now.
    fn edit_source(&mut self) {
        let number = &mut self.numbers[self.rng.usize(0..BLOCKS.len() - 1)];
        let (old_text, new_text) = (format!(" {number} "), format!(" {} ", *number + 11));
        *number += 11;
        let is_source = |text: &str| {
            let mut outside_copies =
                text.split("<!-- /sklink:copy").filter_map(|part| part.split("<!-- sklink:copy").next());
            outside_copies.any(|part| part.splitn(3, "---\n").last().unwrap().contains(&old_text))
        };
        for (name, bytes) in self.project.read_files("catalogs") {
            let text = String::from_utf8(bytes).unwrap();
            if is_source(&text) {
                self.project.write_file(&format!("catalogs/{name}"), text.replace(&old_text, &new_text));
            }
        }
        self.project.commit_all("Change a limit");
    }

    /// Runs a command whose refusals are acceptable, and whose errors are not.
    fn run_rewrite(&self, args: &[&str]) -> Value {
        let output = self.project.run_command(&[args, &["--format", "json"]].concat());
        let reply: Value = serde_json::from_str(&output.stdout).unwrap();
        assert!(output.code <= 1 && reply["error"].is_null(), "{args:?}: {output:?}");
        reply
    }

    fn rename_skill(&mut self) {
        let project = Project::open(self.project.get_root().as_path().try_into().unwrap()).unwrap();
        let db = project.db();
        let skills: Vec<_> = db.documents().iter().filter(|it| it.get_path(db).starts_with("skills/")).collect();
        let skill = **self.rng.choice(&skills).unwrap();
        let new_name = format!("{}-x", sklink_compiler::get_name(db, skill));
        self.project.run_json(&["rename", sklink_compiler::get_name(db, skill), &new_name], 0);
    }

    /// Builds the project, and returns the words of each skill's body.
    fn build_words(&self) -> Vec<String> {
        self.project.run_json(&["build"], 0);
        let files = self.project.read_files("dist/skills").into_iter().filter(|(path, _)| path.ends_with("SKILL.md"));
        let get_words =
            |text: String| text.splitn(3, "---").last().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        files.map(|(_, bytes)| get_words(String::from_utf8(bytes).unwrap())).collect()
    }

    fn count_codes(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for code in crate::support::get_codes(&self.project.run_json(&["check"], 0)) {
            *counts.entry(code.to_owned()).or_default() += 1;
        }
        counts
    }
}

#[test]
fn random_command_sequences_keep_each_invariant() {
    let mut change_counts = BTreeMap::<_, usize>::new();
    for seed in 0..SEED_COUNT {
        println!("seed {seed}");
        let mut scenario = Scenario::from_seed(seed);
        (0..STEP_COUNT).for_each(|_| scenario.run_step());
        scenario
            .change_counts
            .into_iter()
            .for_each(|(command, count)| *change_counts.entry(command).or_default() += count);
    }
    assert_eq!(change_counts.len(), 6, "a command never changed a file: {change_counts:?}");
}
