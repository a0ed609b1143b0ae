//! Progress of model downloads and of embedding, on stderr.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use sklink_runtime::Progress;

/// Smaller jobs finish too quickly to need a progress bar.
const MIN_DOWNLOAD_BYTES: u64 = 1 << 20;
const MIN_EMBEDDED_TEXTS: u64 = 50;

/// Returns a callback that draws a bar on a terminal, and otherwise prints one line per job.
pub(crate) fn create_reporter() -> impl Fn(Progress<'_>) + Send + Sync {
    let current = Mutex::new(None::<ProgressBar>);
    move |step| {
        let (done, total, counter) = match step {
            Progress::Downloading { done, total, .. } if total.unwrap_or(done) >= MIN_DOWNLOAD_BYTES => {
                (done, total, "{bytes}/{total_bytes}")
            }
            Progress::Embedding { done, total } if total >= MIN_EMBEDDED_TEXTS => (done, Some(total), "{pos}/{len}"),
            _ => return,
        };
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = current.get_or_insert_with(|| start_progress_bar(format_title(step), total, counter));
        bar.set_position(done);
        if total == Some(done) {
            bar.finish_and_clear();
            *current = None;
        }
    }
}

fn format_title(step: Progress<'_>) -> String {
    match step {
        Progress::Downloading { file, total: Some(total), .. } => format!("Downloading {file} ({})", HumanBytes(total)),
        Progress::Downloading { file, .. } => format!("Downloading {file}"),
        Progress::Embedding { total, .. } => format!("Embedding {total} texts"),
    }
}

fn start_progress_bar(title: String, total: Option<u64>, counter: &str) -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        crate::output::print_note(&title);
    }
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counter} {{eta}}"));
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())).with_message(title)
}
