//! Prints results as Markdown.

use std::thread;

use super::files::DirectorySize;
use super::runner::Row;

/// The size for which the targets are stated.
pub(super) const TARGET_SIZE: usize = 1_000;

/// The results on one tree.
pub(super) struct Section {
    size: usize,
    linked: bool,
    rows: Vec<Row>,
}

impl Section {
    pub(super) fn from_tree_size(size: usize, linked: bool, DirectorySize { files, bytes }: DirectorySize) -> Self {
        let section = Self { size, linked, rows: Vec::new() };
        print_title(&format!(
            "{size} skills {} ({files} files, {:.0} MB)",
            section.get_variant_label(),
            to_megabytes(bytes)
        ));
        section
    }

    /// Prints `rows` immediately, so that a later failure loses no result.
    pub(super) fn add_rows(&mut self, rows: Vec<Row>) {
        print_rows(&rows, self.size == TARGET_SIZE);
        self.rows.extend(rows);
    }

    fn get_variant_label(&self) -> &'static str {
        if self.linked { "with links" } else { "without links" }
    }
}

pub(super) fn print_method(runs: usize) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    println!("Medians of {runs} interleaved runs after a warm-up, on {cores} cores, with a warm file cache.");
    println!("Targets hold at {TARGET_SIZE} skills. On Linux, peak memory is never below the harness's own few MB.");
}

pub(super) fn print_title(title: &str) {
    println!("\n### {title}\n\n| job | tool | ms | peak MB | ratio | target |\n|---|---|--:|--:|---|---|");
}

pub(super) fn print_rows(rows: &[Row], show_targets: bool) {
    for row in rows {
        let ratio = row.ratio.as_ref().map_or(String::new(), |(ratio, name)| format!("{ratio:.2}x {name}"));
        let target = match (row.target.filter(|_| show_targets), &row.ratio) {
            (Some(target), Some((ratio, _))) => format_target_status(*ratio, target),
            (Some(_), None) => "needs `--peers`".into(),
            (None, _) => String::new(),
        };
        let target = match row.memory_target.filter(|_| show_targets) {
            Some((ratio, limit)) => format!("{target}; memory {ratio:.2}x of {}", format_target_status(ratio, limit)),
            None => target,
        };
        let (millis, peak) = (row.wall_time.as_secs_f64() * 1e3, to_megabytes(row.peak_bytes));
        println!("| {} | {} | {millis:.2} | {peak:.0} | {ratio} | {target} |", row.job, row.tool);
    }
}

/// Compares each tree with the one ten times its size, where both were measured.
pub(super) fn print_growth(sections: &[Section]) {
    for small in sections {
        let Some(large) = sections.iter().find(|it| it.size == small.size * 10 && it.linked == small.linked) else {
            continue;
        };
        println!("\n### Growth from {} to {} skills {}\n", small.size, large.size, small.get_variant_label());
        println!("| job | tool | time | target | memory | target |\n|---|---|--:|---|--:|---|");
        for (before, after) in small.rows.iter().zip(&large.rows) {
            let time = format_growth(after.wall_time.div_duration_f64(before.wall_time), before.time_growth_limit);
            let memory = format_growth(after.peak_bytes as f64 / before.peak_bytes as f64, before.memory_growth_limit);
            println!("| {} | {} | {time} | {memory} |", before.job, before.tool);
        }
    }
}

fn format_growth(ratio: f64, limit: Option<f64>) -> String {
    format!("{ratio:.1}x | {}", limit.map_or(String::new(), |limit| format_target_status(ratio, limit)))
}

fn format_target_status(ratio: f64, limit: f64) -> String {
    format!("{limit:.2}x, {}", if ratio <= limit { "met" } else { "**missed**" })
}

fn to_megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
