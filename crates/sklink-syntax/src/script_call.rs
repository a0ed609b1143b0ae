//! The scripts that the commands in a Markdown text run.

use std::ops::Range;

use crate::Markdown;
use crate::shell::{Statement, remove_quotes, split_statements};

const SCRIPT_EXTENSIONS: [&str; 20] = [
    "py", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "mts", "jsx", "tsx", "rb", "pl", "php", "lua", "ps1", "r",
    "jl", "bat", "cmd",
];
/// Programs whose first operand is a script. A version suffix, as in `python3.14`, is removed first.
const INTERPRETERS: [&str; 20] = [
    "python",
    "py",
    "bash",
    "sh",
    "zsh",
    "source",
    ".",
    "node",
    "bun",
    "deno",
    "tsx",
    "ts-node",
    "ruby",
    "perl",
    "php",
    "lua",
    "pwsh",
    "powershell",
    "rscript",
    "julia",
];
/// Programs and keywords that precede the command that they run.
const WRAPPERS: [&str; 25] = [
    "uv", "poetry", "pipenv", "pdm", "pixi", "conda", "npx", "bunx", "pnpm", "yarn", "run", "exec", "sudo", "env",
    "time", "timeout", "nohup", "xvfb-run", "if", "then", "else", "do", "while", "!", "{",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptCall {
    /// The script's path as written, without the quotes around it.
    pub range: Range<usize>,
    /// The script's path with `/` separators and without quotes, appended to the directory of a preceding `cd`.
    pub path: String,
    /// The code span, or the code block with its fences.
    pub code: Range<usize>,
    pub is_span: bool,
    /// A `cd` precedes the command in `code`.
    pub follows_cd: bool,
    /// The script is the operand of a program such as `python`, and not itself the program.
    pub has_interpreter: bool,
}

impl Markdown {
    /// Finds the calls in code spans and shell blocks, sorted by offset. `text` is the text of this outline.
    pub fn find_script_calls(&self, text: &str) -> Vec<ScriptCall> {
        let spans = self.code.iter().filter(|code| code.is_span && text[code.range.clone()].contains(' '));
        let blocks = self.shell_blocks.iter().map(|block| (block, false));
        let mut calls = Vec::new();
        for (code, is_span) in spans.map(|span| (&span.range, true)).chain(blocks) {
            if may_name_script(&text[code.clone()]) {
                collect_calls(text, code, is_span, &mut calls);
            }
        }
        calls.sort_by_key(|call| call.range.start);
        calls
    }
}

pub fn is_script_path(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_script_extension(extension))
}

fn is_script_extension(extension: &str) -> bool {
    SCRIPT_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

fn may_name_script(code: &str) -> bool {
    let mut extensions = code.split('.').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    code.contains("scripts") || extensions.any(is_script_extension)
}

fn collect_calls(text: &str, code: &Range<usize>, is_span: bool, calls: &mut Vec<ScriptCall>) {
    let first_line = text[code.clone()].lines().next().unwrap_or_default();
    let has_language = !is_span && first_line.starts_with(['`', '~']) && first_line.contains(char::is_alphabetic);
    let (mut directory, mut outer_directories) = (String::new(), Vec::new());
    for statement in split_statements(text, code.clone()) {
        let ranges = match statement {
            Statement::Command(ranges) => ranges,
            Statement::SubshellStart => {
                outer_directories.push(directory.clone());
                continue;
            }
            Statement::SubshellEnd => {
                directory = outer_directories.pop().unwrap_or(directory);
                continue;
            }
        };
        let words: Vec<_> = ranges.iter().map(|range| remove_quotes(&text[range.clone()])).collect();
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        match words[..] {
            ["cd" | "popd"] | ["cd", "-"] => directory = "~".to_owned(),
            // Each line of a block may be an example of its own, which repeats the `cd`.
            ["cd" | "pushd", target, ..] if directory.ends_with(target) && !target.contains("..") => {}
            ["cd" | "pushd", target, ..] => directory = join_directory(&directory, target),
            _ => {
                let Some((index, has_interpreter)) = find_script_word(&words) else { continue };
                // A path alone on a line of a block without a language is usually an entry of a listing.
                let has_option = words.get(index + 1).is_some_and(|word| word.starts_with("--") && word.len() > 2);
                let is_command = has_interpreter || has_language || has_option || words[index].starts_with(['.', '$']);
                let written = text[ranges[index].clone()].trim_matches(['"', '\'']);
                if let Some(range) = text.substr_range(written).filter(|_| is_command) {
                    let (path, follows_cd) = (join_directory(&directory, words[index]), !directory.is_empty());
                    let (path, code) = (path.replace('\\', "/"), code.clone());
                    calls.push(ScriptCall { range: range.into(), path, code, is_span, follows_cd, has_interpreter });
                }
            }
        }
    }
}

fn join_directory(directory: &str, path: &str) -> String {
    // A directory longer than any real path is unknown, so that a block of `cd` lines takes linear time.
    const MAX_DIRECTORY_BYTES: usize = 1024;
    match directory.len() {
        _ if path.starts_with(['/', '~', '$', '<', '{', '%']) => path.to_owned(),
        0 => path.to_owned(),
        1..MAX_DIRECTORY_BYTES => format!("{}/{path}", directory.trim_end_matches('/')),
        _ => format!("~/{path}"),
    }
}

/// Returns the index of the script that the command `words` runs, and whether a program precedes it.
fn find_script_word(words: &[&str]) -> Option<(usize, bool)> {
    let (mut has_interpreter, mut has_program, mut previous) = (false, false, "");
    for (index, &word) in words.iter().enumerate() {
        let may_be_option_value = std::mem::replace(&mut previous, word).starts_with('-');
        let name = word.rsplit('/').next().unwrap_or_default();
        let is_assignment = word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let is_bare_script = !name.is_empty() && !name.contains('.') && word.contains("scripts/");
        if is_interpreter(word) {
            (has_interpreter, has_program) = (true, true);
        } else if WRAPPERS.contains(&word) {
            has_interpreter |= word == "uv";
            has_program = true;
        } else if matches!(word, "-c" | "-m") || word.starts_with('-') && !has_program {
            return None;
        } else if word.starts_with('-') || is_assignment {
        } else if is_script_path(word) || is_bare_script && !may_be_option_value {
            return (has_interpreter || word.contains('/')).then_some((index, has_interpreter));
        } else if !(may_be_option_value && !is_flag(words[index - 1])
            || has_program && word.starts_with(|c: char| c.is_ascii_digit()))
        {
            return None;
        }
    }
    None
}

/// Whether `option` takes no value, so that the next word is a program, as in `npx -y eslint x.js`.
fn is_flag(option: &str) -> bool {
    matches!(option, "-y" | "--yes" | "-q" | "--quiet" | "--frozen" | "--no-sync" | "--")
}

fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let is_variable = name.starts_with('$') && ["python", "bun", "node"].iter().any(|known| name.contains(known));
    let program = name.trim_suffix(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    word == "." || is_variable || INTERPRETERS.contains(&program) && (!word.contains('/') || word.contains("bin/"))
}
