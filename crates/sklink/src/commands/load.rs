use std::fmt::Write;

use serde_json::json;
use sklink_runtime::{Choice, Error, Loaded, Request};

use crate::context::{Context, Status, TargetOption};
use crate::output::{self, Format, sanitize_text, wire};
use crate::requests::wire::convert_choice;
use crate::requests::{RuntimeSession, report_failure};

/// Assemble one skill, with the catalogs that a task needs
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  sklink load illustrate --intent 'a street at night'    Pick catalogs by the task
  sklink load illustrate --pin neon                      The same text again, with no search
  sklink load illustrate --intent 'at dawn' --explain    Why each catalog was selected or not")]
pub(crate) struct Args {
    /// The skill's name
    name: String,

    /// The user's request, in natural language
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    intent: Option<String>,

    /// A catalog to select, or a pin of an earlier load (repeatable)
    #[arg(long = "pin", value_name = "NAME")]
    pins: Vec<String>,

    /// A value for a parameter, such as the {style} of a binding's sheet (repeatable)
    #[arg(long = "var", value_name = "KEY=VALUE", value_parser = parse_variable)]
    vars: Vec<(String, String)>,

    /// Show each candidate's score, and why it was selected or not
    #[arg(long)]
    explain: bool,

    /// Print one of the skill's files instead, such as a shard
    #[arg(long, value_name = "PATH", conflicts_with_all = ["explain", "format"])]
    resource: Option<String>,

    #[command(flatten)]
    target: TargetOption,

    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

fn parse_variable(argument: &str) -> Result<(String, String), &'static str> {
    let (key, value) = argument.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl Args {
    pub(crate) fn run_command(self, context: &Context) -> anyhow::Result<Status> {
        let (loaded, file) = match self.load_skill(context) {
            Ok(found) => found,
            Err(error) => {
                let empty = json!({"name": self.name, "content": "", "pins": [], "resources": [], "searched": false});
                return report_failure(context, &error, (self.format == Format::Json).then_some(empty));
            }
        };
        let Loaded { name, content, pins, resources, searched, diagnostics, choices } = &loaded;
        if let Some(file) = file {
            output::print_raw(&file.bytes)?;
        } else if self.format == Format::Json {
            let mut reply = json!({
                "name": name, "content": content, "pins": pins, "resources": resources, "searched": searched,
                "diagnostics": wire::convert_diagnostics(diagnostics),
            });
            if self.explain {
                reply["choices"] = json!(Vec::from_iter(choices.iter().map(convert_choice)));
            }
            output::print_json(&reply)?;
        } else {
            output::print_raw(content.as_bytes())?;
            let mut notes = output::render_diagnostics(&context.root, diagnostics);
            if self.explain {
                notes += &sanitize_text(&format_explanation(choices));
            }
            if !pins.is_empty() {
                notes += &sanitize_text(&format!(
                    "Pins: {}",
                    pins.iter().map(|pin| format_pin_option(pin)).collect::<Vec<_>>().join(" ")
                ));
            }
            if !notes.is_empty() {
                output::print_note(notes.trim_end());
            }
        }
        Ok(Status::Success)
    }

    fn load_skill(&self, context: &Context) -> Result<(Loaded, Option<sklink_runtime::Resource>), Error> {
        let runtime = RuntimeSession::new(context, &self.target)?.runtime;
        let request =
            Request { intent: self.intent.clone(), pins: self.pins.clone(), vars: self.vars.iter().cloned().collect() };
        let loaded = runtime.load(&self.name, &request)?;
        let file = self.resource.as_ref().map(|path| runtime.resource_with(&self.name, path, &loaded.pins));
        Ok((loaded, file.transpose()?))
    }
}

/// Formats `pin` as a shell-quoted `--pin` option.
fn format_pin_option(pin: &str) -> String {
    if pin.chars().all(|c| c.is_alphanumeric() || "-_+=./".contains(c)) {
        format!("--pin {pin}")
    } else {
        format!("--pin '{}'", pin.replace('\'', r"'\''"))
    }
}

fn format_explanation(choices: &[Choice]) -> String {
    let mut text = if choices.is_empty() { "This skill has no pick block.\n".to_owned() } else { String::new() };
    for Choice { axes, top, optional, candidates } in choices {
        let _ = writeln!(text, "pick {} (top {top}{})", axes.join(", "), if *optional { ", optional" } else { "" });
        let width = candidates.iter().map(|candidate| candidate.name.chars().count()).max().unwrap_or(0);
        let mut best_first: Vec<_> = candidates.iter().collect();
        best_first
            .sort_by(|a, b| b.taken.cmp(&a.taken).then(b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0))));
        for candidate in best_first {
            let (verdict, name) = (if candidate.taken { "taken" } else { "left " }, &candidate.name);
            let score = candidate.score.map_or("-".to_owned(), |score| format!("{score:.2}"));
            let _ = writeln!(text, "  {verdict}  {name:width$}  {score:>6}  {}", candidate.reason);
        }
    }
    text
}
